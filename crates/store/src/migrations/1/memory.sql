-- The project's memories as they stand. `version` is the event that wrote `note`, and `ts`, `chat`
-- and `agent` are that event's. `wording` is equal for two texts that say the same letter for letter.
CREATE TABLE memories (
    id            INTEGER PRIMARY KEY,
    version       INTEGER NOT NULL,
    ts            INTEGER NOT NULL,
    chat          INTEGER,
    agent         TEXT,
    forgotten     INTEGER NOT NULL DEFAULT 0,
    superseded_by INTEGER,
    contradicts   INTEGER,
    wording       TEXT NOT NULL,
    note          TEXT NOT NULL,
    active        INTEGER AS (NOT forgotten AND superseded_by IS NULL)
) STRICT;
CREATE INDEX memories_by_wording ON memories (wording);
CREATE INDEX users_constraints ON memories (id)
    WHERE active AND note ->> 'kind' = 'constraint' AND note ->> 'author' = 'user';
CREATE INDEX contradictions ON memories (contradicts) WHERE contradicts IS NOT NULL;

-- Every event that concerns a memory.
CREATE TABLE memory_history (
    memory INTEGER NOT NULL,
    event  INTEGER NOT NULL,
    PRIMARY KEY (memory, event)
) STRICT, WITHOUT ROWID;

-- The terms and entities of the active memories. Those in `unindexed_memories` have changed in
-- the open transaction.
CREATE VIRTUAL TABLE memory_terms USING fts5 (
    text, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_'"
);
CREATE TABLE unindexed_memories (id INTEGER PRIMARY KEY) STRICT;

-- The memories that each agent's present native session was given, as they stood at the event
-- `as_of`. That is 0 once the session has compacted, and null once it was told of the withdrawal.
CREATE TABLE shared_memories (
    chat   INTEGER NOT NULL,
    agent  TEXT NOT NULL,
    memory INTEGER NOT NULL,
    as_of  INTEGER,
    PRIMARY KEY (chat, agent, memory)
) STRICT, WITHOUT ROWID;

-- The packets and look-ups that may quote a memory.
CREATE TABLE quoting_events (
    id   INTEGER PRIMARY KEY,
    chat INTEGER NOT NULL
) STRICT;
