"""Reading as many of a puzzle's files as can be read together."""

from collections.abc import Awaitable, Callable, Sequence

from polypuzzle.model import InputError
from polypuzzle.review.draft import Draft
from polypuzzle.web.record import File

Read = Callable[[Sequence[File]], Awaitable[Draft]]  # its errors name files without their folder


async def sift(read: Read, files: Sequence[File]) -> tuple[Draft | None, dict[str, str]]:
    """The draft of those that can, and by name what is wrong with each of the others.

    An error that names no one file is traced by halves, and the later file takes the blame.
    """
    draft, good, problems, batches = None, list[File](), {}, [list(files)]
    while batches:
        if not (batch := batches.pop()):
            continue
        try:
            draft = await read([*good, *batch])
            good += batch
        except InputError as error:
            named = [file for file in batch if str(error).startswith(f"{file.name}: ")]
            if named or len(batch) == 1:
                bad = (named or batch)[0]
                problems[bad.name] = str(error) if named else f"{bad.name} is left out. {error}"
                batches.append([file for file in batch if file is not bad])
            else:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
    return draft, problems
