"""Play a few seeded boards under a mine behaviour, to find its faults before followers do."""

from random import Random

from game import Board
from play.replies import Reply
from play.rules import Rules
from play.turn import open_board, plan_turn

_SEEDS = range(2)
_KNOCKOUT_PLAYERS = 5
_SLIP_EVERY = 3  # turns between mines hit, in knockout


def try_out(name: str) -> str:
    """The first fault of this behaviour in voting or in knockout, or "" if it shows none."""
    voting = Rules(behavior=name)
    knockout = Rules(rows=16, cols=16, mines=40, knockout=True, spares=3, behavior=name)
    for seed in _SEEDS:
        for rules in (voting, knockout):
            if fault := _first_fault(rules, Random(seed)):
                return fault
    return ""


def _first_fault(rules: Rules, rng: Random) -> str:
    outcome = open_board(1, rules, rng, now=0)
    while outcome.state.playing and not outcome.report.fault:
        state = outcome.state
        replies = [
            Reply(uri=f"reply{at}", player=f"player{state.turn}/{at}", text=text, turn=state.turn)
            for at, text in enumerate(_texts(state.board, state.turn, rules, rng))
        ]
        outcome = plan_turn(state, replies, rules, rng, now=0)
    return outcome.fault_in_full


def _texts(board: Board, turn: int, rules: Rules, rng: Random) -> list[str]:
    """One turn's replies. They peek at the layout, so that a board meets every stage of play."""
    hidden = board.position().hidden()
    safe = [cell for cell in hidden if cell not in board.mines]
    knockout = rules.knockout
    players = _KNOCKOUT_PLAYERS if knockout else 1
    moves = rng.sample(safe, min(players, len(safe)))
    slipping = knockout and turn % _SLIP_EVERY == 1 and board.spares_used < rules.spares
    if slipping and (mines := sorted(board.mines - board.spent - board.warnings)):
        moves.append(rng.choice(mines))
    return [f"flag {rng.choice(hidden)}", f"check {rng.choice(hidden)}", *map(str, moves)]
