"""The rules that give a cell its role. The first that fits decides, so the order matters.

`patterns.py` explains the notation. A name in a pattern is never a literal word: `the`, `is` and
`did` are kinds, listed in `languages/en.toml`. Those that no list gives are in `kinds.py`, and
groups such as `small` and `unreal` are in `NOTATION`, in `vocabulary.py`.
"""

from engines.grammar.patterns import Rule, Table
from engines.grammar.roles import (
    ABSTAINED,
    AVOIDED,
    BARE,
    CANCEL,
    CHECK,
    EVIDENCE,
    FEARED,
    FLAG,
    MENTIONED,
    MOVE,
    NOT_A_CELL,
    SAFE,
    TALK,
    UNCHECK,
    UNCLEAR,
    UNFLAG,
    Verdict,
)
from engines.grammar.vocabulary import NOTATION

Rules = list[Rule[Verdict]]

_AS_A_CHECK = {FLAG: CHECK, UNFLAG: UNCHECK}


def _twins(name: str, verdict: Verdict, pattern: str, example: str) -> Rules:
    """A rule about flags, and the same rule about checks."""
    twin = Rule(
        name=name.replace("flag", "check"),
        outcome=_AS_A_CHECK[verdict],
        pattern=pattern.replace("flag", "check"),
        example=example.replace("flag", "check"),
    )
    return [Rule(name, verdict, pattern, example), twin]


# fmt: off
# Other things with the name of a cell. They come first: no cue makes a move of "gate B6".
_PLAIN_NAMESAKES: Rules = [
    Rule("labelled", NOT_A_CELL, "label [cell]", "gate B6"),
    Rule("a namesake", NOT_A_CELL, "[namesake] unknown", "F1 qualifying looks fine"),
    Rule("a measure", NOT_A_CELL, "[shaky] unknown|safe|at|than word",
         "we're like 10x better at this"),
    Rule("slang", NOT_A_CELL, "word-verb [slang] unknown|the|me|you|ing|others|ask|to",
         "gotta go b4 my boss sees"),
]

# Quoting, asking, supposing and doubting. They come before the verbs, whose force they undo.
_UNREAL_MOODS: Rules = [
    Rule("quoted", TALK, "[quoted]", '"just click H2" was bad advice'),
    Rule("asked about a mark", TALK, "ask|mark|mine|number|former word* [asked]", "who fancies F6"),
    Rule("asked what it is", TALK, "[asked] word* mark|mine|number|former|ask", "is D4 a mine?"),
    Rule("asked", UNCLEAR, "[asked]", "is D4 safe?"),
    Rule("supposed", TALK, "[supposed]", "imagine voting F1"),
    Rule("doubted as a move", FEARED, "open+doubted word{2} [cell]",
         "I don't think we should open D4"),
    Rule("doubted", UNCLEAR, "[doubted]", "not sure D4 is safe"),
    Rule("reported", UNCLEAR, "[reported]", "you think D4 is safe"),
    Rule("a statement queried", UNCLEAR, "[cell] is-sign word{3} mine|safe|bad word|or{2} query",
         "D4 is safe?"),
    Rule("queried, the other way round", UNCLEAR, "is safe|mine|bad small{2} [cell] query",
         "¿Es seguro G5?"),
    Rule("a mine on a supposition", TALK, "supposed edge-concludes-stop small* [cell] small* mine",
         "if E9 is safe, D8 is a mine"),
    Rule("safe on a supposition", UNCLEAR,
         "cell+supposed word* edge-concludes-stop small* [cell] small* safe",
         "if E9 is a mine, D8 is safe"),
    Rule("a mine among several", TALK, "mine|flag word{3} [either]", "flag D4 or D5"),
    Rule("several may be mines", TALK, "[either] word{3} mine", "one of G4 and H4 is a mine"),
    Rule("one of several", UNCLEAR, "[either-negated]", "open D4 or 4D"),
]

