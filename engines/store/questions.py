"""The queries about what the bot has asked players, and what they have said to it."""

from collections.abc import Collection

from engines.store.connection import Connection, insertion, to_json
from engines.store.rows import QuestionRow, ReplyRow


class Questions(Connection):
    def question(self, reply: str) -> QuestionRow | None:
        """What the bot asked in its answer to this reply."""
        return self._first(QuestionRow, "SELECT * FROM questions WHERE reply = ?", reply)

    def open_questions(self, players: Collection[str]) -> dict[str, QuestionRow]:
        """The open question of each of these players who has one. It may have run out."""
        query = """SELECT questions.* FROM open_questions JOIN questions USING (reply)
            WHERE open_questions.player IN (SELECT value FROM json_each(?))"""
        return {row.player: row for row in self._all(QuestionRow, query, to_json(list(players)))}

    def add_question(self, question: QuestionRow) -> None:
        self._run(insertion("REPLACE", "questions", QuestionRow._fields), *question)

    def open_question(self, question: QuestionRow) -> None:
        """Add the question, in place of any that its player has open."""
        self.add_question(question)
        self._run("REPLACE INTO open_questions VALUES (?, ?)", question.player, question.reply)

    def close_question(self, player: str) -> None:
        self._run("DELETE FROM open_questions WHERE player = ?", player)

    def note_what_it_says(self, uri: str, says: str, about: str = "", cell: str = "") -> None:
        query = "UPDATE replies SET says = ?, about = ?, cell = ? WHERE uri = ?"
        self._run(query, says, about, cell, uri)

    def unheard_replies(self) -> list[ReplyRow]:
        """This turn's replies that were filed in a format with no questions, in the order seen."""
        query = "SELECT * FROM replies WHERE NOT used AND says = '' ORDER BY poll, indexed_at, uri"
        return self._all(ReplyRow, query)
