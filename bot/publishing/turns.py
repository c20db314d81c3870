"""Make the next board post. `_play_turn` is a reply's whole way from the network to the save."""

from bot import schedule
from bot.bot import Bot, Halted, Saved, load_board, log
from bot.publishing import board_posts, drafts, recovery, waiting
from bot.replies import closing, inbox
from bot.replies.closing import ShortRead
from game import load_behavior
from play import ladder
from play.turn import Outcome, open_board, plan_turn


def post_board(bot: Bot, *, may_wait: bool = False) -> None:
    """Finish an unconfirmed board post, else start a board, else play one turn.

    With `may_wait`, an empty room puts off the deadline instead.
    """
    starting_over = bot.db.meta.new_board
    saved = load_board(bot.db)
    if starting_over:
        recovery.clear_the_way(bot)
    else:
        if saved and (fault := unplayable(saved)):
            raise Halted(fault)
        recovery.check_alone(bot)
    if board_posts.finish_intent(bot):
        new_board_still_owed = starting_over and bot.db.meta.new_board
        if not new_board_still_owed:
            return
        saved = load_board(bot.db)
    if saved is None or starting_over:
        _start_board(bot)
    elif not saved.state.playing:
        if not (may_wait and waiting.before_new_board(bot, saved)):
            _start_board(bot)
    elif bot.db.meta.post_position_again:
        post_again(bot)
    else:
        try:
            _play_turn(bot, saved, may_wait)
        except inbox.PostMissing:
            post_again(bot)


def unplayable(saved: Saved) -> str:
    """Why the board in play cannot go on, if its mine behaviour has been taken away."""
    try:
        if saved.state.playing:
            load_behavior(saved.rules.behavior)
    except ValueError as error:
        remedy = "Put it back, or use new-board"
        return f"board {saved.state.number} needs its mine behaviour, and {error}. {remedy}"
    return ""


def post_board_now(bot: Bot) -> None:
    """Confirm one board post without waiting for the deadline, or raise the reason why not."""
    bot.check_not_paused()
    bot.account()
    while True:
        try:
            return bot.with_texts_that_fit(post_board)
        except ShortRead as short:
            bot.sleep(max(0, short.retry_at - bot.now()))


def post_again(bot: Bot) -> None:
    if (saved := load_board(bot.db)) and saved.state.playing:
        recovery.check_alone(bot)
        board_posts.publish(bot, drafts.repost(bot, saved))


def _play_turn(bot: Bot, saved: Saved, may_wait: bool) -> None:
    snapshot = closing.read_final_turn(bot, saved)
    state, rules, _ = snapshot.saved
    if may_wait and waiting.before_turn(bot, snapshot):
        return
    outcome = plan_turn(state, snapshot.replies, rules, bot.secret, bot.now(), snapshot.conduct)
    seen_at = {row.uri: row.seen_at for row in snapshot.rows}
    draft = drafts.turn(bot, outcome, rules, closing.used_up(bot.db, snapshot), seen_at)
    board_posts.publish(bot, draft)
    _log_fault(bot, outcome)


def _start_board(bot: Bot) -> None:
    recovery.file_answered_replies(bot)
    previous = load_board(bot.db)  # a reply just read may have had its writer erased from it
    last = previous.state if previous else None
    tier, big = bot.db.meta.next_board
    upcoming = ladder.NextBoard(tier, big)
    rules = schedule.rules_after(last, upcoming, bot.settings, bot.now())
    outcome = open_board(last.number + 1 if last else 1, rules, bot.secret, bot.now())
    board_posts.publish(bot, drafts.opening(bot, outcome, rules, previous))
    _log_fault(bot, outcome)
    if (rules.no_guess or rules.hard_steps) and not outcome.report.no_guess:
        log.warning(
            "NO_GUESS or HARD_STEPS is on, but board %d (%s, %s mines) may need a guess",
            outcome.report.board,
            rules.size,
            rules.behavior,
        )


def _log_fault(bot: Bot, outcome: Outcome) -> None:
    if fault := bot.fault_in(outcome):
        report = outcome.report
        log.error("board %d, turn %d went on, but %s", report.board, report.turn, fault)
