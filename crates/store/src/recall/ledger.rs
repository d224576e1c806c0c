//! Writes the ledger: each event in which the user speaks becomes rows of `statements`.

use loompad_protocol::{
    Body, ChatId, EntryKind, EventId, LedgerAction, LedgerEdit, Question, Referent, Reply, Role,
    Settlement, Span,
};
use rusqlite::params;

use super::hidden::Veiled;
use super::reading::{Part, Verdict, digest, picks_up, promises, read, subjects};
use super::{revisions, topics};
use crate::derive::Change;
use crate::sql::{Json, Sql};
use crate::{Coverage, Result, Statement, Strand, Voice, abridge, without_packets};

/// The size of a paste's short form.
const DIGEST_BYTES: usize = 400;

/// What the user replied to is mandatory like the reply, so it cannot be of any length.
const ASK_BYTES: usize = 2_000;

/// How much of the first request is the goal. The rest is weighed like any other message.
const GOAL_BYTES: usize = 1_500;

/// A chat may open with a greeting or two before its first request.
const OPENING_MESSAGES: u32 = 3;

/// Past so many sentences a message is a document, and they are not compared with others.
const COMPARED_SENTENCES: u32 = 100;

pub(super) fn apply(change: &Change) -> Result<()> {
    match &change.event.body {
        Body::Message { role: Role::User, text, attachments, .. } => {
            add_message(change, text, !attachments.is_empty())
        }
        Body::Command { text } => Said::new(Voice::Command, Reading::new(text, "")).write(change),
        Body::AskSettled { ask, settlement: Settlement::User(reply) } => {
            add_reply(change, *ask, reply)
        }
        Body::LedgerEdited(edit) => apply_edit(change, edit),
        Body::Message { role: Role::Assistant, text, .. } => note_reply(change, text),
        _ => Ok(()),
    }
}

/// A question and its suggested answers, as plain lines.
pub fn question_text(question: &Question) -> String {
    let mut text = String::new();
    for part in &question.parts {
        text += &format!("{}\n", part.text);
        for (number, option) in (1..).zip(&part.options) {
            text += &format!("{number}. {option}\n");
        }
    }
    text
}

/// What a message of the user does. Working that out is a third of the time that it takes to store a
/// chat, so an import does it ahead, on another thread.
#[derive(Clone)]
pub struct Reading {
    text: Veiled,
    parts: Vec<Part>,
    /// What it was read as an answer to.
    reply: String,
}

impl Reading {
    /// `reply` is the last thing that an agent said, or empty if the user has spoken since.
    pub fn new(text: &str, reply: &str) -> Self {
        let text = Veiled::new(text);
        Self { parts: read(&text.text, &without_packets(reply)), text, reply: reply.to_owned() }
    }
}

/// What the user said in one event, on its way to the table.
struct Said {
    voice: Voice,
    text: Veiled,
    parts: Vec<Part>,
    /// The event that the parts reply to.
    about: Option<EventId>,
    is_pinned: bool,
}

impl Said {
    fn new(voice: Voice, Reading { text, parts, .. }: Reading) -> Self {
        Self { voice, text, parts, about: None, is_pinned: false }
    }

    /// For words whose occasion leaves no doubt what they do, or what they are about.
    fn certain(voice: Voice, text: &str, kind: EntryKind, about: Option<Referent>) -> Self {
        let mut said = Self::new(voice, Reading::new(text, ""));
        let weight = Verdict::of(kind).weight.max(Verdict::of(EntryKind::Decision).weight);
        for part in said.parts.iter_mut().filter(|part| !part.verdict.kind.is_pasted()) {
            part.verdict = Verdict { kind, weight, ..part.verdict };
        }
        if let Some(Referent { event, text }) = about {
            said.parts[0].about = Some(abridge(&text, ASK_BYTES).into_owned());
            said.about = Some(event);
        }
        said
    }