# These come before the rules that place a mark, since they too say "flag".
_MARKS_TAKEN_OFF: Rules = [
    Rule("a mark refused", TALK, "mark+negated word{3} [cell]", "don't flag C3"),
    Rule("a mark refused afterwards", TALK, "[cell-list] small{3} not word{2} mark+negated",
         "C3 shouldn't get a flag"),
    *_twins("a flag removed", UNFLAG,
         "remove|cancel-former small|unknown{3} flag small|from|off{3} [cell]",
         "remove the flag from C3"),
    *_twins("a flag taken off", UNFLAG, "flag-former off small|from{2} [cell]",
         "take the flag off C3"),
    *_twins("its flag removed", UNFLAG, "remove|cancel small{2} [cell] is? flag",
         "take down the C3 flag"),
    *_twins("a flag on it taken off", UNFLAG,
         "flag at [cell] small|want|need|unknown{3} off|remove|cancel small* edge",
         "the flag on C3 can come off"),
    *_twins("its flag taken off", UNFLAG, "[cell] flag small|need{3} off|remove",
         "that B2 flag needs to come off"),
    *_twins("a flag moved away", UNFLAG, "change|ballot|take the? flag from|at [cell]",
         "move the flag from C3 to C4"),
    *_twins("a flag moved here", FLAG, "cell to [after_unflag]", "move the flag from C3 to C4"),
    *_twins("a flag removed afterwards", UNFLAG,
         "[cell-negated] small{2} flag small{3} remove|cancel|off-negated", "D4 flag remove"),
    *_twins("the flag put elsewhere", FLAG, "place small{2} [after_unflag]",
         "unflag C3 and put it on C4"),
    *_twins("unflag", UNFLAG, "unflag-former small|from|off|unknown{3} [cell]",
         "kindly unflag C3 for Sam"),
]

# These come before the rules that make a move, since they too say "vote".
_MOVES_TAKEN_BACK: Rules = [
    Rule("an idea dropped", FEARED, "cancel the-my [cell] unknown|fans", "forget the A6 idea"),
    Rule("cancel", CANCEL, "cancel-negated-former small|ballot|from|past|bygone{4} [cell]",
         "undo G3"),
    Rule("a vote removed", CANCEL, "remove|take-negated small|open? ballot at|from|off [cell]",
         "take my vote off D4"),
    Rule("its vote removed", CANCEL, "remove-negated the? [cell] ballot", "pull my D4 vote"),
    Rule("taken back", CANCEL, "take-negated small|ballot{3} [cell] small? back", "I take D4 back"),
    Rule("cancelled", CANCEL,
         "[cell-negated] small|ballot-the{4} cancel-negated word-ballot{4} edge",
         "I8 vote withdrawn"),
    Rule("changed to", MOVE, "change-negated-former any{4} to|for [cell]",
         "change my vote from C3 to C4"),
]

# Clues, landmarks and what is past. "The flag on H3" must not reach the rules that place one.
_CLUES_AND_HISTORY: Rules = [
    Rule("a number's place", EVIDENCE, "number-odds-filler-a-check at-for the? [cell]",
         "the 2 at D4"),
    Rule("a landmark", EVIDENCE, "near-negated-under small|number|unknown{2} [cell]", "next to D4"),
    Rule("under a cell", EVIDENCE, "number|the|it word-mine-flag? near+under [cell]",
         "the one under D4"),
    Rule("a flag planted", FLAG, "place-former my word{2} flag at [cell]",
         "planting my flag on E1"),
    Rule("a flag spoken of", TALK,
         "the|near|bad unknown|number|filler? flag|check-sign at-heading [cell]",
         "the flag on H3 looks odd"),
    Rule("its flag spoken of", TALK, "the [cell] flag|check", "my bad on the C1 flag"),
    Rule("a mark judged", TALK, "[cell] flag|check is|past|need word", "A4 flag is wrong"),
    Rule("history", EVIDENCE, "[former]", "I was going to open D4"),
    Rule("history afterwards", EVIDENCE, "[cell] word-me-intent{3} bygone", "open D4 last turn"),
]

