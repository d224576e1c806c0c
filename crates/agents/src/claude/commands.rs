//! The slash commands and skills that Claude Code offers. It would pass any other to its model.

use std::collections::BTreeMap;

use loompad_protocol::{AgentCommand, Problem};
use serde::Deserialize;
use serde_json::Value;

use super::PRODUCT;
use crate::Turn;
use crate::native::Command;

#[derive(Default)]
pub struct Commands(BTreeMap<String, Offer>);

#[derive(Deserialize)]
struct Offer {
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    aliases: Vec<String>,
}

/// These replace the history, and a packet would land in the new one behind Loom's back.
const REPLACE_HISTORY: [&str; 2] = ["clear", "compact"];

impl Commands {
    pub fn learn(&mut self, offers: &Value) {
        let offers = Vec::<Offer>::deserialize(offers).unwrap_or_default();
        self.0.extend(offers.into_iter().map(|offer| (offer.name.clone(), offer)));
    }

    pub fn list(&self) -> Vec<AgentCommand> {
        self.public().map(|offer| AgentCommand::new(&offer.name, &offer.description)).collect()
    }

    pub fn offers(&self, text: &str) -> bool {
        self.resolve(Command::parse(text).name).is_some()
    }

    /// Words a native turn as Claude Code takes it.
    pub fn prepare(&self, turn: &mut Turn) -> Result<(), Problem> {
        let command = Command::parse(&turn.text);
        let Some(name) = self.resolve(command.name) else {
            let public = self.public().map(|offer| offer.name.as_str());
            return Err(PRODUCT.unknown_command(command.name, public));
        };
        if REPLACE_HISTORY.contains(&name) {
            turn.packet.clear();
        }
        turn.text = format!("/{command}");
        Ok(())
    }

    fn public(&self) -> impl Iterator<Item = &Offer> {
        self.0.values().filter(|offer| !offer.name.starts_with('_'))
    }

    fn resolve(&self, typed: &str) -> Option<&str> {
        let by_alias = || self.0.values().find(|offer| offer.aliases.iter().any(|it| it == typed));
        self.0.get(typed).or_else(by_alias).map(|offer| offer.name.as_str())
    }
}
