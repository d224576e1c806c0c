//! A message that has not been sent.

use std::path::PathBuf;

use loompad_display::words::count;
use serde::{Deserialize, Serialize};

use crate::widgets::with_newlines;

const INLINE_LINES: usize = 8;
const INLINE_BYTES: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// With a label in place of each of the pastes.
    pub text: String,
    pub pastes: Vec<String>,
    pub attachments: Vec<PathBuf>,
}

/// Whether pasted text would swamp the composer, or has characters that it cannot show.
pub fn is_bulky(text: &str) -> bool {
    text.len() > INLINE_BYTES || text.lines().count() > INLINE_LINES || has_controls(text)
}

fn has_controls(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
}

/// What to show for pasted text: itself, or a label for it among the pastes.
pub fn fold(text: &str, pastes: &mut Vec<String>) -> String {
    let text = with_newlines(text);
    if !is_bulky(&text) {
        return text;
    }
    let label = label(pastes.len(), &text);
    pastes.push(text);
    label
}

pub fn label(index: usize, paste: &str) -> String {
    let size = match paste.lines().count() {
        ..2 => count(paste.chars().count(), "character"),
        lines => count(lines, "line"),
    };
    format!("[Paste {}: {size}]", index + 1)
}

impl Draft {
    /// Text from elsewhere. Past a few pages, editing it in place would be slow, so it is folded.
    pub fn of(text: String) -> Self {
        if text.len() <= 10 * INLINE_BYTES && !has_controls(&text) {
            return Self { text, ..Self::default() };
        }
        Self { text: label(0, &text), pastes: vec![text], ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && self.attachments.is_empty()
    }

    /// The text with its pastes in their places. A label inside a paste stays as it is.
    pub fn whole(&self) -> String {
        let labels: Vec<_> = self.pastes.iter().enumerate().map(|(at, it)| label(at, it)).collect();
        let (mut whole, mut rest) = (String::new(), self.text.as_str());
        while let Some((start, label, paste)) = (labels.iter().zip(&self.pastes))
            .filter_map(|(label, paste)| Some((rest.find(label)?, label, paste)))
            .min()
        {
            whole.extend([&rest[..start], paste]);
            rest = &rest[start + label.len()..];
        }
        whole + rest
    }

    /// Both drafts as one, with a blank line between them.
    #[must_use]
    pub fn followed_by(self, later: Self) -> Self {
        if later.is_empty() {
            return self;
        }
        let mut texts = vec![self.whole(), later.whole()];
        texts.retain(|text| !text.is_empty());
        let joined = Self::of(texts.join("\n\n"));
        Self { attachments: [self.attachments, later.attachments].concat(), ..joined }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pastes_go_where_their_labels_are_and_a_deleted_one_nowhere() {
        let pastes = ["a [Paste 2: 2 lines]", "b\nc", "gone"].map(str::to_owned).to_vec();
        let text = format!("{} then {}.", label(1, &pastes[1]), label(0, &pastes[0]));
        let draft = Draft { text, pastes, ..Draft::default() };
        assert_eq!(draft.whole(), "b\nc then a [Paste 2: 2 lines].");
    }
}
