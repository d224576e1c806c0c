//! One turn, from its settings to its end.

use std::mem;

use loompad_protocol::{Code, Delivery, Problem};
use serde_json::{Value, json};

use super::handshake::session_id;
use super::{Call, Client};
use crate::acp::commands::{Commands, Dispatch};
use crate::acp::profile::BRIEFING;
use crate::acp::settings::Setting;
use crate::acp::wire::{self, SessionState, TurnEnd};
use crate::acp::{failure, replay};
use crate::meter::Meter;
use crate::retries::Retries;
use crate::rpc::RpcError;
use crate::{Ending, Image, Outbox, Report, Turn};

pub(super) struct Progress {
    turn: Turn,
    pub stage: Stage,
    delivery: Option<Delivery>,
    /// Whether the user refused something, which some agents answer as if the turn was cancelled.
    pub refused: bool,
    /// The ids and texts of steers that wait for a moment at which the turn cannot be ending.
    pub held_steers: Vec<(String, String)>,
    /// The ids of those that the model has yet to be given.
    sent_steers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    AwaitingCommands,
    Preparing,
    Prompted,
    Begun,
}

impl Client {
    pub(super) fn begin_turn(&mut self, turn: Turn, out: &mut Outbox) {
        let native = turn.native;
        if let Some(session) = self.session.as_ref().filter(|_| turn.options.native_ui)
            && let Some(ui) = self.profile.native_ui(&self.launch, session)
        {
            out.report(Report::NativeUi(ui));
            if turn.packet.is_empty() {
                return out.briefed();
            }
        }
        self.transcript.begin_turn();
        self.retries = Retries::default();
        self.turn = Some(Progress {
            turn,
            stage: Stage::Preparing,
            delivery: None,
            refused: false,
            held_steers: Vec::new(),
            sent_steers: Vec::new(),
        });
        if native { self.run_command(out) } else { self.prepare(Some(Setting::Model), out) }
    }

