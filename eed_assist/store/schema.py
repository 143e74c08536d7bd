"""The database's migrations, oldest first. A released step is never edited: add another."""

import secrets

from sqlite_utils import Database, Migrations

migrations = Migrations("eed_assist")

_FIRST_TABLES = """
-- A long write stages its chats under a batch, and shows them all at once by publishing it.
CREATE TABLE batches (id INTEGER PRIMARY KEY AUTOINCREMENT, published INTEGER NOT NULL DEFAULT 0);

CREATE TABLE chats (
    row INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('imported', 'live', 'pack')),
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    time TEXT,                        -- of the last dated message, in UTC
    stored TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    opening INTEGER,                  -- a digest of how it starts, to know it under another id
    open INTEGER NOT NULL DEFAULT 0,  -- still on the agent's desk, so not yet history
    batch INTEGER REFERENCES batches (id),
    replaces INTEGER,                 -- the row that goes when this one's batch is published
    turns TEXT NOT NULL
);
CREATE INDEX chats_key ON chats (key);
CREATE INDEX chats_opening ON chats (opening);
CREATE INDEX chats_batch ON chats (batch);
CREATE INDEX chats_origin ON chats (origin, open);

CREATE VIEW published_chats AS
SELECT * FROM chats WHERE batch IS NULL OR batch IN (SELECT id FROM batches WHERE published);

-- Keys of chats that changed, waiting for whoever holds the index lock.
CREATE TABLE index_queue (seq INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL);

CREATE TABLE drafts (key INTEGER PRIMARY KEY, state TEXT NOT NULL);

CREATE TABLE log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL,             -- the live chat
    position INTEGER NOT NULL,
    time TEXT NOT NULL,
    suggested TEXT NOT NULL,          -- JSON: [{"text", "source", "chats": [key, ...]}]
    sent TEXT NOT NULL,
    outcome TEXT NOT NULL
);
CREATE INDEX log_key ON log (key);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    replacement TEXT NOT NULL DEFAULT '',
    title TEXT NOT NULL DEFAULT '',
    origin TEXT NOT NULL CHECK (origin IN ('imported', 'live', 'pack')),
    UNIQUE (kind, text, origin)
);

CREATE TABLE erasures (
    salt TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (salt, hash)
) WITHOUT ROWID;

CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL)
"""


@migrations()
def m001_first_tables(db: Database) -> None:
    for statement in _FIRST_TABLES.split(";\n"):
        db.execute(statement)
    db.execute("INSERT INTO meta VALUES ('salt', ?)", [secrets.token_hex(16)])


@migrations()
def m002_chat_subjects(db: Database) -> None:
    db.execute("ALTER TABLE chats ADD COLUMN subject TEXT NOT NULL DEFAULT ''")


@migrations()
def m003_articles(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE articles (
            row INTEGER PRIMARY KEY AUTOINCREMENT,  -- new at each change
            id TEXT NOT NULL,
            title TEXT NOT NULL,
            sections TEXT NOT NULL,                 -- JSON: [[heading, text], ...]
            url TEXT NOT NULL,
            internal INTEGER NOT NULL,
            source TEXT NOT NULL,
            origin TEXT NOT NULL CHECK (origin IN ('imported', 'pack')),
            UNIQUE (id, origin)
        )
        """
    )


@migrations()
def m004_phrase_rules_by_subject(db: Database) -> None:
    """One phrase may have a rule for each subject."""
    for statement in (
        "ALTER TABLE rules RENAME TO old_rules",
        """
        CREATE TABLE rules (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            text TEXT NOT NULL,
            replacement TEXT NOT NULL DEFAULT '',
            title TEXT NOT NULL DEFAULT '',
            origin TEXT NOT NULL CHECK (origin IN ('imported', 'live', 'pack'))
        )
        """,
        "INSERT INTO rules SELECT * FROM old_rules",
        "DROP TABLE old_rules",
        # 0.1 stored a title given with any rule, and ignored it.
        "UPDATE rules SET title = '' WHERE kind IN ('block_phrase', 'reword_phrase', 'check')",
        """
        CREATE UNIQUE INDEX rules_identity ON rules (
            kind, text, origin,
            CASE WHEN kind IN ('block_phrase', 'reword_phrase', 'check') THEN title ELSE '' END
        )
        """,
    ):
        db.execute(statement)


_IDENTITY = """
-- The key of a chat that holds this one too, and counts in its place.
ALTER TABLE chats ADD COLUMN copy_of INTEGER;
CREATE INDEX chats_id ON chats (id);

-- Erased chats and remembered requests, as JSON. The table `erasures` keeps those of 0.1.
CREATE TABLE erasure_records (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, salt TEXT NOT NULL, record TEXT NOT NULL
);
CREATE INDEX erasure_records_kind ON erasure_records (kind, salt);
CREATE TABLE erasure_probes (
    probe INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (probe, id)
) WITHOUT ROWID
"""


@migrations()
def m005_copies_and_erasure_records(db: Database) -> None:
    for statement in _IDENTITY.split(";\n"):
        db.execute(statement)


@migrations()
def m006_synced_conversations(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE synced (
            connection TEXT NOT NULL, id TEXT NOT NULL, stamp TEXT NOT NULL,
            content INTEGER NOT NULL, key INTEGER, checked REAL NOT NULL,
            PRIMARY KEY (connection, id)
        ) WITHOUT ROWID
        """
    )
    db.execute("CREATE INDEX synced_key ON synced (key)")


