"""Score labelled replies through the real tick: what was played, and who heard nothing back.

A line with `means` answers a read-back or a question about D4, and is tried in each place where a
player may put it. Any other line replies to the board.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
sys.path.insert(0, str(ROOT / "tests"))

from engines.network.network import Json
from engines.network.views import dig
from sandbox.world import World
from support.boards import TUESDAY, answers_to, rig

# Any cell that a reply names is hidden, and as safe as any other, but for the open corner.
BOARD = " ".join(["." * 11] * 9 + ["." * 9 + "**", "." * 9 + "*o"])
OPENERS = {"read-back": "D4 for me, zebra fans", "question": "is D4 safe?"}
PLACES = ("under the answer", "under their own reply", "on the board")


def play(lines: list[Json], place: str) -> Iterator[tuple[Json, str | None, bool]]:
    """A new player writes each line. Yields the line, their move, and whether it was answered."""
    with tempfile.TemporaryDirectory() as home:
        settings = {"REPLY_BUDGET": str(2 * len(lines)), "TIERS": "11x11:3"}
        world = rig(World(Path(home), settings, TUESDAY, seed=1), BOARD)
        openers = {
            at: world.say(f"p{at}", OPENERS[line.get("under", "read-back")])
            for at, line in enumerate(lines)
            if "means" in line
        }
        world.poll()
        answers = {
            dig(post, "value", "reply", "parent", "uri"): post["uri"] for post in world.bot_posts()
        }
        parents = [{at: answers[uri] for at, uri in openers.items()}, openers, {}][
            PLACES.index(place)
        ]
        replies = [
            world.say(f"p{at}", line["text"], parents.get(at)) for at, line in enumerate(lines)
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
    parser.add_argument("--misses", action="store_true", help="print each reply that went wrong")
    args = parser.parse_args()
    for file in args.files:
        lines = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        results: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for place in PLACES if "means" in lines[0] else PLACES[-1:]:
            for line, move, answered in play(lines, place):
                if "means" in line:
                    kind = f"{line['means']} to a {line.get('under', 'read-back')}, {place}"
                    found = {"played": bool(move), "played in silence": move and not answered}
                    right = line["means"] not in ("yes", "no") or bool(move) == (
                        line["means"] == "yes"
                    )
                else:
                    kind, right = "replies", move == line["vote"]
                    found = {"right move": right, "unchosen cell": move and not right}
                results[kind].update(["all", *filter(found.get, found)])
                if args.misses and not right:
                    print(f"{kind}: {line['text']!r}")
        for kind, counts in sorted(results.items()):
            print(f"{file.name}, {kind}: {dict(counts)}")


if __name__ == "__main__":
    main()
