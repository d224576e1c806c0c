//! The state of one Codex process: its thread, and the turns of that thread and its subagents.

mod start;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::Path;

use loompad_protocol::{Channel, Delivery, Question, Reply, Usage};
use serde_json::{Value, json};

use self::start::Start;
use super::asks::{self, Ask};
use super::failure::Provider;
use super::handshake::{Setup, Step};
use super::items::Tools;
use super::speech::{self, Speech};
use super::usage::Meters;
use super::wire::{Item, ItemKind, Notification, ROUTINE, Status, TurnState};
use super::{PRODUCT, commands, input};
use crate::rpc::{Incoming, Rpc};
use crate::tagged::variant;
use crate::{AskKey, Dialogue, Ending, Launch, Outbox, Report, Turn};

pub struct CodexDialogue {
    launch: Launch,
    rpc: Rpc<Call>,
    setup: Setup,
    run: Option<Run>,
    /// The turn in progress on each thread. A subagent has a thread of its own.
    turns: HashMap<String, String>,
    /// Open requests, each with its JSON-RPC id.
    asks: HashMap<AskKey, (Value, Ask)>,
    tools: Tools,
    speech: Speech,
    meters: Meters,
    provider: Provider,
}

enum Call {
    Handshake(Step),
    Start(Start),
    ListCommands,
    /// With its id, unless it is the reply to a question.
    Steer(Option<String>),
    /// Notifications show what came of it.
    Unheeded,
}

/// One prompt, from its sending until every thread is idle again.
#[derive(Default)]
struct Run {
    id: String,
    accepted: bool,
    interrupted: bool,
    /// How the main thread's turn ended.
    ending: Option<Ending>,
    /// Questions that Codex does not wait on.
    asides: HashMap<AskKey, Question>,
}

impl Dialogue for CodexDialogue {
    fn open(&mut self, out: &mut Outbox) {
        self.begin(Step::Initialize, out);
    }

    fn receive(&mut self, message: Value, out: &mut Outbox) {
        match self.rpc.receive(message) {
            Some(Incoming::Response { call, result }) => {
                self.responded(call, result.map_err(|error| error.message), out);
            }
            Some(Incoming::Request { id, method, params }) => self.asked(id, &method, &params, out),
            Some(Incoming::Notification { method, params }) => {
                let thread = params["threadId"].as_str().unwrap_or(&self.setup.thread).to_owned();
                let kind = params["item"]["type"].as_str().unwrap_or(&method);
                match variant(&method, &params) {
                    Some(notification) => self.notified(&thread, notification, out),
                    None if ROUTINE.contains(&kind) => {}
                    None => out.unknown(kind, json!({ "method": method, "params": params })),
                }
            }
            None => {}
        }
    }

    fn prompt(&mut self, turn: Turn, out: &mut Outbox) {
        self.run = Some(Run { id: turn.id.clone(), ..Run::default() });
        if let Err(problem) = self.start(turn, out) {
            self.end(Ending::Failed(problem), out);
        }
    }

    fn steer(&mut self, id: String, text: String, out: &mut Outbox) {
        self.add_message(Some(id), &text, out);
    }

    fn list_commands(&mut self, out: &mut Outbox) {
        let params = commands::skills_query(&self.launch.cwd);
        self.rpc.call(Call::ListCommands, "skills/list", params, out);
    }

    fn reply(&mut self, key: &AskKey, reply: Reply, out: &mut Outbox) {
        let aside = self.run.as_mut().and_then(|run| run.asides.remove(key));
        let ask = self.asks.remove(key);
        // A refusal has no field for its reason. Steering first puts the two in one model request.
        match (&reply, &aside) {
            (Reply::Answer { answers }, Some(question)) => {
                self.add_message(None, &asks::answer_message(question, answers), out);
            }
            (Reply::Deny { reason: Some(reason) }, _) if aside.is_some() || ask.is_some() => {
                self.add_message(None, &format!("I declined that: {reason}"), out);
            }
            _ => {}
        }
        if let Some((id, ask)) = ask {
            self.rpc.respond(id, ask.response(&reply), out);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        let Some(run) = &mut self.run else { return };
        run.interrupted = true;
        for (thread, turn) in &self.turns {
            interrupt(&mut self.rpc, thread, turn, out);
        }
    }
}

impl CodexDialogue {
    pub fn new(launch: &Launch) -> Self {
        Self {
            launch: launch.clone(),
            rpc: Rpc::bare(),
            setup: Setup::default(),
            run: None,
            turns: HashMap::new(),
            asks: HashMap::new(),
            tools: Tools::default(),
            speech: Speech::default(),
            meters: Meters::default(),
            provider: Provider::default(),
        }
    }

