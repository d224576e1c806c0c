//! What a run did to its tree.

use std::cmp::Reverse;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use loompad_protocol::{
    Body, Cause, ChangedFile, ChatId, Code, Diff, EventId, Millis, Problem, RunId, TreeChange,
    Untracked,
};
use loompad_store::Run;
use loompad_workspace::Snapshots;

use super::{Later, ProjectActor};
use crate::Result;
use crate::footprint::Footprint;

/// How many files one event lists.
const LISTED: usize = 1_000;

const PATCH_BYTES: usize = 16_000_000;

/// What the user means by a run's or an event's id.
pub(super) struct Subject {
    /// The id that they know it by.
    pub of: EventId,
    pub chat: ChatId,
    pub state: State,
}

pub(super) enum State {
    /// With its `tree_changed` event.
    Changed(EventId, TreeChange),
    Unchanged,
    /// With the snapshot that it started from.
    Running(String),
}

impl ProjectActor {
    /// For a run that has not ended, the diff so far.
    pub fn diff(&mut self, chat: ChatId, of: Option<EventId>) -> Result<Later<Diff>> {
        let subject = self.subject(chat, of)?;
        self.diff_of(subject, |_, diff| Ok(diff))
    }

    pub(super) fn diff_of<A: Send + 'static>(
        &mut self,
        Subject { of, chat, state }: Subject,
        then: impl FnOnce(&mut Self, Diff) -> Result<A> + Send + 'static,
    ) -> Result<Later<A>> {
        let earlier = self.store().last_run_with_changes(chat)?.map(|run| EventId(run.0));
        let job = move |snapshots: &mut Snapshots| match state {
            State::Changed(_, change) => diff(snapshots, of, change),
            State::Running(before) => {
                let now = snapshots.take()?.id;
                diff(snapshots, of, compare(snapshots, Cause::Run, before, &now, |_| false)?)
            }
            State::Unchanged => Ok(Diff { of, earlier, ..Diff::default() }),
        };
        self.answer_with_snapshots(&self.chat(chat)?.tree, job, then)
    }

    /// Without an id, the chat's last run, or a pick that came after it. An id may be of any chat.
    pub(super) fn subject(&self, chat: ChatId, of: Option<EventId>) -> Result<Subject> {
        let last = self.store().last_run(self.chat(chat)?.id)?;
        let is_later = |pick: &EventId| last.as_ref().is_none_or(|run| run.id.0 < pick.0);
        let Some(of) = of.or(self.store().last_pick(chat)?.filter(is_later)) else {
            let last = last.ok_or_else(|| {
                Problem::new(Code::NotFound, "no agent has run in this chat yet")
                    .hint("Send a message with `loom send`.")
            })?;
            return self.run_as_subject(last);
        };
        if let Some(run) = self.store().run(RunId(of.0))? {
            return self.run_as_subject(run);
        }
        match self.store().event(of)?.map(|event| (event.chat, event.body)) {
            Some((Some(chat), Body::TreeChanged(change))) => {
                Ok(Subject { of, chat, state: State::Changed(of, change) })
            }
            _ => Err(Problem::new(
                Code::NotFound,
                format!("{of} is neither a run nor a change to the tree"),
            )
            .hint("`loom log` shows each run's id, beside the agent's name.")),
        }
    }

    fn run_as_subject(&self, run: Run) -> Result<Subject> {
        let (of, chat) = (EventId(run.id.0), run.chat);
        if let Some(change) = self.store().change_of(chat, run.id)? {
            return Ok(Subject { of, ..self.subject(chat, Some(change))? });
        }
        let state = match run.snapshot {
            None if run.epoch.is_some() => {
                return Err(Problem::new(Code::NotFound, format!("run {of} has no snapshot"))
                    .hint("`loom log` says why."));
            }
            Some(before) if !run.has_ended => State::Running(before),
            _ => State::Unchanged,
        };
        Ok(Subject { of, chat, state })
    }
}

/// How the tree differs now from `before`, with what the agent's `footprint` does not account for.
pub(super) fn change_by_run(
    snapshots: &mut Snapshots,
    top: &Path,
    before: String,
    footprint: &Footprint,
) -> Result<TreeChange> {
    let after = snapshots.take()?;
    let is_unexplained =
        |file: &ChangedFile| !footprint.explains(file, changed_at(top, &file.path));
    let mut change = compare(snapshots, Cause::Run, before, &after.id, is_unexplained)?;

    let (outside, inside): (Vec<_>, Vec<_>) =
        footprint.edited().partition(|path| path.starts_with('/'));
    let beyond =
        outside.into_iter().map(|path| Untracked { path, reason: "outside the tree".into() });
    let touched =
        after.skipped.into_iter().filter(|file| changed_at(top, &file.path) > footprint.began);
    change.untracked = beyond.chain(touched).collect();
    if !inside.is_empty() {
        change.untracked.extend(snapshots.left_out(&change.before, &inside)?);
        change.untracked.extend(snapshots.left_out(&after.id, &inside)?);
    }
    sort_by_path(&mut change.untracked);
    Ok(change)
}

/// Of several reasons for one path, the first stays.
pub(super) fn sort_by_path(untracked: &mut Vec<Untracked>) {
    untracked.sort_by(|a, b| a.path.cmp(&b.path));
    untracked.dedup_by(|a, b| a.path == b.path);
}

pub(super) fn compare(
    snapshots: &Snapshots,
    cause: Cause,
    before: String,
    after: &str,
    is_unexplained: impl Fn(&ChangedFile) -> bool,
) -> Result<TreeChange> {
    let mut files = if before == after { Vec::new() } else { snapshots.changes(&before, after)? };
    files.iter_mut().for_each(|file| file.unexplained = is_unexplained(file));
    files.sort_by_key(|file| Reverse(file.unexplained));
    let more = files.len().saturating_sub(LISTED) as u32;
    files.truncate(LISTED);
    Ok(TreeChange { cause, before, after: after.to_owned(), files, more, untracked: Vec::new() })
}

pub(super) fn diff(snapshots: &Snapshots, of: EventId, change: TreeChange) -> Result<Diff> {
    let TreeChange { before, after, files, more, untracked, .. } = change;
    let patch = snapshots.patch(&before, &after, PATCH_BYTES)?;
    Ok(Diff {
        of,
        files,
        more,
        untracked,
        patch: patch.text,
        truncated: patch.truncated,
        earlier: None,
    })
}

/// No program can set this time, as `cp -p` and `tar` do the other. A file that is gone has that of
/// its folder.
fn changed_at(top: &Path, path: &str) -> Millis {
    let nearest = top.join(path).ancestors().find_map(|path| path.symlink_metadata().ok());
    nearest.map_or(0, |file| file.ctime() * 1_000 + file.ctime_nsec() / 1_000_000)
}
