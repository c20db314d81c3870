"""The commands around the bot. Each prints for a person and returns an exit status."""


class Failure(Exception):
    """A command cannot go on. The message names the cause and the remedy."""


def confirm(plan: str) -> None:
    try:
        answer = input(f"This will {plan}.\nType yes to go on: ")
    except EOFError:
        answer = ""
    if answer.strip().lower() not in ("y", "yes"):
        raise Failure("nothing was changed. Answer yes, or pass --yes")
