//! The agent's own slash commands and skills.

use loompad_protocol::{AgentCommand, Code, Problem};

use super::Profile;
use crate::Product;
use crate::native::Command;

/// ACP has no way to say that a command emptied a session, so Loom opens a new one for these.
const CLEARING: [&str; 2] = ["clear", "new"];
/// Any other command may write files or run a shell without asking.
const READ_ONLY: [&str; 3] = ["clear", "new", "compact"];

/// What to do with a turn that names a command.
#[derive(Debug, PartialEq)]
pub(super) enum Dispatch {
    /// The agent has yet to list its commands.
    Wait,
    Clear,
    Send(String),
}

pub(super) struct Commands<'a> {
    pub product: Product,
    pub profile: &'a dyn Profile,
    pub listed: Option<&'a [AgentCommand]>,
    pub read_only: bool,
}

impl Commands<'_> {
    pub fn dispatch(&self, text: &str) -> Result<Dispatch, Problem> {
        let command @ Command { name, .. } = Command::parse(text);
        if CLEARING.contains(&name) {
            return Ok(Dispatch::Clear);
        }
        if self.listed.is_none() && self.profile.habits().lists_commands {
            return Ok(Dispatch::Wait);
        }
        if self.listed.is_some() && !self.known().any(|known| known == name) {
            return Err(self.product.unknown_command(name, self.offered()));
        }
        if self.profile.withholds(name) {
            let agent = self.product.name;
            let message = format!("{agent} would run `/{name}` beyond Loom's sight or its modes");
            let hint = "Ask for the same in words, or run it in the agent's own interface.";
            return Err(Problem::new(Code::Invalid, message).hint(hint));
        }
        if self.read_only && !READ_ONLY.contains(&name) {
            let message = format!("`/{name}` cannot be held to read-only mode");
            return Err(Problem::new(Code::Invalid, message).hint("Send it with `--mode edit`."));
        }
        Ok(Dispatch::Send(format!("/{command}")))
    }

    pub fn list(&self) -> Vec<AgentCommand> {
        let describe = |name| {
            let listed = self.listed.into_iter().flatten().find(|command| command.name == name);
            listed.cloned().unwrap_or_else(|| AgentCommand::new(name, ""))
        };
        self.offered().map(describe).collect()
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        let listed = self.listed.into_iter().flatten().map(|command| command.name.as_str());
        listed.chain(self.profile.habits().unlisted_commands.iter().copied())
    }

    fn offered(&self) -> impl Iterator<Item = &str> {
        let usable = |name: &&str| !self.profile.withholds(name) && !CLEARING.contains(name);
        self.known().filter(usable).chain([CLEARING[0]])
    }
}
