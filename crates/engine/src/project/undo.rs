//! Reverting one change, and keeping all that came after it.

use loompad_protocol::{
    Body, Cause, ChatId, Code, Diff, EventId, Problem, TreeChange, TreeId, Undo, Undone,
};
use loompad_store::NewEvent;
use loompad_workspace::Snapshots;

use super::changes::{State, Subject, compare, diff};
use super::snapshots::look_for_outside_changes;
use super::{Later, ProjectActor};
use crate::Result;
use crate::schedule::startable;

enum Attempt {
    /// What had changed since the chat last looked, and then the undo itself.
    Applied(Option<TreeChange>, TreeChange),
    Unsure(Diff),
    NothingLeft,
}

impl ProjectActor {
    /// A request that comes meanwhile waits, since its snapshot is the same thread's next job.
    pub fn undo(&mut self, chat: ChatId, Undo { of, unexplained }: Undo) -> Result<Later<Undone>> {
        let Subject { of, chat, state } = self.subject(chat, of)?;
        let tree = self.chat(chat)?.tree;
        self.check_nobody_writes(&tree)?;
        let State::Changed(event, change) = state else {
            let problem = Problem::new(Code::Conflict, format!("run {of} changed no files"));
            return Err(match self.store().last_run_with_changes(chat)? {
                Some(run) => {
                    problem.hint(format!("The last that did is undone with `loom undo {run}`."))
                }
                None => problem.hint("No run of this chat has."),
            });
        };

        let of_run = self.store().event(event)?.and_then(|event| event.run);
        let (of, cause) =
            (of_run.map_or(of, |run| EventId(run.0)), Cause::Undo { of: event, of_run });
        let (last, untracked) = (self.store().last_snapshot(chat)?, change.untracked.clone());
        let job = move |snapshots: &mut Snapshots| {
            attempt(snapshots, last, (of, cause), change, unexplained)
        };
        self.answer_with_snapshots(&tree, job, move |actor, attempt| match attempt {
            Attempt::Applied(outside, undo) => {
                let files = undo.files.clone();
                // The tree has changed, so these must be kept even if they cannot be written yet.
                for change in outside.into_iter().chain([undo]) {
                    actor.journal.record(NewEvent::in_chat(chat, Body::TreeChanged(change)));
                }
                actor.journal.commit([])?;
                Ok(Undone::Done { of, id: actor.store().head()?, files, untracked })
            }
            Attempt::Unsure(diff) => Ok(Undone::Unsure(diff)),
            Attempt::NothingLeft => {
                let problem =
                    Problem::new(Code::Conflict, format!("there is nothing of {of} left to undo"));
                let stays = untracked.iter().map(|file| format!("{} ({})", file.path, file.reason));
                let stays = stays.collect::<Vec<_>>().join(", ");
                Err(problem.hint(match actor.store().last_undo_of(event)? {
                    Some(undo) => format!("To bring it back, undo the undo: `loom undo {undo}`."),
                    None if !stays.is_empty() => format!("Snapshots do not hold {stays}."),
                    None => format!("See what it changed with `loom diff {of}`."),
                }))
            }
        })
    }

    pub(super) fn check_nobody_writes(&self, tree: &TreeId) -> Result<()> {
        let open = self.store().open_requests()?;
        let mut active = open.iter().filter(|it| it.stage.is_under_way()).chain(startable(&open));
        match active.find(|it| it.tree == *tree && it.options.mode.writes()) {
            Some(writer) => Err(Problem::new(
                Code::Conflict,
                format!("{} is at work in this tree", writer.agent),
            )
            .hint("Wait for it, or stop it with `loom interrupt`.")),
            None => Ok(()),
        }
    }
}

fn attempt(
    snapshots: &mut Snapshots,
    last: Option<String>,
    (of, cause): (EventId, Cause),
    change: TreeChange,
    revert_unexplained: Option<bool>,
) -> Result<Attempt> {
    let (now, outside) = look_for_outside_changes(snapshots, last)?;
    let doubtful = change.files.iter().filter(|file| file.unexplained);
    let doubtful: Vec<_> = doubtful.map(|file| file.path.clone()).collect();
    let kept = if revert_unexplained == Some(false) { &doubtful[..] } else { &[] };
    if change.more > 0 && kept.len() == change.files.len() {
        return Err(Problem::new(
            Code::TooLarge,
            "too many changes are unexplained to keep them apart",
        )
        .hint(format!(
            "Look at `loom diff {of}`, and revert them all with `--yes` if you mean to."
        )));
    }

    let plan = snapshots.plan_undo(&change.before, &change.after, &now.id, kept)?;
    let mut affected = plan.files.iter().map(|file| &file.path).chain(&plan.conflicts);
    if revert_unexplained.is_none() && affected.any(|path| doubtful.contains(path)) {
        return diff(snapshots, of, change).map(Attempt::Unsure);
    }
    if !plan.conflicts.is_empty() {
        let files = plan.conflicts.join(", ");
        return Err(Problem::new(Code::Conflict, format!("later work is in the way in {files}")).hint(format!(
            "Nothing was changed. Undo the later work first, or revert by hand from `loom diff {of}`."
        )));
    }
    if plan.files.is_empty() {
        return Ok(Attempt::NothingLeft);
    }
    snapshots.apply(plan)?;
    let after = snapshots.take()?.id;
    Ok(Attempt::Applied(outside, compare(snapshots, cause, now.id, &after, |_| false)?))
}
