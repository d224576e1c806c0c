//! The user input that Loom gives Codex.

use serde_json::{Value, json};

use crate::{Image, Turn};

/// The most characters that `turn/start` takes.
const INPUT_CHARS: usize = 1 << 20;

pub fn prompt(turn: &Turn) -> Vec<Value> {
    let images = turn.images.iter().map(image);
    text(&turn.packet).into_iter().chain(images).chain(text(&turn.text)).collect()
}

pub fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| json!({ "type": "text", "text": text }))
}

/// Takes the packet out of a turn that it makes too long. Injected items have no limit, but are not
/// atomic with the prompt: hence the last resort.
pub fn take_overflow(turn: &mut Turn) -> Option<String> {
    let length = turn.packet.chars().count() + turn.text.chars().count();
    (length > INPUT_CHARS).then(|| std::mem::take(&mut turn.packet))
}

/// The parameters of `thread/inject_items`, which adds to the history without a turn.
pub fn injection(thread: &str, packet: &str) -> Value {
    let content = json!([{ "type": "input_text", "text": packet }]);
    json!({ "threadId": thread, "items": [{ "type": "message", "role": "user", "content": content }] })
}

fn image(image: &Image) -> Value {
    json!({ "type": "image", "url": format!("data:{};base64,{}", image.media_type, image.base64()) })
}
