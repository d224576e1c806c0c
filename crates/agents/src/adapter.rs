//! The trait that teaches Loom a new agent.

use loompad_protocol::{Delivery, Problem, Reply};
use serde_json::Value;

use crate::{AskKey, Ending, Launch, Report, Turn};

/// One kind of agent: its command line and its wire protocol, one JSON value a line.
///
/// A whole one, for a program that greets with `{"session":…}` and answers each `{"ask":…}` with
/// one `{"answer":…}`:
///
/// ```
/// use loompad_agents::*;
/// use loompad_protocol::{Channel, Code, Delivery, Problem, Reply};
/// use serde_json::{Value, json};
///
/// struct Oracle;
///
/// impl Adapter for Oracle {
///     fn kind(&self) -> &'static str {
///         "oracle"
///     }
///
///     fn product(&self) -> Option<Product> {
///         None
///     }
///
///     fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
///         (Invocation::default(), Box::new(Talk { read_only: launch.read_only }))
///     }
/// }
///
/// struct Talk {
///     read_only: bool,
/// }
///
/// impl Dialogue for Talk {
///     fn open(&mut self, out: &mut Outbox) {
///         if self.read_only {
///             out.fail(Problem::new(Code::Invalid, "the oracle has no read-only mode"));
///         }
///     }
///
///     fn receive(&mut self, message: Value, out: &mut Outbox) {
///         if let Some(session) = message["session"].as_str().map(str::to_owned) {
///             let (models, abilities) = Default::default();
///             out.report(Report::Ready { session, models, abilities });
///         } else if let Some(text) = message["answer"].as_str().map(str::to_owned) {
///             out.report(Report::Delivery(Delivery::Accepted));
///             out.report(Report::Delivery(Delivery::Retained));
///             out.report(Report::Text { channel: Channel::Message, text });
///             out.report(Report::TurnEnded(Ending::Completed));
///         }
///     }
///
///     fn prompt(&mut self, turn: Turn, out: &mut Outbox) {
///         out.send(json!({ "ask": [turn.packet, turn.text] }));
///     }
///
///     // It never asks, and cannot be told to stop, so the session ends its process.
///     fn reply(&mut self, _: &AskKey, _: Reply, _: &mut Outbox) {}
///     fn interrupt(&mut self, _: &mut Outbox) {}
/// }
/// ```
pub trait Adapter: Sync {
    /// Its name in the config, which is also the name of its default instance.
    fn kind(&self) -> &'static str;

    /// Facts about the stock program. `None` if the user's config has to name one.
    fn product(&self) -> Option<Product>;

    /// The instruction files that it loads by itself, as the ends of paths or, with a slash, as
    /// folders. It takes the first group of which the project has any.
    fn instruction_files(&self) -> &'static [&'static [&'static str]] {
        &[]
    }

    /// Prepares one process, and the state machine that will talk to it.
    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>);

    /// A variable that the agent sets for its shell commands, and not for its MCP servers or
    /// helpers. Without one, whatever it starts after its first prompt counts as a command.
    fn command_marker(&self) -> Option<&'static str> {
        None
    }

    /// How to tell, without a model call or a lasting effect, that it is signed out. It may block.
    fn sign_in_check(&self, _launch: &Launch) -> Option<SignInCheck> {
        None
    }

    /// What the agent's files show of [`Resume::unsettled`](crate::Resume::unsettled). It may block,
    /// and runs before the process starts. `None` leaves [`Report::Settled`] to the dialogue.
    fn settle(&self, _launch: &Launch) -> Option<Delivery> {
        None
    }

    /// Whether it honours [`Launch::read_only`]. One that does not refuses to start with it.
    fn can_be_read_only(&self) -> bool {
        true
    }

    /// What the names of its cheapest models contain. An adapter that has one honours
    /// [`Launch::errand`]; any other cannot be a helper.
    fn cheap_family(&self) -> Option<&'static str> {
        None
    }

    /// Whether the user can carry on with its sessions in a terminal UI. If so, its dialogue takes
    /// turns with the option `native_ui`: it reports [`Report::NativeUi`], and adds any packet to
    /// the session without calling the model.
    fn has_native_ui(&self) -> bool {
        false
    }

    /// Files that the agent needs, as names and contents. While it runs, they are in the folder
    /// that `LOOM_LEASE` names in its environment, and that `$LOOM_LEASE` stands for in an argument.
    fn files(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub name: &'static str,
    /// The name to look for on `PATH`.
    pub program: &'static str,
    /// A command that installs it.
    pub install: &'static str,
    /// A command that signs in.
    pub sign_in: &'static str,
    /// Variables that, when set, change who pays for its model calls.
    pub billing: &'static [&'static str],
    /// The versions that it is tested with: one for each major version, the newest first.
    pub tested: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignInCheck {
    /// Its handshake fails if it is signed out.
    Handshake,
    /// With these arguments, its program then prints `signed_out`.
    Command { arguments: &'static [&'static str], signed_out: &'static str },
}

