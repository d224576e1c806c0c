//! Copying a project's store while it is in use, and putting another in its place.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use loompad_protocol::{Body, ChatId, Event, EventId, Millis, Outcome, Settlement, Usage};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

use crate::artifacts::Artifacts;
use crate::sql::Sql;
use crate::{
    ARTIFACTS, ATTACHMENTS, Durability, Error, LOG, NewEvent, Result, Stage, Store, Transaction,
    files,
};

const BROUGHT: &str = "brought";

/// Copies the store in `from`, as it was at one moment, to a new folder. Nothing may be deleted from
/// it meanwhile.
pub fn copy_store(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    let (source, mut copy) = (open_existing(from)?, Connection::open(to.join(LOG))?);
    // In one step, since each write to the source would make a backup of several start again.
    if Backup::new(&source, &mut copy)?.step(-1)? != StepResult::Done {
        return Err(Error::Busy);
    }
    // One file, which can be read where nothing can be written.
    copy.value::<String>("PRAGMA journal_mode = DELETE", [])?;
    // The files come second: each is on disk before the event that names it.
    for files in [ARTIFACTS, ATTACHMENTS] {
        files::copy_files(&from.join(files), &to.join(files))?;
    }
    Ok(())
}

/// A store that is made ready beside a project's, and then takes its place.
pub struct Replacement {
    store: Store,
    project: PathBuf,
    scratch: TempDir,
}

impl Replacement {
    /// A copy of a backup's store, in today's format.
    pub fn from_backup(backup: &Path, project: &Path) -> Result<Self> {
        fs::create_dir_all(project)?;
        let scratch = files::scratch_in(project)?;
        copy_store(backup, scratch.path())?;
        Ok(Self { store: Store::open(scratch.path())?, project: project.to_owned(), scratch })
    }

    /// The project's own log in a new file, with all else derived again. Unlike [`Store::rebuild`],
    /// this reads no derived table or index, so those may be damaged in any way.
    pub fn rebuilt(project: &Path) -> Result<Self> {
        drop(Store::open(project)?);
        let scratch = files::scratch_in(project)?;
        let artifacts = Artifacts::open(project.join(ARTIFACTS))?;
        let store = Store { artifacts, ..Store::open(scratch.path())? };
        store.with_log_of(project, || {
            Ok(store.db.execute_batch(
                "INSERT INTO events SELECT * FROM other.events NOT INDEXED WHERE true;
                 INSERT INTO unerased SELECT * FROM other.unerased WHERE true;
                 INSERT INTO drafts SELECT * FROM other.drafts NOT INDEXED WHERE true",
            )?)
        })?;
        store.rebuild()?;
        Ok(Self { store, project: project.to_owned(), scratch })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Copies a folder that is no part of the store, to replace the project's of the same name.
    pub fn bring(&self, backup: &Path, name: &str) -> Result<()> {
        let copy = self.scratch.path().join(BROUGHT).join(name);
        fs::create_dir_all(&copy)?;
        Ok(files::copy_files(&backup.join(name), &copy)?)
    }

    /// How many of the project's events this lacks, but for those that only tell of the machine.
    pub fn losses(&self) -> Result<u64> {
        let sql = "SELECT count(*) FROM other.live_events AS theirs
            WHERE NOT EXISTS (SELECT 1 FROM main.events WHERE id = theirs.id AND ts = theirs.ts)
            AND body ->> 'kind' NOT IN ('tree_located', 'bridge_seen', 'history_restored')";
        if !self.project.join(LOG).exists() {
            return Ok(0);
        }
        let count = self.store.with_log_of(&self.project, || self.store.db.value(sql, []))?;
        Ok(count.map_or(0, i64::unsigned_abs))
    }

    /// For a backup: nothing that was queued, running, allowed or bound back then still is.
    pub fn detach(&self, now: Millis) -> Result<()> {
        self.continue_numbering()?;
        let mut transaction = self.store.begin(now, Durability::PowerLoss)?;
        transaction.detach(self.store.chats()?.into_iter().map(|chat| chat.id).collect())?;
        transaction.commit()
    }

    /// Nothing may have the project's store open. Up to one rename it is the old, and then the new.
    pub fn install(self) -> Result<()> {
        self.continue_numbering()?;
        let Self { store, project, scratch } = self;
        drop(store);
        for files in [ARTIFACTS, ATTACHMENTS] {
            let (new, old) = (scratch.path().join(files), project.join(files));
            files::move_over(&new, &old)?;
        }
        for suffix in ["-wal", "-shm"] {
            files::if_present(fs::remove_file(project.join(format!("{LOG}{suffix}"))))?;
        }
        fs::rename(scratch.path().join(LOG), project.join(LOG))?;
        for new in fs::read_dir(scratch.path().join(BROUGHT)).into_iter().flatten() {
            let new = new?;
            let place = project.join(new.file_name());
            files::if_present(fs::rename(&place, scratch.path().join(new.file_name())))?;
            fs::rename(new.path(), place)?;
        }
        Ok(File::open(&project)?.sync_all()?)
    }

    /// Clients hold on to event ids, so those of the old log are not given out again.
    fn continue_numbering(&self) -> Result<()> {
        let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'events'";
        // A log that cannot be read is the very thing to replace.
        let head = open_existing(&self.project).and_then(|old| old.value(sql, [])).ok().flatten();
        self.store.reserve_ids_through(EventId(head.unwrap_or(0)))
    }
}

impl Store {
    /// The next event's id will be above `id`.
    pub(crate) fn reserve_ids_through(&self, id: EventId) -> Result<()> {
        if id <= self.head()? {
            return Ok(());
        }
        self.db.run("DELETE FROM sqlite_sequence WHERE name = 'events'", [])?;
        self.db.run("INSERT INTO sqlite_sequence VALUES ('events', ?)", [id.0])
    }

    /// Runs `read` with the database in another folder attached as `other`.
    fn with_log_of<T>(&self, folder: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.execute("ATTACH ? AS other", [folder.join(LOG).to_string_lossy()])?;
        let outcome = read();
        self.db.execute_batch("DETACH other")?;
        outcome
    }
}

impl Transaction<'_> {
    /// Ends all that is open in chats that came from elsewhere. Returns `history_restored`.
    pub(crate) fn detach(&mut self, chats: Vec<ChatId>) -> Result<Event> {
        for ask in self.store.open_asks()?.into_iter().filter(|it| chats.contains(&it.chat)) {
            let expired = Body::AskSettled { ask: ask.id, settlement: Settlement::Expired };
            self.append(NewEvent::in_chat(ask.chat, expired).run(ask.run))?;
        }
        for open in self.store.open_requests()?.into_iter().filter(|it| chats.contains(&it.chat)) {
            let (request, usage) = (open.id, Usage::default());
            let ending = match open.stage {
                Stage::Running { run, .. } => {
                    let outcome = Outcome::Interrupted;
                    let ended = Body::RunEnded { request, outcome, error: None, usage };
                    NewEvent::in_chat(open.chat, ended).run(run)
                }
                _ => NewEvent::in_chat(open.chat, Body::RequestCancelled { request }),
            };
            self.append(ending.agent(&open.agent))?;
        }
        self.append(NewEvent::in_project(Body::HistoryRestored { chats }))
    }
}

/// Neither creates nor migrates it.
fn open_existing(folder: &Path) -> Result<Connection> {
    let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
    Ok(Connection::open_with_flags(folder.join(LOG), flags)?)
}