# Flags, checks and talk of mines. A mine claimed is more exact than the warnings that follow.
_MARKS_AND_MINES: Rules = [
    *_twins("a flag in its place", UNFLAG, "instead at? [cell+after_flag]",
         "better flag C2 instead of C3"),
    Rule("marked as unsure", CHECK,
         "flag [cell] as|a|is|at{2} check|safe|might|doubt edge|word-verb", "mark D4 as safe"),
    Rule("a sign that may be the other cell's", UNCLEAR, "edge cell flag+sign-glued [cell] edge",
         "G2 🚩 A3"),
    Rule("a sign glued to the cell before", BARE, "edge cell mark+glued [cell] edge", "G2🚩 A3"),
    *_twins("flag", FLAG, "flag small|unknown|number|mine|under|want|need|choice{4} [cell]",
         "slap a flag on C3"),
    Rule("an f for flag", FLAG, "edge filler* initial colon|dash? [cell]", "f d4"),
    Rule("an f afterwards", UNCLEAR, "[cell] initial edge", "d4 f"),
    Rule("a question mark in front", CHECK, "end+query [cell] edge", "? D4"),
    Rule("a mine that may be there", FEARED, "might word{3} mine word{2} [cell]",
         "might be a mine at C3"),
    Rule("no mine there", UNCLEAR, "mine+negated small|under{3} [cell]",
         "I can't see a mine at C4"),
    Rule("a number's own mine", EVIDENCE, "shows|near-implies-under word{2} mine at [cell]",
         "the 1 has its mine at C3"),
    Rule("a number's mine", EVIDENCE, "mine for [cell]", "the mine for D2"),
    Rule("the mine is there", FLAG,
         "the|a|which filler|which|unknown{1} mine_is small-negated* [cell]",
         "the last mine is in B4"),
    Rule("mine, the writer's", MENTIONED, "owning mine+own word{2} [cell] word-is-mine* edge",
         "you pick yours, I'll pick mine: E6"),
    Rule("a mine is there", FLAG, "mine-former small|under|ing|find{4} [cell-negated]", "💣 D9"),
    Rule("a mine lies there", FLAG, "mine-former small{2} unknown at|under small? [cell]",
         "a mine lurks in C3"),
    Rule("a mine found, then placed", FLAG,
         "a|the|one|which mine-negated-former small|is* edge-so-but it+is small* [cell] edge",
         "I know where the bomb is, it's E8"),
    Rule("is mine, a boast or a warning", UNCLEAR, "end [cell] is-sign-plural-a mine+own end",
         "D4 is mine"),
    Rule("may be a mine", FEARED, "[cell] word{2} might|doubt word{3} mine", "C3 might be a mine"),
    Rule("is no mine", UNCLEAR, "[cell] small|not|unknown{5} mine+negated", "D4 isn't a mine"),
    Rule("has its mines", EVIDENCE, "[cell] word{2} shows|near|past-need word{2} mine|flag",
         "C4 evidently has its mine"),
    Rule("is surely a mine", FLAG, "[cell] is safe a mine", "G9 ist sicher eine Bombe"),
    Rule("is a mine", FLAG, "[cell] small|unknown|must|ask-me{6} mine-former",
         "C3 is surely a mine"),
]

# These come before the moves, since "don't open D4" has "open D4" in it.
_WARNINGS: Rules = [
    Rule("a danger sign after", UNCLEAR, "[cell] small* danger", "D4 💀"),
    Rule("a danger sign before", UNCLEAR, "danger small* [cell]", "🛑 D4"),
    Rule("is left safe", SAFE, "avoid [cell] safe", "both cases leave D9 empty"),
    Rule("avoid", AVOIDED, "avoid-negated small|open|want|unknown{3} [cell]", "stay away from D4"),
    Rule("passed over", AVOIDED, "edge|cell|safe|open|want than small|open|want{2} [cell]",
         "D5 over D4"),
    Rule("would sooner not", AVOIDED, "than open|want at? [cell]",
         "I'd rather eat my phone than open E4"),
    Rule("a move refused", AVOIDED, "open|want|near|safe+negated word{2} [negated]",
         "let's not open D4"),
    Rule("no, without its comma", UNCLEAR, "end no [cell]", "no D4"),
    Rule("not", AVOIDED, "not-edge small* [cell]", "E6 not E7"),
    Rule("a rash move", FEARED, "bad|rash|fear filler|to{2} open|want word? [cell]",
         "it would be mad to open D4"),
    Rule("is not safe", AVOIDED,
         "[cell] small|not|unknown{4} safe|open|choice|ballot|it|want+negated", "D4 isn't safe"),
    Rule("denied", UNCLEAR, "[negated]", "I really don't trust I3"),
    Rule("is not risky", SAFE, "[cell] small|not-past{4} bad|fear+negated", "D4 isn't risky"),
    Rule("is doubted", FEARED, "[cell] small{3} doubt", "D4 is unlikely to be safe"),
    Rule("is risky", FEARED, "[cell] small|unknown{4} bad|rash", "D4 is too risky"),
]

