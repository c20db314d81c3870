"""The commands around the bot. Each prints for a person and returns an exit status."""


class Failure(Exception):
    """A command cannot go on. The message names the cause and the remedy."""