    pub(super) fn commands(&self) -> Commands<'_> {
        Commands {
            product: self.product.unwrap_or(failure::UNNAMED),
            profile: &*self.profile,
            listed: self.commands.as_deref(),
            read_only: self.launch.read_only,
        }
    }

    pub(super) fn run_command(&mut self, out: &mut Outbox) {
        let dispatch = self.turn.as_ref().map(|it| self.commands().dispatch(&it.turn.text));
        let Some((progress, dispatch)) = self.turn.as_mut().zip(dispatch) else { return };
        progress.stage = Stage::Preparing;
        match dispatch {
            Ok(Dispatch::Wait) => progress.stage = Stage::AwaitingCommands,
            Ok(Dispatch::Clear) => self.new_session(Call::Clear, out),
            Ok(Dispatch::Send(command)) => {
                progress.turn.text = command;
                self.prepare(Some(Setting::Model), out);
            }
            Err(problem) => self.end_turn(Ending::Failed(problem), out),
        }
    }

    pub(super) fn cleared(&mut self, mut state: SessionState, out: &mut Outbox) {
        let session = match session_id(&state) {
            Ok(session) => session,
            Err(problem) => return self.end_turn(Ending::Failed(problem), out),
        };
        let old = self.session.replace(session.clone());
        if self.can("close") {
            self.rpc.call(Call::Aside, "session/close", json!({ "sessionId": old }), out);
        }
        self.settings.open(&mut state, None);
        self.cost = Meter::default();
        self.reasons.clear();
        self.delivered(false, out);
        out.report(Report::SessionChanged(session));
        self.end_turn(Ending::Completed, out);
    }

    /// Brings this setting and the later ones in line with the turn, and then sends the prompt.
    pub(super) fn prepare(&mut self, setting: Option<Setting>, out: &mut Outbox) {
        let Some(Progress { turn, .. }) = &mut self.turn else { return };
        if self.transcript.cancelled {
            return self.end_turn(Ending::Interrupted, out);
        }
        let Some(setting) = setting else {
            let (text, packet) = (mem::take(&mut turn.text), mem::take(&mut turn.packet));
            let images = mem::take(&mut turn.images);
            if turn.options.native_ui {
                return self.send_prompt(Some(format!("{BRIEFING}{packet}")), "", &[], out);
            }
            // An agent sees a command only at the very start of a prompt.
            let lead = (!turn.native).then(|| self.lead(&self.profile.disarm(packet)));
            return self.send_prompt(lead, &text, &images, out);
        };
        match self.settings.change(setting, &turn.options) {
            Ok(None) => self.prepare(setting.next(), out),
            Ok(Some((value, (method, mut params)))) => {
                params["sessionId"] = json!(self.session);
                self.rpc.call(Call::Configure(setting, value), method, params, out);
            }
            Err(problem) => self.end_turn(Ending::Failed(problem), out),
        }
    }

    /// It is sent even without a packet, or text that begins with `/` would be run as a command.
    fn lead(&mut self, packet: &str) -> String {
        let marker = self.turn.as_ref().map(|progress| replay::marker(&progress.turn.id));
        let parts = marker.into_iter().chain(self.reasons.drain(..)).chain([packet.to_owned()]);
        // Some agents join blocks with nothing between them.
        let line = |part: String| if part.ends_with('\n') { part } else { part + "\n" };
        parts.filter(|part| !part.is_empty()).map(line).collect()
    }

    fn send_prompt(
        &mut self,
        lead: Option<String>,
        text: &str,
        images: &[Image],
        out: &mut Outbox,
    ) {
        let Some(progress) = &mut self.turn else { return };
        progress.stage = Stage::Prompted;
        let texts = lead.as_deref().into_iter().chain([text]).filter(|text| !text.is_empty());
        let texts = texts.map(|text| json!({ "type": "text", "text": text }));
        let images = images.iter().map(|image| {
            json!({ "type": "image", "mimeType": image.media_type, "data": image.base64() })
        });
        let blocks = Value::from_iter(texts.chain(images));
        let params = json!({ "sessionId": self.session, "prompt": blocks });
        let params = wire::with_meta(params, self.profile.prompt_meta());
        self.rpc.call(Call::Prompt, "session/prompt", params, out);
    }

    pub(super) fn at_work(&mut self, out: &mut Outbox) {
        self.retries = Retries::default();
        self.has_prompt(out);
    }

    /// ACP has no receipt for a prompt, so a sign that the model was called stands in for one.
    pub(super) fn has_prompt(&mut self, out: &mut Outbox) {
        self.began(out);
        self.delivered(self.profile.habits().keeps_cut_prompts, out);
    }

    pub(super) fn began(&mut self, out: &mut Outbox) {
        let Some(Progress { stage: stage @ Stage::Prompted, .. }) = &mut self.turn else { return };
        *stage = Stage::Begun;
        self.delivered(false, out);
        if self.transcript.cancelled && self.profile.habits().deaf_until_begun {
            self.cancel(out);
        }
    }

    fn delivered(&mut self, retained: bool, out: &mut Outbox) {
        let Some(Progress { delivery, turn, .. }) = &mut self.turn else { return };
        if delivery.is_none() {
            out.report(Report::Delivery(*delivery.insert(Delivery::Accepted)));
        }
        // A command goes without its packet.
        if retained && !turn.native && *delivery == Some(Delivery::Accepted) {
            out.report(Report::Delivery(*delivery.insert(Delivery::Retained)));
        }
    }

    /// A steer that arrived just after the turn would start one of its own. While a tool runs, the
    /// model is sure to be called again.
    pub(super) fn send_steers(&mut self, out: &mut Outbox) {
        let (Some(progress), Some(session)) = (&mut self.turn, &self.session) else { return };
        if progress.held_steers.is_empty() || !self.transcript.is_running_a_tool() {
            return;
        }
        for (id, text) in progress.held_steers.drain(..) {
            if let Some((method, params)) = self.profile.steer(session, &text) {
                progress.sent_steers.push(id.clone());
                self.rpc.call(Call::Steer(id), method, params, out);
            }
        }
    }

    pub(super) fn steer_refused(&mut self, id: String, out: &mut Outbox) {
        if let Some(progress) = &mut self.turn {
            progress.sent_steers.retain(|sent| *sent != id);
            out.report(Report::Steered { id, taken: false });
        }
    }

    pub(super) fn settle_steers(&mut self, taken: bool, out: &mut Outbox) {
        for id in self.turn.iter_mut().flat_map(|progress| progress.sent_steers.drain(..)) {
            out.report(Report::Steered { id, taken });
        }
    }

    pub(super) fn cancel(&mut self, out: &mut Outbox) {
        let Some(Progress { stage, .. }) = self.turn else { return };
        self.transcript.cancelled = true;
        match stage {
            Stage::AwaitingCommands => self.end_turn(Ending::Interrupted, out),
            Stage::Preparing => {}
            Stage::Prompted if self.profile.habits().deaf_until_begun => {}
            Stage::Prompted | Stage::Begun => {
                self.rpc.notify("session/cancel", json!({ "sessionId": self.session }), out);
                self.withdraw_all(out);
            }
        }
    }

    pub(super) fn stopped(&mut self, end: TurnEnd, out: &mut Outbox) {
        if let Some(usage) = self.profile.usage(&end) {
            out.report(Report::Usage(usage));
        }
        let Some(progress) = &mut self.turn else { return };
        let refused = mem::take(&mut progress.refused);
        let worked = progress.turn.native || progress.delivery.is_some();
        // Some agents answer a cancel with `end_turn`. And a cancel can overtake its prompt, so the
        // answer to one is no sign of work.
        if self.transcript.cancelled {
            self.delivered(false, out);
            return self.end_turn(Ending::Interrupted, out);
        }
        if let Some(problem) = self.profile.hidden_failure(&end, worked) {
            return self.end_turn(Ending::Failed(problem), out);
        }
        let cut_short = matches!(&*end.stop_reason, "cancelled" | "refusal");
        self.delivered(!cut_short, out);
        self.settle_steers(!cut_short, out);

        let stopped_by_refusal = refused
            && (end.stop_reason == "cancelled" || self.profile.habits().ends_normally_when_refused);
        if stopped_by_refusal && !self.reasons.is_empty() {
            self.transcript.end_message(out);
            let lead = self.lead("");
            return self.send_prompt(Some(lead), "Carry on with that in mind.", &[], out);
        }
        let failure = |message| Ending::Failed(Problem::new(Code::AgentFailed, message));
        let ending = match &*end.stop_reason {
            "cancelled" if !refused => failure("The agent cancelled its own turn"),
            "refusal" => failure("The model refused to go on"),
            "max_tokens" | "max_turn_requests" => {
                out.report(Report::Notice("The agent stopped at its limit for one turn.".into()));
                Ending::Completed
            }
            _ => Ending::Completed,
        };
        self.end_turn(ending, out);
    }

    pub(super) fn failed(&mut self, error: &RpcError, out: &mut Outbox) {
        if self.is_prompted() && self.turn.take_if(|it| it.turn.options.native_ui).is_some() {
            return out.briefed();
        }
        if let Some(usage) = self.profile.usage_until(error) {
            out.report(Report::Usage(usage));
        }
        if self.profile.provider_error(error).is_some() && self.is_prompted() {
            self.has_prompt(out);
        }
        self.end_turn(Ending::Failed(self.problem(error)), out);
    }

    /// Whether the agent has a prompt that it has not answered.
    pub(super) fn is_prompted(&self) -> bool {
        matches!(self.turn, Some(Progress { stage: Stage::Prompted | Stage::Begun, .. }))
    }

    fn end_turn(&mut self, ending: Ending, out: &mut Outbox) {
        self.withdraw_all(out);
        if self.turn.take().is_some() {
            self.transcript.end_message(out);
            for (method, params) in self.profile.wind_down(out) {
                self.rpc.call(Call::Aside, method, params, out);
            }
            out.report(Report::TurnEnded(ending));
        }
    }
}
