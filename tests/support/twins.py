"""Give a world another layout with the same public history."""

from play import saving


def another_layout(board, rng):
    """Mines moved so that nothing public changes: the same numbers, spent mines and warnings."""
    shape, position = board.shape, board.position()
    free = [cell for cell in position.hidden() if cell not in board.warned]
    by_numbers = {}
    for cell in free:
        beside = frozenset(near for near in shape.beside(cell) if position[near].isdigit())
        by_numbers.setdefault(beside, []).append(cell)
    mines = set(board.mines) - set(free)
    for alike in by_numbers.values():
        mines.update(rng.sample(alike, len(board.mines.intersection(alike))))
    return frozenset(mines)


def set_layout(world, mines):
    state, rules, deadline = world.saved
    state.board.mines = mines
    world.bot.db.save_board(saving.dump_state(state), saving.dump_rules(rules), 0, deadline)
