"""Score labelled replies through the real tick: what was played, and who heard nothing back.

A line with `means` answers a read-back or a question about D4. Any other line replies to the board.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
sys.path.insert(0, str(ROOT / "tests"))

from engines.network.network import Json
from engines.network.views import dig
from sandbox.world import World
from support.boards import TUESDAY, answers_to, rig

# Any cell that a reply names is hidden and safe, but for the corner that starts open.
BOARD = " ".join(["." * 11] * 9 + ["." * 9 + "**", "." * 9 + "*o"])
OPENERS = {"read-back": "D4 for me, zebra fans", "question": "is D4 safe?"}


def play(world: World, lines: list[Json]) -> Iterator[tuple[Json, str | None, bool]]:
    """A new player writes each line. Yields the line, their move, and whether it was answered."""
    parents: list[str | None] = [None] * len(lines)
    for at, line in enumerate(lines):
        if "means" in line:
            parents[at] = world.say(f"p{at}", OPENERS[line.get("under", "read-back")])
    world.poll()
    answers: dict[str | None, str] = {
        dig(post, "value", "reply", "parent", "uri"): post["uri"] for post in world.bot_posts()
    }
    replies = [
        world.say(f"p{at}", line["text"], answers.get(parents[at])) for at, line in enumerate(lines)
    ]
    world.poll()
    answered = [bool(answers_to(world, uri)) for uri in replies]
    world.next_post()
    moves = dict(map(tuple, world.bot.db._rows("SELECT player, cell FROM moves")))
    for at, line in enumerate(lines):
        yield line, moves.get(world.network.register(f"p{at}.test")), answered[at]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for file in parser.parse_args().files:
        lines = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        results: dict[str, Counter[str]] = {}
        with tempfile.TemporaryDirectory() as home:
            settings = {"REPLY_BUDGET": str(2 * len(lines)), "TIERS": "11x11:3"}
            world = rig(World(Path(home), settings, TUESDAY, seed=1), BOARD)
            for line, move, answered in play(world, lines):
                if "means" in line:
                    kind = f"{line['means']} under a {line.get('under', 'read-back')}"
                    found = {"played": bool(move), "played in silence": move and not answered}
                else:
                    kind = "replies"
                    right = move == line["vote"]
                    found = {"right move": right, "unchosen cell": move and not right}
                results.setdefault(kind, Counter()).update(["all", *filter(found.get, found)])
        for kind, counts in results.items():
            print(f"{file.name}, {kind}: {dict(counts)}")


if __name__ == "__main__":
    main()
