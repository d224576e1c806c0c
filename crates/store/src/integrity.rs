//! Reading all of a store, to find damage before a turn does.

use std::collections::HashSet;
use std::fs;

use loompad_protocol::{Attachment, Body, Event, Integrity, Role};
use sha2::{Digest, Sha256};

use crate::sql::Sql;
use crate::{Result, Store};

/// How many faults of each sort are named.
const NAMED: usize = 10;

impl Store {
    /// It takes time in proportion to the log, so it is for a store that no actor waits on.
    pub fn check(&self) -> Integrity {
        let mut found = Integrity::default();
        let sql = format!("PRAGMA integrity_check({NAMED})");
        let pages = self.db.all(&sql, [], |row| row.get::<_, String>(0));
        found.inconsistencies = pages.unwrap_or_else(|error| vec![error.to_string()]);
        found.inconsistencies.retain(|verdict| verdict != "ok");
        if let Err(error) = self.check_events(&mut found) {
            note(&mut found.damage, format!("the log cannot be read to its end: {error}"));
        }
        found
    }

    fn check_events(&self, found: &mut Integrity) -> Result<()> {
        let mut files = HashSet::new();
        let mut statement = self.db.prepare("SELECT * FROM live_events ORDER BY id")?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            found.events += 1;
            let id: i64 = row.get("id")?;
            let artifact: Option<String> = row.get("artifact")?;
            if let Some(hash) = artifact
                && self.artifacts.read(&hash).is_ok_and(|content| !has_hash(&content, &hash))
            {
                note(&mut found.damage, format!("event {id}: artifact {hash} has changed"));
                continue;
            }
            let event = match self.whole_event(row) {
                Ok((event, _)) => event,
                Err(error) => {
                    note(&mut found.damage, format!("event {id}: {error}"));
                    continue;
                }
            };
            if let Some(fault) = self.check_derived(&event) {
                note(&mut found.inconsistencies, format!("event {id}: {fault}"));
            }
            let Body::Message { attachments, .. } = event.body else { continue };
            for file @ Attachment { name, hash, .. } in &attachments {
                let path = self.attachment_path(file);
                if files.insert(path.clone()) && !fs::read(path).is_ok_and(|it| has_hash(&it, hash))
                {
                    note(
                        &mut found.attachments,
                        format!("event {id}: {name} is gone or has changed"),
                    );
                }
            }
        }
        Ok(())
    }

    /// Looks for the row that an event of its kind always leaves.
    fn check_derived(&self, event: &Event) -> Option<String> {
        let (table, column, key) = match (&event.body, event.chat) {
            (Body::MemoryAdded { .. }, _) => ("memories", "id", event.id.0),
            (Body::ChatCreated { .. }, Some(chat)) => ("chats", "id", chat.0),
            (Body::Pinned { .. }, Some(_)) => ("pins", "id", event.id.0),
            (Body::RunStarted { .. }, Some(_)) => ("runs", "id", event.id.0),
            (Body::TreeChanged(_), Some(_)) => ("changes", "id", event.id.0),
            (Body::Message { role: Role::User, .. }, Some(_)) => {
                ("statements", "event", event.id.0)
            }
            _ => return None,
        };
        match self.db.value::<bool>(&format!("SELECT true FROM {table} WHERE {column} = ?"), [key])
        {
            Ok(Some(_)) => None,
            Ok(None) => Some(format!("the table {table} lacks it")),
            Err(error) => Some(error.to_string()),
        }
    }
}

fn has_hash(content: &[u8], hash: &str) -> bool {
    hex::encode(Sha256::digest(content)) == hash
}

fn note(faults: &mut Vec<String>, fault: String) {
    if faults.len() < NAMED {
        faults.push(fault);
    }
}
