//! A tree's snapshots are taken on a thread of its own, one job after another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{env, thread};

use loompad_protocol::{
    Body, Cause, Code, Diff, Environment, EventId, Problem, TreeChange, TreeId, Untracked,
};
use loompad_store::{NewEvent, Request};
use loompad_workspace::{Snapshot, Snapshots};
use tokio::sync::oneshot;

use super::changes::{compare, diff};
use super::{Input, Later, ProjectActor};
use crate::Result;

/// The folder, within a project's, that has a store for each tree.
pub(crate) const SNAPSHOTS: &str = "snapshots";

/// How many skipped files a notice names.
const NAMED: usize = 5;

type Work = Box<dyn FnOnce(&mut Snapshots) + Send>;

pub(super) struct Snapshotter {
    top: PathBuf,
    jobs: mpsc::Sender<Work>,
    /// What the user was last told is missing from the snapshots.
    announced: Option<String>,
}

pub(super) enum Baseline {
    Taking,
    Taken(Result<Box<Sight>>),
}

pub(super) struct Sight {
    pub snapshot: Snapshot,
    outside: Option<TreeChange>,
    to_review: Option<Diff>,
}

/// How a run finds the tree.
pub(super) struct Found {
    pub snapshot: Option<String>,
    pub notices: Vec<Body>,
    /// What a reviewer is handed.
    pub to_review: Option<Diff>,
}

impl ProjectActor {
    /// Runs `job` off the actor's thread, and `then` on it. Jobs of one tree keep their order.
    pub(super) fn with_snapshots<T: Send + 'static>(
        &mut self,
        tree: &TreeId,
        job: impl FnOnce(&mut Snapshots) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, Result<T>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let inbox = self.inbox.upgrade().ok_or_else(super::stopped)?;
        let work = move |snapshots: &mut Snapshots| {
            // A run that never heard back would keep the baton for ever.
            let outcome = catch_unwind(AssertUnwindSafe(|| job(snapshots)));
            let outcome = outcome.unwrap_or_else(|_| Err(internal("a snapshot job panicked")));
            _ = inbox.blocking_send(Input::Job(Box::new(move |actor| {
                actor.jobs -= 1;
                then(actor, outcome)
            })));
        };
        self.snapshotter(tree)?.jobs.send(Box::new(work)).map_err(internal)?;
        self.jobs += 1;
        Ok(())
    }

    /// As [`Self::with_snapshots`], with what `then` returns going to a caller.
    pub(super) fn answer_with_snapshots<T: Send + 'static, A: Send + 'static>(
        &mut self,
        tree: &TreeId,
        job: impl FnOnce(&mut Snapshots) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) -> Result<A> + Send + 'static,
    ) -> Result<Later<A>> {
        let (reply, answer) = oneshot::channel();
        self.with_snapshots(tree, job, move |actor, outcome| {
            _ = reply.send(outcome.and_then(|done| then(actor, done)));
            Ok(())
        })?;
        Ok(answer)
    }

    /// For chores that nobody waits for.
    pub(super) fn tidy_snapshots(
        &mut self,
        tree: &TreeId,
        chore: impl FnOnce(&mut Snapshots) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.with_snapshots(tree, chore, |_, outcome| {
            _ = outcome.inspect_err(|problem| tracing::warn!(%problem, "cannot tidy snapshots"));
            Ok(())
        })
    }

    pub(super) fn take_baseline(&mut self, request: &Request) -> Result<()> {
        let (id, last) = (request.id.clone(), self.store().last_snapshot(request.chat)?);
        let base = self.review_base(request)?;
        self.baselines.insert(id.clone(), Baseline::Taking);
        self.with_snapshots(
            &request.tree,
            move |snapshots| {
                let (snapshot, outside) = look_for_outside_changes(snapshots, last)?;
                let change =
                    base.map(|it| compare(snapshots, Cause::Run, it, &snapshot.id, |_| false));
                let to_review = change.and_then(|it| diff(snapshots, EventId(0), it.ok()?).ok());
                Ok(Sight { snapshot, outside, to_review })
            },
            move |actor, taken| {
                actor
                    .baselines
                    .entry(id)
                    .and_modify(|baseline| *baseline = Baseline::Taken(taken.map(Box::new)));
                actor.queue_is_stale = true;
                Ok(())
            },
        )
    }

    /// Logs what changed since the chat last looked, for the packet to tell.
    pub(super) fn note_baseline(
        &mut self,
        request: &Request,
        taken: Result<Sight>,
    ) -> Result<Found> {
        let (snapshot, gaps, to_review) = match taken {
            Ok(Sight { snapshot: Snapshot { id, skipped }, outside, to_review }) => {
                if let Some(change) = outside {
                    self.journal.record(NewEvent::in_chat(request.chat, Body::TreeChanged(change)));
                    self.journal.flush()?;
                }
                (Some(id), describe_skipped(&skipped), to_review)
            }
            Err(problem) => {
                return Ok(Found {
                    snapshot: None,
                    to_review: None,
                    notices: vec![Body::SnapshotFailed { problem }],
                });
            }
        };
        let announced = &mut self.snapshotter(&request.tree)?.announced;
        let is_news = std::mem::replace(announced, gaps.clone()) != gaps;
        Ok(Found {
            snapshot,
            to_review,
            notices: gaps
                .filter(|_| is_news)
                .map(|text| Body::Notice { text })
                .into_iter()
                .collect(),
        })
    }

    /// The request was held, so what its snapshot left out is still news to the next run.
    pub(super) fn withdraw_notices(&mut self, request: &Request) -> Result<()> {
        self.snapshotter(&request.tree)?.announced = None;
        Ok(())
    }

    fn snapshotter(&mut self, tree: &TreeId) -> Result<&mut Snapshotter> {
        let top = self.tree(tree)?.path;
        if self.snapshotters.get(tree).is_none_or(|known| known.top != top) {
            let mut snapshots = open_snapshots(folder_of(&self.folder, tree), top.clone());
            let (jobs, queue) = mpsc::channel();
            let snapshotter = Snapshotter { top, jobs, announced: None };
            let work = move || queue.into_iter().for_each(|job| job(&mut snapshots));
            thread::Builder::new().name("snapshots".to_owned()).spawn(work).map_err(internal)?;
            self.snapshotters.insert(tree.clone(), snapshotter);
        }
        Ok(self.snapshotters.get_mut(tree).expect("it was just put there"))
    }
}

