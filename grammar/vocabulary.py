"""Every word that the grammar knows. Entries are lower case, without apostrophes or accents."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import Any


def quick(enum: Any) -> Any:
    """The same members on a plain class. On Python 3.11 an enum's take four times as long to look
    up, and the grammar does little else."""
    return type(enum.__name__, (), dict(enum.__members__))


@quick
class Kind(IntEnum):
    # Made by the tokeniser.
    CELL = auto()
    NUMBER = auto()
    WORD = auto()  # not in these tables
    FULL_STOP = auto()
    QUERY = auto()
    PAUSE = auto()
    COMMA = auto()
    COLON = auto()
    DASH = auto()
    # Verbs, which name what to do with a cell.
    OPEN = auto()
    WANT = auto()  # chooses a cell, but is also an everyday verb
    FLAG = auto()
    UNFLAG = auto()
    CHECK = auto()
    UNCHECK = auto()
    CANCEL = auto()
    AVOID = auto()
    CHANGE = auto()
    # Words that make the next cell a landmark, or history.
    NEAR = auto()
    PAST = auto()
    # What a cell can be said to be.
    MINE = auto()
    SAFE = auto()
    CHOICE = auto()
    BAD = auto()
    SHOWS = auto()
    # Small words.
    IS = auto()
    AT = auto()
    THE = auto()
    A = auto()
    FILLER = auto()
    IT = auto()
    NOT = auto()
    MIGHT = auto()
    DOUBT = auto()
    AND = auto()
    OR = auto()
    TO = auto()
    # Words that start a clause or set its mood.
    SO = auto()
    BUT = auto()
    BECAUSE = auto()
    IF = auto()
    RETHINK = auto()
    ASK = auto()


def phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",") if phrase.strip()]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BY_KIND = {
    Kind.OPEN: """open, opening, open up, vote, votes, voting, reveal, revealing, click, clicking,
        tap, tapping, dig, digging, dig up, flip over, turn over, sweep, sweeping, uncover,
        uncovering, pick, picking, choose, choosing, select, go with, going with, go for,
        going for, lock in, locking in, step on, stepping on, my move, my pick, my choice,
        my guess, my call, my answer, my bet, my money, final answer, mine is, mines going,
        mine goes to, put me down for, count me in for, yolo, stick with, sticking with,
        stay with, staying with, nominate, how about, what about, why not, why dont we,
        heres mine, here is mine, see what is under, see whats under, left click, ⛏, 👉, ➡, →,
        🗳, 🎯, 👆, 🖱, abre, abrir, abro, voto, ouvre, ouvrir, offne, offnen, apri, apro, elijo,
        choisis, wahle, whats under, what is under, whats behind, shovel, whats hiding under,
        whats beneath, lies beneath, ballot, lift the lid on, my name down, has picked,
        has chosen, have chosen, ive chosen, ive picked, the answer is, the move is,
        the play is""",
    Kind.WANT: """try, trying, play, playing, go, going, do, take, taking, grab, grabbing, want,
        wanna, like, say, saying, give me, gimme, give us, hit, hitting, press, poke, pop, flip,
        guess, guessing, move, call, calling, second, seconding, seconded, 2nd, back, backing,
        suggest, propose, prefer, fancy, feeling, risk, risking, gamble, gambling, bet, betting,
        make that, make it, should be, has to be, gotta be, got to be, must be, team, agree with,
        agree on, agrees on, agreed on, join, joining, send it, lets have, ill have, leaning,
        thinking, clearing, keep, keeping, meant, mean, wanted, off to, heading to, roll the dice,
        rolling the dice, chance it, check out, im on, im with, settle on, settling on, im for,
        lean, leaning towards, leaning toward, start with, demand, settle for, settled on,
        insist on, insists on, asking for, ask for, im after, come round to, come around to,
        talked me into, next stop""",
    Kind.FLAG: """flag, flags, flagging, mark, marking, pennant, right click, red flag, bet a point,
        🚩, ⛳, 🏴, 🏳, 🏁, 📍, bandera, bandeira, drapeau, flagge, fahne, bandiera, vlag,
        флаг, 旗, フラグ""",
    Kind.UNFLAG: """unflag, unflagging, un flag, deflag, de flag, unmark, un mark, unflagged""",
    Kind.CHECK: """check, checks, checking, checkmark, checkmarks, check mark, check marks,
        question mark, question marks, tick, ✅, ✔, ✓, ☑, ❓, ❔""",
    Kind.UNCHECK: "uncheck, unchecking, un check, untick, unchecked",
    Kind.CANCEL: """cancel, canceling, cancelling, canceled, cancelled, scratch, scrap, scrub,
        nix, retract, retracting, retracted, withdraw, withdrawing, withdrawn, take back,
        taking back, takes back, undo, unvote, un vote, rescind, rescinding, revoke, strike,
        forget, ignore, disregard, never mind, nevermind, nvm, void, abort, remove, removing,
        delete, ditch, bin, axe, cross out, belay""",
    Kind.AVOID: """avoid, avoiding, instead of, rather than, anything but, anywhere but, except,
        anything except, other than, away from, clear of, stay off, keep off, hands off, skip,
        skipping, leave, beware, watch out for, careful with, careful of, against, over, than,
        veto, no to, resist, keep your, stop voting, stop picking, ❌, 🚫, ⛔, 🙅, ⚠, 👎""",
    Kind.CHANGE: """change, changing, changed, switch, switching, switched, swap, swapping,
        update, updating, amend, amending, moving""",
    Kind.NEAR: """next to, beside, near, around, adjacent to, touching, touches, touch, borders,
        bordering, sees, can see, only see, above, below, under, beneath, left of, right of,
        diagonal to, between, diagonal from, because of, thanks to, due to, based on,
        according to, given, look at, looking at, from, by, off, after, shares, shared with,
        double check, neighbours of, neighbors of, per, satisfies, completes, covers, explains,
        accounts for""",
    Kind.PAST: """opened, voted, picked, clicked, chose, said, played, revealed, flagged, tried,
        suggested, typed, wrote, called, had, got, took, went, lost, died, killed, blew, thought,
        was going to, was gonna, was about to, were going to, was thinking, was leaning, almost,
        nearly, tempted, would have, wouldve, should have, shouldve, could have, couldve,
        last turn, last turns, last time, last round, last game, last board, yesterday,
        yesterdays, earlier, originally, at first, whoever, knew, told you, rip, remember,
        checked, ago, survived, first instinct, watched""",
    Kind.MINE: """mine, mines, bomb, bombs, mined, landmine, land mine, 💣, 🧨, mina, minas,
        minen, bomba, bombe, мина, 地雷""",
    Kind.SAFE: """safe, safest, safer, clear, clears, cleared, free, frees, empty, clean, fine,
        good, harmless, promising, freebie, seguro, segura, sicher, sicuro, veilig, 安全, safely,
        best, best odds, sure thing, certainty, cant hurt, least bad, least risky""",
    Kind.CHOICE: """for me, from me, for the win, ftw, it is, is the one, is what i meant,
        is the way, is the move, is the play, is better, is best, or bust, all the way, all mine,
        gets my vote, has my vote, for my vote, is my vote, is my pick, is my move, is my choice,
        is my guess, instead, next, 👈, ⬅, has my""",
    Kind.BAD: """risky, dangerous, danger, unsafe, trap, death, deadly, bad, wrong, mistake, typo,
        sus, suspicious, dodgy, sketchy, scary, scares, suicide, cursed, terrible, awful, trouble,
        coin flip, coinflip, toss up, tossup, kill, kills, explode, blow up, boom, worries,
        left alone, already open, already opened, taken, no go, bait, worst, madness, avoided,
        skipped, warned""",
    Kind.SHOWS: """shows, showing, says, has, have, needs, need, gave, gives, tells, proves,
        means, satisfied, done, full, complete, completed, finished, was, were, wasnt, forces,
        confirms, saved, turned out, can wait, wants, reads, counts, displays, points, share""",
    Kind.IS: """is, are, be, being, =, ==, its, thats, theres, there is, there are, looks, look,
        looks like, look like, seems, seem, feels, feel, sounds, smells like, as, hides, hiding,
        holds, contains, has a, have to be, needs to be, can be, ought to be, should get, gets,
        deserves, es, ist, est, sind, son, sont, we have, has the, have got to be, have gotta be,
        weve got""",
    Kind.AT: "at, on, in, for, of, about, with, onto, into, @, en, auf, sur, em, su",
    Kind.THE: "the, my, your, our, his, her, their, some, this, these, any, every, another",
    Kind.A: "a, an, ive got a, una, une, eine, ein, uma, un",
    Kind.FILLER: """please, pls, plz, pretty please, thanks, thank you, thx, ty, ok, okay, k,
        fine by me, hmm, hm, um, umm, uh, uhh, erm, ah, oh, ooh, well, yes, yeah, yep, yup, lol,
        lmao, haha, definitely, def, certainly, surely, obviously, clearly, totally, absolutely,
        really, probably, likely, most likely, almost certainly, very, pretty, quite, also, too,
        both, all, just, only, now, still, again, already, first, guaranteed, proven, provably,
        sure, for sure, 100%, i think, i guess, i reckon, i suppose, i believe, imo, imho, tbh, i,
        im, ill, id, ive, we, well, lets, let us, let me, will, would, shall, gonna, going to,
        cell, cells, square, squares, tile, tiles, box, spot, one, there, here, this turn,
        this time, this round, today, up, down, everyone, folks, guys, either way, anyway,
        no doubt, no fear, no question, no brainer, no regrets, can, kindly, cant wait,
        cant go wrong, por favor, bitte, last, final, other, cheers, crowd, train, gang, camp,
        bandwagon, corner, voters, get, each, more, definately, come, need to, should, must,
        as well, ditto, likewise, same for, same with, same goes for, so far, could you, can you,
        would you, will you, of course, rather, dont let me down,
        dont let us down, dont fail me, dont fail us""",
    Kind.IT: """it, that, them, those, that one, this one, the pair, the above, that reply,
        my reply, my last reply, my previous reply, my last post, my last comment, my last message,
        my last one""",
    Kind.WORD: "watch out, look out, heads up",
    Kind.NOT: """not, no, dont, do not, never, isnt, arent, cant, cannot, wont, wouldnt, couldnt,
        shouldnt, mustnt, aint, doesnt, didnt, nobody, no one, neither, no way, refuse to,
        no longer, ≠, nicht, kein, pas, nao, non, не, rule out, rules out""",
    Kind.MIGHT: "might, may, could, maybe, perhaps, possibly, possible, potential, whether",
    Kind.DOUBT: """not sure, no idea, dont know, dont think, do not think, dont believe, doubt,
        unsure, not convinced, not certain, cant tell, cant prove, no proof, assumes, claims,
        pretends""",
    Kind.AND: "and, n, &, +, plus, nor, as well as, und, et",
    Kind.OR: "or, /, vs, versus, either, one of, oder, ou",
    Kind.TO: "to, over to, through, thru",
    Kind.SO: """so, then, therefore, thus, hence, which, which means, meaning, that means,
        leaving, which leaves, that leaves, which makes, that makes, making, ergo, while, ⇒, ∴,
        after that, after which, meanwhile, whereas, no reason not to, any reason not to,
        while youre at it, while were at it""",
    Kind.BUT: "but, however, though, although, yet, pero, aber, mais",
    Kind.BECAUSE: "because, since, cause, cuz, coz, cos, bc",
    Kind.IF: """if, unless, assuming, assume, suppose, supposing, imagine, whichever, in case,
        otherwise, whenever, every time, even if, matter if, until, till""",
    Kind.RETHINK: """actually, wait, no wait, wait no, i mean, i meant, correction, oops, whoops,
        sorry, edit, on second thought, on second thoughts, second thoughts, changed my mind,
        nope, nah, change of plan, change of heart, or rather, hang on, hold on, jk, just kidding,
        my bad, meant to type, meant to say, meant to write, fat fingers, fat thumbs, ugh, argh,
        or actually, er, should read, should have read, should have said, should have been,
        supposed to be, i lied""",
    Kind.ASK: """why, whys, how, hows, who, whos, what, whats, when, where, wheres, wonder,
        wondering, how come, anyone, anybody""",
}
KINDS = {phrase: kind for kind, text in _BY_KIND.items() for phrase in phrases(text)}

# Choose a cell when one follows ("it has to be D4"), and otherwise just mean "is".
ALSO_IS = frozenset(phrases("should be, has to be, gotta be, got to be, must be"))
# Start a question, when they start a sentence.
QUESTION_OPENERS = words("""is are isnt arent was were wasnt does doesnt did didnt has have should
    shouldnt wouldnt which am""")
# Start a question, when a thing follows and not a person: "can we open D4?" is a request.
POLITE_OPENERS = words("can could may shall do would will")
PLURALS = words("are mines bombs both all look seem minas minen sind son sont")
# Beside a flag or a check, these take it off.
REMOVERS = words("clear clearing pull pulling lift erase lose rid unset yank wipe")
REMOVERS_BEFORE_THE = words("drop dropping")  # "drop the flag", against "drop a flag"
PLACERS = words("put putting place placing plant planting stick add adding set pop slap throw give")
# "I8 should be flagged" and "get F4 opened" ask; "I8 is flagged" reports.
PARTICIPLES = {
    **dict.fromkeys(words("opened revealed clicked played tried picked"), Kind.OPEN),
    "flagged": Kind.FLAG,
    "checked": Kind.CHECK,
}
WISHES = words("get want see like")
IMPLIES = words("forces means proves confirms tells says")
NEEDS = words("need needs want wants")
BYGONE = frozenset(
    phrases("last turn, last round, last time, last game, last board, yesterday, earlier, was")
)
CANCELS_ALONE = frozenset(phrases("cancel, undo, unvote, withdraw, never mind, nevermind, nvm"))
PRAISE = words("good great nice smart bold lucky brave excellent")
PRAISED = words("call pick move guess vote click play")
APPRAISED = words("job work effort stuff quality teamwork fan fans")  # "A1 job, everyone"
CELL_NOUNS = words("cell square tile box spot one corner crowd train gang camp bandwagon voters")
BEFORE_POSSESSIVE = words("of be beats make does than")  # "a friend of mine"
FINDERS = words("found spotted spot spy see located theres")  # of a mine
PERSONS = words("i we you u im")
UNDERNEATH = words("under beneath over")
COMPARERS = words("than over")
# After a cell, these make it the number that is being reasoned from.
SUBJECT_VERBS = words(
    "touches touch borders see sees shares covers opened revealed killed blew had got"
)
# Before a verb, these make the choice somebody else's.
OTHER_PEOPLE = words("everyone everyones everybody people they he she others yall most crowd")
# "You keep saying D4 is safe" is a claim of theirs, and no choice of the writer's.
REPORTED = OTHER_PEOPLE | words("you u youre")
REPORTING = words("say says saying think thinks thinking reckon reckons insist insists claim swear")
# Before "to open", or between "is the" and "move", these warn against it.
RASH = words("""temptation tempting urge mad crazy insane silly stupid dumb daft foolish unwise
    reckless suicidal losing pointless""")
ALARMS = frozenset(
    phrases("careful, caution, warning, danger, beware, alert, watch out, look out, heads up")
)
# A cell with no cue is a move only if the talk around it is not dread, blame or applause.
MISGIVINGS = RASH | ALARMS
MISGIVINGS |= words("""hate hates dislike distrust mistrust dread dreading fear scared afraid
    terrified frightened terrifies frightens nervous worried worry worrying uneasy wary anxious
    creeps disagree oppose object reject stop quit later save postpone shame pity regret blame
    damn curse hurt hurts stung ruined betrayed haunts haunted congrats congratulations kudos
    apologies""")
CHOICES = words("move play pick choice option answer call bet one way")  # "D4 is the obvious one"
ECHOES = frozenset(
    phrases("too, as well, ditto, likewise, same for, same with, same goes for, another, also")
)
EMPHASIS = frozenset(
    phrases("""absolutely, definitely, certainly, obviously, hell, god, lol, haha, thanks,
        thank you, please, just, yeah, hmm""")
)
DISMISSALS = frozenset(phrases("nope, nah, jk, just kidding"))
CERTAIN = words("sure certain confident convinced")
# Before "mine is", these make it the mine and not the writer's move.
WHICH_MINE = words("last final other next first second third remaining only missing hidden")
CONCESSIONS = frozenset(phrases("even if, matter if"))  # what follows holds either way
GAMBLES = words("guess gamble risk")
DARES = words("do try take risk")  # "D4 scares me, but let's do it"
APOLOGIES = frozenset(phrases("sorry, my bad, oops, whoops"))
CHOSE = words("picked chose")
MAIN_SUBJECTS = words("id ill lets")  # these end an "if" that has no comma
CLUES = words("0 1 2 3 4 5 6 7 8 1s 2s 3s ones two twos three threes four fours five")

# Mistyping one of these would turn a mark into a move, so near misses are corrected.
COMMAND_WORDS = phrases("open, vote, reveal, click, flag, unflag, check, uncheck, cancel, flagging")
COMMAND_WORDS += phrases("mine, mines, bomb, change, actually, instead, dont, avoid")
NOT_TYPOS = words("""note vole veto voter oven omen pen flat flap flak flan flaw flab lag slag
    cheek chick chuck heck clock lick slick flick cancer repeal mind minds mint mile miles
    mice mime nine line lines wine vine pine dine fine min mins mini miner mike comb tomb womb
    bob chance charge range font dot don dent donut dolt avid""")

NUMBER_WORDS = {
    word: value
    for names in (
        """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
        sixteen seventeen eighteen nineteen twenty""",
        "uno dos tres cuatro cinco seis siete ocho nueve",
    )
    for value, word in enumerate(names.split(), 1)
} | {"thirty": 30}
ORDINALS = {
    word: value
    for value, word in enumerate(
        ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"], 1
    )
}
LETTER_WORDS = {
    word: word[0]
    for word in words("""alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo
        lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey xray yankee
        zulu ay bee cee dee ee gee""")
} | {"eff": "f", "aitch": "h", "haitch": "h", "eye": "i"}
ROW_WORDS = words("row line letter fila reihe zeile ligne linha riga")
COLUMN_WORDS = words("column col columna spalte colonne coluna colonna number square cell")
# Letters that are words as well, so "a 2" and "I 8 lunch" need more than a space to be cells.
WORD_LETTERS = words("a i k n o r u x y")
SLANG = words("l8 m8 w8 o7")  # in lower case, more often late, mate, wait and a salute than a cell
SHORTHAND = SLANG | words("b4 h8 g8 y2 u2 n1 d8")  # before, hate, great ...
# After a number, these show that it counts or measures something.
UNITS = words("""am pm oclock second seconds sec min mins minute minutes hour hours hr hrs day
    days week weeks month months year years times turns mines bombs cells squares points votes
    people percent % more out chance""")

# Things in the world whose names look like cells, with words that give them away. These count
# only against a cell that nothing else marks as part of the game.
_LOOK_ALIKES = {
    "a1": "sauce steak service quality",
    "a0 a1 a2 a3 a4 a5 a6": "paper sheet sheets print printed printing printer size poster",
    "a1 a2 b1 b2 c1 c2": "level exam german french spanish english italian language certificate",
    "a1 a2 a3 a4 a5 a6 a7 a8 a9 e4 e6 i4 i5 i8 i9 i10 m1 m4 m5 m6 m25 q5 q7": """traffic stuck
        driving drive drove motorway highway freeway road commute jam closed audi bmw car exit
        northbound southbound""",
    "b1 b2 b3 b6 b12 d2 d3 k2": "vitamin vitamins supplement supplements deficiency pills doctor",
    "b2 f4 f5 f14 f15 f16 f18 f22 u2": "bomber stealth jet fighter band bono album concert",
    "c4": "explosive explosives plastic detonate channel telly tv",
    "e3": "expo trailer conference announcement showcase",
    "f1 f2": """race races racing prix gp qualifying quali season watching watch driver drivers
        formula ferrari mclaren weekend fan fans score""",
    "f1 f2 f3 f4 f5 f11 f12": "refresh refreshing reload key keyboard spamming mashing alt rename",
    "g7 g8 g20": "summit leaders countries nations meeting",
    "a7 b7 c7 d7 e7 f7 g7 c4": "chord chords guitar piano ukulele note",
    "d4 d6 d8 d10 d12 d20": "dice die rolled rolling dnd damage",
    "c4 c5 d4 d5 e4 e5 f3": "chess pawn knight bishop gambit sicilian",
    "h1 h2 h3 q1 q2 q3 q4": "heading header html tag tags visa earnings report results budget",
    "i3 i5 i7 i9 m1 m2 m3 m4": "intel core cpu processor laptop chip macbook mac form",
    "s1 s2 s3 s4 e1 e2": "season episode bucket spoiler",
    "r2 d2 c3": "droid droids wars",
    "v6 v8": "engine juice",
    "o2": "oxygen arena",
}
OTHER_GRIDS = words("spreadsheet spreadsheets excel")  # any cell's name may be one of theirs
GIVEAWAYS: dict[str, frozenset[str]] = {}
for _names, _topic in _LOOK_ALIKES.items():
    for _name in _names.split():
        GIVEAWAYS[_name] = GIVEAWAYS.get(_name, OTHER_GRIDS) | words(_topic)
        GIVEAWAYS[_name] |= {f"{word}s" for word in _topic.split()}
# A late letter with a small number names a model, a grade or a terminal far more often than an
# early one does, and only a large board has it, where any one cell is seldom the move.
CODES = {f"{letter}{number}" for letter in "klmnopqrstuvwxyz" for number in range(1, 13)}
CODES |= words("b12 d10 d12 d20 f11 f12 f16 g20 m25 s20 s21 s22 s23 s24 s25 t20 u18 u21 u23")
# Directly before any cell, these make it the name of something else.
LABELS = words("""vitamin gate seat room platform terminal flight bus route apartment flat version
    model floor grade size section zone plan type pier carriage coach lot level alt ctrl""")

COURTESIES = words("please pls plz thanks thx thank bot hey hi ok now")
