//! Picks the user's own words and files out of a prompt.

use base64::prelude::{BASE64_STANDARD, Engine};
use loompad_protocol::{Attachment, EventId, TASK_FOLLOWS};
use serde_json::Value;

use crate::{Deed, File};

/// How the id of each prompt that Loom sends ends: "loom", in hexadecimal.
pub const PROMPT_SIGNATURE: &str = "6c6f6f6d";

/// The elements that Loom, agents and their editor extensions put before or after the user's words.
const INJECTED: &[&str] = &[
    "loom-context",
    "loom-attachments",
    // Claude Code
    "system-reminder",
    "task-notification",
    "teammate-message",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "user-prompt-submit-hook",
    "ide_diagnostics",
    "ide_opened_file",
    "ide_selection",
    // Codex
    "environment_context",
    "user_instructions",
];

pub(crate) fn is_looms(id: &Value) -> bool {
    id.as_str().is_some_and(|id| id.ends_with(PROMPT_SIGNATURE))
}

/// To pass over such a block would lose words without a sign.
pub(crate) fn lacks_its_text(block: &Value) -> bool {
    matches!(block["type"].as_str(), Some("text" | "input_text")) && !block["text"].is_string()
}

/// Whether a message's content is a string, or a list of whole blocks.
pub(crate) fn is_content(content: &Value) -> bool {
    content.as_array().map_or(content.is_string(), |blocks| !blocks.iter().any(lacks_its_text))
}

#[derive(Default)]
pub(crate) struct Prompt {
    texts: Vec<String>,
    files: Vec<File>,
    /// If it is a step of a route, the event in which the user gave the task.
    task: Option<EventId>,
}

impl Prompt {
    pub fn add_text(&mut self, text: &str) {
        let typed = without_injections(text);
        if typed.len() < text.len() {
            self.task = task_in(text).or(self.task);
        }
        if !typed.trim().is_empty() {
            self.texts.push(typed.to_owned());
        }
    }

    /// Any other URL only points to a file, which the text names too.
    pub fn add_url(&mut self, name: Option<&str>, url: &str) {
        if let Some((media_type, data)) =
            url.strip_prefix("data:").and_then(|it| it.split_once(";base64,"))
        {
            self.add_base64(name, media_type, data);
        }
    }

    pub fn add_base64(&mut self, name: Option<&str>, media_type: &str, data: &str) {
        if let Ok(content) = BASE64_STANDARD.decode(data) {
            self.add_file(name, media_type, content);
        }
    }

    pub fn add_file(&mut self, name: Option<&str>, media_type: &str, content: Vec<u8>) {
        let name = name
            .and_then(|path| path.rsplit(['/', '\\']).next())
            .filter(|it| Attachment::is_name(it));
        let name =
            name.map_or_else(|| made_up_name(media_type, self.files.len() + 1), str::to_owned);
        self.files.push(File { name, content });
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.files.is_empty()
    }

    /// Equal for all the steps of one route.
    pub fn task(&self) -> Option<(EventId, Vec<String>)> {
        Some((self.task?, self.texts.clone()))
    }

    pub fn into_deed(self) -> Option<Deed> {
        (!self.is_empty()).then(|| Deed::Prompt { text: self.texts.join("\n"), files: self.files })
    }
}

fn task_in(text: &str) -> Option<EventId> {
    text.lines().find_map(|line| line.strip_prefix(TASK_FOLLOWS)?.split_once('.')?.0.parse().ok())
}

fn made_up_name(media_type: &str, number: usize) -> String {
    match media_type.split_once('/') {
        Some(("image", kind @ ("png" | "jpeg" | "gif" | "webp"))) => {
            format!("image-{number}.{kind}")
        }
        Some(("application", "pdf")) => format!("document-{number}.pdf"),
        Some(("text", _)) => format!("document-{number}.txt"),
        _ => format!("file-{number}"),
    }
}

/// Only whole elements go, and only from either end. Any other tag is being talked about.
fn without_injections(mut text: &str) -> &str {
    while let Some(rest) =
        INJECTED.iter().find_map(|tag| after(text, tag).or_else(|| before(text, tag)))
    {
        text = rest;
    }
    text
}

fn after<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside =
        text.trim_start().strip_prefix('<')?.strip_prefix(tag)?.strip_prefix(['>', ' '])?;
    let rest = inside.split_once(&format!("</{tag}>"))?.1;
    // On the same line, what follows is the user's sentence about it.
    rest.strip_prefix('\n').or(rest.trim().is_empty().then_some(""))
}

fn before<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.trim_end().strip_suffix('>')?.strip_suffix(tag)?.strip_suffix("</")?;
    Some(inside.rsplit_once(&format!("\n<{tag}>"))?.0.trim_end_matches('\n'))
}

/// The text between `<tag>` and `</tag>`.
pub(crate) fn element<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let inside = text.split_once(&format!("<{tag}>"))?.1;
    Some(inside.rsplit_once(&format!("</{tag}>"))?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_injection_goes_and_a_mention_of_one_stays() {
        let reminder = "<system-reminder>\nBe brief.\n</system-reminder>";
        for (text, typed) in [
            (format!("{reminder}\n{reminder}\n  Go on.\n"), "  Go on.\n"),
            (format!("Go on.\n\n{reminder}\n"), "Go on."),
            (reminder.to_owned(), ""),
        ] {
            assert_eq!(without_injections(&text), typed);
        }
        for text in [
            "Why is <system-reminder>x</system-reminder> in my log?",
            "<system-reminder>x</system-reminder> shows up. Why?",
            "<system-reminder> is never closed",
            "Explain <ide_selection>x</ide_selection>",
        ] {
            assert_eq!(without_injections(text), text);
        }
    }

    #[test]
    fn a_files_name_leads_nowhere_else() {
        let mut prompt = Prompt::default();
        for name in ["../../a.png", "C:\\pictures\\b.png", "..", "a\0b", &"x".repeat(300)] {
            prompt.add_file(Some(name), "image/../../png", Vec::new());
        }
        let names: Vec<_> = prompt.files.iter().map(|file| &*file.name).collect();
        assert_eq!(names, ["a.png", "b.png", "file-3", "file-4", "file-5"]);
    }
}
