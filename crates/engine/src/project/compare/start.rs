//! Making the candidates, and sending them the user's words.

use std::path::Path;

use loompad_protocol::{
    AgentId, Body, Chat, ChatId, Code, Contender, Environment, EventId, NewComparison, Problem,
    Remark, RequestId, Roots, TreeChange, TurnOptions, limits,
};
use loompad_store::{Durability, NewEvent};
use loompad_workspace::Snapshots;
use tokio::sync::oneshot;

use crate::project::copier::{Copier, Replica};
use crate::project::forks::Finish;
use crate::project::handle::at_once;
use crate::project::packets::Prompt;
use crate::project::room::Stock;
use crate::project::snapshots::{folder_of, look_for_outside_changes, open_snapshots};
use crate::project::worktrees::Plot;
use crate::project::{Later, ProjectActor, ProjectHandle, stopped};
use crate::{Authority, Result, input, now, random_hex};

/// A candidate that the log does not have yet.
struct Entrant {
    agent: AgentId,
    options: TurnOptions,
    plot: Plot,
    /// The snapshot of its tree, once that is filled.
    base: Option<String>,
}

/// A comparison whose trees are made, and which the log does not have yet.
struct Entry {
    origin: Chat,
    key: RequestId,
    /// What had changed in the tree since the chat last looked.
    outside: Option<TreeChange>,
    message: NewEvent,
    entrants: Vec<Entrant>,
}

impl ProjectHandle {
    /// Returns the comparison's id.
    pub async fn compare(
        &self,
        chat: ChatId,
        new: NewComparison,
        by: Authority,
    ) -> Result<EventId> {
        self.catch_up(chat).await?;
        let entered = self.call_and_wait(move |actor| actor.compare(chat, new, by)).await?;
        entered.await.map_err(|_| stopped())?
    }
}

impl ProjectActor {
    /// It waits first for the trees, and then for the copies of the chat. So does a request that
    /// comes meanwhile, whose snapshot is the same thread's next job.
    fn compare(
        &mut self,
        chat: ChatId,
        new: NewComparison,
        by: Authority,
    ) -> Result<Later<Later<EventId>>> {
        let NewComparison { id, text, attachments, contenders, mode, budget } = new;
        input::check_budget(budget)?;
        let key = key_from(id)?;
        if let Some(earlier) = self.comparison_by(&key)? {
            return Ok(at_once(at_once(earlier)));
        }
        let mut origin = self.chat(chat)?;
        origin.budget = budget.or(origin.budget);
        self.check_may_compare(&origin, &contenders)?;
        self.check_queue_has_room(contenders.len())?;
        Stock::Chats.check_room(self.store(), contenders.len())?;
        let prompt = Prompt { text, attachments, ..Prompt::default() };
        let message = self.user_event(chat, &contenders[0].agent, prompt)?;

        let (mut entrants, env) = (Vec::new(), self.environment(&origin.tree));
        for Contender { agent, model } in contenders {
            model.iter().try_for_each(|model| input::check_name("model's name", model))?;
            let agent = self.choose_agent(&origin, Some(&agent))?;
            let usual = self.usual_options(chat, &agent)?;
            let (mode, model) = (mode.unwrap_or(usual.mode), model.or(usual.model));
            by.check(mode, agent.mode)?;
            // An agent that is not installed is refused here, before anything is spent on the others.
            let top = self.tree(&origin.tree)?.path;
            agent.launch(&top, top.clone(), &env, !mode.writes())?;
            // Another agent's work must not pass for this one's.
            let options = TurnOptions { mode, model, fallback: Some(Vec::new()), ..usual };
            let plot = self.plot(&origin.tree, agent.name.as_str())?;
            entrants.push(Entrant { agent: agent.name, options, plot, base: None });
        }

        let (project, tree) = (self.folder.clone(), origin.tree.clone());
        let last = self.store().last_snapshot(chat)?;
        let make_trees = move |snapshots: &mut Snapshots| {
            let (common, outside) = look_for_outside_changes(snapshots, last)?;
            for Entrant { plot, base, .. } in &mut entrants {
                *base = Some(fill(plot, &project, &origin, &common.id, &env)?);
            }
            Ok(Entry { origin, key, outside, message, entrants })
        };
        self.answer_with_snapshots(&tree, make_trees, Self::fork_for)
    }

    /// Says it in the comparison's chat, and queues it for each candidate that has a tree.
    pub fn tell_candidates(&mut self, id: EventId, remark: Remark, by: Authority) -> Result<()> {
        let (key, text) = (key_from(remark.id)?, remark.text);
        if self.comparison_by(&key)?.is_some() {
            return Ok(());
        }
        let contest = self.contest(id)?;
        let agents: Vec<_> = contest.standing().map(|sibling| sibling.agent.clone()).collect();
        let Some(first) = agents.first() else {
            return Err(Problem::new(Code::Conflict, format!("comparison {id} has no trees left"))
                .hint("Start another with `loom compare`."));
        };
        self.check_queue_has_room(agents.len())?;
        let message =
            self.user_event(contest.origin.id, first, Prompt { text, ..Prompt::default() })?;
        let compared =
            NewEvent::in_chat(contest.origin.id, Body::Compared { comparison: id, agents });
        let mut events = vec![message.clone(), compared];
        for (place, sibling) in contest.standing().enumerate() {
            let (chat, options) = (sibling.worktree.chat, self.record(sibling)?.options);
            by.check(options.mode, self.config(&contest.origin.tree)?.agent(&sibling.agent)?.mode)?;
            let copy = self.journal.id_after(events.len())?;
            let queued =
                Body::RequestQueued { request: request_id(&key, place), message: copy, options };
            events.push(NewEvent { chat: Some(chat), ..message.clone() });
            events.push(NewEvent::in_chat(chat, queued).agent(&sibling.agent));
        }
        self.queue_is_stale = true;
        self.journal.commit(events)
    }

