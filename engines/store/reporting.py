"""The queries behind the operator's report. Each looks at what has happened since some time."""

from typing import NamedTuple

from engines.position import MAX_COLS, MAX_ROWS
from engines.store.connection import Connection, Row

CORRECTIONS = -1  # in `scores`, the board under which the operator's corrections are filed
LIKELY_MINE = 0.5  # the least needless risk


class Said(NamedTuple):
    """A reply, with the size of the board that it was for."""

    uri: str
    author: str
    text: str
    langs: str
    seen_at: float
    misread: str
    answer: str | None
    rows: int
    cols: int


class Calls(NamedTuple):
    did: str
    calls: int
    gambles: int  # unsound calls, the two kinds below among them
    proven_mines: int
    likely_mines: int


class Reporting(Connection):
    def boards_played(self, since: float) -> list[Row]:
        """The number, status, rules, turns and number of players of each."""
        return self._rows(
            """SELECT number, status, rules, max(turn),
                (SELECT count(*) FROM (SELECT player FROM moves WHERE board = number
                    UNION SELECT player FROM flags WHERE board = number))
            FROM boards JOIN turns ON board = number GROUP BY number HAVING max(at) >= ?""",
            since,
        )

    def doubtful_replies(self, since: float) -> list[Said]:
        """Those that were misread, or have a question mark."""
        return self._all(
            Said,
            f"""SELECT replies.uri, author, text, langs, seen_at, misread, answer,
                ifnull(json_extract(rules, '$.rows'), {MAX_ROWS}),
                ifnull(json_extract(rules, '$.cols'), {MAX_COLS})
            FROM replies LEFT JOIN posts ON key = replies.anchor LEFT JOIN boards ON number = board
            WHERE seen_at >= ? AND absence = ''
                AND (misread != '' OR says != 'yes' AND says != 'no' AND text GLOB '*[?？؟]*')
            ORDER BY seen_at""",
            since,
        )

    def calls_of_gamblers(self, since: float) -> list[Calls]:
        """The counts of each player who has gambled, played or not. Most proven mines first."""
        return self._all(
            Calls,
            f"""WITH recent AS (SELECT board, turn FROM turns WHERE at >= ?)
            SELECT player, count(*), sum(needless > 0), sum(risk = 1),
                sum(risk < 1 AND needless >= {LIKELY_MINE})
            FROM (SELECT player, risk, needless FROM recent CROSS JOIN gambles USING (board, turn)
                UNION ALL SELECT player, 0, 0 FROM recent CROSS JOIN moves USING (board, turn)
                    LEFT JOIN gambles USING (board, turn, player) WHERE risk IS NULL)
            GROUP BY player HAVING max(needless) > 0 ORDER BY 4 DESC, 5 DESC""",
            since,
        )

    def corrections(self, since: float) -> list[Row]:
        query = "SELECT player, kind, points, at FROM scores WHERE board = ? AND at >= ?"
        return self._rows(f"{query} ORDER BY turn", CORRECTIONS, since)
