-- The log. `body` is the event's JSON. If that is large, the row holds an abridged copy and
-- `artifact` names the whole.
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    ts       INTEGER NOT NULL,
    chat     INTEGER,
    agent    TEXT,
    run      INTEGER,
    body     TEXT NOT NULL,
    artifact TEXT
) STRICT;
CREATE INDEX events_by_chat ON events (chat);
CREATE INDEX events_by_artifact ON events (artifact) WHERE artifact IS NOT NULL;

-- The deleted chats that still have rows. Their events up to `through` are no longer in the log.
CREATE TABLE unerased (
    chat    INTEGER PRIMARY KEY,
    through INTEGER NOT NULL
) STRICT;
CREATE VIEW live_events AS SELECT * FROM events
    WHERE NOT EXISTS (SELECT 1 FROM unerased WHERE unerased.chat = events.chat AND id <= through);

-- Text that is still streaming. A crash turns it into a partial message.
CREATE TABLE drafts (
    run     INTEGER NOT NULL,
    channel TEXT NOT NULL,
    text    TEXT NOT NULL,
    PRIMARY KEY (run, channel)
) STRICT;
