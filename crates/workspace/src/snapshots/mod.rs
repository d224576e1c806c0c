//! Snapshots of one tree, the differences between them, and undo.
//!
//! A snapshot is a commit in the [`store`], a git directory of Loom's own.
//! Taking one is a [`survey`], which reads only metadata, then a [`capture`] of what changed.
//! The user's repository is asked two read-only questions, when their answers may have changed.
//!
//! A listing names what it leaves out. "Not held" is therefore never taken for "not there", which
//! is what keeps undo away from a file that was once ignored or too large.

mod apply;
mod cache;
mod capture;
mod compare;
mod disk;
mod error;
mod excludes;
mod git;
mod limits;
mod listing;
mod objects;
mod patch;
mod path;
mod store;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod undo;
mod upkeep;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::available_parallelism;

use jiff::Timestamp;
use loompad_protocol::{ChangedFile, Environment, Problem, Untracked};

use self::cache::Cache;
use self::error::Result;
pub(crate) use self::git::Git;
use self::limits::Limits;
use self::listing::{Found, View};
pub use self::patch::Patch;
use self::store::{Memo, Store};
pub use self::undo::UndoPlan;

/// The snapshots of one tree. Every call blocks. Paths are relative to the tree.
pub struct Snapshots {
    folder: PathBuf,
    top: PathBuf,
    git: Git,
    limits: Limits,
    memo: Mutex<Memo>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// Its commit. Equal trees have equal ids. Two ids may differ with no changed file between them, because
    /// empty folders and the names of ignored files count too.
    pub id: String,
    /// What is left out though no pattern ignores it: the first 1,000, by path.
    pub skipped: Vec<Untracked>,
}

impl Snapshots {
    /// Keeps snapshots of `top` in `folder`. `env` is the user's, and leads to their git settings.
    pub fn new(folder: PathBuf, top: PathBuf, env: &Environment) -> Self {
        Self { folder, top, git: Git::new(env), limits: Limits::DEFAULT, memo: Mutex::default() }
    }

    /// Records the tree as it is now. One that is past the limits gives `Code::TooLarge`.
    pub fn take(&mut self) -> Result<Snapshot, Problem> {
        self.with_store(|store| {
            apply::clear_leftovers(&self.top, &self.folder);
            let saved = std::fs::read(self.folder.join(cache::FILE)).unwrap_or_default();
            let (cache, own_files) = (Cache::new(&saved, store), self.own_files());
            let scope = survey::Scope {
                top: &self.top,
                own_files: own_files.as_deref().map(path::from_os),
                git: &self.git,
                limits: &self.limits,
                cache: &cache,
            };
            // A pool for each snapshot costs microseconds, and leaves no threads in an idle daemon.
            let threads = available_parallelism().map_or(1, NonZero::get).min(4);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let (top, skipped) = pool.install(|| capture::capture(&scope, &store.objects))?;
            let commit = store.commit(top)?;
            cache.save(store, commit)?;
            Ok(Snapshot { id: commit.id(), skipped })
        })
    }

    /// The files that differ, by path. One that either snapshot left out is not among them.
    pub fn changes(&self, before: &str, after: &str) -> Result<Vec<ChangedFile>, Problem> {
        self.with_store(|store| {
            let differences = compare::differences(store, store.root(before)?, store.root(after)?)?;
            compare::summarise(store, &differences)
        })
    }

    /// The same changes as a unified diff in git's format, of at most `limit_bytes`.
    pub fn patch(&self, before: &str, after: &str, limit_bytes: usize) -> Result<Patch, Problem> {
        self.with_store(|store| {
            let differences = compare::differences(store, store.root(before)?, store.root(after)?)?;
            patch::render(store, &differences, limit_bytes)
        })
    }

