"""The formats of the database, each as the migration that makes it from the one before."""

from typing import NamedTuple


class Migration(NamedTuple):
    readable_by: int  # the oldest format whose code can still use the result
    script: str


# Only add tables, indexes and columns with defaults, so that a rolled-back release keeps working.
# Never edit a released entry.
MIGRATIONS: list[tuple[int, str]] = [
    Migration(
        readable_by=1,
        script="""
        CREATE TABLE migrations (version INTEGER PRIMARY KEY, readable_by INTEGER NOT NULL,
            applied_at REAL NOT NULL);
        CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
        CREATE TABLE boards (number INTEGER PRIMARY KEY, status TEXT NOT NULL, rules TEXT NOT NULL,
            state TEXT NOT NULL, started_at REAL NOT NULL, deadline REAL NOT NULL);
        CREATE TABLE turns (board INTEGER, turn INTEGER, at REAL NOT NULL, chooser TEXT NOT NULL,
            by_crowd INTEGER NOT NULL, voters INTEGER NOT NULL, text TEXT NOT NULL,
            view TEXT NOT NULL, PRIMARY KEY (board, turn));
        CREATE TABLE moves (board INTEGER, turn INTEGER, player TEXT, cell TEXT NOT NULL,
            points INTEGER NOT NULL, PRIMARY KEY (board, turn, player)) WITHOUT ROWID;
        CREATE TABLE flags (board INTEGER, turn INTEGER, player TEXT, cell TEXT,
            PRIMARY KEY (board, turn, player, cell)) WITHOUT ROWID;
        CREATE TABLE scores (board INTEGER, turn INTEGER, player TEXT, kind TEXT,
            points INTEGER NOT NULL, at REAL NOT NULL,
            PRIMARY KEY (board, turn, player, kind)) WITHOUT ROWID;
        CREATE TABLE players (did TEXT PRIMARY KEY, handle TEXT NOT NULL DEFAULT '',
            opted_out INTEGER NOT NULL DEFAULT 0, move_points INTEGER NOT NULL DEFAULT 0,
            flag_points INTEGER NOT NULL DEFAULT 0);
        CREATE TABLE notices (player TEXT, board INTEGER, notice TEXT,
            PRIMARY KEY (player, board, notice)) WITHOUT ROWID;
        CREATE TABLE milestones (player TEXT, rung INTEGER, PRIMARY KEY (player, rung));
        CREATE TABLE posts (key TEXT PRIMARY KEY, uri TEXT NOT NULL, cid TEXT NOT NULL,
            kind TEXT NOT NULL, board INTEGER, turn INTEGER, player TEXT, anchor TEXT,
            created_at REAL NOT NULL) WITHOUT ROWID;
        CREATE INDEX board_posts ON posts (key) WHERE kind = 'board';
        CREATE TABLE intent (only INTEGER PRIMARY KEY CHECK (only = 1), key TEXT NOT NULL,
            record TEXT NOT NULL, picture BLOB NOT NULL, changes TEXT NOT NULL);
        CREATE TABLE outbox (key TEXT PRIMARY KEY, kind TEXT NOT NULL, record TEXT NOT NULL,
            expires_at REAL NOT NULL, picture BLOB, player TEXT, anchor TEXT, follows TEXT,
            attempts INTEGER NOT NULL DEFAULT 0, next_try REAL NOT NULL DEFAULT 0);
        CREATE TABLE replies (uri TEXT PRIMARY KEY, cid TEXT NOT NULL, author TEXT NOT NULL,
            text TEXT NOT NULL, parent TEXT NOT NULL, root_uri TEXT NOT NULL,
            root_cid TEXT NOT NULL, anchor TEXT, backdated INTEGER NOT NULL, poll INTEGER NOT NULL,
            indexed_at REAL NOT NULL, seen_at REAL NOT NULL, used INTEGER NOT NULL);
        CREATE INDEX unused_replies ON replies (poll, indexed_at, uri) WHERE NOT used;
        CREATE INDEX replies_by_parent ON replies (parent);
        CREATE TABLE follower_counts (at REAL PRIMARY KEY, followers INTEGER NOT NULL,
            follows INTEGER NOT NULL, posts INTEGER NOT NULL)
        """,
    ),
    Migration(
        readable_by=1,
        script="""
        ALTER TABLE players ADD COLUMN no_tags INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE players ADD COLUMN left_out INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE players ADD COLUMN conduct TEXT;
        ALTER TABLE players ADD COLUMN day_rung INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE days (player TEXT, day TEXT, at REAL NOT NULL,
            PRIMARY KEY (player, day)) WITHOUT ROWID;
        ALTER TABLE scores ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX scores_by_player ON scores (player, kind, at, place);
        ALTER TABLE replies ADD COLUMN absence TEXT NOT NULL DEFAULT '';
        ALTER TABLE replies ADD COLUMN answer TEXT;
        ALTER TABLE replies ADD COLUMN exchanges INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX replies_by_answer ON replies (answer) WHERE answer IS NOT NULL
        """,
    ),
    Migration(
        readable_by=1,
        script="""
        ALTER TABLE players ADD COLUMN quiet INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE replies ADD COLUMN langs TEXT NOT NULL DEFAULT '';
        ALTER TABLE replies ADD COLUMN edited INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE replies ADD COLUMN asked TEXT NOT NULL DEFAULT '';
        UPDATE replies SET asked = 'move' WHERE answer IS NOT NULL AND NOT used;
        ALTER TABLE replies ADD COLUMN misread TEXT NOT NULL DEFAULT '';
        ALTER TABLE outbox ADD COLUMN purpose TEXT NOT NULL DEFAULT '';
        CREATE TABLE writes (minute INTEGER PRIMARY KEY, points INTEGER NOT NULL);
        CREATE TABLE gambles (board INTEGER, turn INTEGER, player TEXT, cell TEXT NOT NULL,
            risk REAL NOT NULL, needless REAL NOT NULL,
            PRIMARY KEY (board, turn, player)) WITHOUT ROWID;
        CREATE TABLE forgotten (hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID
        """,
    ),
    Migration(
        readable_by=3,
        script="""
        CREATE TABLE questions (reply TEXT PRIMARY KEY, player TEXT NOT NULL, kind TEXT NOT NULL,
            about TEXT NOT NULL, cell TEXT NOT NULL, board INTEGER NOT NULL,
            turn INTEGER NOT NULL, at REAL NOT NULL);
        CREATE TABLE open_questions (player TEXT PRIMARY KEY, reply TEXT NOT NULL) WITHOUT ROWID;
        INSERT INTO questions SELECT uri, author, 'erasing', uri, '', 0, 0, seen_at
            FROM replies WHERE asked = 'forget';
        ALTER TABLE replies ADD COLUMN says TEXT NOT NULL DEFAULT '';
        ALTER TABLE replies ADD COLUMN about TEXT NOT NULL DEFAULT '';
        ALTER TABLE replies ADD COLUMN cell TEXT NOT NULL DEFAULT '';
        CREATE TABLE named_mines (board INTEGER, cell TEXT, turn INTEGER NOT NULL,
            PRIMARY KEY (board, cell)) WITHOUT ROWID;
        CREATE TABLE dropped_moves (board INTEGER, player TEXT, turn INTEGER NOT NULL,
            cell TEXT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (board, player)) WITHOUT ROWID;
        CREATE TABLE sharpness (board INTEGER, player TEXT, cell TEXT, worth INTEGER, at REAL,
            PRIMARY KEY (board, player, cell, worth)) WITHOUT ROWID;
        CREATE INDEX sharpness_disclosed ON sharpness (at) WHERE at IS NOT NULL;
        CREATE INDEX replies_by_author ON replies (author);
        ALTER TABLE moves ADD COLUMN safe INTEGER;
        ALTER TABLE players ADD COLUMN reminders_from INTEGER;
        ALTER TABLE forgotten ADD COLUMN conduct TEXT;
        ALTER TABLE forgotten ADD COLUMN goodbye TEXT;
        ALTER TABLE forgotten ADD COLUMN kept_until REAL NOT NULL DEFAULT 0;
        -- So that `forget` and `reset` leave nothing here when code for format 3 runs them.
        CREATE TRIGGER erase_with_a_player AFTER DELETE ON players BEGIN
            DELETE FROM questions WHERE player = OLD.did;
            DELETE FROM open_questions WHERE player = OLD.did;
            DELETE FROM dropped_moves WHERE player = OLD.did;
            DELETE FROM sharpness WHERE player = OLD.did;
        END;
        CREATE TRIGGER erase_with_a_board AFTER DELETE ON boards BEGIN
            DELETE FROM named_mines WHERE board = OLD.number;
            DELETE FROM dropped_moves WHERE board = OLD.number;
            DELETE FROM sharpness WHERE board = OLD.number;
        END
        """,
    ),
]
