//! Taking requests into the queue, and out of it.

use loompad_protocol::{
    Acknowledgement, AgentId, Body, Chat, ChatId, Code, Dispatch, EventId, NewMessage, Problem,
    RequestId, Role, Timing, TurnOptions, limits,
};
use loompad_store::{NewEvent, Request, Stage};

use super::ProjectActor;
use super::packets::Prompt;
use super::process::Seat;
use crate::config::AgentConfig;
use crate::schedule::schedule;
use crate::{Authority, Result, input, random_hex};

impl ProjectActor {
    pub fn send(
        &mut self,
        chat: ChatId,
        message: NewMessage,
        by: Authority,
    ) -> Result<Acknowledgement> {
        self.send_after(Vec::new(), chat, message, by)
    }

    /// Commits `before` in the same transaction.
    pub(super) fn send_after(
        &mut self,
        mut before: Vec<NewEvent>,
        chat: ChatId,
        NewMessage { text, attachments, native, timing, mut dispatch }: NewMessage,
        by: Authority,
    ) -> Result<Acknowledgement> {
        if let Some(earlier) = self.repeat_of(&dispatch)? {
            return Ok(earlier);
        }
        self.check_queue_has_room(1)?;
        let chat = self.chat(chat)?;
        let agent = self.choose_agent(&chat, dispatch.agent.as_ref())?;
        let message = self.journal.id_after(before.len())?;
        before.push(self.user_event(
            chat.id,
            &agent.name,
            Prompt { id: None, text, attachments, native },
        )?);
        if native {
            // No other agent has this one's commands.
            dispatch.fallback = Some(Vec::new());
        }

        // What a steer does not ask for, it takes from the run that it joins.
        let seat = Seat { chat: chat.id, agent: agent.name.clone() };
        let turn = self.processes.get(&seat).and_then(|process| process.turn.as_ref());
        let asked_for = turn.map(|turn| chosen(&dispatch, turn.request.options.clone()));
        let usual = self.usual_options(chat.id, &agent)?;
        let joined = asked_for.as_ref().filter(|_| timing == Timing::Steer).map(|it| it.mode);
        by.check(dispatch.mode.or(joined).unwrap_or(agent.mode), agent.mode)?;
        let request = self.enqueue(before, &chat, &agent.name, message, usual, dispatch)?;
        let outcome = match timing {
            Timing::Queue => Ok(()),
            Timing::Interrupt => self.cut_in(&request),
            Timing::Steer => self.steer(&request, &asked_for.unwrap_or_default()),
        };
        // The request is on disk, so it is acknowledged whatever else fails.
        self.survive(outcome);
        self.acknowledge(request)
    }

    pub fn handoff(&mut self, chat: ChatId, agent: &AgentId) -> Result<Chat> {
        let chat = self.chat(chat)?;
        let agent = self.choose_agent(&chat, Some(agent))?;
        let seat = Seat { chat: chat.id, agent: agent.name };
        let setup = self.setup(&seat, agent.mode, &self.environment(&chat.tree))?;
        self.give_way(chat.id, "you handed the chat off")?;
        self.journal.commit([seat.event(None, Body::Handoff)])?;
        self.warm_up(seat, setup)?;
        self.chat(chat.id)
    }

    pub fn cancel(&mut self, id: &RequestId) -> Result<()> {
        if self.request(id)?.stage == Stage::Cancelled {
            return Ok(());
        }
        let request = self.unstarted(id)?;
        self.queue_is_stale = true;
        match request.options.hop {
            Some(_) => self.give_way(request.chat, "you cancelled its step").map(drop),
            None => self.journal.commit([cancellation(&request)]),
        }
    }

    /// Gives a request new text. It keeps its place, its agent and its attachments.
    pub fn revise(
        &mut self,
        id: &RequestId,
        text: String,
        by: Authority,
    ) -> Result<Acknowledgement> {
        let request = self.unstarted(id)?;
        if request.options.native_ui {
            return Err(Problem::new(Code::Invalid, format!("request {id} has no text"))
                .hint("It opens an agent's own UI. Withdraw it with `loom queue cancel`."));
        }
        if request.options.hop.is_some() {
            return Err(Problem::new(Code::Invalid, format!("request {id} is a step of a route"))
                .hint("Send what you have to add with `loom send`. The later steps get it too."));
        }
        by.check(request.options.mode, self.config(&request.tree)?.agent(&request.agent)?.mode)?;
        let prompt = Prompt { text, ..self.prompt(request.message)? };
        let (seat, message) = (Seat::of(&request), self.journal.next_id()?);
        let text =
            format!("That is the new text of request {id}, in place of {}.", request.message);
        self.journal.commit([
            self.user_event(seat.chat, &seat.agent, prompt)?,
            seat.event(
                None,
                Body::RequestQueued { request: id.clone(), message, options: request.options },
            ),
            seat.event(None, Body::Notice { text }),
        ])?;
        self.queue_is_stale = true;
        self.acknowledge(self.request(id)?)
    }

