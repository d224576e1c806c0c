//! The user messages that Loom writes to Claude Code.

use serde_json::{Value, json};

use crate::{Image, Turn};

/// The text goes last, because only the last block can be a command.
pub fn prompt(turn: &Turn) -> Value {
    let images = turn.images.iter().map(image);
    let content = text(&turn.packet).into_iter().chain(images).chain(text(&turn.text));
    // With no text of the user's, the packet is the block that would be interpreted.
    let last = if turn.text.is_empty() { &turn.packet } else { &turn.text };
    let literal = !turn.native && would_be_interpreted(last);
    let mut message = message(&turn.id, content.collect(), literal);
    if turn.options.native_ui {
        message["shouldQuery"] = false.into();
    }
    message
}

pub fn steer(id: &str, words: &str) -> Value {
    message(id, text(words).into_iter().collect(), would_be_interpreted(words))
}

/// `literal` also costs the turn its reminders and nested CLAUDE.md files, so it is not the rule.
fn message(id: &str, content: Value, literal: bool) -> Value {
    let mut message = json!({ "type": "user", "uuid": id, "message": { "role": "user" } });
    message["message"]["content"] = content;
    if literal {
        message["client_composed"] = true.into();
    }
    message
}

fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| json!({ "type": "text", "text": text }))
}

fn image(image: &Image) -> Value {
    let source =
        json!({ "type": "base64", "media_type": image.media_type, "data": image.base64() });
    json!({ "type": "image", "source": source })
}

/// Whether Claude Code could take this text for a `/command`, or find an `@file` in it.
fn would_be_interpreted(text: &str) -> bool {
    let mentions = |(at, _)| !text[..at].ends_with(|before: char| before.is_ascii_alphanumeric());
    text.trim_start().starts_with('/') || text.match_indices('@').any(mentions)
}
