"""The one reply that a turn owes a player: their result, what is new to them, or a summary."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.posts import explanations, refusals
from bot.posts.commands import caution_left
from bot.posts.immediate import READ_BACK_TIP
from bot.posts.news import BIG_FLOOD
from bot.posts.richtext import Part, Text, compose
from bot.posts.words import chance, next_rung
from engines.position import HIDDEN, Cell
from engines.voice.phrases import Phrase, either, joined
from engines.voice.texts import SHIPPED, Voice
from game import Status, load_behavior
from play.caution import LONGEST_DAYS
from play.crowds import SMALL_CROWD
from play.modes import mode_of
from play.replies import Fate, Receipt
from play.report import Report
from play.rules import Rules

# The keys of parts that are remembered once told. Any other is remembered for its board.
WELCOME = "welcome"
FIRST_FLAG = "first flag"
FIRST_CHECK = "first check"
ONCE_EVER = (WELCOME, FIRST_FLAG, FIRST_CHECK, READ_BACK_TIP)

_NO_BET = "no bet"
_DAY_RUNG = "day rung"
_PAID_VOTES = "paid votes"  # with how many of them have been told
_EVERY_BOARD = 0


class Calls(NamedTuple):
    """One player's calls on a board."""

    made: int = 0
    safe: int = 0  # proven so
    sharp: int = 0


class Progress(NamedTuple):
    """What is known of the players, besides this turn's report."""

    points_before: Mapping[str, int]  # move points, all time
    rung_reached: Mapping[str, int]  # of days played: the latest, which may not have been told
    day_rungs: Sequence[int] = ()
    quiet: Collection[str] = ()
    milestones: Mapping[str, int] = {}  # rungs of points for which the milestone post had no room
    players: Collection[str] = ()  # who moved or flagged; once the board has ended, on any turn
    latest_replies: Mapping[str, str] = {}  # to answer, for a player with no receipt
    calls: Mapping[str, Calls] = {}  # once the board has ended
    pictures_left: int = 0  # for explanations


class Answer(NamedTuple):
    player: str
    reply: str
    text: Text  # `text.kept` has the notices that it gives


def filed_under(notice: str, board: int) -> int:
    """The board number under which a notice is stored."""
    return _EVERY_BOARD if notice in ONCE_EVER or notice.startswith(_DAY_RUNG) else board


def day_notice(rung: int) -> str:
    """The notice that a rung of days played has been celebrated."""
    return f"{_DAY_RUNG} {rung}"


def for_turn(
    report: Report,
    rules: Rules,
    told: Mapping[str, Collection[str]],
    board_url: str,
    tags: Sequence[str],
    budget: int,
    progress: Progress | None = None,
    voice: Voice = SHIPPED,
) -> list[Answer]:
    """At most one answer a player. `told` has those who take answers, with their past notices."""
    writer = _Writer(report, rules, told, progress or Progress({}, {}), voice)
    label = voice.say("result.link" if report.playing else "result.final_link")
    link = Part(label.marked("link", board_url), rank=5, gap="\n")
    answers: list[Answer] = []
    for player in sorted(told, key=writer.urgency, reverse=True):
        if len(answers) == budget:
            break
        if parts := writer.parts_for(player):
            answers.append(
                Answer(player, writer.receipt(player).reply, compose([*parts, link], tags))
            )
    return answers


