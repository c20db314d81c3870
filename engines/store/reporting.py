"""The queries behind the operator's report. Each looks at what has happened since some time."""

from collections.abc import Collection
from typing import NamedTuple

from engines.position import MAX_COLS, MAX_ROWS
from engines.store.connection import Connection, Row, to_json

CORRECTIONS = -1  # in `scores`, the board under which the operator's corrections are filed
LIKELY_MINE = 0.5  # the least needless risk
QUESTION_MARKS = "?？؟"

_SAID = f"""SELECT replies.uri, replies.cid, author, text, langs, indexed_at, seen_at, edited,
        misread, answer, says, about, board,
        ifnull(json_extract(rules, '$.rows'), {MAX_ROWS}),
        ifnull(json_extract(rules, '$.cols'), {MAX_COLS})
    FROM replies LEFT JOIN posts ON key = replies.anchor LEFT JOIN boards ON number = board
    WHERE seen_at >= ? AND absence = ''"""


class Said(NamedTuple):
    """A reply, with the number and size of the board that it was for."""

    uri: str
    cid: str
    author: str
    text: str
    langs: str
    indexed_at: float
    seen_at: float
    edited: int
    misread: str
    answer: str | None
    says: str
    about: str
    board: int | None
    rows: int
    cols: int


class BoardPlayed(NamedTuple):
    number: int
    status: str
    rules: str
    turns: int
    players: int
    started_at: float
    last_post: str | None  # its URI, unless the board's posts have been deleted


class Calls(NamedTuple):
    did: str
    calls: int
    gambles: int  # unsound calls, the two kinds below among them
    proven_mines: int
    likely_mines: int
    last_gamble_at: float


class Reporting(Connection):
    def boards_played(self, since: float) -> list[BoardPlayed]:
        return self._all(
            BoardPlayed,
            """SELECT number, status, rules, max(turn),
                (SELECT count(*) FROM (SELECT player FROM moves WHERE board = number
                    UNION SELECT player FROM flags WHERE board = number)),
                started_at,
                (SELECT uri FROM posts WHERE kind = 'board' AND board = number
                    ORDER BY key DESC LIMIT 1)
            FROM boards JOIN turns ON board = number GROUP BY number HAVING max(at) >= ?""",
            since,
        )

    def doubtful_replies(self, since: float) -> list[Said]:
        """Those that were misread, and those that may be questions. Oldest first."""
        return self._all(
            Said,
            f"""{_SAID} AND (misread != '' OR says != 'yes' AND says != 'no'
                AND (text GLOB '*[{QUESTION_MARKS}]*' OR answer IS NOT NULL AND asked = ''))
            ORDER BY seen_at, indexed_at""",
            since,
        )

    def replies_by(self, authors: Collection[str], since: float) -> list[Said]:
        query = f"{_SAID} AND author IN (SELECT value FROM json_each(?))"
        return self._all(Said, query, since, to_json(list(authors)))

    def calls_of_gamblers(self, since: float) -> list[Calls]:
        """The counts of each player who has gambled, played or not. Most proven mines first."""
        return self._all(
            Calls,
            f"""WITH recent AS (SELECT board, turn, at FROM turns WHERE at >= ?)
            SELECT player, count(*), sum(needless > 0), sum(risk = 1),
                sum(risk < 1 AND needless >= {LIKELY_MINE}), max(at * (needless > 0))
            FROM (SELECT player, risk, needless, at
                    FROM recent CROSS JOIN gambles USING (board, turn)
                UNION ALL SELECT player, 0, 0, at FROM recent CROSS JOIN moves USING (board, turn)
                    LEFT JOIN gambles USING (board, turn, player) WHERE risk IS NULL)
            GROUP BY player HAVING max(needless) > 0 ORDER BY 4 DESC, 5 DESC""",
            since,
        )

    def corrections(self, since: float) -> list[Row]:
        query = "SELECT player, kind, points, at FROM scores WHERE board = ? AND at >= ?"
        return self._rows(f"{query} ORDER BY turn", CORRECTIONS, since)
