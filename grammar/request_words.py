"""The words in which people address the bot itself. Spelt as in `vocabulary`."""

from __future__ import annotations

from grammar.vocabulary import COURTESIES, phrases, words

COMMANDS = {
    phrase: command
    for command, text in {
        "help": "help, halp, help me, rules, instructions, commands, how to, tutorial",
        "stats": """stats, statistics, score, points, my stats, my score, my points, my rank,
            my total""",
        "stop": """stop, stop it, stop this, make it stop, unsubscribe, unsub, opt out,
            optout, mute, mute me, leave me alone, go away, stop replying, dont reply""",
        "no tags": "no tags, no tag, notags, notag, no mentions, no tagging",
        "tag me": "tag me, tagme",
        "start": "start, resubscribe, subscribe, opt in, optin, unmute, unmute me, unstop",
    }.items()
    for phrase in phrases(text)
}
PLEASANTRIES = COURTESIES | words("hello okay ty cheers kindly lol just you u can could would")
CLAUSE_STARTERS = words("but and also so because though")

# What the bot does to a player.
CONTACT_VERBS = words("""tag mention ping notify @ message msg dm contact reply answer respond spam
    bother pester send text write talk name""")
CONTACTING = words("""tagging mentioning pinging notifying @ing messaging dming contacting replying
    answering responding spamming bothering pestering sending texting writing talking naming""")
CONTACTED = words(
    "tagged mentioned pinged notified @ed @d messaged contacted replied answered named"
)
CONTACTS = words("""tags mentions pings notifications notifs @s messages dms replies answers
    responses alerts notification shoutouts""")
CONTACT_NOUNS = words("tag mention ping message reply answer")
ANYONES = words("replies answers responses messages")  # a thread has these from other people too
ARTICLES = words("a an the that")
PASSIVES = words("be being been get getting")
# What may stand between "stop" and a noun for contact, besides one adjective.
LINKS = words("""the a any more all these those your my me of with it in to want wish need like
    get getting receive receiving have for you bother""")
# Everyday verbs, which are about being contacted only with "me" after them.
NEED_ME = words("""send sending text texting write writing talk talking name naming bother bothering
    pester pestering spam spamming""")
ME = words("me my")
# After a verb, these are no object of it, unlike the cell in "stop answering D4".
NO_OBJECT = PLEASANTRIES | words("""me my this these that every each all any everything
    anything anymore again back or
    when whenever if after from in on needed necessary required already ever going at for""")

# Each of these turns a wish for contact into its opposite, so two of them cancel out.
ENDERS = words("""stop stopped stopping quit cease refrain disable mute silence cancel unsubscribe
    end enough cut off knock pack lay pause suspend stahp""")
DENIALS = words("dont not no never without didnt cant wont wouldnt doesnt havent hasnt")
DISLIKES = words("sick tired fed hate")
REVERSERS = words("forget mind miss sad")  # "don't forget to tag me"; not "would you mind"
# With one of these a clause is a wish. Without, "you never tag me" is a complaint.
WISHES = words("""want wanna need like wish prefer rather ask asked asking consent appreciate if can
    could would will how said have gotta better please pls plz""")
REPORTS = words("didnt doesnt havent hasnt wont cant stopped")  # of what is so, unless wished
WRITER = words("i im ive id we")
READER = words("you u youre")
OTHERS = words("people guys folks everyone everybody yall he she they him her nobody who whoever")
STILL_WAITING = words("why yet still")

# "Take me off the list", "leave my name out of the results".
REMOVERS = words("take taking leave leaving keep keeping opt drop get count cut")
REMOVING = words("remove removing untag unsubscribe unsub unlist exclude")
ADDING = words("resubscribe subscribe unmute")
MY_NAME = words("name handle username account")
LISTS = CONTACTS | words("list lists posts results leaderboard standings tag mention this it these")
# A clause of only these, after a word for contact, asks for an end to it: "cut it out".
ENOUGH = phrases("""stop, stop it, stop that, stop them, make it stop, make them stop, cut it out,
    knock it off, quit it, enough, no more, dont, do not, turn them off, turn those off,
    turn it off, switch them off, no thanks""")
# And these for its return.
BRING_BACK = tuple(phrases("them back, them back on, them on, them again, it back on, resume them"))
# After "tag me again", these make it a warning.
THREATS = phrases("""block you, blocking you, youre blocked, report you, reporting you, mute you,
    muting you, youre muted, ill unfollow, im unfollowing""")
OR_ELSE = ("ill ", "i will ", "i swear", "i dare ", "see what ", "youll ")
GETTING = words("resume want bring give have get like turn switch receive recieve")
RESUMERS = words("start resume restart enable reenable unmute restore")

HOW_TO = words("play played work works vote join start move flag")  # after "how"
RULES = words("rules instructions commands tutorial")
SCORES = words("score points pts stats statistics rank ranking total standing")
TABLES = words("leaderboard standings rankings place rank ranked")  # with "am I"
ASKING = words("""what whats where wheres how hows which wtf show tell give gimme send explain list
    see check know need want get""")
TOO_LATE_TO_ASK = words("know knows learned learnt forgot forgotten")
# A swap or a lost letter in a long word is corrected, unless it spells one of these.
NOT_TYPOS = words("relying pining paging massages")