    fn write(&self, change: &Change) -> Result<()> {
        let &Change { db, id, chat, run, .. } = change;
        for (number, Part { range, verdict, about }) in (0_u32..).zip(&self.parts) {
            let (text, span) = (self.text.show(range.clone()), Span::from(range.clone()));
            let is_long_paste = verdict.kind.is_pasted() && text.len() > DIGEST_BYTES;
            // An edit of the ledger says itself what it replaces.
            let weight = if number < COMPARED_SENTENCES && self.voice != Voice::Rewording {
                revisions::note(change, number, &self.text.text[range.clone()], *verdict)?
            } else {
                verdict.weight
            };
            db.run(
                "INSERT INTO statements (chat, position, run, event, number, count, start, end, voice,
                                         kind, weight, pinned, about_event, about, digest, text)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    chat,
                    id,
                    run,
                    id,
                    number,
                    self.parts.len() as u32,
                    span.start,
                    span.end,
                    Json(self.voice),
                    Json(verdict.kind),
                    weight,
                    self.is_pinned.then_some(id),
                    about.as_ref().and(self.about).map(|event| event.0),
                    about,
                    is_long_paste.then(|| digest(&text, DIGEST_BYTES).into_owned()),
                    text
                ],
            )?;
        }
        Ok(())
    }
}

fn add_message(change: &Change, text: &str, has_attachments: bool) -> Result<()> {
    let (about, reply) = last_reply(change)?.unzip();
    let reply = reply.unwrap_or_default();
    let ahead = change.reading.filter(|reading| reading.reply == reply);
    let reading = ahead.cloned().unwrap_or_else(|| Reading::new(text, &reply));
    let mut said = Said { about, ..Said::new(Voice::Message, reading) };
    if lacks_goal(change)? && subjects(&said.text.text).len() > 1 {
        let goal = Verdict::of(EntryKind::Goal);
        let typed = said.parts.iter_mut().filter(|part| !part.verdict.kind.is_pasted());
        let mut taken = 0;
        for Part { range, verdict, .. } in typed {
            if taken < GOAL_BYTES {
                let is_plain = verdict.kind == EntryKind::Remark;
                *verdict =
                    Verdict { kind: if is_plain { goal.kind } else { verdict.kind }, ..goal };
            }
            taken += range.len();
        }
    }
    if has_attachments {
        let verdict = Verdict::of(EntryKind::Attachments);
        said.parts.push(Part::new(text.len()..text.len(), verdict));
    }
    said.write(change)
}

/// What an agent said last, unless the user has spoken since.
fn last_reply(&Change { store, chat, .. }: &Change) -> Result<Option<(EventId, String)>> {
    let since = store.last_words(ChatId(chat))?.map_or(EventId(0), |(position, _)| position);
    let unanswered = Coverage { through: since, ..Coverage::none(ChatId(chat)) };
    let last = store.newest_unseen(unanswered, Strand::LastReply)?;
    let event = match last {
        Some(entry) if entry.abridged => store.event(entry.event.id)?,
        entry => entry.map(|entry| entry.event),
    };
    Ok(event.and_then(|event| match event.body {
        Body::Message { text, .. } => Some((event.id, text)),
        _ => None,
    }))
}

fn lacks_goal(&Change { store, db, chat, .. }: &Change) -> Result<bool> {
    let said = store.tally_unseen(Coverage::none(ChatId(chat)), Strand::Words)?;
    let sql = "SELECT 1 FROM statements WHERE chat = ? AND weight >= ? AND position IS NOT NULL";
    Ok(said.is_none_or(|said| said.count < OPENING_MESSAGES)
        && db.value::<bool>(sql, params![chat, Verdict::of(EntryKind::Goal).weight])?.is_none())
}

fn add_reply(change: &Change, ask: EventId, reply: &Reply) -> Result<()> {
    let (voice, kind, text) = match reply {
        Reply::Answer { answers } => (Voice::Answer, EntryKind::Decision, answers.join("\n")),
        Reply::Deny { reason } => {
            (Voice::Refusal, EntryKind::Rejection, reason.clone().unwrap_or_default())
        }
        Reply::Approve { .. } => return Ok(()),
    };
    let asked = match change.store.event(ask)?.map(|event| event.body) {
        Some(Body::QuestionAsked(question)) => Some(question_text(&question)),
        Some(Body::ApprovalAsked { approval, .. }) => Some(approval.subject),
        _ => None,
    };
    Said::certain(voice, &text, kind, asked.map(|text| Referent { event: ask, text })).write(change)
}

