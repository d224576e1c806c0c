-- The trees that Loom made, by the chat that each was made for. `id` is its `worktree_added` event.
-- `picked` is the `tree_changed` event of its pick, and `last` the snapshot it was removed at.
CREATE TABLE worktrees (
    chat       INTEGER PRIMARY KEY,
    id         INTEGER NOT NULL,
    agent      TEXT,
    roots      TEXT NOT NULL,
    comparison INTEGER,
    picked     INTEGER,
    removed    INTEGER NOT NULL DEFAULT 0,
    last       TEXT
) STRICT;
CREATE INDEX worktrees_by_comparison ON worktrees (comparison);
CREATE INDEX standing_worktrees ON worktrees (chat) WHERE NOT removed;
