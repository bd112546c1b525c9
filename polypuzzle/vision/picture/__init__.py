"""The first stage: one picture to figures, in that picture's own pixels.

`scene` runs it, in this order:

1. The rule of colour that best tells material from background is chosen (`segment`).
2. Whatever covers the plain background is found without any such rule (`background`, `backdrop`,
   `foreground`). It takes over where the rule follows print or misses a piece (`printed`).
3. A full tray is split along its seams (`tray`).
4. Other blobs are parted where they touch (`touching`) and measured (`figures`, `ruler`, `edges`,
   `polygons`).
5. The figures are mended (`crumbs`, `tips`) and sorted (`sorting`).
6. Those with curved edges are measured again (`curves`).
7. What shows the perspective is noted (`markers`, `paper`).
"""
