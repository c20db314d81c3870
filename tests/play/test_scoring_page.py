"""A scorer written from docs/playing.md alone gives every player the points that the bot does.

The scorer shares no scoring code with the bot. If they part, mend the bot, or else the page and
then the scorer. Drifting boards and the caution rule are not played here.
"""

import random
from collections import Counter, defaultdict
from itertools import product
from typing import NamedTuple

import config
import solver
from engines.position import Cell
from play.ladder import NextBoard, rules_for
from play.replies import Reply
from play.turn import open_board, plan_turn

FLAGS_A_TURN = 2
BIG_BOARD_CAP = 20
PLAYERS = ["ann", "bo", "cy", "di", "ed"]
MOST_REPLIES_A_TURN = 24
BOARDS_OF_EACH_KIND = 3


class Kind(NamedTuple):
    tier: int
    knockout: bool
    behavior: str
    big: bool = False


class Said(NamedTuple):
    player: str
    verb: str
    cell: Cell


class View:
    """What a post shows, and who is sitting out."""

    def __init__(self, state):
        self.numbers = {}
        self.cells = set()
        for row, line in enumerate(state.board.position().grid):
            for col, symbol in enumerate(line):
                self.cells.add(Cell(row, col))
                if symbol.isdigit():
                    self.numbers[Cell(row, col)] = int(symbol)
        self.proven_safe = set(solver.analyse(state.board.position()).safe)
        self.warnings = set(state.board.warnings)
        self.spent = set(state.board.spent)
        self.hidden = self.cells - set(self.numbers) - self.spent
        self.benched = {player for player, until in state.benched.items() if until > state.turn}

    def around(self, cell):
        rows = range(cell.row - 1, cell.row + 2)
        cols = range(cell.col - 1, cell.col + 2)
        return {Cell(row, col) for row in rows for col in cols} & self.cells - {cell}


class Scorer:
    """One board's points, by the page. `seen` counts the rarer rules as they come into play."""

    def __init__(self, kind, mines, seen):
        self.kind = kind
        self.mines = mines
        self.seen = seen
        self.worth = 1 if kind.big else kind.tier
        self.move_points = Counter()
        self.flag_points = Counter()
        self.bets = defaultdict(dict)  # player -> cell -> the turn that the bet was placed
        self.flags_showing = set()
        self.ever_warned = set()
        self.safe_votes = defaultdict(set)  # player -> the cells that they are owed for
        self.turn = 0

    def score_turn(self, view, replies, played):
        """Score a turn, given which of the players' cells were played."""
        self.turn += 1
        self.ever_warned |= view.warnings
        # Bets are settled between turns, so every move of a turn is judged on the same ones.
        self.settle(view.cells - view.hidden)
        self.take_flags(view, replies)
        hidden, losing = set(view.hidden), []
        for cell, callers in self.calls(view, replies).items():
            if cell in self.mines:
                continue
            if cell in hidden and cell in played:
                uncovered = self.flood(view, cell, hidden)
                hidden -= uncovered
                self.pay_first_caller(callers[0], len(uncovered))
                self.pay_one_cell(callers[1:])
                self.safe_votes[callers[0]] -= uncovered
                for player in callers[1:]:
                    self.safe_votes[player].discard(cell)
                self.pay_assists(view, cell)
            elif self.kind.knockout:
                self.seen["unplayed by a loss" if cell in hidden else "already uncovered"] += 1
                self.pay_one_cell(callers)
            elif cell in view.proven_safe:
                losing.append((cell, callers))
        for cell, callers in losing:
            for player in callers:
                self.safe_votes[player].add(cell)

    def calls(self, view, replies):
        """Return each called cell with its callers, both in the order called."""
        moves = {}
        for player, verb, cell in replies:
            if verb == "flag" and moves.get(player) == cell:
                del moves[player]
            can_count = cell in view.hidden - view.warnings and player not in view.benched
            if verb == "move" and can_count and moves.get(player) != cell:
                moves.pop(player, None)
                moves[player] = cell
        callers = defaultdict(list)
        for player, cell in moves.items():
            callers[cell].append(player)
        return callers

    def flood(self, view, start, hidden):
        """Return the cells that opening a safe cell uncovers."""
        uncovered = {start}
        waiting = [start]
        while waiting:
            neighbours = view.around(waiting.pop())
            if not neighbours & self.mines:
                fresh = (neighbours & hidden) - uncovered
                uncovered |= fresh
                waiting.extend(fresh)
        return uncovered

    def pay_first_caller(self, player, cells):
        points = cells * self.worth
        if self.kind.big and points > BIG_BOARD_CAP:
            self.seen["capped move"] += 1
            points = BIG_BOARD_CAP
        self.move_points[player] += points

    def pay_one_cell(self, players):
        for player in players:
            self.move_points[player] += self.worth

    def take_flags(self, view, replies):
        used = Counter()
        for player, verb, cell in replies:
            if cell not in view.hidden:
                continue
            if verb == "unflag":
                self.unflag(player, cell)
            elif verb == "flag" and cell in self.bets[player]:
                self.seen["flagged again"] += 1
                self.flags_showing.add(cell)
            elif verb == "flag" and used[player] < FLAGS_A_TURN:
                if cell not in self.ever_warned:
                    self.bets[player][cell] = self.turn
                    used[player] += 1
                elif cell not in self.flags_showing:
                    self.seen["warned flag"] += 1
                    used[player] += 1
                self.flags_showing.add(cell)

    def unflag(self, player, cell):
        self.flags_showing.discard(cell)
        placed = self.bets[player].pop(cell, None)
        if placed == self.turn:
            self.seen["free withdrawal"] += 1
        elif placed is not None:
            self.seen["paid withdrawal"] += 1
            self.flag_points[player] -= 1

    def pay_assists(self, view, opened):
        numbers = sorted(view.around(opened) & set(view.numbers))
        known = view.spent | self.ever_warned
        for player, bets in self.bets.items():
            standing = {cell for cell, placed in bets.items() if placed < self.turn}
            for number in numbers:
                around = view.around(number)
                flags = standing & around
                complete = len(flags | (known & around)) == view.numbers[number]
                if flags and complete and opened not in flags:
                    if flags <= self.mines:
                        self.seen["assist"] += 1
                        self.flag_points[player] += 1
                    else:
                        self.seen["assist on a wrong flag"] += 1
                    break

    def settle(self, cells):
        for player, bets in self.bets.items():
            for cell in cells & set(bets):
                del bets[cell]
                self.flag_points[player] += 1 if cell in self.mines else -1

    def end_board(self, view):
        """Settle the bets that still stand, and return the points by player and sort."""
        self.settle(view.cells)
        for player, cells in self.safe_votes.items():
            self.seen["safe vote that lost"] += len(cells)
            self.move_points[player] += len(cells) * self.worth
        points = {}
        for player in PLAYERS:
            points[player, "move"] = self.move_points[player]
            points[player, "flag"] = max(self.flag_points[player], 0)
        return points


