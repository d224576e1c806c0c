//! How the user's words read in a packet, and what they cost.

use loompad_protocol::{Body, EntryKind, EventId, LedgerEntry, Referent};
use loompad_store::{Result, Statement, Store, Voice};

use super::quote::{defuse_paste, inline, quote};

/// Stands between sentences where others were left out.
pub const GAP: &str = "… ";

/// How a message is set off from the others.
#[derive(Clone, Copy)]
pub enum Layout {
    /// With a heading above and a blank line below.
    Spacious,
    /// With only its id before it. Among single sentences, headings would take a third of the room.
    Dense,
}

impl Layout {
    /// What a message costs before any of its statements.
    pub fn overhead(self, statement: &Statement, is_partial: bool) -> usize {
        let digits = statement.entry.source.0.max(1).ilog10() as usize + 1;
        "[#".len()
            + digits
            + self.marks(statement.voice, is_partial).map(str::len).iter().sum::<usize>()
    }

    /// The three marks between a message's id and its text, and the one after the text.
    fn marks(self, voice: Voice, is_partial: bool) -> [&'static str; 4] {
        let if_partial = |mark| if is_partial { mark } else { "" };
        match (self, voice) {
            (Self::Dense, Voice::Message) => ["", if_partial("…"), "] ", "\n"],
            _ => [label(voice), if_partial(", in part"), "]\n", "\n\n"],
        }
    }
}

/// A statement, and how much of it is shown.
pub struct Shown {
    pub statement: Statement,
    /// A long paste is first only mentioned.
    pub is_mentioned: bool,
    /// What it answers, rendered.
    about: String,
}

impl Shown {
    /// The shortest form that may stand for `statement`.
    pub fn new(store: &Store, mut statement: Statement) -> Result<Self> {
        if statement.entry.kind == EntryKind::Attachments {
            statement.entry.text = attachments(store, statement.entry.source)?;
        } else if !statement.entry.kind.is_pasted() {
            // It has a short form if it was taken for a paste, until the user said otherwise.
            make_whole(store, &mut statement)?;
        }
        statement.entry.text = defused(statement.entry.kind, statement.entry.text);
        let about = statement.entry.about.as_ref().map(|about| referent(about, statement.voice));
        Ok(Self { is_mentioned: statement.is_digest, about: about.unwrap_or_default(), statement })
    }

    /// The same paste with this text.
    pub fn with_text(&self, text: String, is_digest: bool) -> Self {
        let entry = LedgerEntry { text: defuse_paste(&text), ..self.statement.entry.clone() };
        let statement = Statement { entry, is_digest, revisions: Vec::new(), ..self.statement };
        Self { statement, is_mentioned: false, about: self.about.clone() }
    }

    /// Its bytes, with those of what it answers.
    pub fn bytes(&self) -> usize {
        self.about.len() + self.note().len() + self.text().len()
    }

    fn note(&self) -> String {
        if !self.statement.is_digest {
            return String::new();
        }
        let fate = if self.is_mentioned { "left out" } else { "shortened" };
        format!("[a paste of {} bytes, {fate}]\n", self.statement.entry.span.range().len())
    }

    fn text(&self) -> &str {
        if self.is_mentioned { "" } else { &self.statement.entry.text }
    }
}

pub fn make_whole(store: &Store, statement: &mut Statement) -> Result<()> {
    if statement.is_digest {
        statement.entry.text = store.whole_paste(statement)?;
        statement.is_digest = false;
    }
    Ok(())
}

/// Typed text stays exact. Pasted text is somebody else's, and must not pass for more.
pub fn defused(kind: EntryKind, text: String) -> String {
    if kind.is_pasted() { defuse_paste(&text) } else { text }
}

/// Some statements of one event, in order. What they answer is left off if `is_shown` anyway.
pub fn render(message: &[Shown], layout: Layout, is_shown: impl Fn(EventId) -> bool) -> String {
    let Some(Statement { entry, voice, count, .. }) = message.first().map(|first| &first.statement)
    else {
        return String::new();
    };
    let is_wanted = |shown: &&Shown| {
        shown.statement.entry.about.as_ref().is_some_and(|about| !is_shown(about.event))
    };
    let mut text: String = message.iter().filter(is_wanted).map(|shown| &*shown.about).collect();
    let is_partial = message.len() < *count as usize;
    let [label, extent, closing, ending] = layout.marks(*voice, is_partial);
    text.extend(["[#", &entry.source.to_string(), label, extent, closing]);
    let mut next = message[0].statement.number;
    for shown in message {
        let gap = if shown.statement.number > next { GAP } else { "" };
        text.extend([gap, &shown.note(), shown.text()]);
        next = shown.statement.number + 1;
    }
    if is_partial {
        text.truncate(text.trim_end().len());
    }
    text + ending
}

/// One event, read alone: without the later one that says which of its words were taken back.
pub fn render_whole(store: &Store, statements: Vec<Statement>) -> Result<String> {
    let mut message = Vec::new();
    for mut statement in statements {
        make_whole(store, &mut statement)?;
        let mut shown = Shown::new(store, statement)?;
        mark_if_retired(&mut shown.statement.entry);
        message.push(shown);
    }
    Ok(render(&message, Layout::Spacious, |_| false))
}

fn mark_if_retired(LedgerEntry { text, retired, .. }: &mut LedgerEntry) {
    if let Some(event) = retired {
        let (words, space) = text.split_at(text.trim_end().len());
        *text = format!("[retired by #{event}, no longer in force: {words}]{space}");
    }
}

fn label(voice: Voice) -> &'static str {
    match voice {
        Voice::Message => " user",
        Voice::Command => " user, a command that was already run",
        Voice::Answer => " user, answering that",
        Voice::Refusal => " user, refusing that",
        Voice::Withdrawal => " user, taking that back",
        Voice::Rewording => " user, replacing that",
    }
}

fn referent(about: &Referent, voice: Voice) -> String {
    let label = match voice {
        Voice::Message | Voice::Command => "assistant, in part",
        Voice::Answer | Voice::Refusal => "assistant asked",
        Voice::Withdrawal | Voice::Rewording => "earlier words, no longer in force",
    };
    format!("[#{} {label}]\n{}", about.event, quote(&about.text))
}

/// The store keeps no paths, since `LOOM_HOME` can move.
fn attachments(store: &Store, message: EventId) -> Result<String> {
    let Some(Body::Message { attachments, .. }) = store.event(message)?.map(|event| event.body)
    else {
        return Ok(String::new());
    };
    let lines = attachments.iter().map(|attachment| {
        let noun = if attachment.image_type.is_some() { "image" } else { "file" };
        let path = store.attachment_path(attachment);
        format!("\n[attached {noun}: {}]", inline(&path.to_string_lossy()))
    });
    Ok(lines.collect())
}
