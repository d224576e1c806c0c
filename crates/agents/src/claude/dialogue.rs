//! The state of one Claude Code process: its handshake and its turns.

use std::collections::HashMap;
use std::mem;

use loompad_protocol::{Channel, Code, Problem, Reply};
use serde::Deserialize;
use serde_json::Value;

use super::asks::Ask;
use super::commands::Commands;
use super::controls::{Control, Controls, respond};
use super::failure::{self, Provider};
use super::models::Models;
use super::running::Running;
use super::tools::Tools;
use super::wire::{self, Assistant, Block, ControlResponse, Delta, Message, Outcome, System, User};
use super::{PRODUCT, input, native_ui, record, usage};
use crate::meter::Meter;
use crate::{Abilities, AskKey, Dialogue, Ending, Launch, Outbox, Report, ToolServer, Turn};

pub struct ClaudeDialogue {
    launch: Launch,
    session: String,
    /// The conversation was cleared. Only the next result names the new session.
    cleared: bool,
    ready: bool,
    has_tools: bool,
    controls: Controls,
    commands: Commands,
    models: Models,
    /// The full name of the model that the latest turn began with.
    model: String,
    /// A prompt that waits for Loom's control requests, such as those that set its model.
    held: Option<Turn>,
    turn: Option<Running>,
    asks: HashMap<AskKey, Ask>,
    tools: Tools,
    meter: Meter,
    provider: Provider,
}

impl Dialogue for ClaudeDialogue {
    fn open(&mut self, out: &mut Outbox) {
        self.controls.send(Control::Initialize, out);
    }

    fn receive(&mut self, message: Value, out: &mut Outbox) {
        let message = match wire::read(&message) {
            (_, Some(message)) => message,
            (kind, None) if wire::ROUTINE.contains(&kind) => return,
            (kind, None) => return out.unknown(kind, message.clone()),
        };
        match message {
            Message::ControlRequest { request_id, request } => {
                self.asked(request_id, &request, out);
            }
            Message::ControlCancelRequest { request_id } => {
                if let Some((key, _)) = self.asks.remove_entry(&AskKey(request_id)) {
                    out.report(Report::Withdrawn(key));
                }
            }
            Message::ControlResponse { response } => self.responded(response, out),
            Message::CommandLifecycle { command_uuid, state } => {
                if let Some(turn) = &mut self.turn {
                    turn.lifecycle(&command_uuid, state, out);
                }
            }
            Message::System(system) => self.system(system, out),
            Message::StreamEvent { parent_tool_use_id: Some(_), .. } => {}
            Message::StreamEvent { event, .. } => {
                let Delta { text, thinking } = event.delta;
                for (channel, text) in [(Channel::Message, text), (Channel::Reasoning, thinking)] {
                    if !text.is_empty() {
                        out.report(Report::Delta { channel, text });
                    }
                }
            }
            Message::Assistant(message) => self.assistant(message, out),
            Message::User(message) => self.user(&message, out),
            Message::RateLimitEvent { rate_limit_info } => self.provider.learn(&rate_limit_info),
            Message::ConversationReset {} => self.cleared = true,
            Message::Result(outcome) if self.ready => self.finished(&outcome, out),
            Message::Result(outcome) => self.failed_to_start(&outcome, out),
        }
        self.conclude(out);
    }

    fn prompt(&mut self, turn: Turn, out: &mut Outbox) {
        if turn.options.native_ui {
            let model = turn.options.model.as_deref();
            out.report(Report::NativeUi(native_ui(&self.launch, &self.session, model)));
            if turn.packet.is_empty() {
                return out.briefed();
            }
        }
        // Claude Code would ignore such an effort without a word.
        if let Some(effort) = &turn.options.effort
            && let Some(efforts) = self.models.efforts(&turn.options)
            && !efforts.contains(effort)
        {
            return refuse(PRODUCT.unknown_effort(effort, efforts), out);
        }
        // The user may have just written it.
        if turn.native && !self.commands.offers(&turn.text) {
            self.controls.send(Control::ReloadSkills, out);
        }
        self.held = Some(turn);
        self.release(out);
    }

