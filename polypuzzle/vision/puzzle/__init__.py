"""The second stage: the figures of all the pictures to one puzzle.

Which of them is the frame (`stitch`, `matching`, `cropping`, `roles`), which dents are only
print (`bites`), how each picture is flattened and scaled (`camera`, `pairing`, `scale`), and what
the user should look at (`doubts`).
"""