/// What an adapter adds to a [`Launch`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    pub arguments: Vec<String>,
    pub env: Vec<(String, String)>,
}

/// The protocol state of one process. Methods do no I/O: they put what follows in the [`Outbox`].
pub trait Dialogue: Send {
    /// Begins the handshake, which ends in [`Report::Ready`] or [`Outbox::fail`].
    fn open(&mut self, out: &mut Outbox);

    /// Takes one message from the agent. An unknown one goes to [`Outbox::unknown`], unknown fields
    /// are ignored, and an unknown request is answered so that the agent does not hang.
    fn receive(&mut self, message: Value, out: &mut Outbox);

    /// Begins a turn. Called only after `Ready`, and never during another turn.
    fn prompt(&mut self, turn: Turn, out: &mut Outbox);

    /// Adds a message to the open turn, and reports [`Report::Steered`]. `id` is a UUID. Called only
    /// with [`Abilities::steering`](crate::Abilities::steering), once the prompt is accepted.
    fn steer(&mut self, id: String, _text: String, out: &mut Outbox) {
        out.report(Report::Steered { id, taken: false });
    }

    /// Reports [`Report::Commands`], now or once the agent has said. Called only between turns.
    fn list_commands(&mut self, out: &mut Outbox) {
        out.report(Report::Commands(Vec::new()));
    }

    /// Answers an approval or a question.
    fn reply(&mut self, key: &AskKey, reply: Reply, out: &mut Outbox);

    /// Asks the agent to stop its turn. The session enforces it.
    fn interrupt(&mut self, out: &mut Outbox);
}

/// What a [`Dialogue`] wants done.
#[derive(Debug, Default)]
pub struct Outbox {
    pub(crate) messages: Vec<Value>,
    pub(crate) reports: Vec<Report>,
    pub(crate) verdict: Option<Verdict>,
}

/// Why a dialogue cannot go on.
#[derive(Debug, PartialEq)]
pub(crate) enum Verdict {
    SessionLost,
    Failed(Problem),
}

impl Outbox {
    /// Writes a message to the agent.
    pub fn send(&mut self, message: Value) {
        self.messages.push(message);
    }

    pub fn report(&mut self, report: Report) {
        self.reports.push(report);
    }

    /// Passes on a message that the dialogue cannot read, and that changes nothing.
    pub fn unknown(&mut self, kind: &str, message: Value) {
        self.report(Report::Unknown { kind: kind.to_owned(), message });
    }

    /// Ends a turn whose packet is in the session, and that has nothing else to do.
    pub fn briefed(&mut self) {
        self.report(Report::Delivery(Delivery::Retained));
        self.report(Report::TurnEnded(Ending::Completed));
    }

    /// The session to resume is gone or refuses, so the agent is started again without it.
    pub fn session_lost(&mut self) {
        self.verdict = Some(Verdict::SessionLost);
    }

    /// The process is of no further use, and is closed.
    pub fn fail(&mut self, problem: Problem) {
        self.verdict = Some(Verdict::Failed(problem));
    }
}