fn apply_edit(change: &Change, edit: &LedgerEdit) -> Result<()> {
    let &Change { store, db, id, .. } = change;
    let targets = store.statements_under(edit.source, edit.span)?;
    let (Some(first), Some(last)) = (targets.first(), targets.last()) else {
        return announce(change, edit, &targets);
    };
    let update = |assignments: &str| {
        let sql = format!(
            "UPDATE statements SET {assignments} WHERE event = ? AND number BETWEEN ? AND ?"
        );
        db.run(&sql, params![edit.source.0, first.number, last.number])
    };
    match edit.action {
        LedgerAction::Pin => update(&format!("pinned = {id}, unpinned = NULL")),
        LedgerAction::Unpin => update(&format!("unpinned = {id}")),
        LedgerAction::Reclassify { to } => {
            let (kind, weight) = (serde_json::to_string(&to)?, Verdict::of(to).weight);
            for Statement { number, entry, .. } in &targets {
                revisions::promote(change, (edit.source.0, *number), &entry.text, weight)?;
            }
            update(&format!("kind = '{kind}', weight = {weight}"))
        }
        LedgerAction::Retire | LedgerAction::Correct { .. } => {
            let weight = Verdict::RETIRED;
            update(&format!(
                "retired = {id}, unpinned = coalesce(unpinned, {id}), weight = {weight}"
            ))?;
            announce(change, edit, &targets)
        }
    }
}

/// Agents may have the old words already, so taking them back is itself something to tell.
fn announce(change: &Change, edit: &LedgerEdit, targets: &[Statement]) -> Result<()> {
    let text = targets.iter().map(|target| target.entry.text.as_str()).collect();
    let about = Some(Referent { event: edit.source, text });
    match &edit.action {
        LedgerAction::Retire => {
            Said::certain(Voice::Withdrawal, "", EntryKind::Decision, about).write(change)
        }
        LedgerAction::Correct { text } => {
            let said = Said::certain(Voice::Rewording, text, EntryKind::Correction, about);
            Said { is_pinned: targets.iter().any(|target| target.entry.pinned), ..said }
                .write(change)
        }
        _ => Ok(()),
    }
}

/// A reply closes the questions that it picks up, confirms the rules that it promises to keep, and
/// makes its message part of a topic.
fn note_reply(change: &Change, reply: &str) -> Result<()> {
    let &Change { store, db, chat, .. } = change;
    let Some((_, message)) = store.last_words(ChatId(chat))? else { return Ok(()) };
    let questions: Vec<(u32, String)> = db.all(
        "SELECT number, text FROM statements WHERE event = ? AND kind = ? LIMIT 20",
        params![message.0, Json(EntryKind::OpenQuestion)],
        |row| row.try_into(),
    )?;
    for (number, _) in questions.iter().filter(|(_, question)| picks_up(reply, question)) {
        // One in the first request keeps the goal's weight.
        db.run(
            "UPDATE statements SET kind = ?, weight = weight - ? WHERE event = ? AND number = ?",
            params![Json(EntryKind::Remark), Verdict::UNANSWERED, message.0, number],
        )?;
    }
    promises(reply).take(3).try_for_each(|promise| confirm_rule(change, message, promise))?;
    topics::extend(store, ChatId(chat), message)
}

/// The agent understood the message, so the sentence that its promise repeats most of is a rule.
fn confirm_rule(change: &Change, message: EventId, promise: &str) -> Result<()> {
    let db = change.db;
    let sentences: Vec<(u32, String)> = db.all(
        "SELECT number, text FROM statements WHERE event = ? AND weight >= ? LIMIT 20",
        params![message.0, Verdict::of(EntryKind::Remark).weight],
        |row| row.try_into(),
    )?;
    let promised = subjects(promise);
    let shared = |text| subjects(text).intersection(&promised).count();
    let best = sentences.iter().map(|(number, text)| (shared(text), *number, text)).max();
    let Some((1.., number, text)) = best else { return Ok(()) };
    revisions::promote(change, (message.0, number), text, Verdict::CONFIRMED)?;
    let [remark, rule] = [EntryKind::Remark, EntryKind::Instruction].map(Json);
    db.run(
        "UPDATE statements SET kind = iif(kind = ?, ?, kind), weight = max(weight, ?)
         WHERE event = ? AND number = ?",
        params![remark, rule, Verdict::CONFIRMED, message.0, number],
    )
}
