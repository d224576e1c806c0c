//! The dialogue with an ACP agent: the handshake, and then one turn after another.

mod handshake;
mod notifications;
mod requests;
mod turn;

use std::collections::HashMap;

use loompad_protocol::{AgentCommand, Problem, Reply};
use serde_json::Value;

use self::requests::OpenAsk;
use self::turn::Progress;
use super::profile::{Profile, Recognise};
use super::replay::Search;
use super::settings::{Setting, Settings};
use super::transcript::Transcript;
use super::{Generic, failure, wire};
use crate::meter::Meter;
use crate::retries::Retries;
use crate::rpc::{Incoming, Rpc, RpcError};
use crate::{Adapter, AskKey, Dialogue, Invocation, Launch, Outbox, Product, Report, Turn};

pub(super) struct Client {
    launch: Launch,
    product: Option<Product>,
    /// Why the agent must not be started at all.
    refusal: Option<Problem>,
    recognise: Recognise,
    /// Generic until the agent has said what it is.
    profile: Box<dyn Profile>,
    rpc: Rpc<Call>,
    capabilities: Value,
    /// Until there is one, updates are a replay of its history.
    session: Option<String>,
    unsettled: Option<Search>,
    settings: Settings,
    commands: Option<Vec<AgentCommand>>,
    /// They were asked for before the agent had listed them.
    owes_commands: bool,
    cost: Meter,
    retries: Retries,
    transcript: Transcript,
    turn: Option<Progress>,
    asks: HashMap<AskKey, OpenAsk>,
    /// The user's reasons for denials. An answer cannot carry one, so the next prompt does.
    reasons: Vec<String>,
}

enum Call {
    Initialize,
    NewSession,
    /// Opens a session only to see what a new one would start with.
    Sample,
    DeleteSample,
    Resume(String),
    Clear,
    Configure(Setting, String),
    Prompt,
    Steer(String),
    /// Nothing depends on its result.
    Aside,
}

impl Client {
    pub fn start(
        adapter: &dyn Adapter,
        launch: &Launch,
        invocation: Result<Invocation, Problem>,
        recognise: Recognise,
    ) -> (Invocation, Box<dyn Dialogue>) {
        let resume = launch.resume.as_ref();
        let client = Self {
            launch: launch.clone(),
            product: adapter.product(),
            refusal: invocation.as_ref().err().cloned(),
            recognise,
            profile: Box::new(Generic),
            rpc: Rpc::standard(),
            capabilities: Value::Null,
            session: None,
            unsettled: resume.and_then(|resume| resume.unsettled.as_deref()).map(Search::new),
            settings: Settings::default(),
            commands: None,
            owes_commands: false,
            cost: resume.map(|resume| Meter::starting_at(resume.spent)).unwrap_or_default(),
            retries: Retries::default(),
            transcript: Transcript::new(launch.cwd.clone()),
            turn: None,
            asks: HashMap::new(),
            reasons: Vec::new(),
        };
        (invocation.unwrap_or_default(), Box::new(client))
    }

    fn answered(&mut self, call: Call, result: Result<Value, RpcError>, out: &mut Outbox) {
        match (call, result) {
            (Call::Initialize, Ok(result)) => self.greeted(wire::read(result), out),
            (Call::NewSession, Ok(result)) => self.opened(None, wire::read(result), out),
            (Call::Sample, Ok(result)) => self.sampled(wire::read(result), out),
            (Call::Sample, Err(_)) | (Call::DeleteSample, _) => self.resume(out),
            (Call::Resume(id), Ok(result)) => self.opened(Some(id), wire::read(result), out),
            (Call::Resume(_), Err(error)) if error.code != wire::AUTH_REQUIRED => {
                out.session_lost();
            }
            (Call::Initialize | Call::NewSession | Call::Resume(_), Err(error)) => {
                out.fail(self.problem(&error));
            }
            (Call::Clear, Ok(result)) => self.cleared(wire::read(result), out),
            (Call::Configure(setting, value), Ok(result)) => {
                self.settings.changed(setting, value, wire::read(result));
                self.prepare(setting.next(), out);
            }
            (Call::Prompt, Ok(result)) => self.stopped(wire::read(result), out),
            (Call::Clear | Call::Configure(..) | Call::Prompt, Err(error)) => {
                self.failed(&error, out);
            }
            (Call::Steer(id), Err(_)) => self.steer_refused(id, out),
            (Call::Steer(_) | Call::Aside, _) => {}
        }
    }

    fn problem(&self, error: &RpcError) -> Problem {
        failure::problem(self.product, self.profile.provider_error(error), error)
    }
}

impl Dialogue for Client {
    fn open(&mut self, out: &mut Outbox) {
        match self.refusal.take() {
            Some(problem) => out.fail(problem),
            None => self.greet(out),
        }
    }

    fn receive(&mut self, message: Value, out: &mut Outbox) {
        match self.rpc.receive(message) {
            Some(Incoming::Response { call, result }) => self.answered(call, result, out),
            Some(Incoming::Request { id, method, params }) => self.asked(id, &method, params, out),
            Some(Incoming::Notification { method, params }) => self.notified(&method, params, out),
            None => {}
        }
    }

    fn prompt(&mut self, turn: Turn, out: &mut Outbox) {
        self.begin_turn(turn, out);
    }

    fn steer(&mut self, id: String, text: String, out: &mut Outbox) {
        if let Some(progress) = &mut self.turn {
            progress.held_steers.push((id, text));
        }
        self.send_steers(out);
    }

    fn list_commands(&mut self, out: &mut Outbox) {
        self.owes_commands = self.commands.is_none();
        if !self.owes_commands {
            out.report(Report::Commands(self.commands().list()));
        }
    }

    fn reply(&mut self, key: &AskKey, reply: Reply, out: &mut Outbox) {
        self.answer(key, reply, out);
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        self.cancel(out);
    }
}
