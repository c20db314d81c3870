"""Audit a world that has been played, for the bot's promises. Each check names what it finds."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from bot.posts.milestones import announced_in
from engines.network.records import alt_of
from engines.network.views import dig, quoted_in
from engines.position import Cell
from renderer import display_grid, grid_in
from support.says import says

LATE_TURNS = (1, 2, 3)  # after its post, on which a vote can be played


class Vote(NamedTuple):
    board: int
    turn: int
    player: str
    cell: str
    wanted: bool = True  # else it was taken back with "no", or is an unsure gamble
    may_be_late: bool = True  # a "yes" or a "no" counts only in its own turn


def posted_twice(boards, unseen):
    """A position is shown again only to ask for a human, or after a post in `unseen`."""
    asked = Counter(post.at for post in boards if post.asks_for_a_human)
    yield from (f"asked for a human twice: {at}" for at, times in asked.items() if times > 1)
    seen = {boards[0].at}
    for before, post in pairwise(boards):
        is_same = (before.at, before.grid) == (post.at, post.grid)
        if post.at in seen and not (is_same and (post.asks_for_a_human or before.uri in unseen)):
            yield f"posted twice: {post.at}"
        seen.add(post.at)


def breaks_in(world, grids):
    """Where the posted boards, by board and turn, do not follow on from each other."""
    for (before, old), (after, new) in pairwise(grids.items()):
        if after == (before[0], before[1] + 1):
            pairs = zip("".join(old), "".join(new), strict=True)
            if any(a != b for a, b in pairs if a.isdigit() or a == "*") or old == new:
                yield f"{after} does not extend {before}"
        elif after != (before[0] + 1, 0):
            yield f"{after} follows {before}"
    state = world.saved.state
    if list(grids.items())[-1] != ((state.number, state.turn), display_grid(state.board)):
        yield "the saved state is not the last post"


def lost_votes(world, votes, grids):
    """Each of `votes` comes with whether every read in its turn was whole."""
    rows = world.bot.db._rows("SELECT board, turn, player, cell FROM moves")
    moves = {tuple(row) for row in rows}
    for vote, whole in votes:
        board, turn, player, cell = vote.board, vote.turn, vote.player, vote.cell
        counted = [(board, turn + late, player, cell) in moves for late in LATE_TURNS]
        if whole and counted[0] != vote.wanted:
            yield f"{'lost' if vote.wanted else 'unwanted'} vote: {cell} on {board, turn}"
        elif not whole and vote.may_be_late and not any(counted):
            # Missed by a short read, it is excused only if it could no longer be played.
            row, col = Cell.named(cell)
            later = [grids.get((board, turn + late)) for late in LATE_TURNS]
            if all(grid and grid[row][col] in "?FC" for grid in later):
                yield f"lost late vote: {cell} on {board, turn}"


def repeats(world, published, boards, seen):
    """What was said twice.

    Each version of a reply may get one answer at once, one with a turn, and one as its board ends.
    """
    said, endings = Counter(), {post.uri for post in boards if post.is_ending}
    for record in (post["value"] for post in published):
        parent = dig(record, "reply", "parent", "uri")
        if world.did in parent:
            said[parent, record["text"]] += 1
            seen["reminders"] += says(record["text"], "opening.reminder")
        elif parent:
            kind = "results" if quoted_in(record) else "immediate answers"
            version = record["reply"]["parent"]["cid"]
            said[parent, version, kind, quoted_in(record) in endings] += 1
            seen[kind] += 1
            seen["explanations with a picture"] += bool(alt_of(record))
        elif milestones := announced_in(record):
            said.update(milestones)
        elif "embed" in record and not grid_in(alt_of(record)):  # the standings
            said[alt_of(record).partition("\n")[0]] += 1
    return [f"said twice: {what}" for what, times in said.items() if times > 1]


def traces_of(db, forgotten):
    dump = "\n".join(db._sql.iterdump()) if forgotten else ""
    return [f"forgotten, and still in the database: {did}" for did in forgotten if did in dump]


def scores_that_do_not_add_up(db):
    query = """SELECT did FROM players WHERE
        move_points < (SELECT total(points) FROM moves WHERE player = did) OR
        move_points != (SELECT total(points) FROM scores WHERE player = did AND kind = 'move') OR
        flag_points != (SELECT total(points) FROM scores WHERE player = did AND kind = 'flag')"""
    return [f"the scores of {row[0]} do not add up" for row in db._rows(query)]