def random_replies(view, mines, earlier, rng):
    """Return a turn's replies: mostly sound, near the numbers, and often about the same cells."""
    hidden = sorted(view.hidden)
    edge = [cell for cell in hidden if view.around(cell) & view.numbers.keys()]
    safe = [cell for cell in hidden if cell not in mines]
    edge_mines = [cell for cell in edge if cell in mines] or edge
    edge_safe = [cell for cell in edge if cell not in mines] or safe
    replies = []
    player = rng.choice(PLAYERS)
    for _ in range(rng.randrange(MOST_REPLIES_A_TURN + 1)):
        player = rng.choice([player, player, *PLAYERS])  # Some write several times running.
        flagged = [said.cell for said in earlier + replies if said.verb == "flag"][-12:] or edge
        called = [said.cell for said in replies if said.verb == "move"] or safe
        habits = [
            (20, "move", edge_safe),
            (8, "move", safe),
            (8, "move", called),
            (4, "move", edge),
            (30, "flag", edge_mines),
            (8, "flag", edge),
            (8, "flag", flagged),
            (2, "flag", called),
            (12, "unflag", flagged),
        ]
        [(_, verb, cells)] = rng.choices(habits, weights=[weight for weight, _, _ in habits])
        replies.append(Said(player, verb, rng.choice(cells)))
    return replies


def as_posts(replies, turn):
    posts = []
    for index, (player, verb, cell) in enumerate(replies):
        text = str(cell) if verb == "move" else f"{verb} {cell}"
        posts.append(Reply(f"at://{player}/{turn}/{index}", player, text, turn))
    return posts


def play_board(kind, seed, home, seen):
    """Play a random board, and return the points by the page and the points from the bot."""
    settings = {
        "MINESWEEPER_HOME": str(home),
        "KNOCKOUT": "1" if kind.knockout else "0",
        "MINE_BEHAVIOR": kind.behavior,
        "CAUTION": "0",
    }
    rules = rules_for(NextBoard(kind.tier, kind.big), config.load(settings))
    rng = random.Random(f"{kind} {seed}")
    state = open_board(1, rules, rng, 0).state
    scorer = Scorer(kind, state.board.mines, seen)
    awarded = dict.fromkeys(product(PLAYERS, ["move", "flag"]), 0)
    earlier = []
    view = View(state)
    while state.playing:
        replies = random_replies(view, scorer.mines, earlier, rng)
        earlier += replies
        outcome = plan_turn(state, as_posts(replies, state.turn), rules, rng, 0)
        played = {play.cell for play in outcome.report.plays if play.players}
        scorer.score_turn(view, replies, played)
        for player, sort, points in outcome.awards:
            awarded[player, sort] += points
        state = outcome.state
        view = View(state)
    return scorer.end_board(view), awarded


def every_kind():
    small = product([1, 2, 3], [False, True], ["classic", "telegraphed"])
    kinds = [Kind(tier, knockout, behavior) for tier, knockout, behavior in small]
    return [*kinds, Kind(tier=2, knockout=True, behavior="telegraphed", big=True)]


def test_the_page_alone_gives_every_player_the_points_that_the_bot_awards(tmp_path):
    seen = Counter()
    for kind, seed in product(every_kind(), range(BOARDS_OF_EACH_KIND)):
        by_the_page, from_the_bot = play_board(kind, seed, tmp_path, seen)
        assert by_the_page == from_the_bot, f"{kind}, seed {seed}"
    assert set(seen) == {
        "already uncovered",
        "assist",
        "assist on a wrong flag",
        "capped move",
        "flagged again",
        "free withdrawal",
        "paid withdrawal",
        "safe vote that lost",
        "unplayed by a loss",
        "warned flag",
    }