@dataclass
class _Writer:
    """Decides who is answered in one turn, and what each is told."""

    report: Report
    rules: Rules
    told: Mapping[str, Collection[str]]
    progress: Progress
    voice: Voice

    def __post_init__(self) -> None:
        self._mode = mode_of(self.rules)
        self._pictures_left = self.progress.pictures_left
        self._plays = {player: play for play in self.report.plays for player in play.players}
        ranking = () if self.report.playing else self.report.total_scores
        self._places = {player: place for place, player in enumerate(ranking, 1)}

    def receipt(self, player: str) -> Receipt:
        return self.report.receipts.get(player) or Receipt(self.progress.latest_replies[player])

    def urgency(self, player: str) -> tuple[int, ...]:
        """Mines and a lone caller come first, then flags' results, newcomers and dropped moves."""
        play, rung = self._plays.get(player), self.progress.rung_reached.get(player)
        lone_caller = play is not None and play.caller == player and len(self.report.plays) == 1
        return (
            lone_caller or self._hit_a_mine(player) or bool(self._left_shut(player)),
            player in self.report.bets,
            WELCOME not in self.told[player],
            bool(self.receipt(player).refusals),
            player in self.progress.milestones,
            bool(rung and day_notice(rung) not in self.told[player]),
            play is not None,
        )

    def parts_for(self, player: str) -> list[Part]:
        """The player's answer, or nothing if it would not be worth its notification."""
        quiet = player in self.progress.quiet
        troubles, summary = self._troubles(player), self._summary(player)
        news = [] if quiet else self._news(player)
        needed = bool(troubles or summary) or self._hit_a_mine(player)
        if not (needed or (not quiet and self._is_notable(player, news))):
            return []
        if summary:  # it has their points, and matters more than the last move
            result = [part if part.rank else part.if_room() for part in self._result(player)]
            return [*result, *troubles, *summary, *news]
        points = [*self._paid_votes(player), *self._totals(player)]
        return [*self._result(player), *points, *troubles, *news]

    def _hit_a_mine(self, player: str) -> bool:
        play = self._plays.get(player)
        return play is not None and (play.mine or play.blunder)

    def _left_shut(self, player: str) -> Cell | None:
        """The proven mine that a learner called."""
        refused = self.receipt(player).refusals
        return next((one.cell for one in refused if one.fate is Fate.LEFT_SHUT), None)

    def _is_notable(self, player: str, news: list[Part]) -> bool:
        """Whether to answer: for every result in a small crowd, and a striking one in a large."""
        receipt, play = self.receipt(player), self._plays.get(player)
        owed = receipt.move is not None and self._mode.owes_result(player, play)
        if self.report.voters <= SMALL_CROWD:
            return owed or receipt.unsure or bool(news)
        flood = play is not None and play.caller == player and play.uncovered >= BIG_FLOOD
        stands_out = flood or any(part.key not in (FIRST_FLAG, _NO_BET) for part in news)
        return stands_out or (owed and not self.rules.knockout)

    def _points(self, count: int) -> Phrase:
        return self.voice.counted(count, "point")

    def _result(self, player: str) -> list[Part]:
        """What came of the player's move, and of flags that they may not know they placed."""
        report, voice = self.report, self.voice
        receipt, play = self.receipt(player), self._plays.get(player)
        parts = []
        if receipt.move:
            what = voice.say(
                self._result_key(player),
                cell=str(receipt.move),
                number=report.after[receipt.move],
                cells=voice.counted(play.uncovered if play else 0, "cell"),
                points=self._points(receipt.points),
                played=str(report.plays[0].cell),
            )
            if self._hit_a_mine(player) and report.playing:
                what = joined([what, refusals.penalty(self.rules, voice)])
            parts.append(Part(what))
            may_still_pay = report.playing and receipt.move in report.after.hidden()
            if play is None and self.rules.pay_safe_votes and may_still_pay:
                parts.append(Part(voice.say("result.paid_if_safe"), rank=1))
        if play and play.risk == 1:
            parts.append(self._proof(play.cell))
        elif play and play.risk:
            risk = chance(play.risk, report.exact, voice)
            parts.append(Part(voice.say("result.gamble", chance=risk), rank=3))
        if receipt.unsure and receipt.flags:
            cells = voice.listed([str(cell) for cell in receipt.flags])
            parts.append(Part(voice.say("result.flags_read", cells=cells), rank=1))
        return parts

    def _proof(self, mine: Cell) -> Part:
        """Show why a cell had to be a mine, with a picture while the day's ration lasts."""
        with_picture, moment = self._pictures_left > 0, explanations.moment_of(self.report)
        self._pictures_left -= 1
        return explanations.explanation(
            moment, mine, True, self.voice, with_picture=with_picture
        ).if_room()

    def _result_key(self, player: str) -> str:
        play = self._plays.get(player)
        if play is None:
            paid = self.receipt(player).points
            return "result.lost_first" if paid else f"mode.{self._mode.name}.unplayed"
        if play.blunder:
            return "result.blunder"
        if play == self.report.fatal:
            return "result.fatal_mine"
        if play.mine:
            return "result.mine" if self.report.playing else "result.spare_mine"
        if not play.uncovered:
            return "result.uncovered_first"
        if play.caller != player:
            return "result.backed"
        return "result.flood" if play.uncovered > 1 else "result.shows"

    def _paid_votes(self, player: str) -> list[Part]:
        """Name the votes that lost and have been paid since the player was last told."""
        paid = self.report.paid_votes.get(player, ())
        counts = (notice.removeprefix(_PAID_VOTES) for notice in self.told[player])
        untold = paid[max((int(n) for n in counts if n.strip().isdigit()), default=0) :]
        if not untold:
            return []
        named = self.voice.say(
            "result.paid_votes",
            count=len(untold),
            cells=self.voice.listed(map(str, untold)),
            points=self._points(len(untold) * self.rules.cell_points),
        )
        return [Part(named, rank=2, key=f"{_PAID_VOTES} {len(paid)}")]

    def _totals(self, player: str) -> list[Part]:
        report, receipt = self.report, self.receipt(player)
        earned = receipt.points + report.late_points.get(player, 0)
        all_time = self.progress.points_before.get(player, 0) + earned
        if not (receipt.move and all_time):
            return []
        on_board = report.move_scores.get(player, 0)
        key = "result.total" if on_board == all_time else "result.totals"
        return [Part(self.voice.say(key, on_board=on_board, all_time=all_time), rank=2)]

    def _summary(self, player: str) -> list[Part]:
        report, voice = self.report, self.voice
        if report.playing or player not in self.progress.players:
            return []
        ending = "summary.won" if report.status is Status.WON else "summary.lost"
        sentences = [voice.say(ending, board=report.board)]
        if move_points := report.move_scores.get(player):
            sentences.append(voice.say("summary.moves", points=self._points(move_points)))
        bets, flag_points = report.bets.get(player, {}), report.flag_scores.get(player, 0)
        if bets or flag_points:
            right = sum(bets.values())
            wrong = len(bets) - right
            from_bets = right * self.rules.flag_reward - wrong * self.rules.flag_penalty
            key = (
                "summary.flags_with_assists" if flag_points > max(0, from_bets) else "summary.flags"
            )
            sentences.append(
                voice.say(key, right=right, wrong=wrong, points=self._points(flag_points))
            )
        if place := self._places.get(player):
            players = max(len(self.progress.players), len(self._places))
            sentences.append(voice.say("summary.place", place=place, players=players))
        elif not bets:
            sentences.append(voice.say("summary.no_points"))
        parts = [Part(joined(sentences), gap="\n")]
        if (calls := self.progress.calls.get(player, Calls())).safe:
            key = "summary.sharp_calls" if calls.sharp else "summary.safe_calls"
            told = voice.say(key, count=calls.made, safe=calls.safe, sharp=calls.sharp)
            parts.append(Part(told, rank=1))
        return parts

    def _troubles(self, player: str) -> list[Part]:
        """The refusals that the player has yet to be told, and any change in a caution."""
        report, voice, receipt = self.report, self.voice, self.receipt(player)
        told, last_turn_out = self.told[player], report.benched.get(player, 0)
        parts = refusals.explain(
            [one for one in receipt.refusals if refusals.notice_of(one, report.turn) not in told],
            self.rules,
            report.turn,
            playing=report.playing,
            turns_out=None if last_turn_out is None else last_turn_out - report.turn,
            voice=voice,
        )
        if mine := self._left_shut(player):
            if report.changed or load_behavior(self.rules.behavior).moves_mines:
                parts.append(Part(voice.say("refusal.may_have_moved"), rank=1))
            parts.append(self._proof(mine))
        if receipt.caution_began:
            moves = voice.say("notice.safe_moves", count=receipt.caution_began)
            days = voice.counted(LONGEST_DAYS, "day")
            parts.append(Part(voice.say("notice.caution_began", moves=moves, days=days), rank=1))
        elif receipt.caution_ended:
            parts.append(Part(voice.say("notice.caution_ended"), rank=1))
        elif receipt.caution_left and parts:
            parts.append(Part(caution_left(receipt.caution_left, voice), rank=1))
        return parts

    def _news(self, player: str) -> list[Part]:
        """The rungs, lessons and welcome that the player has yet to be told."""
        progress, voice, receipt = self.progress, self.voice, self.receipt(player)
        parts = []
        if rung := progress.milestones.get(player):
            parts.append(Part(voice.say("notice.milestone", points=self._points(rung)), rank=1))
        has_marked = receipt.flags or receipt.checks or receipt.unbet_flags
        if receipt.move or has_marked or self._left_shut(player):
            if rung := progress.rung_reached.get(player):
                parts.append(self._day_rung(rung))
            parts += [*self._about_marks(receipt), self._welcome()]
        return [part for part in parts if part.key not in self.told[player]]

    def _about_marks(self, receipt: Receipt) -> list[Part]:
        """Explain the player's flags and checks, while the board goes on and the cell is hidden."""
        report, voice = self.report, self.voice
        stakes = {"reward": self.rules.flag_reward, "penalty": self.rules.flag_penalty}
        lessons = {
            FIRST_FLAG: ("notice.first_flag", receipt.flags),
            FIRST_CHECK: ("notice.first_check", receipt.checks),
            _NO_BET: ("notice.no_bet", receipt.unbet_flags),
        }
        parts = []
        for notice, (key, cells) in lessons.items():
            hidden = [cell for cell in cells if report.after[cell] == HIDDEN]
            if hidden and report.playing:
                lesson = voice.say(key, cell=str(hidden[0]), **stakes)
                parts.append(Part(lesson, rank=2, key=notice))
        return parts

    def _days(self, key: str, count: int) -> Phrase:
        return self.voice.say(key, days=self.voice.counted(count, "day"))

    def _day_rung(self, rung: int) -> Part:
        news = self._days("notice.days", rung)
        if following := next_rung(rung, self.progress.day_rungs):
            news = either(joined([news, self._days("notice.next_days", following)]), news)
        return Part(news, rank=1, gap="\n", key=day_notice(rung))

    def _welcome(self) -> Part:
        welcome = self.voice.say("notice.welcome")
        if first := next_rung(1, self.progress.day_rungs):
            welcome = either(joined([welcome, self._days("notice.first_rung", first)]), welcome)
        return Part(welcome, rank=1, gap="\n", key=WELCOME)