# A move that is only praised, put off or counted. These too have "open D4" in them.
_SEEMING_MOVES: Rules = [
    Rule("an afterword", AVOIDED, "[cell] filler? no|not-is filler* edge", "abre D4 no"),
    Rule("a move that is judged", UNCLEAR,
         "edge open|want+ing at? [cell] word-me-simile-it{6} is|past-as",
         "opening D4 would be a shambles"),
    Rule("a move that is praised", TALK, "praise|good|their ballot at|is? [cell]",
         "great call on A4"),
    Rule("a move that is thanked for", TALK,
         "praise|thanks|near|fear-edge-safe-from at? open|want+ing at? [cell]",
         "thanks for opening D4"),
    Rule("put off", UNCLEAR, "[cell] word-mark{3} later", "we can open D4 later"),
    Rule("put off beforehand", UNCLEAR, "edge small* later small|open|want* [cell]",
         "maybe next turn D4"),
    Rule("a move and its doom", UNCLEAR,
         "open|want at? [cell] and you|me|it filler|is|intent{2} bad", "click D4 and we all die"),
    Rule("votes counted", TALK, "number|near tally at [cell]", "I see eleven votes for I4"),
    Rule("a move yet to be made", UNCLEAR, "because+before open|want+ing [cell]",
         "look hard before clicking I5"),
    Rule("a bet", UNCLEAR, "edge bet at [cell]", "bet on B4"),
]

# A verb beside the cell. One before it beats one after it, which may belong to the next cell.
_ORDERS: Rules = [
    Rule("open", MOVE, "open small|from|under{4} [cell]", "dig 9D"),
    Rule("a vote that goes to it", MOVE, "open+ballot unknown|want to|for the? [cell]",
         "mi voto va para C5"),
    *_twins("a flag afterwards", FLAG, "[cell] small|need|want|unknown{4} flag-former word{6} edge",
         "B9 gets a flag from me"),
    Rule("a flag glued on", FLAG, "[cell] flag+glued", "G2🚩 A3"),
    Rule("is flagged", FLAG, "edge [cell] flag+done edge", "C3 flagged"),
    *_twins("an unflag afterwards", UNFLAG, "[cell] small|need{3} unflag", "B2 unflag"),
    Rule("is already open", EVIDENCE, "[cell] is filler* open+state", "D4 is open"),
    Rule("a verb comes last", MOVE,
         "edge small* [cell-list] small-might{4} want-former-ing small* edge",
         "E5 baby. Ich würde D4 nehmen"),
    Rule("is chosen", MOVE, "[cell] small{4} choice|open-former-ing-is",
         "D4 is safe but E5 gets my vote"),
    Rule("is avoided", AVOIDED, "[cell] small{3} avoid|not small* edge", "D4 ❌"),
    Rule("may be safe", UNCLEAR, "[cell] might is safe", "D4 might be safe"),
    Rule("is safe", SAFE, "[cell] small|unknown|must{5} safe-former-negated", "D2 is a freebie"),
]

