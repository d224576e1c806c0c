//! Approvals and questions: who settles them, and how the reply reaches the agent.

use loompad_agents::AskKey;
use loompad_protocol::{
    Acknowledgement, Approval, Body, CHECKER, Code, Dispatch, Event, EventId, Mode, NewMessage,
    Problem, Reply, Settlement,
};
use loompad_store::{Ask, NewEvent, Request};
use sha2::{Digest, Sha256};

use super::ProjectActor;
use super::process::Seat;
use crate::{Authority, Result, input, now};

impl ProjectActor {
    /// The first reply wins. An answer to a question whose run has ended is sent as a message.
    pub fn reply(
        &mut self,
        id: EventId,
        reply: Reply,
        by: Authority,
    ) -> Result<Option<Acknowledgement>> {
        let asked = self.store().event(id)?.filter(is_ask).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("{id} is not an approval or a question"))
                .hint("See what waits with `loom status`.")
        })?;
        let ask =
            self.store().open_asks()?.into_iter().find(|ask| ask.id == id).ok_or_else(|| {
                Problem::new(Code::Conflict, format!("{id} was already answered, or has expired"))
                    .hint("See what waits with `loom status`.")
            })?;
        check_reply(&asked, &reply)?;
        let settled = settled(&ask, Settlement::User(reply.clone()));

        let listener = self.processes.iter().find_map(|(seat, process)| {
            let is_in_its_turn = process.turn.as_ref().is_some_and(|turn| turn.run == ask.run);
            let key = process.asks.get(&id).filter(|_| ask.blocking || is_in_its_turn)?;
            Some((seat.clone(), key.clone()))
        });
        if self.answer_step(&ask, &settled, by)? {
            return Ok(None);
        }
        if let (None, Reply::Answer { answers }) = (&listener, &reply) {
            let run = self.store().event(EventId(ask.run.0))?;
            let mode = run.and_then(|run| match run.body {
                Body::RunStarted { mode, .. } => Some(mode),
                _ => None,
            });
            let dispatch = Dispatch { agent: asked.agent, mode, ..Dispatch::default() };
            let message =
                NewMessage { text: answers.join("\n"), dispatch, ..NewMessage::default() };
            return self.send_after(vec![settled], ask.chat, message, by).map(Some);
        }
        if let Some(((seat, _), Reply::Answer { .. })) = listener.as_ref().map(|it| (it, &reply))
            && let Some(Request { tree, options, .. }) =
                self.processes[seat].turn.as_ref().map(|it| &it.request)
            && by != Authority::Terminal
        {
            by.check(options.mode, self.config(tree)?.agent(&seat.agent)?.mode)?;
        }
        self.journal.commit([settled])?;
        if let Some((seat, key)) = listener
            && let Some(process) = self.processes.get_mut(&seat)
        {
            process.asks.remove(&id);
            process.turn.iter_mut().for_each(|turn| turn.footprint.resume(now()));
            process.session.reply(key, reply);
        }
        Ok(None)
    }

    pub(super) fn ask_approval(
        &mut self,
        seat: &Seat,
        key: AskKey,
        approval: Approval,
    ) -> Result<()> {
        // Made before the subject is masked, so that two commands with different secrets differ.
        // A check runs outside any sandbox, so it shares no grant with an agent.
        let asker = if seat.agent.as_str() == CHECKER { CHECKER } else { "" };
        let deed = format!("{asker}{:?} {}", approval.tool, approval.subject);
        let grant = hex::encode(Sha256::digest(deed));
        let process = &self.processes[seat];
        let mode = process.turn.as_ref().map(|turn| turn.request.options.mode);
        let approve = Reply::Approve { for_chat: false };
        let automatic = if self.only_reads_an_attachment(&approval) {
            Some((Settlement::Attachment, approve))
        } else if process.launch.read_only {
            Some((
                Settlement::ReadOnlyMode,
                Reply::Deny { reason: Some("This run is read-only.".to_owned()) },
            ))
        } else if mode == Some(Mode::Full) {
            Some((Settlement::FullMode, approve))
        } else {
            self.store().is_granted(seat.chat, &grant)?.then_some((Settlement::Grant, approve))
        };

        let asked = Body::ApprovalAsked { approval, grant, automatic: automatic.is_some() };
        let (Some((settlement, reply)), Some(run)) = (automatic, process.last_run) else {
            return self.ask(seat, key, asked);
        };
        let ask = Ask { id: self.journal.next_id()?, chat: seat.chat, run, blocking: true };
        self.journal.commit([seat.event(Some(run), asked), settled(&ask, settlement)])?;
        self.processes[seat].session.reply(key, reply);
        Ok(())
    }

    pub(super) fn ask(&mut self, seat: &Seat, key: AskKey, asked: Body) -> Result<()> {
        let Some(process) = self.processes.get_mut(seat) else { return Ok(()) };
        // Before its first prompt there is no run to show it in, and nothing that the user asked for.
        if process.last_run.is_none() {
            process.session.reply(key, Reply::Deny { reason: None });
            return Ok(());
        }
        process.asks.insert(self.journal.next_id()?, key);
        self.journal.record(seat.event(process.last_run, asked));
        Ok(())
    }

    pub(super) fn expire_asks(&mut self, is_due: impl Fn(&Ask) -> bool) -> Result<()> {
        self.journal.flush()?;
        for ask in self.store().open_asks()?.iter().filter(|ask| is_due(ask)) {
            self.processes.values_mut().for_each(|process| _ = process.asks.remove(&ask.id));
            self.journal.record(settled(ask, Settlement::Expired));
        }
        Ok(())
    }
}

fn is_ask(event: &Event) -> bool {
    matches!(event.body, Body::ApprovalAsked { .. } | Body::QuestionAsked(_))
}

fn settled(ask: &Ask, settlement: Settlement) -> NewEvent {
    NewEvent::in_chat(ask.chat, Body::AskSettled { ask: ask.id, settlement }).run(ask.run)
}

fn check_reply(asked: &Event, reply: &Reply) -> Result<()> {
    let id = asked.id;
    let invalid = |message: String, hint| Err(Problem::new(Code::Invalid, message).hint(hint));
    match (&asked.body, reply) {
        (_, Reply::Deny { reason }) => {
            reason.iter().try_for_each(|reason| input::check_text("reason", reason))
        }
        (Body::QuestionAsked(question), Reply::Answer { answers }) => {
            let (wanted, given) = (question.parts.len(), answers.len());
            if wanted != given {
                return invalid(
                    format!("question {id} has {wanted} parts, and got {given} answers"),
                    "Give one answer for each part, in order.",
                );
            }
            answers.iter().try_for_each(|answer| input::check_text("answer", answer))
        }
        (Body::QuestionAsked(_), Reply::Approve { .. }) => {
            invalid(format!("{id} is a question"), "Reply with `loom answer`.")
        }
        (_, Reply::Answer { .. }) => {
            invalid(format!("{id} is an approval"), "Reply with `loom approve` or `loom deny`.")
        }
        (_, Reply::Approve { .. }) => Ok(()),
    }
}
