"""The text of the posts of a board in play. `ending` has the game-over post."""

from collections.abc import Collection, Sequence

import solver
from bot.posts import news
from bot.posts.players import Cast, Player, short_names_clash
from bot.posts.richtext import PARAGRAPH, Part, Text, compose, fits_whole
from bot.posts.words import behavior_rule, bench_length, board_name, duration
from engines.position import Position
from engines.voice.texts import SHIPPED, Voice
from game import load_behavior
from play.modes import mode_of
from play.report import Report
from play.rules import Rules
from play.waiting import is_the_finish


def opening(
    report: Report, rules: Rules, voice: Voice = SHIPPED, *, called_off: int | None = None
) -> list[Part]:
    """A new board's size, tier, points, mode and mine behaviour. It may follow one `called_off`."""
    title = voice.say(
        "opening.title_with_cap" if rules.move_cap else "opening.title",
        board=report.board,
        name=board_name(rules, voice=voice),
        points=voice.counted(rules.cell_points, "point"),
        most=rules.move_cap,
    )
    stakes = {"bench": bench_length(rules, voice), "spares": voice.counted(rules.spares, "spare")}
    parts = [Part(title), Part(voice.say(f"mode.{mode_of(rules).name}.rule", **stakes))]
    if called_off:
        parts.insert(0, Part(voice.say("opening.called_off", board=called_off), rank=1))
    if rule := behavior_rule(rules.behavior, voice):
        parts.append(Part(rule, rank=1))
    elif report.warnings:
        parts.append(Part(voice.say("status.warnings"), rank=1, gap="\n"))
    parts += news.changes_to_the_board(report, voice)
    if report.no_guess:
        parts.append(
            Part(voice.say("opening.hard" if report.is_hard else "opening.no_guess"), rank=2)
        )
    time = duration(rules.turn_seconds, voice)
    return [*parts, Part(voice.say("opening.invitation", time=time), gap=PARAGRAPH)]


def after_turn(
    report: Report,
    rules: Rules,
    cast: Cast,
    newcomers: Collection[str] = (),
    voice: Voice = SHIPPED,
) -> list[Part]:
    """The news, where the board stands, and how to play."""
    return [
        *news.of_turn(report, rules, cast, newcomers, voice),
        *_status(report.turn, report.after, rules, voice, report),
        _invitation(rules, voice),
    ]


def repost(
    board: int,
    position: Position,
    rules: Rules,
    *,
    went_missing: bool = True,
    voice: Voice = SHIPPED,
) -> list[Part]:
    """The position again. A reply made just before a post went missing may never be seen."""
    notice = voice.say("board.went_missing" if went_missing else "board.new_picture", board=board)
    return [Part(notice), _invitation(rules, voice)]


def needs_a_human(
    turn: int, position: Position, rules: Rules, patience: float, voice: Voice = SHIPPED
) -> list[Part]:
    """Nobody has moved, and the bot neither guesses nor finishes the board alone."""
    key = "board.your_finish" if solver.analyse(position).safe else "board.needs_a_human"
    plea = Part(voice.say(key))
    invitation = voice.say("board.waiting", time=duration(patience, voice))
    return [plea, *_status(turn, position, rules, voice), Part(invitation, gap=PARAGRAPH)]


def after_a_pause(parts: list[Part], voice: Voice) -> list[Part]:
    return [Part(voice.say("board.after_a_pause"), rank=1), *parts]


def reminders(players: Sequence[Player], tags: Sequence[str], voice: Voice) -> list[Text]:
    """As many replies as it takes to mention everybody."""

    def parts_for(group: Sequence[Player]) -> list[Part]:
        short = not short_names_clash(group) or len(group) == 1
        names = voice.listed(player.mention(short, voice) for player in group)
        return [Part(voice.say("opening.reminder", names=names))]

    groups: list[list[Player]] = []
    for player in players:
        if groups and fits_whole(parts_for([*groups[-1], player]), tags):
            groups[-1].append(player)
        else:
            groups.append([player])
    return [compose(parts_for(group), tags) for group in groups]


def _status(
    turn: int, position: Position, rules: Rules, voice: Voice, report: Report | None = None
) -> list[Part]:
    """One line: the turn, the safe cells and spares left, and what a behaviour's marks mean."""
    gap, left = voice.say("status.gap"), position.safe_cells_left
    to_go = voice.say("status.last_few" if is_the_finish(position) else "status.to_go", count=left)
    parts = [Part(voice.say("status.turn", turn=turn), gap="\n")] if turn else []
    parts.append(Part(to_go, gap=gap if turn else "\n"))
    if report and rules.knockout:
        spares = report.spares_left
        stakes = voice.counted(spares, "spare") if spares else voice.say("status.no_spares")
        parts.append(Part(stakes, gap=gap))
    if report and report.warnings:
        parts.append(Part(voice.say("status.warnings"), rank=1, gap=gap))
    if report and report.changed:
        parts.append(Part(voice.say("status.changed"), rank=1, gap=gap))
    elif load_behavior(rules.behavior).moves_mines:
        parts.append(Part(voice.say("status.mines_move"), rank=1, gap=gap))
    return parts


def _invitation(rules: Rules, voice: Voice) -> Part:
    """How to play. It gives no example: an open cell is no move, and a hidden one would steer."""
    key = f"mode.{mode_of(rules).name}.invitation"
    return Part(voice.say(key, time=duration(rules.turn_seconds, voice)), gap=PARAGRAPH)
