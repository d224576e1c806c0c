//! Deleting a chat: first from the log, in one transaction, and then from the disk, a step at a
//! time between the project's other work.
//!
//! A file marks the time between the two, so that the next daemon finishes what a crash cut short.

use std::path::PathBuf;
use std::{fs, mem};

use loompad_protocol::{ChatId, Code, DeletedChat, Problem, Remains, TreeId};
use loompad_store::{Deletion, Stage};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::snapshots::{Baseline, folder_of};
use super::{Later, ProjectActor};
use crate::host::unwritable;
use crate::{Result, now};

/// It ends in the chat's tree. It has no content, so it takes no room on a full disk.
const MARK: &str = "unpurged-";

/// Is called once the database has no row or term of a deleted chat.
pub(super) type Erased = Box<dyn FnOnce(&mut ProjectActor, Result<()>) + Send>;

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

    /// For a chat that nobody has seen. If this fails, it stays hidden until the project is next opened.
    pub(super) fn discard(&mut self, chat: ChatId) {
        match self.store().delete_chat(now(), chat) {
            Ok(deletion) => self.journal.publish(deletion.event),
            Err(error) => tracing::warn!(%chat, %error, "cannot remove an unfinished chat"),
        }
        self.erase_discarded();
    }

    /// Takes the next step of the erasing, if any is under way.
    pub(super) fn erase_some(&mut self) {
        if self.erasing.is_empty() {
            return;
        }
        let has_more = self.store().erase_some().map_err(Problem::from);
        if has_more != Ok(true) {
            for erased in mem::take(&mut self.erasing) {
                erased(self, has_more.clone().map(drop));
            }
        }
    }

    pub(super) fn finish_deletions(&mut self) {
        if self.store().has_unerased_chats().unwrap_or(false) {
            self.erase_discarded();
        }
        let names = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let trees =
            names.filter_map(|it| Some(it.file_name().to_str()?.strip_prefix(MARK)?.into()));
        for tree in trees.collect::<Vec<TreeId>>() {
            let swept = self.store().drop_unclaimed_attachments().map_err(Problem::from);
            let purged = swept.and_then(|()| match self.store().tree(&tree)? {
                Some(_) => self.purge(tree, ()).map(drop),
                None => {
                    self.purge_log(tree, Ok(()), |_| {});
                    Ok(())
                }
            });
            if let Err(problem) = purged {
                tracing::warn!(%problem, "cannot finish a deletion");
            }
        }
    }

    fn erase_discarded(&mut self) {
        self.erasing.push(Box::new(|actor, erased| {
            if let Err(problem) = erased.and_then(|()| Ok(actor.store().sweep_artifacts()?)) {
                tracing::warn!(%problem, "cannot erase an unfinished chat");
            }
        }));
    }

    /// Gives `answer` once all is erased.
    fn purge<A: Send + 'static>(&mut self, tree: TreeId, answer: A) -> Result<Later<A>> {
        let (project, runtime, of) = (self.handle()?, Handle::current(), tree.clone());
        let (reply, later) = oneshot::channel();
        self.with_snapshots(
            &tree.clone(),
            move |snapshots| {
                // Asked from here, the actor has heard of every snapshot, and none can be added.
                let keep = runtime.block_on(project.call(move |it| it.snapshots_to_keep(&of)))?;
                snapshots.retain(&keep)
            },
            move |actor, retained| {
                let retained = retained.and_then(|()| actor.forget_if_deserted(&tree));
                actor.purge_log(tree, retained, |purged| {
                    _ = reply.send(purged.map(|()| answer).map_err(unfinished));
                });
                Ok(())
            },
        )?;
        Ok(later)
    }

    /// The last part. It is done even if the `earlier` ones failed, and then the mark stays.
    fn purge_log(
        &mut self,
        tree: TreeId,
        earlier: Result<()>,
        then: impl FnOnce(Result<()>) + Send + 'static,
    ) {
        self.erasing.push(Box::new(move |actor, erased| {
            let purged = erased.and_then(|()| Ok(actor.store().purge()?));
            let outcome = earlier.and(purged).and(actor.host.empty_logs());
            if outcome.is_ok() {
                _ = fs::remove_file(actor.mark(&tree));
            }
            then(outcome);
        }));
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
