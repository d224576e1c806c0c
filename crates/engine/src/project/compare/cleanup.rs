//! Removing candidates' trees, and never one with work that the user has not let go of.

use std::fs;
use std::path::Path;
use std::time::Duration;

use loompad_protocol::{Body, ChatId, Code, Discard, EventId, KeptTree, Problem, Worktree};
use loompad_store::{NewEvent, Sibling};
use loompad_workspace::{Snapshots, Worktrees};

use super::record::{Proposal, Record};
use crate::Result;
use crate::project::requests::cancellation;
use crate::project::snapshots::folder_of;
use crate::project::worktrees::grounds;
use crate::project::{Later, ProjectActor, ProjectHandle};

/// How often the candidates are checked on while they stop.
const POLL: Duration = Duration::from_millis(20);

/// What the user has let go of.
pub(super) enum Consent {
    /// The work of this candidate, as the snapshot `at` has it, which is in the chat's tree now.
    Picked {
        candidate: ChatId,
        at: String,
    },
    AgentsWork,
    Everything,
}

impl ProjectHandle {
    /// Stops the candidates and removes their trees. Returns those that it kept.
    pub async fn discard(&self, id: EventId, Discard { force }: Discard) -> Result<Vec<KeptTree>> {
        self.clean_up(id, if force { Consent::Everything } else { Consent::AgentsWork }).await
    }

    pub(super) async fn clean_up(&self, id: EventId, consent: Consent) -> Result<Vec<KeptTree>> {
        while !self.call(move |actor| actor.halt(id)).await? {
            tokio::time::sleep(POLL).await;
        }
        self.call_and_wait(move |actor| actor.remove_trees(id, consent)).await
    }
}

impl ProjectActor {
    /// Stops all that goes on in the candidates' trees. Returns whether it has all ended.
    fn halt(&mut self, id: EventId) -> Result<bool> {
        let trees: Vec<_> =
            self.contest(id)?.standing().map(|it| it.worktree.tree.clone()).collect();
        let mut open = self.store().open_requests()?;
        open.retain(|request| trees.contains(&request.tree));
        self.journal.commit(open.iter().filter(|it| !it.stage.is_under_way()).map(cancellation))?;
        for request in open.iter().filter(|request| request.stage.is_under_way()) {
            if !self.stopped.contains(&request.id) {
                self.interrupt(request.chat)?;
            }
        }
        self.queue_is_stale = true;
        let mut is_quiet = open.is_empty();
        for process in self.processes.values_mut().filter(|it| trees.contains(&it.tree)) {
            process.close();
            is_quiet = false;
        }
        Ok(is_quiet)
    }

    fn remove_trees(&mut self, id: EventId, consent: Consent) -> Result<Later<Vec<KeptTree>>> {
        let contest = self.contest(id)?;
        let records: Vec<_> =
            contest.standing().map(|it| self.record(it)).collect::<Result<_>>()?;
        let (project, source) = (self.folder.clone(), contest.origin.tree);
        let worktrees = Worktrees::new(&self.tree(&source)?.path, &self.environment(&source));
        let grounds = grounds(&self.host.home)?;
        let job = move |snapshots: &mut Snapshots| {
            let outcomes = records.into_iter().map(|record| {
                if !record.sibling.worktree.path.starts_with(&grounds) {
                    return (Ok(None), record.sibling);
                }
                (remove(&record, &consent, &project, snapshots, &worktrees), record.sibling)
            });
            Ok(outcomes.collect::<Vec<_>>())
        };
        self.answer_with_snapshots(&source, job, |actor, outcomes| {
            let (mut kept, mut stores) = (Vec::new(), Vec::new());
            for (outcome, Sibling { worktree: Worktree { chat, tree, path, .. }, agent, .. }) in
                outcomes
            {
                match outcome {
                    Err(Problem { message: reason, .. }) => {
                        kept.push(KeptTree { chat, agent, path, reason });
                    }
                    // Another call may have removed it meanwhile.
                    Ok(_) if actor.worktree_of(chat)?.is_none() => {}
                    Ok(snapshot) => {
                        actor
                            .journal
                            .record(NewEvent::in_chat(chat, Body::WorktreeRemoved { snapshot }));
                        actor.snapshotters.remove(&tree);
                        actor.tree_environments.remove(&tree);
                        stores.push(folder_of(&actor.folder, &tree));
                    }
                }
            }
            actor.journal.commit([])?;
            stores.into_iter().for_each(|store| _ = fs::remove_dir_all(store));
            Ok(kept)
        })
    }
}

/// Returns the tree's last snapshot, which `source` now has, or else why the tree stays.
fn remove(
    record: &Record,
    consent: &Consent,
    project: &Path,
    source: &mut Snapshots,
    worktrees: &Worktrees,
) -> Result<Option<String>> {
    let Worktree { chat, path, .. } = &record.sibling.worktree;
    let saved = record.proposal(project).and_then(|proposal| {
        if let Some(reason) = reason_to_keep(*chat, &proposal, consent) {
            return Err(Problem::new(Code::Conflict, reason));
        }
        proposal.export(source).map(|()| proposal.change.after)
    });
    let snapshot = if matches!(consent, Consent::Everything) { saved.ok() } else { Some(saved?) };
    worktrees.erase(path)?;
    Ok(snapshot)
}

fn reason_to_keep(chat: ChatId, proposal: &Proposal, consent: &Consent) -> Option<String> {
    let Proposal { change, was_touched, .. } = proposal;
    match (consent, change.untracked.first()) {
        (Consent::Everything, _) => None,
        (_, Some(file)) => Some(format!("no snapshot holds its {} ({})", file.path, file.reason)),
        (Consent::Picked { candidate, at }, _) if *candidate == chat && *at == change.after => None,
        _ if change.files.is_empty() => None,
        _ if *was_touched => Some("it has changes that its agent did not make".to_owned()),
        (Consent::Picked { .. }, _) => Some("it holds work that was not picked".to_owned()),
        (Consent::AgentsWork, _) => None,
    }
}
