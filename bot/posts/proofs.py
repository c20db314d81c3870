"""A proof in plain words: each of its steps as a sentence, or its gist as a clause."""

from collections.abc import Iterable, Mapping, Sequence

from engines.deduction.proof import Kind, Proof, Step
from engines.position import MINE, Cell, Position
from engines.voice.phrases import Phrase, joined
from engines.voice.texts import SHIPPED, Voice

_SEARCHES = {Kind.LAYOUTS: "proof.layouts", Kind.LAYOUTS_AND_TOTAL: "proof.layouts_and_total"}
_SUPPOSED = {
    Kind.FULL: "proof.would_be_full",
    Kind.NO_ROOM: "proof.would_lack_room",
    Kind.TOO_MANY: "proof.too_many",
    Kind.TOO_FEW: "proof.too_few",
}


def sentences(
    proof: Proof, position: Position, warned_on: Mapping[Cell, int], voice: Voice
) -> list[Phrase]:
    """The warnings, by the turn on which each last showed, and then a sentence for each step."""
    warned: dict[int, list[Cell]] = {}
    for step in proof.steps:
        if step.kind is Kind.WARNED:
            warned.setdefault(warned_on.get(step.proves[0], 0), []).append(step.proves[0])
    writer, steps = _Writer(position, voice), [s for s in proof.steps if s.kind is not Kind.WARNED]
    return [
        *(warning(cells, turn, voice) for turn, cells in sorted(warned.items())),
        *(writer.sentence(step, proof).capitalised() for step in steps),
    ]


def warning(mines: Sequence[Cell], turn: int, voice: Voice) -> Phrase:
    when = voice.say("proof.on_turn" if turn else "proof.at_first", turn=turn)
    return voice.say(
        "proof.warned", cells=voice.listed(map(str, mines)), count=len(mines), when=when
    )


def reason(
    proof: Proof | None, position: Position, is_mine: bool, voice: Voice = SHIPPED
) -> Phrase:
    """The last step of a direct proof, as a clause. With no such proof, that all layouts agree."""
    if proof is None:
        return voice.say("reason.every_layout" if is_mine else "reason.no_layout")
    if not proof.steps:
        return voice.say("reason.spent")
    return _Writer(position, voice).clause(proof.steps[-1])


def numbers_in(proof: Proof, position: Position, voice: Voice) -> Phrase:
    return _Writer(position, voice).numbers(proof.numbers)


class _Writer:
    def __init__(self, position: Position, voice: Voice) -> None:
        self._position, self._voice = position, voice

    def sentence(self, step: Step, proof: Proof) -> Phrase:
        say, values = self._voice.say, self._values(step)
        if step.kind is Kind.SUPPOSE:
            return say("proof.suppose_safe" if proof.is_mine else "proof.suppose_mine", **values)
        are_mines = step.kind in (Kind.NO_ROOM, Kind.PAIR_MINE)
        if step is proof.steps[-1]:
            are_mines = proof.is_mine
        key = "proof.are_mines" if are_mines else "proof.are_safe"
        values["verdict"] = say(key, cells=values["proven"], count=len(step.proves))
        if step.supposed:
            return say(_SUPPOSED[step.kind], **values)
        if step.kind in (*_SEARCHES, Kind.ADDS_UP):
            return self._by_counting(step, proof, values)
        if step.kind is Kind.PAIR_SAFE:
            first = "proof.must_share_rest" if step.outside else "proof.must_share"
            second = "proof.filled_with" if step.known else "proof.filled"
        elif step.kind is Kind.PAIR_MINE:
            first = "proof.allows_with" if step.known else "proof.allows"
            second = "proof.needs_more"
        else:
            return say("proof.step", reason=self.clause(step), **values)
        return joined([say(first, **values), say(second, **values).capitalised()])

    def _by_counting(self, step: Step, proof: Proof, values: dict[str, object]) -> Phrase:
        position, voice = self._position, self._voice
        if not step.known:
            key = "proof.total_alone"
        elif step.kind is Kind.ADDS_UP:
            key = "proof.all_safe_cells" if proof.is_mine else "proof.all_mines"
        else:
            key = _SEARCHES[step.kind]
        unseen = position.mines - position.symbols.count(MINE) - len(proof.mines)
        return voice.say(
            key,
            numbers=self.numbers(step.known),
            total=voice.counted(position.mines, "mine"),
            unseen=voice.counted(unseen, "mine"),
            safe=voice.say("proof.safe_cells", count=position.safe_cells_left),
            **values,
        )

    def clause(self, step: Step) -> Phrase:
        keys = {
            Kind.WARNED: "reason.warned",
            Kind.FULL: "reason.satisfied" if step.known else "reason.no_mine",
            Kind.NO_ROOM: "reason.nowhere_else",
            Kind.PAIR_SAFE: "reason.subset_safe",
            Kind.PAIR_MINE: "reason.subset_mine",
        }
        return self._voice.say(keys[step.kind], **self._values(step))

    def numbers(self, cells: Iterable[Cell]) -> Phrase:
        return self._voice.listed(map(self._number, cells))

    def _values(self, step: Step) -> dict[str, object]:
        count = int(self._position[step.number]) if step.number else 0
        allowing = step.other if step.kind is Kind.PAIR_MINE else step.number
        in_shared = int(self._position[allowing]) - len(step.known) if allowing else 0
        return {
            "number": self._number(step.number) if step.number else "",
            "other": self._number(step.other) if step.other else "",
            "count": count,
            "cells": self._listed(step.known),
            "shared": self._listed(step.shared),
            "outside": self._listed(step.outside),
            "mines": self._voice.counted(in_shared, "mine"),
            "proven": self._listed(step.proves),
        }

    def _number(self, cell: Cell) -> Phrase:
        return self._voice.say("reason.number", number=self._position[cell], cell=str(cell))

    def _listed(self, cells: Iterable[Cell]) -> Phrase:
        return self._voice.listed(map(str, cells))
