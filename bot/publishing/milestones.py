"""Announce the rungs of move points that a turn's players have crossed, in one post."""

from collections import Counter
from collections.abc import Iterable

from bot.bot import Bot
from bot.posts import milestones
from bot.posts.milestones import Milestone
from bot.posts.richtext import compose
from bot.publishing import outbox
from play.turn import Award


def crossed(bot: Bot, awards: Iterable[Award]) -> list[Milestone]:
    """The highest new rung that each player's awards will cross, highest first. It only reads.

    Call it before they are paid. A rung that the operator adds behind a player is not announced.
    """
    earned: Counter[str] = Counter()
    for player, kind, points in awards:
        earned[player] += points if kind == "move" else 0
    before = bot.db.move_points(earned)
    found = (crossed_by(bot, did, before.get(did, 0), points) for did, points in earned.items())
    return sorted(filter(None, found), key=lambda milestone: -milestone.rung)


def announce(bot: Bot, reached: list[Milestone]) -> None:
    """Claim these milestones and queue their post, inside the transaction that pays the points."""
    for milestone in reached:
        bot.db.claim_milestone(milestone.player.did, milestone.rung)
    if shown := _in_the_post(bot, reached):
        parts = milestones.post(shown, bot.settings.milestones, bot.voice)
        text = compose(parts, bot.settings.hashtag_always, bot.hashtags())
        alone = shown[0].player.did if len(shown) == 1 else None
        prepared = outbox.prepare(bot, "milestone", text, player=alone)
        prepared["record"] = milestones.marked(prepared["record"], shown)
        outbox.post_later(bot, prepared)


def not_in_the_post(bot: Bot, awards: Iterable[Award]) -> dict[str, int]:
    """The rung of each player who must be told in their own answer, as the post has no room."""
    reached = crossed(bot, awards)
    shown = _in_the_post(bot, reached)
    return {one.player.did: one.rung for one in reached if one not in shown}


def crossed_by(bot: Bot, did: str, before: int, points: int) -> Milestone | None:
    rungs = [rung for rung in bot.settings.milestones if before < rung <= before + points]
    if not rungs or bot.db.has_milestone(did, rungs[-1]):
        return None
    return Milestone(bot.player(did), rungs[-1])


def _in_the_post(bot: Bot, reached: list[Milestone]) -> list[Milestone]:
    willing = [milestone for milestone in reached if not milestone.player.opted_out]
    return milestones.as_many_as_fit(willing, bot.settings.hashtag_always, bot.voice)
