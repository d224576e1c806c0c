-- Every native session that a chat has been bound to, and how far Loom has read it. In a chat
-- from an export or a backup, `epoch` is 0.
CREATE TABLE native_sessions (
    session TEXT NOT NULL,
    chat    INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    epoch   INTEGER NOT NULL,
    adopted INTEGER NOT NULL DEFAULT 0,
    mark    TEXT,
    PRIMARY KEY (session, chat, agent)
) STRICT, WITHOUT ROWID;

-- The `session_read` events. The events from `first` up to each came from that native session.
CREATE TABLE readings (
    id    INTEGER PRIMARY KEY,
    first INTEGER NOT NULL,
    chat  INTEGER NOT NULL,
    agent TEXT NOT NULL,
    epoch INTEGER NOT NULL
) STRICT;
