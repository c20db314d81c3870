"""A database in the earlier bot's form, with a small history whose totals are easy to follow."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from itertools import compress

from engines.network import records
from support.boards import board_from

HOUR, DAY = 3600, 86_400
LIVE_GRID = ["001??????", "001F?????", "002?????C", "001*?????", "001??????"]
ENV = """BLUESKY_APP_PASSWORD=abcd-efgh-ijkl-mnop
KNOCKOUT=1
TIERS=8x8:10, 5x9:5
FLAG_QUORUM=1
MASSIVE_MOVE_CAP=15
MILESTONES=20 50
"""

COLUMNS = {
    "game_state": """game_id rows cols mine_count mine_cells revealed turn_number status
        last_post_uri mine_budget spent_mines updated_at""",
    "game_history": "game_id status turns completed_at",
    "moves": "game_id turn_number coord source caller did points was_provably_safe created_at",
    "flags": "game_id coord did handle turn_number correct withdrawn_turn shown created_at",
    "assists": "game_id did coord flag_coords",
    "checks": "game_id coord",
    "eliminations": "game_id did turn_number",
    "milestones": "did threshold",
    "day_milestones": "did threshold",
    "untagged": "did",
    "flag_tutorials": "did",
    "check_tutorials": "did",
    "settings": "key value",
    "follower_counts": "followers follows posts created_at",
    "posts": "uri rkey kind game_id turn_number created_at",
}
LATER_TABLES = ("checks", "flag_tutorials", "check_tutorials", "untagged", "day_milestones")
LATER_COLUMNS = {
    "moves": ("did", "points", "was_provably_safe"),
    "flags": ("withdrawn_turn", "shown"),
    "game_state": ("mine_budget", "spent_mines"),
}


def history(now, bot, ann, bob, cy, *, status="active", last_post=None, standings_at=None):
    """Rows by table. Board 7, a knockout on the standard picture, was last posted at `now`."""

    def ago(seconds):
        return datetime.fromtimestamp(now - seconds, UTC).strftime("%Y-%m-%d %H:%M:%S")

    def post(seconds, kind, uri=None):
        uri = uri or records.post_uri(bot, records.tid(now - seconds))
        return uri, records.key_of(uri), kind, 7, 2, ago(seconds)

    board = board_from()
    position = board.position()
    shown = [[*cell, int(position[cell])] for cell in board.shape.cells if position[cell] != "?"]
    layout = (json.dumps(sorted(board.mines)), json.dumps(shown))
    last = post(0, "turn" if status == "active" else "gameover", last_post)
    endings = [(4, "exploded", 3, ago(20 * DAY)), (5, "cleared", 9, ago(3 * DAY))]
    endings.append((6, "cleared", 9, ago(2 * DAY)))
    if status != "active":
        endings.append((7, status, 2, ago(0)))
    standings = [post(now - standings_at, "leaderboard")] if standings_at else []
    return {
        "game_state": [(7, 5, 9, 5, *layout, 2, status, last[0], 2, "[[3, 3]]", ago(0))],
        "game_history": endings,
        "moves": [
            (4, 1, "A1", "crowd", "ann-old.test", ann, 30, 1, ago(20 * DAY)),
            (5, 1, "A1", "bot", "", "", 7, 1, ago(3 * DAY)),
            (6, 1, "A1", "crowd", "ann.test", ann, 4, 1, ago(2 * DAY)),
            (6, 1, "A1", "crowd", "ann.test", ann, 4, 1, ago(2 * DAY)),  # a replayed turn
            (7, 1, "A3", "crowd", "ann.test", ann, 2, 1, ago(1)),
            (7, 2, "D4", "crowd", "cy.test", cy, 0, 0, ago(0)),
        ],
        "flags": [
            (4, "B2", bob, "bob.test", 1, 1, None, 1, ago(20 * DAY)),  # before flags scored
            (5, "B2", bob, "bob.test", 1, 0, None, 1, ago(3 * DAY)),  # floored at zero
            (6, "B2", bob, "bob.test", 1, 1, None, 1, ago(2 * DAY)),
            (6, "B3", bob, "bob.test", 1, 1, None, 1, ago(2 * DAY)),
            (6, "B4", bob, "bob.test", 1, None, 1, 0, ago(2 * DAY)),  # withdrawn for free
            (6, "B5", bob, "bob.test", 1, None, 2, 0, ago(2 * DAY)),
            (7, "B4", bob, "bob.test", 0, None, None, 1, ago(1)),
            (7, "A7", bob, "bob.test", 0, None, None, 0, ago(1)),
            (7, "D4", bob, "bob.test", 0, 1, None, 1, ago(1)),
        ],
        "assists": [(6, bob, "C2", "B2 B3"), (6, bob, "C5", "B2 B5")],
        "checks": [(7, "C9"), (7, "A1"), (6, "E9")],
        "eliminations": [(7, cy, 2), (6, ann, 1)],
        "milestones": [(ann, 20)],
        "day_milestones": [(ann, 2), (ann, 3), (cy, 2)],
        "untagged": [(bob,)],
        "flag_tutorials": [(bob,)],
        "check_tutorials": [],
        "settings": [("flag_scoring_from", "5")],
        "follower_counts": [(10, None, None, ago(DAY)), (11, 2, 3, ago(DAY)), (12, 2, 4, ago(0))],
        "posts": [post(30 * DAY, "credit"), *standings, last],
    }


def write(folder, rows, *, older=False, env=ENV):
    """Write the folder. An `older` file lacks the later tables and columns."""
    folder.mkdir(parents=True, exist_ok=True)
    if env:
        (folder / ".env").write_text(env)
    with closing(sqlite3.connect(folder / "minesweeper.db")) as sql, sql:
        sql.execute("PRAGMA journal_mode = WAL")
        sql.execute("PRAGMA synchronous = OFF")
        for table, columns in COLUMNS.items():
            if older and table in LATER_TABLES:
                continue
            left_out = LATER_COLUMNS.get(table, ()) if older else ()
            kept = [name not in left_out for name in columns.split()]
            names = list(compress(columns.split(), kept))
            values = [list(compress(row, kept)) for row in rows[table]]
            sql.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(names)})")
            sql.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(names)})", values)
    return folder