@migrations()
def m007_mail_absent_conversations(db: Database) -> None:
    for column in ("absent", "from_file"):
        db.execute(f"ALTER TABLE synced ADD COLUMN {column} INTEGER NOT NULL DEFAULT 0")
    # Release 0.2 did not note which chats an import had brought, so any of them may be a backup's.
    db.execute("UPDATE synced SET from_file = 1")


@migrations()
def m008_times_of_figures(db: Database) -> None:
    """When the figures of a saved reply or an article last changed. See store/figure_times.py."""
    for table in "rules", "articles":
        db.execute(f"ALTER TABLE {table} ADD COLUMN figures_time REAL NOT NULL DEFAULT 0")


@migrations()
def m009_site_pages(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE site_pages (
            site TEXT NOT NULL, url TEXT NOT NULL,
            etag TEXT NOT NULL, modified TEXT NOT NULL, listed TEXT NOT NULL,
            PRIMARY KEY (url, site)
        ) WITHOUT ROWID
        """
    )


_RECORDS = """
CREATE TABLE record_sources (name TEXT PRIMARY KEY, source TEXT NOT NULL);
-- A reading of a file is staged under a new version, and shown once its source names that.
CREATE TABLE records (
    row INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    id TEXT NOT NULL,                 -- without letter case and punctuation
    address TEXT NOT NULL,            -- in lower case
    day TEXT NOT NULL,                -- its latest date, or else that of its file
    cells TEXT NOT NULL               -- JSON: a value for each of its source's columns
);
CREATE INDEX records_id ON records (id);
CREATE INDEX records_address ON records (address)
"""


@migrations()
def m010_records(db: Database) -> None:
    for statement in _RECORDS.split(";\n"):
        db.execute(statement)


@migrations()
def m011_proposals(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE proposals (
            kind TEXT NOT NULL, text TEXT NOT NULL, replacement TEXT NOT NULL, title TEXT NOT NULL,
            agent TEXT NOT NULL, day TEXT NOT NULL,
            PRIMARY KEY (kind, text, agent)
        ) WITHOUT ROWID
        """
    )


_SHARING = """
-- At an agent's desk, the entries for the team's shared folder. See store/sharing.py.
CREATE TABLE shared (
    file TEXT PRIMARY KEY, key INTEGER, version INTEGER NOT NULL, state TEXT NOT NULL, sealed BLOB
);
CREATE INDEX shared_key ON shared (key);
CREATE INDEX shared_state ON shared (state);
-- At the lead's, a digest of each proposal that a desk has made, so that none is asked about twice.
CREATE TABLE proposed (desk INTEGER, digest INTEGER, PRIMARY KEY (desk, digest)) WITHOUT ROWID
"""


@migrations()
def m012_shared_folder(db: Database) -> None:
    for statement in _SHARING.split(";\n"):
        db.execute(statement)


@migrations()
def m013_reviewed_questions(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE reviewed_questions (
            question INTEGER NOT NULL, key INTEGER NOT NULL, decision INTEGER NOT NULL,
            PRIMARY KEY (question, key)
        ) WITHOUT ROWID
        """
    )