    fn begin(&mut self, step: Step, out: &mut Outbox) {
        let (method, params) = self.setup.call(step, &self.launch);
        self.rpc.call(Call::Handshake(step), method, params, out);
    }

    fn responded(&mut self, call: Call, result: Result<Value, String>, out: &mut Outbox) {
        match call {
            Call::Handshake(step) => match self.setup.learn(step, result, &self.launch, out) {
                Ok(Some(next)) => {
                    if step == Step::Initialize {
                        self.rpc.notify("initialized", json!({}), out);
                    }
                    self.begin(next, out);
                }
                Ok(None) => {}
                Err(problem) => out.fail(problem),
            },
            Call::Start(start) => {
                if let Err(problem) = self.proceed(start, result, out) {
                    self.end(Ending::Failed(problem), out);
                }
            }
            Call::ListCommands => {
                out.report(Report::Commands(commands::list(&result.unwrap_or_default())));
            }
            Call::Steer(id) if result.is_err() => out.report(too_late(id)),
            Call::Steer(_) | Call::Unheeded => {}
        }
    }

    fn asked(&mut self, id: Value, method: &str, params: &Value, out: &mut Outbox) {
        let Some(ask) = variant::<Ask>(method, params) else {
            out.report(PRODUCT.refused(method));
            return self.rpc.decline(id, out);
        };
        if let Ask::Edit { item_id, grant_root: None, .. } = &ask
            && let edits @ [_, ..] = self.tools.proposed_edits(item_id)
            && edits
                .iter()
                .all(|edit| self.setup.config.lets_edit(&self.launch, Path::new(&edit.path)))
        {
            return self.rpc.respond(id, ask.response(&Reply::Approve { for_chat: false }), out);
        }
        let key = AskKey(id.to_string());
        out.report(ask.report(key.clone(), &self.launch.cwd, &self.tools));
        self.asks.insert(key, (id, ask));
    }

    fn notified(&mut self, thread: &str, notification: Notification, out: &mut Outbox) {
        let is_main = thread == self.setup.thread;
        match notification {
            Notification::TurnStarted { turn } => self.turn_started(thread, turn.id, out),
            Notification::TurnCompleted { turn } => self.turn_completed(thread, turn, out),
            Notification::ItemStarted { item } => {
                self.provider.answered();
                self.tools.begin(&item, self.turns.get(thread).map_or("", String::as_str), out);
            }
            Notification::ItemCompleted { item } if is_main => self.item_completed(item, out),
            Notification::ItemCompleted { item } => self.tools.finish(item, out),
            Notification::OutputDelta { item_id, delta } => self.tools.printed(&item_id, &delta),
            Notification::PatchUpdated { item_id, changes } => {
                self.tools.revise(&item_id, &changes);
            }
            Notification::TokenUsage { turn_id, token_usage } => {
                // Resuming repeats the report of an earlier turn, which only sets the meter.
                if let Some(spent) = self.meters.advance(thread, &token_usage)
                    && self.turns.get(thread) == Some(&turn_id)
                {
                    let context_window = token_usage.model_context_window.filter(|_| is_main);
                    out.report(Report::Usage(Usage { context_window, ..spent }));
                }
            }
            Notification::RequestResolved { request_id } => {
                if let Some((key, _)) = self.asks.remove_entry(&AskKey(request_id.to_string())) {
                    out.report(Report::Withdrawn(key));
                }
            }
            Notification::RateLimits { rate_limits } => self.provider.learn(&rate_limits),
            Notification::Error { error, will_retry: true } => self.provider.retrying(&error, out),
            // The end of the turn repeats it.
            Notification::Error { .. } => {}
            Notification::Warning { message } => out.report(Report::Notice(message)),
            // It goes on without that file, which may hold the user's rules.
            Notification::ConfigWarning { summary, path: Some(path) } => {
                out.report(Report::Notice(format!("Codex, on reading {path}: {summary}")));
            }
            Notification::ConfigWarning { .. } => {}

            // What a subagent says and plans is no part of the answer.
            _ if !is_main => {}
            Notification::MessageDelta { delta } => {
                self.speech.stream(Channel::Message, delta, out);
            }
            Notification::ReasoningDelta { delta } => {
                self.speech.stream(Channel::Reasoning, delta, out);
            }
            Notification::ReasoningPart { summary_index: 0 } => {}
            Notification::ReasoningPart { .. } => {
                self.speech.stream(Channel::Reasoning, "\n\n".to_owned(), out);
            }
            Notification::PlanUpdated { plan } => out.report(speech::plan(plan)),
        }
    }

