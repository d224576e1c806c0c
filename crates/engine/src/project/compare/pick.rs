//! Making one candidate's work the chat's own.

use loompad_protocol::{
    Body, Candidate, Cause, Code, EventId, Pick, Picked, Problem, Progress, TreeChange,
};
use loompad_store::{Durability, NewEvent, Sibling};
use loompad_workspace::Snapshots;

use super::Contest;
use super::cleanup::Consent;
use super::record::Proposal;
use crate::project::changes::compare;
use crate::project::copier::{Copier, Replica};
use crate::project::snapshots::look_for_outside_changes;
use crate::project::{Later, ProjectActor, ProjectHandle};
use crate::{Result, now};

impl ProjectHandle {
    /// Applies the candidate's change, stops the others, and removes the trees that hold nothing more.
    pub async fn pick(&self, id: EventId, pick: Pick) -> Result<Picked> {
        let (picked, consent) = self.call_and_wait(move |actor| actor.pick(id, &pick)).await?;
        Ok(Picked { kept: self.clean_up(id, consent).await?, ..picked })
    }
}

impl ProjectActor {
    fn pick(&mut self, id: EventId, pick: &Pick) -> Result<Later<(Picked, Consent)>> {
        let contest = self.contest(id)?;
        let record = self.record(contest.sibling(pick.candidate)?)?;
        check_may_pick(&self.candidate(&contest, &record)?, pick)?;
        let (tree, sibling) = (contest.origin.tree.clone(), record.sibling.clone());
        self.check_nobody_writes(&tree)?;

        let (project, last) = (self.folder.clone(), self.store().last_snapshot(contest.origin.id)?);
        let cause = Cause::Pick { comparison: id, candidate: pick.candidate };
        let job = move |snapshots: &mut Snapshots| {
            let proposal = record.proposal(&project)?;
            let (now, outside) = look_for_outside_changes(snapshots, last)?;
            apply(snapshots, &now.id, &proposal, &record.sibling)?;
            let after = snapshots.take()?.id;
            let change = compare(snapshots, cause, now.id, &after, |_| false)?;
            Ok((outside, change, proposal.change.after))
        };
        self.answer_with_snapshots(&tree, job, move |actor, (outside, change, at)| {
            let (files, more) = (change.files.clone(), change.more);
            let id = actor.adopt_work(&contest, &sibling, outside, change)?;
            let consent = Consent::Picked { candidate: sibling.worktree.chat, at };
            Ok((Picked { id, agent: sibling.agent, files, more, kept: Vec::new() }, consent))
        })
    }

    /// The chat gets what was said in the candidate's, and the change. It gets none of the commands,
    /// whose results are true only of the tree that they ran in.
    fn adopt_work(
        &mut self,
        Contest { id, origin, text, .. }: &Contest,
        Sibling { worktree, agent, began, .. }: &Sibling,
        outside: Option<TreeChange>,
        change: TreeChange,
    ) -> Result<EventId> {
        self.chat(origin.id)?;
        self.journal.flush()?;
        let (store, said_here) = (self.store(), self.store().said_since(origin.id, *id)?);
        let is_known = |said: &String| said == text || said_here.iter().any(|(_, it)| it == said);
        let said_there = store.said_since(worktree.chat, *began)?.into_iter();
        let known = said_there.filter_map(|(id, said)| is_known(&said).then_some(id));

        let mut transaction = store.begin(now(), Durability::PowerLoss)?;
        if let Some(change) = outside {
            transaction.append(NewEvent::in_chat(origin.id, Body::TreeChanged(change)))?;
        }
        let replica = &mut Replica::new(worktree.chat, *began, origin.id);
        Copier { store, transaction: &mut transaction, replica }.copy_talk(known)?;
        let pick = transaction
            .append(NewEvent::in_chat(origin.id, Body::TreeChanged(change)).agent(agent))?;
        transaction.commit()?;
        let id = pick.id;
        self.journal.publish(pick);
        Ok(id)
    }
}

fn check_may_pick(
    Candidate { chat, agent, state, missed, .. }: &Candidate,
    pick: &Pick,
) -> Result<()> {
    if matches!(state, Progress::Working | Progress::Waiting) {
        return Err(Problem::new(Code::Conflict, format!("{agent} has not finished"))
            .hint(format!("Wait for it, or stop it with `loom interrupt --chat {chat}`.")));
    }
    if !missed.is_empty() && !pick.stale {
        let missed = missed.iter().map(|id| format!("#{id}")).collect::<Vec<_>>().join(", ");
        return Err(Problem::new(Code::Conflict, format!("the work of {agent} is stale: it was not sent your later {missed}"))
            .hint("Send the same words with `loom compare tell TEXT`, or take it as it is with `--stale`."));
    }
    Ok(())
}

/// Merges the change into the tree as it is `now`: all of it, or none.
fn apply(
    snapshots: &mut Snapshots,
    now: &str,
    proposal: &Proposal,
    sibling: &Sibling,
) -> Result<()> {
    let Sibling { agent, worktree, picked, .. } = sibling;
    proposal.export(snapshots)?;
    let plan = snapshots.plan_change(&proposal.change.before, &proposal.change.after, now)?;
    if !plan.conflicts.is_empty() {
        let message = format!(
            "the work of {agent} conflicts with later changes to {}",
            plan.conflicts.join(", ")
        );
        return Err(Problem::new(Code::Conflict, message).hint(format!(
            "Nothing was changed. Set those aside and pick again, or merge by hand from `loom compare diff {}`.",
            worktree.chat
        )));
    }
    if picked.is_some() && plan.files.is_empty() {
        return Err(Problem::new(
            Code::Conflict,
            format!("the work of {agent} was already picked"),
        )
        .hint("Go on with `loom send`."));
    }
    snapshots.apply(plan)
}
