//! What each job asks the helper, and what is stored of the answer.

use loompad_brain::helper::route::Choices;
use loompad_brain::helper::{Brief, Extraction, Segment, title};
use loompad_protocol::{
    AgentId, Author, Body, ChatId, Code, EventId, HelperJob, Route, RouteState, RunId,
};
use loompad_store::NewEvent;

use crate::Result;
use crate::project::ProjectActor;
use crate::route::{Signal, choices};

/// A job that waits for its turn.
#[derive(Clone, Copy, Debug)]
pub(super) enum Order {
    Memory { chat: ChatId, run: RunId },
    Title(ChatId),
    Summary(ChatId),
    Recap(ChatId),
    Route(Junction),
}

/// The point in a route at which its next step is wanted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Junction {
    pub chat: ChatId,
    pub route: EventId,
    pub hops: usize,
}

/// What an answer is checked against.
pub(super) enum Task {
    Memory(Extraction),
    Title,
    Summary(Segment),
    Route(Junction, Choices),
}

/// A job that the helper is working on.
pub(super) struct Call {
    pub id: EventId,
    pub order: Order,
    pub task: Task,
    pub agent: AgentId,
    /// The tokens that were set aside for it.
    pub estimate: u64,
}

/// How many of an answer's proposals passed the checks, and how many did not.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub kept: u32,
    pub dropped: u32,
}

impl Order {
    pub fn chat(self) -> ChatId {
        let (Self::Memory { chat, .. }
        | Self::Title(chat)
        | Self::Summary(chat)
        | Self::Recap(chat)
        | Self::Route(Junction { chat, .. })) = self;
        chat
    }

    pub fn job(self) -> HelperJob {
        match self {
            Self::Memory { .. } => HelperJob::Memory,
            Self::Title(_) => HelperJob::Title,
            Self::Summary(_) => HelperJob::Summary,
            Self::Recap(_) => HelperJob::Recap,
            Self::Route(_) => HelperJob::Route,
        }
    }
}

impl ProjectActor {
    /// `None` if there is nothing to ask.
    pub(super) fn task(&self, order: Order) -> Result<Option<(Task, Brief)>> {
        let store = self.store();
        let summing_up = |segment: Segment| {
            let brief = segment.brief();
            (Task::Summary(segment), brief)
        };
        Ok(match order {
            Order::Memory { run, .. } => Extraction::of(store, run)?.map(|extraction| {
                let brief = extraction.brief();
                (Task::Memory(extraction), brief)
            }),
            Order::Title(chat) => title::brief(store, chat)?.map(|brief| (Task::Title, brief)),
            Order::Summary(chat) => Segment::of_old_work(store, chat)?.map(summing_up),
            Order::Recap(chat) => Segment::of_chat(store, chat)?.map(summing_up),
            Order::Route(junction) => {
                let open =
                    self.route_at(junction)?.and_then(|route| Some((choices(&route)?, route)));
                let Some((choices, route)) = open else { return Ok(None) };
                let brief = choices.brief(store, &route)?;
                Some((Task::Route(junction, choices), brief))
            }
        })
    }

    /// `None` if it has moved on, or given way.
    pub(super) fn route_at(
        &self,
        Junction { chat, route, hops }: Junction,
    ) -> Result<Option<Route>> {
        let waits =
            |it: &Route| (it.id, it.hops.len(), it.state) == (route, hops, RouteState::Choosing);
        Ok(self.store().route(chat)?.filter(waits))
    }

    pub(super) fn take_answer(&mut self, call: &Call, answer: &str) -> Result<Tally> {
        let chat = call.order.chat();
        let (body, kept, dropped) = match &call.task {
            Task::Memory(extraction) => {
                return self.take_proposals(extraction, &call.agent, answer);
            }
            Task::Route(junction, choices) => {
                let Some(route) = self.route_at(*junction)? else {
                    return Ok(Tally { kept: 0, dropped: 1 });
                };
                self.record_move(&route, Signal::Chosen(Ok(choices.read(&route, answer)?)))?;
                return Ok(Tally { kept: 1, dropped: 0 });
            }
            // The user has named it in the meantime.
            Task::Title if self.store().is_titled(chat)? => {
                return Ok(Tally { kept: 0, dropped: 1 });
            }
            Task::Title => (Body::ChatTitled { title: title::read(answer)? }, 1, 0),
            Task::Summary(segment) => {
                let (summary, dropped) = segment.check(self.store(), answer)?;
                let kept = summary.claims.len();
                (Body::Summarized { call: call.id, summary }, kept, dropped)
            }
        };
        self.journal.record(NewEvent::in_chat(chat, body).agent(&call.agent));
        Ok(Tally { kept: kept as u32, dropped: dropped as u32 })
    }

    fn take_proposals(
        &mut self,
        Extraction { turn, candidates }: &Extraction,
        agent: &AgentId,
        answer: &str,
    ) -> Result<Tally> {
        let (proposals, count) = Extraction::read(answer)?;
        let mut kept = 0;
        for proposal in proposals {
            match self.commit_proposal(turn, candidates, (Author::Helper, agent), proposal) {
                Ok(_) => kept += 1,
                Err(refusal) if matches!(refusal.code, Code::Invalid | Code::TooLarge) => {}
                Err(problem) => return Err(problem),
            }
        }
        Ok(Tally { kept, dropped: count as u32 - kept })
    }
}