    fn steer(&mut self, id: String, text: String, out: &mut Outbox) {
        match &mut self.turn {
            Some(turn) if !turn.is_stopping() => turn.steer(id, &text, out),
            _ => out.report(Report::Steered { id, taken: false }),
        }
    }

    fn list_commands(&mut self, out: &mut Outbox) {
        out.report(Report::Commands(self.commands.list()));
    }

    fn reply(&mut self, key: &AskKey, reply: Reply, out: &mut Outbox) {
        if let Some(ask) = self.asks.remove(key) {
            respond(&key.0, Ok(ask.response(reply)), out);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        if self.held.take().is_some() {
            out.report(Report::TurnEnded(Ending::Interrupted));
        }
        self.stop(Ending::Interrupted, out);
    }
}

impl ClaudeDialogue {
    pub fn new(launch: &Launch, session: String) -> Self {
        let spent = launch.resume.as_ref().map(|resume| resume.spent).unwrap_or_default();
        Self {
            launch: launch.clone(),
            session,
            cleared: false,
            ready: false,
            has_tools: false,
            controls: Controls::default(),
            commands: Commands::default(),
            models: Models::default(),
            model: String::new(),
            held: None,
            turn: None,
            asks: HashMap::new(),
            tools: Tools::new(launch.cwd.clone()),
            meter: Meter::starting_at(spent),
            provider: Provider::default(),
        }
    }

    fn responded(&mut self, message: ControlResponse, out: &mut Outbox) {
        let ControlResponse { request_id, response, error } = message;
        let Some(control) = self.controls.answered(&request_id) else { return };
        match (control, error) {
            (Control::Initialize, Some(error)) => {
                return out.fail(PRODUCT.problem(Code::AgentFailed, error));
            }
            (Control::Initialize, None) => {
                self.models.learn_offers(&response);
                self.commands.learn(&response["commands"]);
                self.controls.send(Control::RefusePeers, out);
                self.controls.send(Control::GetSettings, out);
                if self.launch.tools.is_some() {
                    self.controls.send(Control::McpStatus, out);
                }
            }
            (Control::McpStatus, _) => {
                let mut servers = response["mcpServers"].as_array().into_iter().flatten();
                self.has_tools =
                    servers.any(|it| it["name"] == ToolServer::NAME && it["status"] == "connected");
            }
            (Control::GetSettings, _) if self.ready => self.models.learn_changes(&response),
            (Control::GetSettings, _) => self.models.learn_settings(&response, &self.launch),
            (Control::ReloadSkills, _) => self.commands.learn(&response["skills"]),
            (Control::Switch(switch), None) => self.models.switched(switch),
            (Control::Switch(_), Some(error)) => {
                if self.held.take().is_some() {
                    refuse(PRODUCT.problem(Code::Invalid, error), out);
                }
            }
            (Control::RefusePeers | Control::Interrupt, _) => {}
        }
        if self.controls.all_answered() && !mem::replace(&mut self.ready, true) {
            out.report(Report::Ready {
                session: self.session.clone(),
                models: self.models.list(),
                abilities: Abilities { steering: true, images: true, tools: self.has_tools },
            });
        }
        self.release(out);
    }

    fn failed_to_start(&self, outcome: &Outcome, out: &mut Outbox) {
        if self.launch.resume.is_none() {
            return out.fail(failure::of_outcome(outcome, None));
        }
        if outcome.startup_failure_reason.as_deref() == Some("resume_target_not_found") {
            out.report(Report::Settled(record::without_session(&self.launch)));
        }
        // If the session was not the cause, a start without it fails with the one that was.
        out.session_lost();
    }

    /// Sends the held prompt, or else the next switch that it needs.
    fn release(&mut self, out: &mut Outbox) {
        let Some(mut turn) = self.held.take_if(|_| self.controls.all_answered()) else { return };
        if let Some(switch) = self.models.next_switch(&turn.options) {
            self.held = Some(turn);
            return self.controls.send(Control::Switch(switch), out);
        }
        if turn.native
            && let Err(problem) = self.commands.prepare(&mut turn)
        {
            return refuse(problem, out);
        }
        out.send(input::prompt(&turn));
        self.turn = Some(Running::new(turn));
    }

