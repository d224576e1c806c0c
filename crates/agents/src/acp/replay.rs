//! Finds out from a session's replay whether a prompt reached it.

use loompad_protocol::Delivery;

/// How each of Loom's prompts begins.
pub const MARKER_START: &str = "<loom turn=\"";

/// What each of Loom's prompts begins with, but for the agent's own commands.
pub(super) fn marker(turn: &str) -> String {
    format!("{MARKER_START}{turn}\"/>")
}

pub(super) struct Search {
    marker: String,
    found: bool,
    /// The id of the latest user message, and whether that is a prompt with a marker.
    latest: Option<(Option<String>, bool)>,
}

impl Search {
    pub fn new(turn: &str) -> Self {
        Self { marker: marker(turn), found: false, latest: None }
    }

    /// Takes one block of a user message.
    pub fn read(&mut self, message: Option<String>, text: &str) {
        self.found |= text.contains(&self.marker);
        if self.latest.as_ref().is_none_or(|(id, _)| id.is_none() || *id != message) {
            self.latest = Some((message, text.starts_with(MARKER_START)));
        }
    }

    /// `complete` says that the replay holds every prompt that the agent has acted on.
    pub fn verdict(self, complete: bool) -> Delivery {
        match self.latest {
            _ if self.found => Delivery::Retained,
            // A message without a marker may be the very turn, if that was a command.
            None | Some((_, true)) if complete => Delivery::Failed,
            _ => Delivery::Unknown,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(blocks: &[(&str, &str)]) -> Delivery {
        let mut search = Search::new("b");
        for (message, text) in blocks {
            search.read(Some(message.to_string()), text);
        }
        search.verdict(true)
    }

    #[test]
    fn a_prompt_has_failed_only_if_nothing_in_the_replay_could_be_it() {
        let (a, b) = (&*marker("a"), &*marker("b"));
        assert_eq!(verdict(&[("1", a), ("1", "Hi."), ("2", b), ("2", "Go.")]), Delivery::Retained);
        assert_eq!(verdict(&[("1", a), ("1", "Hi.")]), Delivery::Failed);
        assert_eq!(verdict(&[("1", a), ("2", "Review the changes.")]), Delivery::Unknown);
    }
}
