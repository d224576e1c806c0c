//! The `topics` table: a topic runs on while the user's messages share words with it.

use std::cmp::Reverse;

use loompad_protocol::{ChatId, EventId, Topic};
use rusqlite::{Row, params};

use super::reading::subject_words;
use crate::sql::{Json, Sql, json};
use crate::{Result, Store};

/// A topic has at least this many messages before another can start, and at most the second.
const MESSAGES: (u32, u32) = (5, 40);

/// How many words a topic remembers, and how many of those name it.
const VOCABULARY: usize = 30;
const NAME_WORDS: usize = 4;

/// Each word as a search term, as it was first written, and how often it came.
type Vocabulary = Vec<(String, String, u32)>;

impl Store {
    /// The `limit` longest topics, in the order of the conversation.
    pub fn topics(&self, chat: ChatId, limit: u32) -> Result<Vec<Topic>> {
        let sql = "SELECT * FROM (
            SELECT * FROM topics INDEXED BY topics_by_length WHERE chat = ?
            ORDER BY messages DESC, event DESC LIMIT ?) ORDER BY event";
        self.db.all(sql, params![chat.0, limit], |row| {
            let Open { source, messages, vocabulary, .. } = Open::read(row)?;
            let words = vocabulary.into_iter().take(NAME_WORDS).map(|(_, word, _)| word).collect();
            Ok(Topic { source, messages, words })
        })
    }
}

#[derive(Default)]
struct Open {
    source: EventId,
    last: EventId,
    messages: u32,
    vocabulary: Vocabulary,
}

impl Open {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            source: EventId(row.get("event")?),
            last: EventId(row.get("last")?),
            messages: row.get("messages")?,
            vocabulary: json(row, "words")?,
        })
    }

    fn goes_on_with(&self, words: &[(String, &str)]) -> bool {
        let is_known = |term: &String| self.vocabulary.iter().any(|(known, ..)| known == term);
        let stays = words.len() < 3 || words.iter().any(|(term, _)| is_known(term));
        self.messages < MESSAGES.0 || (stays && self.messages < MESSAGES.1)
    }

    fn count(&mut self, words: Vec<(String, &str)>) {
        for (term, written) in words {
            match self.vocabulary.iter_mut().find(|(known, ..)| *known == term) {
                Some((.., count)) => *count += 1,
                None => self.vocabulary.push((term, written.to_lowercase(), 1)),
            }
        }
        self.vocabulary.sort_by_key(|&(.., count)| Reverse(count));
        self.vocabulary.truncate(VOCABULARY);
        self.messages += 1;
    }
}

/// Counts `message` into the chat's last topic or a new one, unless it was counted before.
pub(super) fn extend(store: &Store, chat: ChatId, message: EventId) -> Result<()> {
    let db = &store.db;
    let open =
        db.first("SELECT * FROM topics WHERE chat = ? ORDER BY event DESC", [chat.0], Open::read)?;
    if open.as_ref().is_some_and(|topic| topic.last >= message) {
        return Ok(());
    }
    let sentences: Vec<String> = db.all(
        "SELECT text FROM statements WHERE event = ? AND digest IS NULL LIMIT 20",
        [message.0],
        |row| row.get(0),
    )?;
    // The parts of paths, such as "src", would name every topic.
    let tokens =
        sentences.iter().flat_map(|text| text.split(' ')).filter(|token| !token.contains('/'));
    let mut words: Vec<_> = tokens.flat_map(subject_words).collect();
    words.retain(|(_, written)| written.len() <= 24 && written.chars().all(char::is_alphabetic));

    let mut topic = open
        .filter(|topic| topic.goes_on_with(&words))
        .unwrap_or(Open { source: message, ..Open::default() });
    topic.count(words);
    db.run(
        "REPLACE INTO topics (chat, event, last, messages, words) VALUES (?, ?, ?, ?, ?)",
        params![chat.0, topic.source.0, message.0, topic.messages, Json(topic.vocabulary)],
    )
}