# Weaker signs that this is some other thing's name. Any order above overrules them.
_LIKELY_NAMESAKES: Rules = [
    Rule("a namesake at the end", NOT_A_CELL, "unknown|ing word{4} [namesake]",
         "the doctor says I need more B6"),
    Rule("a namesake described", NOT_A_CELL, "[namesake] word-me{3} unknown",
         "F1 this weekend, hooray"),
    Rule("a simile", TALK, "comma|word-me-filler simile a|quote? [cell]",
         "reply with a cell, like B4"),
    Rule("one of its kind", NOT_A_CELL, "a [cell]", "I finally hit a C6"),
    Rule("a namesake with its article", NOT_A_CELL, "than|edge the-my [cell] edge|at|is",
         "harder than the G7"),
    Rule("a place with a name", NOT_A_CELL, "unknown at the|their [cell] edge",
         "two hours parked on the A1"),
    Rule("slang among words", UNCLEAR, "unknown word? [slang+code]", "gr8 move m8"),
    Rule("slang, perhaps", UNCLEAR, "edge|want [slang] the|me|you|others|ask|to", "b4 you ask, no"),
]

# Everyday verbs and loose adjectives, which count only once a namesake is ruled out.
_WEAK_CUES: Rules = [
    Rule("wanted", MOVE, "want small* [cell]", "gimme 8B"),
    Rule("within a question", UNCLEAR, "[cell] word-filler word* query", "E4 is out in front??"),
    Rule("sure of it?", UNCLEAR, "you|others word* [cell] query", "Vous êtes sûrs pour G5 ?"),
    Rule("safe first", SAFE, "safe-praise small|unknown|ballot{3} [cell] edge|word-past",
         "D4 baby. The safest is E5"),
    Rule("risky first", FEARED, "bad small{3} [cell]", "bad feeling about D4"),
]

# A cell with no cue of its own takes its role from the words or the cell nearby.
_BY_CONTEXT: Rules = [
    Rule("is a clue", EVIDENCE, "[cell] is a word? number", "G7 is a corner 1"),
    Rule("is what is wanted", SAFE, "[cell] is ask me|my word-not-bad{4} edge",
         "D4 baby. E5 is what I want"),
    # A verb that tells of the cell; not "I did", and not "from" or "like".
    Rule("shows a number", EVIDENCE,
         "[cell] small|not{3} shows|near|past|number|did-me-filler-from-simile", "D4 shows a 2"),
    *_twins("another flag", FLAG, "edge filler? also at? [after_flag] filler* edge",
         "a flag at G4 and another at H4"),
    Rule("a flag too", FLAG, "edge filler? [after_flag] also edge", "Flag C3. H5 too"),
    Rule("and so is", FLAG, "so is [after_flag]", "A7 is a mine and so is A8"),
    Rule("risky too", FEARED, "edge [after_doubt] also edge", "C3 is risky. D4 too"),
    *_twins("a flag corrected", FLAG, "rethink small|want* [after_flag] small* edge",
         "flag F1, oops, F2"),
    Rule("flags announced", FLAG,
         "edge word-shows-near{4} flag|mine-negated-former word{3} edge [list] edge",
         "Flags only today. D9, F8"),
    Rule("after an alarm", UNCLEAR, "alarm word{2} edge? [cell]", "careful, B4"),
    Rule("after a find", UNCLEAR, "find a|the|one mine edge-so-but [cell] edge",
         "I found a mine. E8"),
    Rule("apologised for", TALK, "thanks at [cell]", "sorry about D7"),
    Rule("slang for a friend", UNCLEAR, "word [slang+code] edge", "thx m8"),
    Rule("somebody's", TALK, "the|a|their unknown? [cell] unknown|ballot|fans|past",
         "that H1 guess scared me"),
    Rule("its voters", TALK, "[cell] fans-filler", "D4 voters, you legends"),
    Rule("a reason", TALK, "because+from [cell]", "A7 because of B6"),
]

