//! Opening the database, and bringing its format up to date.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB};

use crate::{Error, Result};

/// Entry `n` takes the format from version `n` to `n + 1`. A released entry is never edited.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("migrations/1/log.sql"),
    include_str!("migrations/1/state.sql"),
    include_str!("migrations/1/memory.sql"),
    include_str!("migrations/1/helpers.sql"),
    include_str!("migrations/1/routes.sql"),
    include_str!("migrations/1/imports.sql"),
    include_str!("migrations/1/worktrees.sql"),
    include_str!("migrations/1/recall.sql")
)];

pub(crate) fn open(path: &Path) -> Result<Connection> {
    open_with(path, MIGRATIONS)
}

/// Whether this is the name of the copy that was made before a migration, or of its journal.
pub(crate) fn is_migration_backup(name: &str) -> bool {
    name.starts_with("log.v")
}

fn open_with(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let mut db = Connection::open(path)?;
    let found: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let supported = migrations.len() as u32;
    if found > supported {
        return Err(Error::NewerSchema { found, supported });
    }
    if found == 0 {
        db.execute_batch("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL")?;
    } else if found < supported {
        db.backup(MAIN_DB, path.with_extension(format!("v{found}.db")), None::<fn(_)>)?;
    }
    // Each time, since a backup is not in this mode.
    db.execute_batch("PRAGMA journal_mode = WAL")?;
    if found < supported {
        let transaction = db.transaction()?;
        for migration in &migrations[found as usize..] {
            transaction.execute_batch(migration)?;
        }
        transaction.pragma_update(None, "user_version", supported)?;
        transaction.commit()?;
    }
    db.execute_batch(
        "PRAGMA secure_delete = ON; PRAGMA fullfsync = ON; PRAGMA cache_size = -3000",
    )?;
    // Otherwise SQLite plans a statement anew whenever the bounds of its range change.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.set_prepared_statement_cache_capacity(96);
    Ok(db)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const FIRST: &str = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";

    fn note(db: &Connection, column: &str) -> String {
        db.query_row(&format!("SELECT {column} FROM notes"), [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_migration_backs_up_first() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        open_with(&path, &[FIRST]).unwrap();

        let db = open_with(&path, &[FIRST, "ALTER TABLE notes RENAME text TO body"]).unwrap();

        assert_eq!(note(&db, "body"), "kept");
        let backup = Connection::open(folder.path().join("log.v1.db")).unwrap();
        assert_eq!(note(&backup, "text"), "kept");
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        open_with(&path, &[FIRST]).unwrap();

        open_with(&path, &[FIRST, "DELETE FROM notes", "not sql"]).unwrap_err();

        assert_eq!(note(&open_with(&path, &[FIRST]).unwrap(), "text"), "kept");
    }

    #[test]
    fn a_newer_format_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.db");
        open_with(&path, &[FIRST, "CREATE TABLE later (x)"]).unwrap();
        let before = fs::read(&path).unwrap();

        let error = open_with(&path, &[FIRST]).unwrap_err();

        assert!(matches!(error, Error::NewerSchema { found: 2, supported: 1 }));
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}