    fn stop(&mut self, ending: Ending, out: &mut Outbox) {
        if self.turn.as_mut().is_some_and(|turn| turn.stop(ending)) {
            self.controls.send(Control::Interrupt, out);
        }
    }

    fn asked(&mut self, id: String, request: &Value, out: &mut Outbox) {
        let subtype = request["subtype"].as_str().unwrap_or_default();
        let Some(ask) = Ask::deserialize(request).ok().filter(|_| subtype == "can_use_tool") else {
            out.report(PRODUCT.refused(subtype));
            return respond(&id, Err(format!("Loom does not support {subtype}")), out);
        };
        if let Some(plan) = ask.proposed_plan() {
            out.report(Report::Text { channel: Channel::Message, text: plan.to_owned() });
        }
        let key = AskKey(id);
        out.report(ask.report(key.clone()));
        self.asks.insert(key, ask);
    }

    fn system(&mut self, message: System, out: &mut Outbox) {
        match message {
            // Every turn begins with this, also one that a hook has woken it for.
            System::Init { .. } if self.turn.is_none() => {
                self.controls.send(Control::Interrupt, out);
                out.report(PRODUCT.woke());
            }
            System::Init { model } => self.model = model,
            System::ApiRetry(retry) => {
                if let Err(problem) = self.provider.retrying(&retry, out) {
                    self.stop(Ending::Failed(problem), out);
                }
            }
            System::CommandsChanged { commands } => self.commands.learn(&commands),
            System::LocalCommandOutput { content } => {
                out.report(Report::Text { channel: Channel::Message, text: content });
            }
            System::CompactBoundary { parent_tool_use_id: None } => out.report(Report::Compacted),
            // A hook that ends the turn says why only here.
            System::Informational { level, content, prevent_continuation }
                if level == "warning" || prevent_continuation == Some(true) =>
            {
                out.report(Report::Notice(content));
            }
            System::ModelRefusalFallback { content } => out.report(Report::Notice(content)),
            System::CompactBoundary { .. } | System::Informational { .. } => {}
        }
    }

    fn assistant(&mut self, message: Assistant, out: &mut Outbox) {
        let by_subagent = message.parent_tool_use_id.is_some();
        let answers = !by_subagent && message.error.is_none();
        if let Some(turn) = self.turn.as_mut().filter(|_| !by_subagent) {
            turn.assistant(&message, out);
        }
        for block in message.message.content {
            match block {
                Block::Text { text } if answers && !text.is_empty() => {
                    out.report(Report::Text { channel: Channel::Message, text });
                }
                Block::Thinking { thinking } if answers && !thinking.is_empty() => {
                    out.report(Report::Text { channel: Channel::Reasoning, text: thinking });
                }
                Block::ToolUse(call) => self.tools.begin(call, by_subagent, out),
                _ => {}
            }
        }
    }

    fn user(&mut self, message: &User, out: &mut Outbox) {
        if let Some(turn) = &mut self.turn {
            turn.user(message, out);
        }
        self.tools.finish(message, self.turn.as_ref().is_some_and(Running::is_stopping), out);
    }

    fn finished(&mut self, outcome: &Outcome, out: &mut Outbox) {
        if mem::take(&mut self.cleared)
            && let Some(session) = &outcome.session_id
        {
            self.meter = Meter::default();
            out.report(Report::SessionChanged(session.clone()));
        }
        if let Some(spent) = usage::spent(outcome, &self.model, &mut self.meter) {
            out.report(Report::Usage(spent));
        }
        let Some(turn) = &mut self.turn else { return };
        turn.finished(outcome, &self.provider);
        if let Some(ending) = turn.bad_ending() {
            self.stop(ending, out);
        }
    }

    /// Ends the turn, if Claude Code has done with it.
    fn conclude(&mut self, out: &mut Outbox) {
        let Some(ending) = self.turn.as_mut().and_then(Running::take_ending) else { return };
        if self.turn.take().is_some_and(|turn| turn.is_native()) {
            self.controls.send(Control::GetSettings, out);
        }
        self.asks.clear();
        out.report(Report::TurnEnded(ending));
    }
}

/// Ends a turn that was never sent.
fn refuse(problem: Problem, out: &mut Outbox) {
    out.report(Report::TurnEnded(Ending::Failed(problem)));
}