# A cell alone in its clause is a move. Else any ground for doubt, and then its place, decides.
_LAST_RESORTS: Rules = [
    Rule("bare", BARE, "edge small* [cell] small* edge", "D4 baby. Well, E5"),
    Rule("near a mine or a mark", UNCLEAR, "mark|mine-own word{2} [cell]", "bomb squad to D4"),
    Rule("before a mine or a mark", UNCLEAR, "[cell] word{3} mark|mine", "D4 or else 🚩"),
    Rule("in a question", UNCLEAR, "unknown word{5} word-might [cell] word* query",
         "so many believers in D4?"),
    Rule("feared or praised", UNCLEAR, "fear|rash|praise|bad word{5} [cell]", "I'm scared of D4"),
    Rule("feared afterwards", UNCLEAR, "[cell] word-me-not{4} fear|rash|bad|praise|former-negated",
         "D4 frightens everybody"),
    Rule("an odd spelling", NOT_A_CELL, "word-small word{2} [shaky]", "brb 5m"),
    Rule("a code among words", UNCLEAR, "unknown word{3} [code]", "listening to U2"),
    Rule("a code before words", UNCLEAR, "[code] word-choice{2} unknown", "O2 signal is shocking"),
    Rule("described", UNCLEAR,
         "edge filler* [cell] is-as-and filler? a|ask word-ballot-open-my-me{6} edge",
         "G6 is where dreams go to die"),
    Rule("acting on people", UNCLEAR, "[cell] does word", "D4 smells funny"),
    Rule("the subject of talk", UNCLEAR, "unknown|ask|think about the? [cell]",
         "so much fuss about D4"),
    Rule("for its sake", UNCLEAR, "unknown-ing-did for [cell]", "a moment of silence for D4"),
    Rule("called something unknown", UNCLEAR,
         "edge [cell] is-as filler|me|to{2} unknown filler|now* edge", "D4 looks tricky"),
    Rule("intended", SAFE, "intent word-ing{7} [cell-code]",
         "let's chip away at the left edge with C1"),
    Rule("in few words", MENTIONED, "edge word{4} [cell] word{4} edge", "cheeky D4 baby"),
    Rule("starting its clause", MENTIONED, "edge small* [cell] word{6} edge",
         "E5 all the luck I own"),
    Rule("ending its clause", MENTIONED, "edge word{7} [cell] small* edge",
         "all my chips are on D8"),
    Rule("in passing", UNCLEAR, "[cell]",
         "our house talks endlessly and loudly of D4 among many many other such things"),
]

RULES = Table(NOTATION, [
    *_PLAIN_NAMESAKES,
    *_UNREAL_MOODS,
    *_MARKS_TAKEN_OFF,
    *_MOVES_TAKEN_BACK,
    *_CLUES_AND_HISTORY,
    *_MARKS_AND_MINES,
    *_WARNINGS,
    *_SEEMING_MOVES,
    *_ORDERS,
    *_LIKELY_NAMESAKES,
    *_WEAK_CUES,
    *_BY_CONTEXT,
    *_LAST_RESORTS,
])

# What a clause with no cell must follow, for its "it" to mean a cell.
_AFTER_A_CELL_NOT_FLAGGED = "after_any-after_flag"
_AFTER_A_CELL_IN_QUESTION = "after_move|after_doubt|after_talk"

