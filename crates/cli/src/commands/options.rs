//! Options that several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use loompad_client::new_request_id;
use loompad_protocol::{Acknowledgement, AgentId, Dispatch, Mode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::exit::{Exit, Result};
use crate::follow;
use crate::keyboard::Keyboard;
use crate::ui::table::Table;
use crate::ui::{self, Line, words};
use crate::workplace::Workplace;

#[derive(Clone, Copy, clap::Args)]
pub struct Format {
    /// Print JSON, one object a line
    #[arg(long, global = true, display_order = 99)]
    pub json: bool,
}

impl Format {
    /// Prints a row for each item. With none, `empty` says so on standard error.
    pub fn list<T: Serialize, const N: usize>(
        self,
        items: &[T],
        empty: &str,
        row: impl Fn(&T) -> [Line; N],
    ) {
        if self.json {
            items.iter().for_each(|item| ui::out().json(item));
        } else if items.is_empty() {
            ui::err().aside(empty);
        } else {
            ui::out().lines(&Table::new(items.iter().map(row)).render(ui::out().width()));
        }
    }

    /// Prints what a command made or changed, or else says it in words.
    pub fn report(self, item: &impl Serialize, summary: impl std::fmt::Display) {
        if self.json { ui::out().json(item) } else { ui::out().say(summary) }
    }
}

#[derive(clap::Args)]
pub struct Turn {
    /// The agent to send to [default: the chat's]
    #[arg(short, long)]
    agent: Option<AgentId>,
    /// The model, as `loom agent models` names it
    #[arg(long)]
    model: Option<String>,
    /// How hard the model should think
    #[arg(long)]
    effort: Option<String>,
    /// What the agent may do without asking
    #[arg(long, value_parser = mode_parser())]
    mode: Option<Mode>,
    /// Set the ceiling of this chat's packets, in estimated tokens, and let Loom condense to fit it
    #[arg(long, value_name = "N")]
    budget: Option<u32>,
    #[command(flatten)]
    fallback: Fallback,
    /// Print the request's id and return, without waiting for the reply
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    format: Format,
}

impl Turn {
    pub fn dispatch(&self) -> Dispatch {
        Dispatch {
            id: Some(new_request_id()),
            agent: self.agent.clone(),
            model: self.model.clone(),
            effort: self.effort.clone(),
            mode: self.mode,
            budget: self.budget,
            fallback: self.fallback.order(),
        }
    }

    pub async fn follow_or_detach(&self, workplace: &Workplace, ack: &Acknowledgement) -> Result {
        if !self.detach {
            return follow::request(workplace, ack, self.format.json).await;
        }
        self.format.report(ack, &ack.request);
        Ok(follow::report_hold(ack).unwrap_or_else(|| {
            let wait =
                ack.blocker.as_ref().map(|blocker| format!("; it {}", words::blocker(blocker)));
            let wait = wait.unwrap_or_default();
            ui::err().aside(format!("Queued for {}{wait}. Watch with `loom log -f`.", ack.agent));
            Exit::Done
        }))
    }
}

#[derive(clap::Args)]
pub struct Fallback {
    /// Who takes over if the agent is limited, overloaded or signed out. Repeat it for an order
    #[arg(long, value_name = "AGENT", value_delimiter = ',')]
    fallback: Vec<AgentId>,
    /// Ignore the config's fallback order
    #[arg(long, conflicts_with = "fallback")]
    no_fallback: bool,
}

impl Fallback {
    /// `None` leaves it to the config.
    pub fn order(&self) -> Option<Vec<AgentId>> {
        (self.no_fallback || !self.fallback.is_empty()).then(|| self.fallback.clone())
    }
}

#[derive(clap::Args)]
pub struct Consent {
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Consent {
    /// Asks at a terminal. In a script, naming the thing is consent enough.
    pub async fn obtain(&self, question: &str) -> bool {
        let Some(keyboard) = Keyboard::find().filter(|_| !self.yes) else { return true };
        let given = keyboard.confirm(question).await;
        if !given {
            ui::err().say("Nothing was deleted.");
        }
        given
    }
}

pub fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    variant_parser(&["read-only", "edit", "full"])
}

/// Takes one of these variants, by its name in the API.
pub fn variant_parser<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