    fn turn_started(&mut self, thread: &str, turn: String, out: &mut Outbox) {
        if self.run.is_none() {
            out.report(PRODUCT.woke());
        } else if thread == self.setup.thread {
            self.accept(out);
        }
        if self.run.is_none() || self.is_interrupted() {
            interrupt(&mut self.rpc, thread, &turn, out);
        }
        self.turns.insert(thread.to_owned(), turn);
    }

    fn item_completed(&mut self, item: Item, out: &mut Outbox) {
        match item.kind {
            ItemKind::UserMessage { client_id } => {
                self.speech.cut_off(out);
                match client_id {
                    Some(id) if self.run.as_ref().is_some_and(|run| run.id == id) => {
                        out.report(Report::Delivery(Delivery::Retained));
                    }
                    Some(id) => out.report(Report::Steered { id, taken: true }),
                    None => {}
                }
            }
            // Its text only spells the questions out.
            ItemKind::AgentMessage { questions: Some(questions), .. } if !questions.is_empty() => {
                let (key, question) = (AskKey(item.id), asks::aside(questions));
                if let Some(run) = &mut self.run {
                    run.asides.insert(key.clone(), question.clone());
                }
                out.report(Report::Question { key, question });
            }
            ItemKind::AgentMessage { text, .. } => self.speech.say(Channel::Message, text, out),
            ItemKind::Reasoning { summary } => {
                self.speech.say(Channel::Reasoning, summary.join("\n\n"), out);
            }
            ItemKind::ContextCompaction {} => out.report(Report::Compacted),
            _ => self.tools.finish(item, out),
        }
    }

    /// A subagent can outlast the main turn and still edit and ask, so the run waits for it.
    fn turn_completed(&mut self, thread: &str, turn: TurnState, out: &mut Outbox) {
        // A review ends under another id than it began with.
        if let Some(id) = self.turns.remove(thread).filter(|_| turn.status == Status::Interrupted) {
            self.tools.cancel(&id, out);
        }
        let Some(run) = &mut self.run else { return };
        if thread == self.setup.thread {
            run.ending = Some(match turn.status {
                Status::Completed => Ending::Completed,
                Status::Interrupted => Ending::Interrupted,
                _ => Ending::Failed(self.provider.failure(&turn.error.unwrap_or_default())),
            });
        } else if run.interrupted && run.ending.is_some() {
            run.ending = Some(Ending::Interrupted);
        }
        if let Some(ending) = run.ending.take_if(|_| self.turns.is_empty()) {
            self.end(ending, out);
        }
    }

    fn accept(&mut self, out: &mut Outbox) {
        if let Some(run) = self.run.as_mut().filter(|run| !run.accepted) {
            run.accepted = true;
            out.report(Report::Delivery(Delivery::Accepted));
        }
    }

    fn is_interrupted(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.interrupted)
    }

    /// Adds a user message to the turn in progress. Codex refuses it if that turn has ended.
    fn add_message(&mut self, id: Option<String>, text: &str, out: &mut Outbox) {
        let thread = &self.setup.thread;
        let Some(turn) = self.turns.get(thread) else { return out.report(too_late(id)) };
        let params = json!({
            "threadId": thread, "expectedTurnId": turn, "clientUserMessageId": id,
            "input": Value::from_iter(input::text(text)),
        });
        self.rpc.call(Call::Steer(id), "turn/steer", params, out);
    }

    fn end(&mut self, ending: Ending, out: &mut Outbox) {
        self.run = None;
        self.speech.cut_off(out);
        self.asks.clear();
        out.report(Report::TurnEnded(ending));
    }
}

fn interrupt(rpc: &mut Rpc<Call>, thread: &str, turn: &str, out: &mut Outbox) {
    rpc.call(Call::Unheeded, "turn/interrupt", json!({ "threadId": thread, "turnId": turn }), out);
}

fn too_late(steer: Option<String>) -> Report {
    let notice = "Codex ended its turn before it heard your reply. Send it as a message.";
    steer.map_or_else(|| Report::Notice(notice.into()), |id| Report::Steered { id, taken: false })
}