# A clause with no cell may speak of the last one named.
AFTERTHOUGHTS = Table(NOTATION, [
    Rule("no vote", ABSTAINED, "[abstain-negated-unreal]", "D4 is safe, but no vote from me"),
    Rule("not voting", ABSTAINED, "me filler? not [open|want+ing-unreal] filler|now* edge",
         "D4 is safe but I'm not voting"),
    *_twins("take the flag off", UNFLAG,
         "edge word-not{3} remove|cancel-asked small{2} [flag] small|off* edge",
         "C3 is wrong, remove the flag"),
    *_twins("the flag, taken off", UNFLAG,
         "edge word-not-number-both{3} [flag] small-plural{2} remove|cancel|off small* edge",
         "D9 is done, so that flag should come off"),
    *_twins("a flag, then take it off", UNFLAG,
         "flag any* edge any* edge? word-not{3} [remove|off|cancel+after_talk-safe] small|off* "
         "edge",
         "the flag on H7 is wrong, take it down"),
    Rule("cancel it", CANCEL, "edge-because small* [cancel+after_any-unreal] small|ballot* edge",
         "my F2 vote: cancelled"),
    Rule("cancel the move", CANCEL,
         "edge small* [cancel|remove-unreal] small{2} it|ballot small|ballot* edge",
         "cancel my vote"),
    Rule("never mind", CANCEL, "edge small* [cancel+alone] small* edge", "never mind"),
    *_twins("flag it", FLAG,
         "edge small|place|want* [flag-unreal] small{2} it small|unknown|choice{3} edge",
         "C3 worries me, flag it"),
    Rule("just flag", FLAG, "edge place? a? [flag+after_any-unreal] filler* edge", "C3? Flag"),
    *_twins("give it a flag", FLAG,
         "edge small|place{3} it is|need? a [flag-unreal] filler|choice* edge",
         "H4, so that gets a flag"),
    *_twins("unflag it", UNFLAG, "edge small* [unflag-unreal] small* edge",
         "C3 is wrong, unflag it"),
    Rule("don't open it", AVOIDED, "edge small|not* [open+negated-unreal] it small* edge",
         "D4? Don't open it"),
    Rule("open it", MOVE,
         f"edge word-ask-rash-bad-fear* [open-negated-unreal+{_AFTER_A_CELL_NOT_FLAGGED}] "
         "small{2} it word-not-later{6} edge",
         "I9 is no mine, dig it up"),
    Rule("that's my vote", MOVE,
         f"edge small* it small|ask* [open+ballot-unreal+{_AFTER_A_CELL_IN_QUESTION}] "
         "small|unknown{1} edge",
         "I7 is a 50/50. That's my vote"),
    Rule("a vote for something", UNCLEAR,
         "me small{2} [open|ballot-negated+after_talk-unreal] word* edge",
         "Dave said I4, so I'm voting likewise"),
    Rule("an urge to go", UNCLEAR, "edge intent [want-negated+after_talk] small* edge",
         "Dave said I4. Let's go"),
    Rule("let's do it", MOVE, "edge small* [want+after_doubt-unreal] it filler|now{1} edge",
         "D4 is a gamble, let's do it"),
    Rule("it's a mine", FLAG,
         "edge small|unknown{3} a "
         f"[mine-negated-unreal+{_AFTER_A_CELL_IN_QUESTION}|after_cancel] filler* edge",
         "D4? That's a mine"),
    Rule("just a mine", FLAG, "cell [edge+after_move] mine filler* edge", "I7、爆弾確定"),
    Rule("that's a mine", FLAG,
         "edge filler* it small-might* a [mine+first-unreal] filler* edge-query",
         "wait, that's a mine"),
    Rule("which is safe", SAFE, "cell so is small* [safe] small* edge",
         "next to B5, which is safe"),
    Rule("no it isn't", TALK, "edge no? it is? [not+after_flag|after_move] edge",
         "D4 is a mine. wait no it isn't"),
    Rule("asked and refused", AVOIDED,
         "cell word{3} edge-rethink-but filler* [not+after_move] not|filler-certain* edge",
         "G6? Absolutely not"),
    Rule("refused", AVOIDED, "cell word{3} [edge+no+end+after_move]", "G6? Nope"),
    Rule("asked and feared", UNCLEAR, "cell query word-not-me-might{4} [bad|rash+after_move]",
         "D4? too risky"),
    Rule("a dare or a joke", UNCLEAR, "[dare+after_move|after_choice]", "open D4, I dare you"),
    Rule("not convinced", UNCLEAR, "but small* [doubt+after_move]", "D4 looks safe but I doubt it"),
    Rule("a second question", UNCLEAR, "end cell filler? query word* [query+after_move]",
         "D4? In this economy?"),
    Rule("but not yet", UNCLEAR, "but small* [later+after_move]", "D4 looks good, but not yet"),
    Rule("but no", UNCLEAR, "but me? small* [not+after_move|after_choice] small* edge",
         "I could open D4, but I won't"),
    Rule("if things were otherwise", UNCLEAR, "[if+after_choice] me past word-you",
         "I'd open D4 if I were braver"),
    Rule("risky, but", UNCLEAR, "cell word{4} bad [but+after_doubt] word* edge+end",
         "D4 is a guess but whatever"),
])
# fmt: on