    /// Those of `paths` that the snapshot left out, each with the reason, such as "ignored".
    /// A path that merely did not exist is not among them.
    pub fn left_out(&self, snapshot: &str, paths: &[String]) -> Result<Vec<Untracked>, Problem> {
        self.with_store(|store| {
            let mut view = View::new(store, store.root(snapshot)?);
            let mut left_out = Vec::new();
            for path in paths {
                if let Found::LeftOut(reason) = view.find(path.as_str().into())? {
                    left_out.push(reason.at(path.as_str().into()));
                }
            }
            Ok(left_out)
        })
    }

    /// Works out how to revert the change from `before` to `after` on top of `now`, keeping later
    /// work. The files and folders in `except` are left alone.
    pub fn plan_undo(
        &self,
        before: &str,
        after: &str,
        now: &str,
        except: &[String],
    ) -> Result<UndoPlan, Problem> {
        self.with_store(|store| {
            let [before, after, now] = [store.root(before)?, store.root(after)?, store.root(now)?];
            undo::plan(store, before, after, now, except)
        })
    }

    /// Works out how to make the change from `before` to `after` on top of `now`, which is to undo
    /// its reverse.
    pub fn plan_change(&self, before: &str, after: &str, now: &str) -> Result<UndoPlan, Problem> {
        self.plan_undo(after, before, now, &[])
    }

    /// Carries out all of a plan or none of it. It gives `Code::Conflict` if the plan has
    /// conflicts, or if a file that it would write has changed since.
    pub fn apply(&mut self, plan: UndoPlan) -> Result<(), Problem> {
        self.with_store(|store| apply::apply(store, &self.top, &plan))
    }

    /// Drops the oldest snapshots if the store is past its limits. The newest always stays.
    pub fn prune(&mut self) -> Result<(), Problem> {
        self.with_store(|store| upkeep::trim(store, &self.limits.store, Timestamp::now()))
    }

    /// Keeps only these snapshots, and erases all other content and names from the disk.
    pub fn retain(&mut self, keep: &[String]) -> Result<(), Problem> {
        self.with_store(|store| upkeep::retain(store, keep))
    }

    /// Makes `folder` a store with the same snapshots. It is safe while others are being taken.
    pub fn copy_to(&self, folder: &Path) -> Result<(), Problem> {
        self.with_store(|store| {
            let memo = Mutex::default();
            let mut copy = Store::open(folder, &self.git, &memo)?;
            upkeep::fetch(&copy, store.folder, &store.kept)?;
            copy.kept.clone_from(&store.kept);
            copy.write_refs()?;
            copy.sync()
        })
    }

    /// Copies a snapshot from the store in `folder`, so that it can be used like one of this tree.
    pub fn import(&mut self, folder: &Path, id: &str) -> Result<(), Problem> {
        let source =
            Store::open(folder, &self.git, &Mutex::default()).and_then(|source| source.find(id));
        let snapshot = source.map_err(|error| error.into_problem(folder))?;
        self.with_store(|store| {
            if !store.holds(snapshot.commit) {
                upkeep::fetch(store, folder, &[snapshot])?;
            }
            // The newest stays one that was taken here.
            let mut both = [snapshot].into_iter().chain(store.kept.last().copied());
            both.try_for_each(|kept| store.add(kept.commit, kept.listing))
        })
    }

    /// Nothing stays open between calls, so the user may delete the store at any time.
    fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T, Problem> {
        let outcome =
            Store::open(&self.folder, &self.git, &self.memo).and_then(|mut store| work(&mut store));
        outcome.map_err(|error| error.into_problem(&self.folder))
    }

    /// As much of `LOOM_HOME` as lies inside the tree, where it would change with every event.
    fn own_files(&self) -> Option<PathBuf> {
        let (folder, top) = (self.folder.canonicalize().ok()?, self.top.canonicalize().ok()?);
        let is_named = |up, name| folder.ancestors().nth(up).is_some_and(|it| it.ends_with(name));
        let levels = if is_named(1, "snapshots") && is_named(3, "projects") { 5 } else { 1 };
        let inside = folder.strip_prefix(top).ok()?.ancestors().take(levels);
        inside.filter(|path| *path != Path::new("")).last().map(Path::to_owned)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
