-- The present state of chats and requests, derived from the log.

CREATE TABLE trees (
    id   TEXT PRIMARY KEY,
    path TEXT NOT NULL
) STRICT;

-- A tree's current chat is the one selected last, and its baton is where it was taken last.
CREATE TABLE chats (
    id          INTEGER PRIMARY KEY,
    tree        TEXT NOT NULL,
    folder      TEXT NOT NULL,
    title       TEXT,
    agent       TEXT,
    budget      INTEGER,
    turns       INTEGER NOT NULL DEFAULT 0,
    updated     INTEGER NOT NULL,
    selected    INTEGER NOT NULL,
    baton_taken INTEGER,
    baton_agent TEXT,
    snapshot    TEXT,
    forked_from INTEGER,
    importing   INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX chats_by_tree ON chats (tree, selected);
CREATE INDEX batons ON chats (tree, baton_taken) WHERE baton_taken;
CREATE INDEX forks ON chats (forked_from) WHERE forked_from IS NOT NULL;
CREATE INDEX importing_chats ON chats (importing) WHERE importing;

CREATE TABLE pins (
    id       INTEGER PRIMARY KEY,
    chat     INTEGER NOT NULL,
    unpinned INTEGER
) STRICT;
CREATE INDEX pins_by_chat ON pins (chat);

-- `place` orders the queue. It is the request's first message, so edits and retries keep it.
CREATE TABLE requests (
    id      TEXT PRIMARY KEY,
    queued  INTEGER NOT NULL,
    chat    INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    message INTEGER NOT NULL,
    place   INTEGER NOT NULL,
    options TEXT NOT NULL,
    stage   TEXT NOT NULL,
    open    INTEGER NOT NULL
) STRICT;
CREATE INDEX requests_by_chat ON requests (chat, place, queued);
CREATE INDEX requests_by_message ON requests (message);
CREATE INDEX open_requests ON requests (place) WHERE open;

-- A message that was queued is `told` once it is part of the conversation.
CREATE TABLE queued_messages (
    id   INTEGER PRIMARY KEY,
    chat INTEGER NOT NULL,
    told INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE runs (
    id       INTEGER PRIMARY KEY,
    chat     INTEGER NOT NULL,
    agent    TEXT NOT NULL,
    epoch    INTEGER,
    packet   INTEGER,
    through  INTEGER,
    delivery TEXT,
    files    TEXT,
    snapshot TEXT,
    started  INTEGER NOT NULL,
    ended    INTEGER,
    usage    TEXT
) STRICT;
CREATE INDEX runs_by_chat ON runs (chat);
CREATE INDEX runs_by_end ON runs (ended);

-- The `tree_changed` events. That of an undo has the event that it `undoes`.
CREATE TABLE changes (
    id     INTEGER PRIMARY KEY,
    chat   INTEGER NOT NULL,
    run    INTEGER,
    undoes INTEGER,
    before TEXT NOT NULL,
    after  TEXT NOT NULL
) STRICT;
CREATE INDEX changes_by_run ON changes (chat, run);
CREATE INDEX changes_by_undoing ON changes (undoes) WHERE undoes IS NOT NULL;

CREATE TABLE kept_spending (
    ended    INTEGER NOT NULL,
    spending TEXT NOT NULL
) STRICT;

CREATE TABLE outages (
    chat    INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    since   INTEGER NOT NULL,
    problem TEXT NOT NULL,
    over    INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (chat, agent)
) STRICT;

CREATE TABLE attachments (
    hash TEXT NOT NULL,
    chat INTEGER NOT NULL,
    PRIMARY KEY (hash, chat)
) STRICT, WITHOUT ROWID;

-- `covered` is the boundary of the last packet that the native session retained, and
-- `instructions` are the `files` of that packet's run.
CREATE TABLE bindings (
    chat      INTEGER NOT NULL,
    agent     TEXT NOT NULL,
    epoch     INTEGER NOT NULL,
    session   TEXT NOT NULL,
    covered   INTEGER NOT NULL DEFAULT 0,
    compacted INTEGER,
    spent     TEXT NOT NULL DEFAULT '{}',
    model     TEXT,
    effort    TEXT,
    instructions TEXT NOT NULL DEFAULT '[]',
    PRIMARY KEY (chat, agent)
) STRICT;

-- Approvals and questions that nobody has settled.
CREATE TABLE asks (
    id       INTEGER PRIMARY KEY,
    chat     INTEGER NOT NULL,
    run      INTEGER NOT NULL,
    blocking INTEGER NOT NULL,
    covers   TEXT
) STRICT;

CREATE TABLE grants (
    chat   INTEGER NOT NULL,
    covers TEXT NOT NULL,
    PRIMARY KEY (chat, covers)
) STRICT, WITHOUT ROWID;