/// With the daemon's own environment, so that what is ignored never depends on the terminal.
pub(crate) fn open_snapshots(folder: PathBuf, top: PathBuf) -> Snapshots {
    Snapshots::new(folder, top, &daemon_environment())
}

pub(super) fn folder_of(project: &Path, tree: &TreeId) -> PathBuf {
    project.join(SNAPSHOTS).join(tree.as_str())
}

pub(super) fn daemon_environment() -> Environment {
    env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect()
}

/// The tree now, and how it differs from `last`. If that has been pruned, nothing can be said.
pub(super) fn look_for_outside_changes(
    snapshots: &mut Snapshots,
    last: Option<String>,
) -> Result<(Snapshot, Option<TreeChange>)> {
    let now = snapshots.take()?;
    let change =
        last.and_then(|last| compare(snapshots, Cause::Outside, last, &now.id, |_| false).ok());
    Ok((now, change.filter(|change| !change.files.is_empty())))
}

fn describe_skipped(skipped: &[Untracked]) -> Option<String> {
    let named = skipped.iter().take(NAMED).map(|file| format!("{} ({})", file.path, file.reason));
    let more = (skipped.len() > NAMED).then(|| "and more".to_owned());
    let list = named.chain(more).collect::<Vec<_>>().join(", ");
    (!list.is_empty()).then(|| format!("Snapshots leave out, and undo cannot restore: {list}."))
}

fn internal(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Internal, cause)
}
