//! Tells what a reader found, a line for each entry.

use std::fs;
use std::path::Path;

use loompad_protocol::{Body, Role, ToolResult};
use loompad_transcripts::{Contents, Deed, Entry, Result, Source, identify};

pub fn story(content: impl AsRef<[u8]>) -> String {
    try_story(content).unwrap()
}

pub fn try_story(content: impl AsRef<[u8]>) -> Result<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    story_at(file.path())
}

pub fn story_at(path: &Path) -> Result<String> {
    let source = Source::new("the file", path)?;
    let Contents::Conversation(format) = identify(&source)? else { return Ok("an export".into()) };
    let mut story = String::new();
    format.read(&source, &mut |entry| {
        story.extend(tell(&entry).map(|line| line + "\n"));
        Ok(())
    })?;
    Ok(story)
}

pub fn tell(entry: &Entry) -> Option<String> {
    let deed = match entry {
        Entry::Deed { deed, .. } => deed,
        Entry::Chat(name) => return Some(format!("chat: {name}")),
        Entry::Title(title) => return Some(format!("title: {title}")),
        Entry::Unknown(kind) => return Some(format!("unknown: {kind}")),
        Entry::Reached(_) => return None,
    };
    Some(match deed {
        Deed::Prompt { text, files } => {
            let files =
                files.iter().map(|it| format!(" + {} ({} bytes)", it.name, it.content.len()));
            format!("user: {text:?}{}", files.collect::<String>())
        }
        Deed::Answers { question, answers } => format!("{}: {answers:?}", question.parts[0].text),
        Deed::Decision(text) => format!("decision: {text:?}"),
        Deed::Event(Body::Message { role: Role::User, text, .. }) => format!("user: {text:?}"),
        Deed::Event(Body::Message { text, .. }) => format!("reply: {text:?}"),
        Deed::Event(Body::ToolResult(ToolResult { call, status, output, exit_code })) => {
            format!("{:?} {status:?} {exit_code:?}: {} -> {output:?}", call.tool, call.input)
        }
        Deed::Event(Body::FileEdit(edit)) => {
            format!("{:?} {}: {:?}", edit.change, edit.path, edit.diff)
        }
        Deed::Event(body) => serde_json::to_string(body).unwrap(),
    })
}
