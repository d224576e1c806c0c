use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use loompad_brain::{Budget, MemoryNews, Recipient, assemble};
use loompad_protocol::{ChatId, Event, EventId, EventQuery, Packet, Preview, RunId};
use loompad_store::{Destination, Durability, Error, Export, ExportReader, NewEvent, Store};
use regex::Regex;
use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

/// A store in a scratch folder.
pub struct Project {
    pub store: Store,
    pub folder: TempDir,
}

/// Where an event goes.
#[derive(Clone, Copy, Default)]
pub struct Tags {
    pub chat: Option<i64>,
    pub agent: Option<&'static str>,
    pub run: Option<EventId>,
}

impl Deref for Project {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Project {
    /// As the first command in a folder leaves it.
    pub fn new() -> Self {
        let project = Self::open(tempfile::tempdir().unwrap());
        project.add(
            Tags::default(),
            json!({ "kind": "tree_located", "tree": "main", "path": "/tree" }),
        );
        project
    }

    pub fn open(folder: TempDir) -> Self {
        Self { store: Store::open(folder.path()).unwrap(), folder }
    }

    pub fn add(&self, Tags { chat, agent, run }: Tags, body: Value) -> EventId {
        let event = NewEvent {
            chat: chat.map(ChatId),
            agent: agent.map(Into::into),
            run: run.map(|run| RunId(run.0)),
            body: serde_json::from_value(body.clone()).unwrap_or_else(|it| panic!("{it}: {body}")),
        };
        let ts = 1_800_000_000_000 + 1_000 * self.head().unwrap().0;
        let mut transaction = self.begin(ts, Durability::Crash).unwrap();
        let id = transaction.append(event).unwrap().id;
        transaction.commit().unwrap();
        id
    }

    pub fn start_chat(&self) -> Tags {
        let chat = Tags { chat: Some(self.next_chat_id().unwrap().0), ..Tags::default() };
        self.add(chat, json!({ "kind": "chat_created", "tree": "main", "folder": "" }));
        chat
    }

    pub fn say(&self, chat: Tags, text: &str) -> EventId {
        self.add(chat, json!({ "kind": "message", "role": "user", "text": text }))
    }

    pub fn remember(&self, tags: Tags, text: &str) -> EventId {
        self.add(tags, json!({ "kind": "memory_added", "note": note(text) }))
    }

    pub fn all_events(&self) -> Vec<Event> {
        let (since, limit) = (Some(EventId(0)), Some(1_000));
        self.events(&EventQuery { since, limit, ..EventQuery::default() }).unwrap()
    }

    /// The texts of the memories that an agent could be told.
    pub fn knowledge(&self) -> Vec<String> {
        let memories = self.memories().unwrap().into_iter().filter(|it| it.is_current(0));
        memories.map(|memory| memory.note.text).collect()
    }

    /// What a new session would be told before `text`.
    pub fn preview(&self, chat: i64, text: &str) -> Preview {
        let recipient = Recipient {
            chat: ChatId(chat),
            binding: None,
            role: None,
            branch: None,
            request: None,
            request_text: text,
            may_condense: false,
            has_tools: true,
            instructions: &[],
            memory: &MemoryNews::find(self, ChatId(chat), None, text, 0).unwrap(),
            budget: Budget::new(Budget::DEFAULT_TARGET, None, None),
        };
        assemble(self, &recipient).unwrap()
    }

    /// Without this store's folder in the paths of attachments.
    pub fn new_packet(&self, chat: i64, text: &str) -> Packet {
        let Preview::Ready(packet) = self.preview(chat, text) else { panic!("it was held") };
        Packet { text: packet.text.replace(self.folder.path().to_str().unwrap(), ""), ..packet }
    }

    pub fn export_text(&self, chat: Option<i64>) -> String {
        let mut export = Export::new(self, "sample", chat.map(ChatId)).unwrap();
        std::iter::from_fn(|| export.next_page(self).unwrap()).collect()
    }

    pub fn export(&self, chat: Option<i64>) -> Vec<Value> {
        parse_lines(&self.export_text(chat))
    }

    /// The new chats, or else the number of the line at fault.
    pub fn import(&self, lines: &[Value]) -> Result<Vec<ChatId>, (usize, Error)> {
        let destination = Destination { tree: "main".into(), top: "/tree".into() };
        let mut reader = ExportReader::new(self, destination, 1_900_000_000_000).unwrap();
        for (number, line) in (1..).zip(lines) {
            reader.take(line.clone()).map_err(|error| (number, error))?;
        }
        reader.finish().map(|loaded| loaded.chats).map_err(|error| (lines.len(), error))
    }

    /// Past the store, for what it does not show.
    pub fn database(&self) -> Connection {
        Connection::open(self.folder.path().join("log.db")).unwrap()
    }

    /// The tables that have a row of this chat.
    pub fn tables_with(&self, chat: i64) -> Vec<String> {
        let db = self.database();
        let sql = "SELECT it.name FROM sqlite_schema AS it, pragma_table_info(it.name) AS field
                   WHERE it.type = 'table' AND field.name = 'chat' ORDER BY 1";
        let mut tables = db.prepare(sql).unwrap();
        let has_row = |table: &String| {
            db.prepare(&format!("SELECT 1 FROM {table} WHERE chat = ?"))
                .unwrap()
                .exists([chat])
                .unwrap()
        };
        tables.query_map([], |row| row.get(0)).unwrap().flatten().filter(has_row).collect()
    }

    pub fn files_with(&self, needle: &str) -> Vec<PathBuf> {
        let has_it = |file: &PathBuf| {
            fs::read(file).unwrap().windows(needle.len()).any(|it| it == needle.as_bytes())
        };
        files_in(self.folder.path()).into_iter().filter(has_it).collect()
    }
}

/// How many seeds a random test tries. `LOOM_FUZZ_CASES` asks for more.
pub fn cases(usual: u64) -> u64 {
    std::env::var("LOOM_FUZZ_CASES").map_or(usual, |it| it.parse().unwrap())
}

pub fn note(text: &str) -> Value {
    json!({ "kind": "constraint", "text": text, "entities": [], "scope": "project", "author": "user", "confidence": 0.8 })
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

/// Gives the lines the checksums that the manual describes, as someone who forges a file would.
pub fn sealed(mut lines: Vec<Value>) -> Vec<Value> {
    let (mut checksum, point) = (String::new(), Regex::new(r"(\d)\.0([,}\]])").unwrap());
    for line in lines.iter_mut().filter(|line| line.is_object()) {
        line.as_object_mut().unwrap().remove("sha256");
        line.sort_all_objects();
        let json = point.replace_all(&line.to_string(), "$1$2").into_owned();
        checksum = hex::encode(Sha256::digest(format!("{checksum}{json}")));
        line["sha256"] = checksum.clone().into();
    }
    lines
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
