-- Routes, derived from the log.

CREATE TABLE routes (
    id    INTEGER PRIMARY KEY,
    chat  INTEGER NOT NULL,
    key   TEXT UNIQUE,
    open  INTEGER NOT NULL,
    route TEXT NOT NULL
) STRICT;
CREATE INDEX routes_by_chat ON routes (chat);
CREATE INDEX open_routes ON routes (id) WHERE open;
