"""The earlier bot's latest board, as our state and rules."""

from collections import Counter
from dataclasses import asdict, replace
from itertools import takewhile

from config import Settings
from engines.position import DIGITS, HIDDEN, MINE, Cell, shape_of
from game import Board, Size, Status
from play import ladder
from play.rules import Rules
from play.state import Assist, State, add_points
from service.earlier_bot import scoring
from service.earlier_bot.tables import Earlier, GameState, not_understood

_STATUSES = {"active": Status.PLAYING, "cleared": Status.WON, "exploded": Status.LOST}


def convert(earlier: Earlier, old: GameState, settings: Settings) -> tuple[State, Rules]:
    """Make our state and rules of its board. `settings` are its own, which its file lacks."""
    try:
        size = Size(old.rows, old.cols, old.mine_count)
    except ValueError as error:
        raise not_understood(f"table game_state: {error}") from None
    rules = _rules(earlier, old, size, settings)
    state = State(_board(old), number=old.game_id, turn=old.turn_number)
    _add_moves(state, earlier)
    if state.playing:
        _add_marks(state, earlier)
        _add_bench(state, earlier, rules)
    return state, rules


def _rules(earlier: Earlier, old: GameState, size: Size, settings: Settings) -> Rules:
    """The rules that its board started under: classic mines, fixed spares, every call played."""
    big = size not in settings.tiers and size in settings.big_boards
    if size in settings.tiers:
        tier = settings.tiers.index(size) + 1
    elif big:
        tier = scoring.whole_number(earlier, "massive_resume_tier") + 1  # it counts from zero
    else:
        tier = 1
    knockout = settings.knockout or (old.status == "active" and earlier.shows_knockout)
    settings = settings.model_copy(update={"knockout": knockout})
    rules = ladder.rules_for(ladder.NextBoard(tier, big), settings)
    if rules.knockout and old.mine_budget is not None:
        rules = replace(rules, spares=old.mine_budget)
    rules = replace(rules, caution=False, learner_moves=0)
    return replace(rules, **asdict(size), behavior="classic", spares_grow=False)


def _board(old: GameState) -> Board:
    cells = shape_of(old.rows, old.cols).cells
    opened = {Cell(row, col): number for row, col, number in old.revealed}
    for mine in old.mine_cells:  # a lost board lists the mine that ended it among them
        opened.pop(mine, None)
    # Any digit marks a cell as open; `recompute_adjacency` then puts the true one there.
    symbols = dict.fromkeys(opened, DIGITS[0]) | dict.fromkeys(old.spent_mines, MINE)
    board = Board(
        rows=old.rows,
        cols=old.cols,
        mines=old.mine_cells,
        symbols="".join(symbols.get(cell, HIDDEN) for cell in cells),
        status=_STATUSES[old.status],
        spent=old.spent_mines,
    )
    on_the_board = set(cells).issuperset([*old.mine_cells, *opened])
    if not on_the_board or len(board.mines) != old.mine_count or not board.spent <= board.mines:
        raise not_understood("table game_state: its mines and cells do not fit its board")
    board.recompute_adjacency()
    position = board.position()
    if any(position[cell] != str(number) for cell, number in opened.items()):
        raise not_understood("table game_state: its numbers do not match its mines")
    return board


def _add_moves(state: State, earlier: Earlier) -> None:
    if state.playing:
        moves = scoring.live_rows(earlier, earlier.moves)
    else:  # numbers repeat after a reset, so only the last run of its moves is this board's
        newest_first = takewhile(lambda move: move.game_id == state.number, reversed(earlier.moves))
        moves = list(reversed(list(newest_first)))
    called = {(move.turn_number, move.did) for move in moves if move.source == "crowd"}
    movers_by_turn = Counter(turn for turn, _ in called if turn <= state.turn)
    state.crowd_turns = len(movers_by_turn)
    state.busiest = max(movers_by_turn.values(), default=0)
    for move in moves:
        if move.did and move.points:
            add_points(state.move_scores, move.did, move.points)


def _add_marks(state: State, earlier: Earlier) -> None:
    """Standing bets, pennants, checks, and the flag points that wait for the board's end."""
    board = state.board
    hidden = set(board.position().hidden())
    flags = scoring.live_rows(earlier, earlier.flags)
    for flag in flags:
        stands = flag.correct is None and flag.withdrawn_turn is None
        if stands and flag.shown and flag.coord in hidden:
            board.pennants.add(flag.coord)
        if flag.did and stands and flag.coord in board.shape.index:
            placed = min(flag.turn_number + 1, state.turn)  # ours is the turn that took it
            state.bets.setdefault(flag.did, {})[flag.coord] = placed
        elif flag.did and (points := scoring.bet_points(flag)):
            state.flag_scores[flag.did] = state.flag_scores.get(flag.did, 0) + points
    checks = scoring.live_rows(earlier, earlier.checks)
    board.checks = hidden.intersection(check.coord for check in checks)
    assists = scoring.live_rows(earlier, earlier.assists)
    state.assists = [Assist(row.did, row.coord, row.flag_coords) for row in assists if row.did]


def _add_bench(state: State, earlier: Earlier, rules: Rules) -> None:
    eliminations = scoring.live_rows(earlier, earlier.eliminations)
    for out in eliminations:
        last = out.turn_number + rules.elimination_turns if rules.elimination_turns else None
        if out.did and rules.knockout and (last is None or last > state.turn):
            state.benched[out.did] = last