    /// The configured model, or else the one that the agent last used in this chat.
    pub(super) fn usual_options(&self, chat: ChatId, agent: &AgentConfig) -> Result<TurnOptions> {
        let binding = self.store().binding(chat, &agent.name)?;
        let (model, effort) = binding.map(|it| (it.model, it.effort)).unwrap_or_default();
        Ok(TurnOptions {
            mode: agent.mode,
            model: agent.model.clone().or(model),
            effort: agent.effort.clone().or(effort),
            ..TurnOptions::default()
        })
    }

    pub(super) fn choose_agent(&self, chat: &Chat, named: Option<&AgentId>) -> Result<AgentConfig> {
        let config = self.config(&chat.tree)?;
        match named.or(chat.agent.as_ref()) {
            Some(name) => config.agent(name).cloned(),
            None => config.first_choice(&self.environment(&chat.tree)).cloned(),
        }
    }

    pub(super) fn user_event(
        &self,
        chat: ChatId,
        agent: &AgentId,
        prompt: Prompt,
    ) -> Result<NewEvent> {
        let Prompt { text, attachments, native, .. } = prompt;
        self.check_attachments(&attachments)?;
        if attachments.is_empty() || !text.is_empty() {
            input::check_text("message", &text)?;
        }
        if !native {
            let message = Body::Message { role: Role::User, text, partial: false, attachments };
            Ok(NewEvent::in_chat(chat, message))
        } else if attachments.is_empty() {
            Ok(NewEvent::in_chat(chat, Body::Command { text }).agent(agent))
        } else {
            Err(Problem::new(Code::Invalid, "an agent's own command takes no attachments")
                .hint("Send them in a message first."))
        }
    }

    /// For new messages only, so that a retry or a fallback can always get a full queue moving.
    pub(super) fn check_queue_has_room(&self, more: usize) -> Result<()> {
        let (open, limit) = (self.store().open_requests()?.len(), limits::OPEN_REQUESTS);
        if open + more > limit {
            let message = format!("the project's queue has {open} requests, and holds {limit}");
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Wait for some to end, or withdraw them with `loom queue cancel`."));
        }
        Ok(())
    }

    fn request(&self, id: &RequestId) -> Result<Request> {
        self.store().request(id)?.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("there is no request {id}"))
                .hint("List them with `loom queue`.")
        })
    }

    fn unstarted(&self, id: &RequestId) -> Result<Request> {
        let request = self.request(id)?;
        if matches!(request.stage, Stage::Queued | Stage::Held { .. }) {
            return Ok(request);
        }
        Err(Problem::new(Code::Conflict, format!("request {id} is no longer waiting"))
            .hint("If it still runs, stop it with `loom interrupt`."))
    }

    pub(super) fn enqueue(
        &mut self,
        mut events: Vec<NewEvent>,
        chat: &Chat,
        agent: &AgentId,
        message: EventId,
        usual: TurnOptions,
        dispatch: Dispatch,
    ) -> Result<Request> {
        self.check_tree_stands(chat)?;
        let mut options = chosen(&dispatch, usual);
        if let Some(fallback) = dispatch.fallback {
            let config = self.config(&chat.tree)?;
            fallback.iter().try_for_each(|name| config.agent(name).map(drop))?;
            options.fallback = Some(fallback);
        }

        let id = dispatch.id.unwrap_or_else(|| random_hex::<6>().into());
        let in_chat = |body| NewEvent::in_chat(chat.id, body);
        events.extend(dispatch.budget.map(|tokens| in_chat(Body::BudgetSet { tokens })));
        events.push(
            in_chat(Body::RequestQueued { request: id.clone(), message, options }).agent(agent),
        );
        for outage in self.store().outages()? {
            if outage.over && outage.chat == chat.id && outage.agent != *agent {
                let back = outage.agent;
                let text =
                    format!("{back}'s limit has reset. `loom handoff {back}` goes back to it.");
                events.push(in_chat(Body::Notice { text }));
            }
        }
        self.journal.commit(events)?;
        self.request_environments.insert(id.clone(), self.environment(&chat.tree));
        self.queue_is_stale = true;
        self.request(&id)
    }

    /// Checks a dispatch, and finds the request that already has its id.
    pub(super) fn repeat_of(&self, dispatch: &Dispatch) -> Result<Option<Acknowledgement>> {
        input::check_dispatch(dispatch)?;
        let earlier = dispatch.id.as_ref().map(|id| self.store().request(id));
        earlier.transpose()?.flatten().map(|request| self.acknowledge(request)).transpose()
    }

    pub(super) fn acknowledge(
        &self,
        Request { id, chat, agent, message, queued, .. }: Request,
    ) -> Result<Acknowledgement> {
        let open = self.store().open_requests()?;
        let place = schedule(&open).into_iter().find(|(request, _)| request.id == id);
        let blocker = place.and_then(|(_, blocker)| blocker);
        Ok(Acknowledgement { request: id, chat, agent, message, queued, blocker })
    }
}

fn chosen(dispatch: &Dispatch, usual: TurnOptions) -> TurnOptions {
    TurnOptions {
        mode: dispatch.mode.unwrap_or(usual.mode),
        model: dispatch.model.clone().or(usual.model),
        effort: dispatch.effort.clone().or(usual.effort),
        ..usual
    }
}

pub(super) fn cancellation(request: &Request) -> NewEvent {
    Seat::of(request).event(None, Body::RequestCancelled { request: request.id.clone() })
}
