"""Say why a mine behaviour's call failed: guardedly on a live board, and in full elsewhere.

Invariant: `cause_of` is logged and shown while the board is in play, so its text is made only of
names and of words written in source code. It never holds a value that the behaviour worked out.
"""

from pathlib import Path
from traceback import format_exception, walk_tb

from play.behavior.archive_names import Refused
from play.behavior.time_limit import Overrun


def cause_of(error: BaseException) -> str:
    """What went wrong and on which line. A message is repeated only if it is fixed text."""
    frames = list(walk_tb(error.__traceback__))
    code = frames[-1][0].f_code
    cause = f"it raised {type(error).__name__}"
    message = error.args[0] if error.args else None
    if isinstance(error, Refused | Overrun):
        cause = str(error)
    elif isinstance(error, AttributeError | NameError) and error.name in code.co_names:
        cause += f" (there is no {error.name})"
    elif isinstance(message, str) and message in code.co_consts:
        cause += f" ({' '.join(message.split())})"
    places = [(Path(frame.f_code.co_filename), line) for frame, line in frames]
    theirs = [(file, line) for file, line in places if not _is_ours(file)]
    if theirs:
        home = theirs[0][0]
        line = [line for file, line in theirs if file == home][-1]
        cause += f" at line {line} of {home.name}"
    return cause


def in_full(fault: str, error: BaseException | None) -> str:
    """The fault with the exception's own message and traceback. Never for a live board."""
    if error is None or isinstance(error, Refused | Overrun):
        return fault
    start = error.__traceback__
    while start and _is_ours(Path(start.tb_frame.f_code.co_filename)):
        start = start.tb_next
    return f"{fault}\n{''.join(format_exception(type(error), error, start)).rstrip()}"


def _is_ours(file: Path) -> bool:
    return file.parent == Path(__file__).parent
