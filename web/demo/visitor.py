"""The demo visitor's own part in the turn: what they hold, and what a tap on a cell should say."""

from typing import NamedTuple

import renderer
from bot.bot import load_conduct
from engines.network.network import Json
from engines.position import Cell
from play.replies import Act, Fate
from play.vote_count import Count
from sandbox.world import World

TOOLS = {"open": Act.MOVE, "flag": Act.FLAG, "check": Act.CHECK}

_OPPOSITES = {Act.MOVE: Act.CANCEL, Act.FLAG: Act.UNFLAG, Act.CHECK: Act.UNCHECK}


def status(world: World, player: str) -> Json:
    """What the bot has already told a player of their points, bench and caution."""
    db, (state, rules, _) = world.bot.db, world.saved
    row, conduct = db.player(player), load_conduct(db, [player]).get(player)
    last_turn_out = state.benched.get(player)
    return {
        "movePoints": row.move_points if row else 0,
        "flagPoints": row.flag_points if row else 0,
        "benched": state.playing and player in state.benched,
        "benchTurns": None if last_turn_out is None else last_turn_out - state.turn,
        "cautioned": bool(rules.caution and conduct and conduct.is_cautioned(world.clock.time)),
    }


class Hand(NamedTuple):
    """One player's moves and marks in a counted turn."""

    turn: Count
    player: str

    def held(self, act: Act) -> set[Cell]:
        """The player's standing move, their flags, or the checks that they placed this turn."""
        if act is Act.MOVE:
            return {call.cell for call in self.turn.tally.calls if self.player in call.backers}
        state = self.turn.marked
        if act is Act.CHECK:
            return self._placed(act, Fate.COUNTS) & state.board.checks
        unbet = self._placed(act, Fate.NO_BET) & state.board.pennants
        return unbet.union(state.bets.get(self.player, ()))

    def sure_move(self) -> Cell | None:
        """The player's standing move, if they wrote it plainly or have confirmed it."""
        theirs = (heard.reading for heard in self.turn.heard if heard.reply.player == self.player)
        moves = self.held(Act.MOVE)
        return next((said.vote for said in theirs if said.sure and said.vote in moves), None)

    def reply_to_delete(self, act: Act, cell: Cell) -> str | None:
        """The reply that a second tap undoes, if the last word on this mark was of no other cell.

        An `unflag` would not undo a flag: it also takes down other players' pennant.
        """
        if act is Act.MOVE:  # deleting a move would bring back the one before it
            return None
        for heard in reversed(self.turn.heard):
            parts = [(verdict.act, verdict.cell) for verdict in heard.verdicts]
            about_it = (act, cell) in parts or (_OPPOSITES[act], cell) in parts
            if about_it and heard.reply.player == self.player:
                return heard.reply.uri if all(about == cell for _, about in parts) else None
        return None

    def reply_for(self, act: Act, cell: Cell) -> str:
        """The words of a tap. A check is nobody's own, so a tap clears any."""
        taken = self.turn.marked.board.checks if act is Act.CHECK else self.held(act)
        if cell in taken:
            return f"{_OPPOSITES[act]} {cell}"
        return str(cell) if act is Act.MOVE else f"{act} {cell}"

    def has_earlier_bet(self, cell: Cell) -> bool:
        state = self.turn.marked
        placed = state.bets.get(self.player, {}).get(cell)
        return placed is not None and placed <= state.turn

    def shown(self) -> Json:
        """The cells held with each tool, the bets, and the grid with this turn's marks."""
        held = {tool: sorted(map(str, self.held(act))) for tool, act in TOOLS.items()}
        bets = len(self.turn.marked.bets.get(self.player, ()))  # a flag on a warned cell is none
        return {**held, "bets": bets, "grid": renderer.display_grid(self.turn.marked.board)}

    def _placed(self, act: Act, fate: Fate) -> set[Cell]:
        return {
            verdict.cell
            for heard in self.turn.heard
            if heard.reply.player == self.player
            for verdict in heard.verdicts
            if verdict.cell and (verdict.act, verdict.fate) == (act, fate)
        }
