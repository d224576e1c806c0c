-- What packets are made from. `position` is when the event entered the conversation: for a
-- queued message, when its first run started. An entry replaces an earlier one with its `key`.
-- In a strand that keeps everything, the last four columns tally it up to the entry, so that a
-- packet can say what it leaves out without counting. Only the user's words have `bytes`.
CREATE TABLE entries (
    chat     INTEGER NOT NULL,
    strand   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    event    INTEGER NOT NULL,
    run      INTEGER,
    key      INTEGER,
    count    INTEGER,
    bytes    INTEGER,
    first    INTEGER,
    last     INTEGER,
    PRIMARY KEY (chat, strand, position)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX entries_by_key ON entries (chat, key) WHERE key IS NOT NULL;

-- The ledger. An event's statements, in the order of `number`, are all of its text as it travels
-- on. `position` and `run` repeat its entry's, and are null while it is not in the conversation.
-- `pinned`, `unpinned` and `retired` are the events that did so.
CREATE TABLE statements (
    chat        INTEGER NOT NULL,
    position    INTEGER,
    run         INTEGER,
    event       INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    start       INTEGER NOT NULL,
    end         INTEGER NOT NULL,
    voice       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    weight      INTEGER NOT NULL,
    pinned      INTEGER,
    unpinned    INTEGER,
    retired     INTEGER,
    revised     INTEGER NOT NULL DEFAULT false,
    about_event INTEGER,
    about       TEXT,
    digest      TEXT,
    text        TEXT NOT NULL
) STRICT;
CREATE INDEX statements_by_event ON statements (event, number);
CREATE INDEX statements_by_position ON statements (chat, position);
CREATE INDEX statements_by_weight ON statements (chat, weight DESC, position DESC);
CREATE INDEX pinned_statements ON statements (chat) WHERE pinned IS NOT NULL;

-- The statements that may last, by each of their `terms`, for later ones to be compared with.
CREATE TABLE subjects (
    chat    INTEGER NOT NULL,
    term    TEXT NOT NULL,
    event   INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    terms   INTEGER NOT NULL,
    figures TEXT NOT NULL,
    weight  INTEGER NOT NULL,
    PRIMARY KEY (chat, term, event, number)
) STRICT, WITHOUT ROWID;

-- A statement that is `revised`, and a later one that probably changes it.
CREATE TABLE revisions (
    chat       INTEGER NOT NULL,
    event      INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    likelihood INTEGER NOT NULL,
    by_event   INTEGER NOT NULL,
    by_number  INTEGER NOT NULL,
    PRIMARY KEY (chat, event, number, likelihood, by_event, by_number)
) STRICT, WITHOUT ROWID;

-- `last` is the last message that was counted, and `words` the most frequent so far.
CREATE TABLE topics (
    chat     INTEGER NOT NULL,
    event    INTEGER NOT NULL,
    last     INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    words    TEXT NOT NULL,
    PRIMARY KEY (chat, event)
) STRICT, WITHOUT ROWID;
CREATE INDEX topics_by_length ON topics (chat, messages);

-- Each author's last change to each file. `author` is an agent, or empty if it is not known.
CREATE TABLE files (
    chat     INTEGER NOT NULL,
    path     TEXT NOT NULL,
    author   TEXT NOT NULL,
    position INTEGER NOT NULL,
    run      INTEGER,
    change   TEXT NOT NULL,
    PRIMARY KEY (chat, path, author)
) STRICT, WITHOUT ROWID;
CREATE INDEX files_by_position ON files (chat, position);

-- What each agent's present native session may lack. `packets` counts those since its last refresh,
-- and `strain` how many times in a row it compacted right after one.
CREATE TABLE sessions (
    chat      INTEGER NOT NULL,
    agent     TEXT NOT NULL,
    has_gaps  INTEGER NOT NULL DEFAULT 0,
    compacted INTEGER NOT NULL DEFAULT 0,
    packets   INTEGER,
    strain    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat, agent)
) STRICT, WITHOUT ROWID;

-- The parts of events that a session was sent exactly, since it last compacted.
CREATE TABLE supplied (
    chat  INTEGER NOT NULL,
    agent TEXT NOT NULL,
    event INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end   INTEGER NOT NULL,
    PRIMARY KEY (chat, agent, event, start, end)
) STRICT, WITHOUT ROWID;

-- The search index. A passage is a few lines of an event's searchable text, and its `id` is also
-- its row in `terms`. The text stays in the log, and Loom does the ranking, so `terms` holds only
-- which passages have which term.
CREATE TABLE passages (
    id    INTEGER PRIMARY KEY,
    event INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end   INTEGER NOT NULL
) STRICT;
CREATE VIRTUAL TABLE terms USING fts5 (
    text, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_'"
);
-- Otherwise a long chat's deletion would write the index anew ten times on its way.
INSERT INTO terms (terms, rank) VALUES ('deletemerge', 0);
CREATE TABLE indexed (through INTEGER NOT NULL) STRICT;
INSERT INTO indexed VALUES (0);
