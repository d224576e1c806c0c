//! Deleting a chat: first from the log, in one transaction, and then from the disk.
//!
//! A file marks the time between the two, so that the next daemon finishes what a crash cut short.

use std::fs;
use std::path::PathBuf;

use loompad_protocol::{ChatId, Code, DeletedChat, Problem, Remains, TreeId};
use loompad_store::{Deletion, Stage};
use tokio::runtime::Handle;

use super::snapshots::{Baseline, folder_of};
use super::{Later, ProjectActor};
use crate::host::unwritable;
use crate::{Result, now};

/// It ends in the chat's tree. It has no content, so it takes no room on a full disk.
const MARK: &str = "unpurged-";

impl ProjectActor {
    pub(crate) fn delete_chat(&mut self, id: ChatId) -> Result<Later<DeletedChat>> {
        let chat = self.chat(id)?;
        let open = self.store().open_requests()?;
        if open.iter().any(|it| it.chat == id && !matches!(it.stage, Stage::Held { .. })) {
            return Err(Problem::new(
                Code::Conflict,
                format!("chat {id} has a request running or queued"),
            )
            .hint("Stop it first with `loom interrupt` or `loom queue cancel`."));
        }
        let candidates = self.candidates_to_delete_with(id)?;
        if self.forkings.iter().any(|it| it.source == id || candidates.contains(&it.source)) {
            return Err(Problem::new(Code::Conflict, format!("chat {id} is being copied"))
                .hint("Delete it once its fork or comparison is there."));
        }
        self.journal.flush()?;
        for (_, process) in self.processes.iter_mut().filter(|(seat, _)| seat.chat == id) {
            process.forgotten = true;
            process.close();
        }
        let mark = self.mark(&chat.tree);
        fs::write(&mark, "").map_err(|error| unwritable(&mark, error))?;
        let worktree = self.remove_worktree_of(&chat)?;
        let mut theirs = Vec::new();
        for candidate in candidates {
            theirs.push(self.store().delete_chat(now(), candidate)?.remains);
        }
        let Deletion { event, mut remains } = self.store().delete_chat(now(), id)?;
        for Remains { forks, sessions, .. } in theirs {
            remains.forks.extend(forks);
            remains.sessions.extend(sessions);
        }
        remains.worktrees.extend(worktree);
        self.journal.publish(event);
        self.purge(chat.tree.clone(), DeletedChat { chat, remains })
    }

    pub(super) fn finish_deletions(&mut self) {
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let trees =
            names.filter_map(|it| Some(it.file_name().to_str()?.strip_prefix(MARK)?.into()));
        for tree in trees.collect::<Vec<TreeId>>() {
            let swept = self.store().drop_unclaimed_attachments().map_err(Problem::from);
            let purged = swept.and_then(|()| match self.store().tree(&tree)? {
                Some(_) => self.purge(tree, ()).map(drop),
                None => self.purge_log(&tree, Ok(())),
            });
            if let Err(problem) = purged {
                tracing::warn!(%problem, "cannot finish a deletion");
            }
        }
    }

    /// Gives `answer` once all is erased.
    fn purge<A: Send + 'static>(&mut self, tree: TreeId, answer: A) -> Result<Later<A>> {
        let (project, runtime, of) = (self.handle()?, Handle::current(), tree.clone());
        self.answer_with_snapshots(
            &tree.clone(),
            move |snapshots| {
                // Asked from here, the actor has heard of every snapshot, and none can be added.
                let keep = runtime.block_on(project.call(move |it| it.snapshots_to_keep(&of)));
                Ok(keep.and_then(|keep| snapshots.retain(&keep)))
            },
            move |actor, retained| {
                let retained = retained.and_then(|()| actor.forget_if_deserted(&tree));
                actor.purge_log(&tree, retained).map(|()| answer).map_err(unfinished)
            },
        )
    }

    /// The last step. It is taken even if the `earlier` ones failed, and then the mark stays.
    fn purge_log(&self, tree: &TreeId, earlier: Result<()>) -> Result<()> {
        let purged = self.store().purge().map_err(Problem::from);
        earlier.and(purged).and(self.host.empty_logs())?;
        _ = fs::remove_file(self.mark(tree));
        Ok(())
    }

    /// A tree that Loom made is named after its chat, so that name goes with the last chat in it.
    fn forget_if_deserted(&mut self, tree: &TreeId) -> Result<()> {
        let is_needed = self.tree(tree)?.path.exists()
            || self.store().chats()?.iter().any(|chat| chat.tree == *tree)
            || self.store().worktrees()?.iter().any(|it| it.roots.source == *tree);
        if is_needed {
            return Ok(());
        }
        let snapshots = folder_of(&self.folder, tree);
        fs::remove_dir_all(&snapshots).map_err(|error| unwritable(&snapshots, error))?;
        self.snapshotters.remove(tree);
        Ok(self.store().forget_tree(tree)?)
    }

    fn snapshots_to_keep(&self, tree: &TreeId) -> Result<Vec<String>> {
        let about_to_start = self.baselines.values().filter_map(|baseline| match baseline {
            Baseline::Taken(Ok(sight)) => Some(sight.snapshot.id.clone()),
            _ => None,
        });
        Ok(self.store().snapshots_in_use(tree)?.into_iter().chain(about_to_start).collect())
    }

    fn mark(&self, tree: &TreeId) -> PathBuf {
        self.folder.join(format!("{MARK}{tree}"))
    }
}

fn unfinished(Problem { code, message, hint, .. }: Problem) -> Problem {
    let hint = hint.map(|hint| hint + " ").unwrap_or_default();
    Problem::new(code, format!("the chat is deleted, but not yet erased from the disk: {message}"))
        .hint(format!("{hint}After `loom down`, the next command here finishes the job."))
}
