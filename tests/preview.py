"""Write sample pictures of every mode and state, and a sheet of them at phone width.

The sheet repeats each in simulations of the three kinds of colour blindness.
"""

import argparse
import sys
from io import BytesIO
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from engines.python_check import exit_unless_suitable

if __name__ == "__main__":
    exit_unless_suitable()

from PIL import Image

import renderer
from play.replies import Reply
from play.rules import Rules
from play.turn import open_board, plan_turn

PHONE = 350
COLUMN_WIDTH, ROW_HEIGHT = PHONE + 6, PHONE + 110
HANDLE = "minesweeper.example.com"
MODES = {
    "voting-9x9": Rules(),
    "voting-11x11": Rules(11, 11, 24, tier=3),
    "knockout-10x10": Rules(10, 10, 18, tier=2, knockout=True, spares=2),
    "telegraphed-9x9": Rules(behavior="telegraphed"),
    "big-16x16": Rules(16, 16, 40, big=True, knockout=True, spares=8, behavior="telegraphed"),
    "drifting-11x11": Rules(11, 11, 24, tier=3, behavior="drifting"),
    "big-26x26": Rules(26, 26, 110, big=True, knockout=True, spares=8, behavior="telegraphed"),
}
# Machado, Oliveira and Fernandes (2009), at full severity. They apply to linear RGB.
VISIONS = {
    "protanopia": (0.152, 1.053, -0.205, 0, 0.115, 0.786, 0.099, 0, -0.004, -0.048, 1.052, 0),
    "deuteranopia": (0.367, 0.861, -0.228, 0, 0.280, 0.673, 0.047, 0, -0.012, 0.043, 0.969, 0),
    "tritanopia": (1.256, -0.077, -0.179, 0, -0.078, 0.931, 0.148, 0, 0.005, 0.691, 0.304, 0),
}


def stages(rules):
    """A board as it opens, in mid-play with every kind of mark, cleared, and lost."""
    rng = Random(7)

    def play(outcome, *texts):
        replies = [
            Reply("", f"p{outcome.state.turn}/{at}", text, outcome.state.turn)
            for at, text in enumerate(texts)
        ]
        return plan_turn(outcome.state, replies, rules, rng, 0)

    def mines(outcome):
        board = outcome.state.board
        return sorted(board.mines - board.spent - board.warnings)

    def safe(outcome):
        board = outcome.state.board
        return [cell for cell in board.position().hidden() if cell not in board.mines]

    outcome = open_board(12, rules, rng, 0)
    yield "opening", outcome
    for _ in range(rules.rows):
        if (following := play(outcome)).state.playing:
            outcome = following
    replies = [f"flag {mines(outcome)[-1]} {safe(outcome)[-1]}, check {mines(outcome)[-2]}"]
    if rules.knockout:
        replies.append(str(mines(outcome)[0]))
    outcome = play(outcome, *replies)
    yield "playing", outcome
    for name, cells in (("won", safe), ("lost", mines)):
        ended = outcome
        while ended.state.playing:
            ended = play(ended, str(cells(ended)[0]))
        yield name, ended


def view_of(outcome, rules):
    state, report = outcome.state, outcome.report
    return renderer.view_of(
        state.board,
        state.number,
        state.turn,
        played=[play.cell for play in report.plays],
        spares=report.spares if rules.knockout else None,
        changed=report.changed,
        opened_by_mines=report.opened_by_mines,
        bets=report.bets,
    )


def as_seen_with(image, matrix):
    linear = image.point(lambda value: round(255 * (value / 255) ** 2.2))
    return linear.convert("RGB", matrix).point(
        lambda value: round(255 * (value / 255) ** (1 / 2.2))
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("preview"))
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)

    table = [(f"player{place}.test", 900 // place) for place in range(1, 11)]
    pictures = {
        "standings": renderer.standings_picture(
            "Standings", {"This week": table, "All time": table}, HANDLE
        ),
        "tutorial": renderer.tutorial_picture(),
    }
    for mode, rules in MODES.items():
        for stage, outcome in stages(rules):
            pictures[f"{mode}-{stage}"] = renderer.board_picture(view_of(outcome, rules), HANDLE)
    for name, picture in pictures.items():
        (out / f"{name}.png").write_bytes(picture.png)
        (out / f"{name}.txt").write_text(picture.alt + "\n", encoding="utf-8")

    sheet = Image.new("RGB", (len(MODES) * COLUMN_WIDTH, (len(VISIONS) + 1) * ROW_HEIGHT), "white")
    for across, mode in enumerate(MODES):
        image = Image.open(BytesIO(pictures[f"{mode}-playing"].png)).convert("RGB")
        image = image.resize((PHONE, PHONE * image.height // image.width), Image.Resampling.LANCZOS)
        for down, seen in enumerate([image, *(as_seen_with(image, m) for m in VISIONS.values())]):
            sheet.paste(seen, (across * COLUMN_WIDTH, down * ROW_HEIGHT))
    sheet.save(out / "phone-sheet.png")
    print(f"Wrote {len(pictures)} pictures to {out}, and phone-sheet.png.")
    print(f"The sheet's rows: full colour, {', '.join(VISIONS)}.")


if __name__ == "__main__":
    main()
