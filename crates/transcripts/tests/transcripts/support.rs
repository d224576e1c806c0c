//! Tells what a reader found, a line for each entry.

use std::fs;
use std::path::Path;

use loompad_protocol::{Body, Mark, Role, ToolResult};
use loompad_transcripts::{Contents, Deed, Entry, Result, Scope, Source, identify};
use serde_json::Value;
use tempfile::NamedTempFile;

pub const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");

pub fn sample(name: &str) -> String {
    fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub fn story(content: impl AsRef<[u8]>) -> String {
    try_story(content).unwrap()
}

pub fn try_story(content: impl AsRef<[u8]>) -> Result<String> {
    story_at(saved(content).path())
}

pub fn story_at(path: &Path) -> Result<String> {
    Ok(read(path, &Scope::Whole)?.0)
}

/// A session that is read again as it grows.
#[derive(Default)]
pub struct Session {
    since: Option<Mark>,
}

impl Session {
    pub fn news(&mut self, content: impl AsRef<[u8]>) -> String {
        let scope = Scope::News { since: self.since, commands: Vec::new() };
        let (story, mark) = read(saved(content).path(), &scope).unwrap();
        self.since = mark.or(self.since);
        story
    }
}

fn saved(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn read(path: &Path, scope: &Scope) -> Result<(String, Option<Mark>)> {
    let source = Source::new("the file", path)?;
    let Contents::Conversation(format) = identify(&source)? else { panic!("it is an export") };
    let (mut story, mut last) = (String::new(), None);
    format.read(&source, scope, &mut |entry| {
        story.extend(tell(&entry).map(|line| line + "\n"));
        if let Entry::Reached(mark) = entry {
            last = Some(mark);
        }
        Ok(())
    })?;
    Ok((story, last))
}

fn tell(entry: &Entry) -> Option<String> {
    let deed = match entry {
        Entry::Deed { deed, .. } => deed,
        Entry::Chat(name) if name.is_empty() => return None,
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