    fn check_may_compare(&self, origin: &Chat, contenders: &[Contender]) -> Result<()> {
        if !(2..=limits::CANDIDATES).contains(&contenders.len()) {
            let message = format!("a comparison takes from 2 to {} agents", limits::CANDIDATES);
            return Err(Problem::new(Code::Invalid, message).hint("Name each with `-a AGENT`."));
        }
        if let Some(id) = self.store().comparison_in(&origin.tree)? {
            let message = format!("chat {} is itself a candidate of comparison {id}", origin.id);
            return Err(
                Problem::new(Code::Conflict, message).hint("Pick it first, or use another chat.")
            );
        }
        self.check_nobody_writes(&origin.tree)?;
        if self.store().open_requests()?.iter().any(|request| request.chat == origin.id) {
            return Err(Problem::new(Code::Conflict, "the chat has a request running or queued")
                .hint("Wait for it, or stop it with `loom interrupt` or `loom queue cancel`."));
        }
        Ok(())
    }

    /// The comparison that an earlier call with this id started, or spoke to.
    fn comparison_by(&self, key: &RequestId) -> Result<Option<EventId>> {
        let Some(first) = self.store().request(&request_id(key, 0))? else { return Ok(None) };
        Ok(self.store().comparison_in(&first.tree)?)
    }

    fn fork_for(&mut self, entry: Entry) -> Result<Later<EventId>> {
        // It may have been deleted while the trees were made.
        self.chat(entry.origin.id)?;
        let (origin, (reply, entered)) = (entry.origin.clone(), oneshot::channel());
        let created = |Entrant { plot, .. }: &Entrant| Body::ChatCreated {
            tree: plot.tree.clone(),
            folder: origin.folder.clone(),
            title: None,
        };
        let created = entry.entrants.iter().map(created).collect();
        let finish: Finish = Box::new(move |actor, copied| {
            _ = reply.send(copied.and_then(|replicas| actor.enter(entry, replicas)));
        });
        let mut forking = self.begin_forks(&origin, None, created, finish)?;
        forking.are_candidates = true;
        self.forkings.push_back(forking);
        Ok(entered)
    }

    /// Commits the message, and shows every candidate's chat with its request, or does nothing.
    fn enter(&mut self, entry: Entry, replicas: &mut [Replica]) -> Result<EventId> {
        let Entry { origin, key, outside, message, entrants } = entry;
        if let Some(earlier) = self.comparison_by(&key)? {
            return Ok(earlier);
        }
        let (store, is_current) = (self.store(), self.chat(origin.id)?.current);
        let mut transaction = store.begin(now(), Durability::PowerLoss)?;
        if let Some(change) = outside {
            transaction.append(NewEvent::in_chat(origin.id, Body::TreeChanged(change)))?;
        }
        let id = transaction.append(message)?.id;
        for (place, (entrant, replica)) in entrants.iter().zip(replicas).enumerate() {
            let (Entrant { agent, options, plot, base }, chat) = (entrant, replica.chat);
            transaction.append(plot.located())?;
            let title = format!("{agent} in comparison {id}");
            transaction.append(NewEvent::in_chat(chat, Body::ChatRenamed { title }))?;
            let message =
                Copier { store, transaction: &mut transaction, replica }.copy_through(id)?;
            transaction.append(NewEvent::in_chat(chat, Body::ImportFinished))?;

            let (source, snapshot) = (origin.tree.clone(), base.clone());
            let added =
                Body::WorktreeAdded(Roots { source, branch: None, comparison: Some(id), snapshot });
            let (request, options) = (request_id(&key, place), options.clone());
            for body in [added, Body::RequestQueued { request, message, options }] {
                transaction.append(NewEvent::in_chat(chat, body).agent(agent))?;
            }
        }
        // An export has one tree, in which the newest candidate would otherwise be current.
        if is_current {
            transaction.append(NewEvent::in_chat(origin.id, Body::ChatSelected))?;
        }
        let agents = entrants.iter().map(|entrant| entrant.agent.clone()).collect();
        let last = transaction
            .append(NewEvent::in_chat(origin.id, Body::Compared { comparison: id, agents }))?;
        transaction.commit()?;
        entrants.iter().for_each(|entrant| self.claim_plot(&entrant.plot, &origin.tree));
        self.journal.publish(last);
        Ok(id)
    }
}

/// What the ids of the candidates' requests begin with.
fn key_from(id: Option<RequestId>) -> Result<RequestId> {
    id.iter().try_for_each(|id| input::check_name("request id", id.as_str()))?;
    Ok(id.unwrap_or_else(|| random_hex::<6>().into()))
}

fn request_id(key: &RequestId, place: usize) -> RequestId {
    format!("{key}-{}", place + 1).into()
}

/// Makes the plot like the `common` snapshot of the chat's tree, and returns its own snapshot.
fn fill(
    plot: &mut Plot,
    project: &Path,
    source: &Chat,
    common: &str,
    env: &Environment,
) -> Result<String> {
    plot.check_out(env, None)?;
    let mut snapshots = open_snapshots(folder_of(project, &plot.tree), plot.path.clone());
    let checked_out = snapshots.take()?.id;
    snapshots.import(&folder_of(project, &source.tree), common)?;
    snapshots.apply(snapshots.plan_change(&checked_out, common, &checked_out)?)?;
    plot.make_folder(&source.folder)?;
    Ok(snapshots.take()?.id)
}
