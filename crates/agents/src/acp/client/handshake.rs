//! From the first message to an open session.

use loompad_protocol::{Code, Problem};
use serde_json::{Value, json};

use super::{Call, Client};
use crate::acp::wire::{self, Greeting, SessionState};
use crate::{Abilities, Outbox, Report, ToolServer};

impl Client {
    pub(super) fn greet(&mut self, out: &mut Outbox) {
        // No `fs` or `terminal`: the agent's own tools do the work, under its own rules.
        let params = json!({
            "protocolVersion": wire::VERSION,
            "clientInfo": { "name": "loom", "version": env!("CARGO_PKG_VERSION") },
            "clientCapabilities": {
                "elicitation": { "form": {} },
                "session": { "compaction": {}, "notices": {} },
            },
        });
        self.rpc.call(Call::Initialize, "initialize", params, out);
    }

    pub(super) fn greeted(&mut self, greeting: Greeting, out: &mut Outbox) {
        if greeting.protocol_version != wire::VERSION {
            let message = format!("The agent speaks ACP version {}", greeting.protocol_version);
            return out
                .fail(Problem::new(Code::AgentFailed, message).hint("Loom needs version 1."));
        }
        match (self.recognise)(&self.launch, &greeting) {
            Ok(profile) => self.profile = profile,
            Err(problem) => return out.fail(problem),
        }
        self.capabilities = greeting.agent_capabilities;
        if self.launch.resume.is_none() {
            self.new_session(Call::NewSession, out);
        } else if self.can("delete") {
            // A resumed session has the model of its last turn, and does not tell the usual one.
            let place = json!({ "cwd": self.launch.cwd.to_string_lossy(), "mcpServers": [] });
            self.rpc.call(Call::Sample, "session/new", place, out);
        } else {
            self.resume(out);
        }
    }

    pub(super) fn new_session(&mut self, call: Call, out: &mut Outbox) {
        self.rpc.call(call, "session/new", self.session_params(), out);
    }

    pub(super) fn sampled(&mut self, mut state: SessionState, out: &mut Outbox) {
        self.settings.open(&mut state, None);
        let params = json!({ "sessionId": state.session_id });
        self.rpc.call(Call::DeleteSample, "session/delete", params, out);
    }

    pub(super) fn resume(&mut self, out: &mut Outbox) {
        let Some(resume) = &self.launch.resume else { return };
        let method = match (self.capabilities["loadSession"] == true, self.can("resume")) {
            (true, resumes) if !resumes || self.unsettled.is_some() => "session/load",
            (_, true) => "session/resume",
            (_, false) => return out.session_lost(),
        };
        let mut params = self.session_params();
        params["sessionId"] = json!(resume.session);
        self.rpc.call(Call::Resume(resume.session.clone()), method, params, out);
    }

    pub(super) fn opened(&mut self, id: Option<String>, mut state: SessionState, out: &mut Outbox) {
        let usual = self.profile.usual_options().filter(|_| id.is_some());
        self.settings.open(&mut state, usual);
        let checked = self.profile.check_session(&self.settings);
        let session = match checked.and_then(|()| id.map_or_else(|| session_id(&state), Ok)) {
            Ok(session) => session,
            Err(problem) => return out.fail(problem),
        };
        if let Some(search) = self.unsettled.take() {
            let complete = self.profile.habits().records_prompts_first;
            out.report(Report::Settled(search.verdict(complete)));
        }
        let claimed = Abilities {
            steering: false,
            images: self.capabilities["promptCapabilities"]["image"] == true,
            tools: self.launch.tools.is_some(),
        };
        let abilities = self.profile.abilities(claimed, &state, out);
        self.session = Some(session.clone());
        out.report(Report::Ready { session, models: self.settings.models(), abilities });
    }

    pub(super) fn can(&self, session_capability: &str) -> bool {
        self.capabilities["sessionCapabilities"][session_capability].is_object()
    }

    fn session_params(&self) -> Value {
        let servers = self.launch.tools.iter().map(|ToolServer { program, arguments }| {
            let command = program.to_string_lossy();
            json!({ "name": ToolServer::NAME, "command": command, "args": arguments, "env": [] })
        });
        let cwd = self.launch.cwd.to_string_lossy();
        let params = json!({ "cwd": cwd, "mcpServers": Value::from_iter(servers) });
        wire::with_meta(params, self.profile.session_meta())
    }
}

pub(super) fn session_id(state: &SessionState) -> Result<String, Problem> {
    let unnamed = || Problem::new(Code::AgentFailed, "The agent gave its session no id");
    state.session_id.clone().ok_or_else(unnamed)
}
