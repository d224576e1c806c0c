//! Where ACP agents differ.

use std::path::Path;

use loompad_protocol::{
    Code, FileEdit, PlanStep, Problem, Question, ToolResult, TurnOptions, Usage,
};
use serde_json::Value;

use super::asks::Ask;
use super::failure::Retry;
use super::settings::Settings;
use super::wire::{Greeting, SessionState, Tool, TurnEnd};
use crate::rpc::RpcError;
use crate::{Abilities, Invocation, Launch, Outbox};

pub(super) const BRIEFING: &str = "<loom briefing/>";

/// Chooses the profile once the agent has said what it is, or refuses a version that none fits.
pub(super) type Recognise = fn(&Launch, &Greeting) -> Result<Box<dyn Profile>, Problem>;

/// One agent's departures from the protocol, and its extensions. The defaults assume neither.
pub(super) trait Profile: Send {
    fn habits(&self) -> Habits {
        Habits::default()
    }

    /// The packet, in a form that the agent's program takes for nothing but text.
    fn disarm(&self, packet: String) -> String {
        packet
    }

    // Sessions.

    /// The `_meta` with which to open a session.
    fn session_meta(&self) -> Option<Value> {
        None
    }

    /// Refuses a session that would not keep to Loom's modes.
    fn check_session(&self, _settings: &Settings) -> Result<(), Problem> {
        Ok(())
    }

    /// Corrects what the agent claims that it can do.
    fn abilities(&self, claimed: Abilities, _session: &SessionState, _: &mut Outbox) -> Abilities {
        claimed
    }

    /// What a new session would start with, where a resumed one keeps its last turn's choice.
    fn usual_options(&self) -> Option<TurnOptions> {
        None
    }

    /// What opens its terminal UI on a session. Such an agent keeps a prompt that begins with
    /// [`BRIEFING`] without calling the model, and answers it with an error.
    fn native_ui(&self, _: &Launch, _session: &str) -> Option<Invocation> {
        None
    }

    // Turns.

    fn prompt_meta(&self) -> Option<Value> {
        None
    }

    /// Whether a command would widen its mode, or go on working after its turn.
    fn withholds(&self, _command: &str) -> bool {
        false
    }

    /// The request that adds a message to the open turn.
    fn steer(&self, _session: &str, _text: &str) -> Option<Request> {
        None
    }

    /// What a notification means, beyond what the protocol says of it.
    fn signal(&mut self, _method: &str, _params: &Value) -> Option<Signal> {
        None
    }

    /// Takes a request of the agent that the protocol does not define.
    fn serve(&mut self, _method: &str, _params: &Value, _in_turn: bool) -> Option<Served> {
        None
    }

    /// What a turn spent, by its last message.
    fn usage(&self, end: &TurnEnd) -> Option<Usage> {
        end.usage.map(Usage::from)
    }

    /// What a turn spent before it failed.
    fn usage_until(&self, _error: &RpcError) -> Option<Usage> {
        None
    }

    /// A failure that the agent passes off as an ordinary stop.
    fn hidden_failure(&self, _end: &TurnEnd, _worked: bool) -> Option<Problem> {
        None
    }

    /// What an error stands for, if it came from the model's provider.
    fn provider_error(&self, _error: &RpcError) -> Option<Code> {
        None
    }

    /// The requests that keep the agent from starting work by itself after this turn.
    fn wind_down(&mut self, _: &mut Outbox) -> Vec<Request> {
        Vec::new()
    }

    // Tools.

    /// Whether an update with this `_meta` comes from a subagent.
    fn is_subagent(&self, _meta: &Value) -> bool {
        false
    }

    /// Fills in what the agent leaves out of a tool's update, or puts elsewhere.
    fn mend(&self, _update: &mut Tool) {}

    /// Whether Loom's mode allows what the agent asks leave for. `meta` is that of the request.
    fn needs_no_approval(&self, tool: &Tool, _meta: &Value) -> bool {
        tool.is_named("mcp__loom__")
    }

    /// Adds what only the tool's raw output tells.
    fn refine(&self, _result: &mut ToolResult, _tool: &Tool) {}

    /// The edits of a finished tool, where it has a better record than its `diff` content.
    fn edits(&self, _tool: &Tool, _cwd: &Path) -> Option<Vec<FileEdit>> {
        None
    }

    /// The plan that a finished tool set.
    fn plan(&self, _tool: &Tool) -> Option<Vec<PlanStep>> {
        None
    }
}

/// What is known of how an agent behaves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Habits {
    /// A prompt that it began on stays in its history if the turn fails or is cancelled.
    pub keeps_cut_prompts: bool,
    /// It does nothing with a prompt before that is on disk, and replays all that is.
    pub records_prompts_first: bool,
    /// It misses a cancel that comes before [`Signal::Began`].
    pub deaf_until_begun: bool,
    /// It answers `end_turn` after a refusal, and should still hear the user's reason at once.
    pub ends_normally_when_refused: bool,
    /// It always lists its commands, though only after it has opened the session.
    pub lists_commands: bool,
    /// Commands that work although it does not list them.
    pub unlisted_commands: &'static [&'static str],
    /// The updates and other notifications that it sends beyond the protocol's.
    pub extensions: &'static [&'static str],
}

pub(super) enum Signal {
    /// It has taken up the prompt.
    Began,
    /// The model has finished one reply.
    Replied,
    Spent(Usage),
    Compacted,
    /// Takes the place of the notification.
    Retrying(Retry),
    /// The notification is not what it poses as, and is dropped.
    Noise,
}

pub(super) enum Served {
    Result(Value),
    Question(Question, Box<dyn Ask>),
}

/// A method and its parameters.
pub(super) type Request = (&'static str, Value);
