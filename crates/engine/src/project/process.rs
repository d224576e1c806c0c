//! An agent's live process, as the actor sees it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use loompad_agents::{Abilities, AskKey, Invocation, Launch, Session};
use loompad_protocol::{
    AgentId, Body, ChatId, Delivery, EventId, Memory, Problem, RequestId, RunId, TreeId, Usage,
};
use loompad_store::{Draft, NewEvent, Request};

use super::endings::Conclusion;
use crate::footprint::Footprint;
use crate::{environment, now};

/// An agent's place in a chat. It has at most one process at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Seat {
    pub chat: ChatId,
    pub agent: AgentId,
}

impl Seat {
    pub fn of(request: &Request) -> Self {
        Self { chat: request.chat, agent: request.agent.clone() }
    }

    pub fn event(&self, run: Option<RunId>, body: Body) -> NewEvent {
        NewEvent { chat: Some(self.chat), agent: Some(self.agent.clone()), run, body }
    }
}

pub(super) struct Process {
    pub session: Session,
    pub launch: Launch,
    pub tree: TreeId,
    /// The request that fails if it cannot start. `None` if it was only warmed up.
    pub started_for: Option<RequestId>,
    /// The native session's id, once the agent is ready.
    pub native: Option<String>,
    pub abilities: Abilities,
    pub turn: Option<OpenTurn>,
    /// What it reports between turns belongs to the run before.
    pub last_run: Option<RunId>,
    /// The run of each open tool call, since a command can outlast its turn.
    pub calls: HashMap<String, RunId>,
    pub asks: HashMap<EventId, AskKey>,
    /// It has had a writing run, so it must be gone before another writer starts in its tree.
    pub has_written: bool,
    /// The chat of the writer that waits for it to go.
    pub gives_way_to: Option<ChatId>,
    /// The agent's own UI, which carries on with this run once the process is gone.
    pub successor: Option<(Invocation, Conclusion)>,
    pub closing: bool,
    /// Its chat was deleted, so nothing more of it may be stored.
    pub forgotten: bool,
    pub idle_since: Instant,
    pub idle_limit: Duration,
}

pub(super) struct OpenTurn {
    pub run: RunId,
    pub request: Request,
    pub delivery: Delivery,
    pub drafts: Vec<Draft>,
    pub drafts_are_saved: bool,
    pub usage: Usage,
    pub footprint: Footprint,
    /// The requests that are on their way into it, by the id that the agent was given.
    pub steers: HashMap<String, RequestId>,
    /// How many bytes Loom's tools have given it.
    pub looked_up: usize,
    /// The memories that `recall` has shown it, by their numbers from 1.
    pub candidates: Vec<Memory>,
    /// How to open the agent's own UI, if that is what it is for.
    pub native_ui: Option<Invocation>,
    /// What holds it up, until the agent shows a sign of work.
    pub stall: Option<Problem>,
    /// Loom has asked the agent to stop.
    pub is_stopping: bool,
    /// Why, if it is to end as failed.
    pub given_up: Option<Problem>,
}

impl Process {
    pub fn new(session: Session, launch: Launch, tree: TreeId, idle_limit: Duration) -> Self {
        Self {
            session,
            launch,
            tree,
            started_for: None,
            abilities: Abilities::default(),
            native: None,
            turn: None,
            last_run: None,
            calls: HashMap::new(),
            asks: HashMap::new(),
            has_written: false,
            gives_way_to: None,
            successor: None,
            closing: false,
            forgotten: false,
            idle_since: Instant::now(),
            idle_limit,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.native.is_some() && self.turn.is_none() && !self.closing
    }

    pub fn has_commands(&self) -> bool {
        !self.session.commands().is_empty()
    }

    /// Whether it is the program that `wanted` names, in the same folder with the same powers.
    pub fn runs_as(&self, wanted: &Launch) -> bool {
        let Launch { program, arguments, cwd, read_only, .. } = &self.launch;
        (program, arguments, cwd, read_only)
            == (&wanted.program, &wanted.arguments, &wanted.cwd, &wanted.read_only)
    }

    pub fn has_environment_of(&self, wanted: &Launch) -> bool {
        environment::is_equivalent(&self.launch.env, &wanted.env)
    }

    pub fn interrupt(&mut self) {
        self.turn.iter_mut().for_each(|turn| turn.is_stopping = true);
        self.session.interrupt();
    }

    /// Stops its turn, which then counts as failed.
    pub fn give_up(&mut self, problem: Problem) {
        if let Some(turn) = self.turn.as_mut().filter(|turn| turn.given_up.is_none()) {
            turn.given_up = Some(problem);
            self.interrupt();
        }
    }

    pub fn close(&mut self) {
        if !std::mem::replace(&mut self.closing, true) {
            self.turn.iter_mut().for_each(|turn| turn.is_stopping = true);
            self.session.close();
        }
    }

    pub fn close_if_long_idle(&mut self) {
        if self.is_idle() && self.idle_since.elapsed() >= self.idle_limit {
            if self.has_commands() {
                self.idle_since = Instant::now();
            } else {
                self.close();
            }
        }
    }
}

impl OpenTurn {
    pub fn new(run: RunId, request: Request) -> Self {
        Self {
            run,
            request,
            delivery: Delivery::Submitting,
            drafts: Vec::new(),
            drafts_are_saved: true,
            usage: Usage::default(),
            footprint: Footprint::new(now()),
            steers: HashMap::new(),
            looked_up: 0,
            candidates: Vec::new(),
            native_ui: None,
            stall: None,
            is_stopping: false,
            given_up: None,
        }
    }
}
