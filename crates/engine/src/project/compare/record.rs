//! What a candidate has done: first as the log tells it, then as its tree shows it.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use loompad_protocol::{
    Body, Cause, Event, EventId, Outcome, Problem, Role, TreeChange, TurnOptions, Untracked, Usage,
};
use loompad_store::Sibling;
use loompad_workspace::Snapshots;

use super::Contest;
use crate::Result;
use crate::project::ProjectActor;
use crate::project::changes::{compare, sort_by_path};
use crate::project::snapshots::{folder_of, open_snapshots};

pub(super) struct Record {
    pub sibling: Sibling,
    /// How its agent was last asked to work.
    pub options: TurnOptions,
    /// Of its last run.
    pub answer: Vec<String>,
    pub outcome: Option<Outcome>,
    pub problem: Option<Problem>,
    pub usage: Usage,
    /// Its tree as the log last saw it.
    seen: String,
    /// Something else than its agent has changed its tree.
    was_touched: bool,
    untracked: Vec<Untracked>,
}

pub(super) struct Proposal {
    /// The store that has both ends of the change, and its folder.
    pub snapshots: Snapshots,
    pub folder: PathBuf,
    /// From its tree as that was made, to its tree as it is.
    pub change: TreeChange,
    pub was_touched: bool,
}

impl ProjectActor {
    pub(super) fn record(&self, sibling: &Sibling) -> Result<Record> {
        let mut record = Record {
            sibling: sibling.clone(),
            options: TurnOptions::default(),
            answer: Vec::new(),
            outcome: None,
            problem: None,
            usage: Usage::default(),
            seen: sibling.base.clone(),
            was_touched: false,
            untracked: Vec::new(),
        };
        self.store().visit_events(sibling.worktree.chat, sibling.began, |event| {
            record.note(event);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(record)
    }

    /// What the user has said since the comparison began, and the candidate was not sent.
    pub(super) fn missed(&self, contest: &Contest, sibling: &Sibling) -> Result<Vec<EventId>> {
        let said_to = |it: &Sibling| self.store().said_since(it.worktree.chat, it.began);
        let mut heard: HashSet<_> = said_to(sibling)?.into_iter().map(|(_, text)| text).collect();
        heard.insert(contest.text.clone());
        let mut said = self.store().said_since(contest.origin.id, contest.id)?;
        for other in &contest.siblings {
            said.extend(said_to(other)?);
        }
        said.sort();
        Ok(said.into_iter().filter_map(|(id, text)| heard.insert(text).then_some(id)).collect())
    }
}

impl Record {
    fn note(&mut self, Event { agent, body, .. }: Event) {
        match body {
            Body::RequestQueued { options, .. } if agent.as_ref() == Some(&self.sibling.agent) => {
                let TurnOptions { mode, model, effort, fallback, .. } = options;
                self.options =
                    TurnOptions { mode, model, effort, fallback, ..TurnOptions::default() };
            }
            Body::RunStarted { .. } => (self.answer, self.problem) = (Vec::new(), None),
            Body::Message { role: Role::Assistant, text, .. } => self.answer.push(text),
            Body::TreeChanged(TreeChange { cause, after, files, untracked, .. }) => {
                self.seen = after;
                self.was_touched |=
                    cause == Cause::Outside || files.iter().any(|it| it.unexplained);
                self.untracked.extend(untracked);
            }
            Body::RunEnded { outcome, error, usage, .. } => {
                (self.outcome, self.problem) = (Some(outcome), error);
                self.usage += usage;
            }
            _ => {}
        }
    }

    /// It blocks. Once a tree is removed, the store of its source has the two snapshots.
    pub fn proposal(&self, project: &Path) -> Result<Proposal> {
        let Sibling { worktree, base, is_removed, last, .. } = &self.sibling;
        let tree = if *is_removed { &worktree.roots.source } else { &worktree.tree };
        let mut snapshots = open_snapshots(folder_of(project, tree), worktree.path.clone());
        let (mut now, mut untracked) = (last.as_ref().unwrap_or(&self.seen).clone(), Vec::new());
        let mut was_touched = self.was_touched;
        if !is_removed && worktree.path.exists() {
            let taken = snapshots.take()?;
            was_touched |= !snapshots.changes(&self.seen, &taken.id)?.is_empty();
            let skipped: Vec<_> = taken.skipped.iter().map(|file| file.path.clone()).collect();
            let from_the_start = snapshots.left_out(base, &skipped)?;
            untracked.extend(taken.skipped.into_iter().filter(|it| !from_the_start.contains(it)));
            let is_there = |file: &&Untracked| {
                Path::new(&file.path).is_relative() && worktree.path.join(&file.path).exists()
            };
            untracked.extend(self.untracked.iter().filter(is_there).cloned());
            sort_by_path(&mut untracked);
            now = taken.id;
        }
        let change = TreeChange {
            untracked,
            ..compare(&snapshots, Cause::Run, base.clone(), &now, |_| false)?
        };
        Ok(Proposal { snapshots, folder: folder_of(project, tree), change, was_touched })
    }
}

impl Proposal {
    /// Copies both ends of the change to the store of another tree.
    pub fn export(&self, to: &mut Snapshots) -> Result<()> {
        to.import(&self.folder, &self.change.before)?;
        to.import(&self.folder, &self.change.after)
    }
}
