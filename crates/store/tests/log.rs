//! The log, and the state that is derived from it.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

use std::fs;

use loompad_protocol::{Body, ChatId, Event, EventId, EventQuery, Role, RunId};
use loompad_store::{Durability, Error, NewEvent, Reading, Store};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use tempfile::TempDir;

struct Log {
    store: Store,
    folder: TempDir,
}

impl Log {
    /// With the chats 1 and 2.
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = Self { store: Store::open(folder.path()).unwrap(), folder };
        log.add(1, None, json!({ "kind": "tree_located", "tree": "main", "path": "/tree" }));
        for chat in [1, 2] {
            log.add(chat, None, json!({ "kind": "chat_created", "tree": "main", "folder": "" }));
        }
        log
    }

    fn add(&self, chat: i64, run: Option<RunId>, body: Value) -> Event {
        let event = NewEvent {
            run,
            ..NewEvent::in_chat(ChatId(chat), serde_json::from_value(body).unwrap())
        };
        let mut transaction =
            self.store.begin(self.store.head().unwrap().0, Durability::Crash).unwrap();
        let event = transaction.append(event.agent(&"a".into())).unwrap();
        transaction.commit().unwrap();
        event
    }

    fn say(&self, chat: i64, text: &str) -> Event {
        self.add(chat, None, json!(Body::said(Role::User, text)))
    }

    fn artifacts(&self) -> usize {
        self.folder.path().join("artifacts").read_dir().unwrap().count()
    }

    /// All that the store says of the present.
    fn state(&self) -> String {
        let store = &self.store;
        let mut spending = Vec::new();
        store.visit_spending(0, |ended, run| spending.push((ended, run))).unwrap();
        let of_chat = [1, 2].map(ChatId).map(|chat| {
            let runs = (
                store.last_run(chat),
                store.last_ended_request(chat),
                store.last_run_with_changes(chat),
            );
            (runs, store.pins(chat), store.binding(chat, &"a".into()), store.last_snapshot(chat))
        });
        let tree = store.tree(&"main".into());
        let open = (store.open_requests(), store.open_asks(), store.outages());
        format!("{:#?}", (store.chats(), tree, open, of_chat, spending))
    }
}

#[test]
fn a_message_that_was_read_ahead_has_the_same_statements() {
    let (reply, text) = ("1. SQLite\n2. Postgres\nWhich?", "The second one. Never drop a table.");
    let statements = |reading: Option<Reading>| {
        let log = Log::new();
        log.add(1, None, json!(Body::said(Role::Assistant, reply)));
        let mut transaction = log.store.begin(0, Durability::Crash).unwrap();
        let message = NewEvent::in_chat(ChatId(1), Body::said(Role::User, text));
        let id = transaction.append_at(0, message, reading.as_ref()).unwrap().id;
        log.store.statements(id).unwrap()
    };

    let unread = statements(None);

    assert_eq!(unread[0].entry.about.as_ref().unwrap().text, "2. Postgres");
    assert_eq!(statements(Some(Reading::new(text, reply))), unread);
    assert_eq!(statements(Some(Reading::new(text, "Another reply."))), unread);
}

#[test]
fn a_large_event_is_one_artifact_and_reads_back_whole() {
    let log = Log::new();
    let text = "naïve ".repeat(10_000);
    let events = [log.say(1, &text), log.say(2, &text)];

    assert_eq!(log.artifacts(), 1);
    assert_eq!(events.clone().map(|it| log.store.event(it.id).unwrap().unwrap()), events);

    log.store.delete_chat(0, ChatId(1)).unwrap();
    log.store.purge().unwrap();
    assert_eq!(log.store.event(events[1].id).unwrap().as_ref(), Some(&events[1]));
    log.store.delete_chat(0, ChatId(2)).unwrap();
    log.store.purge().unwrap();
    assert_eq!(log.artifacts(), 0);
}

#[test]
fn a_missing_artifact_is_an_error_and_never_a_shortened_text() {
    let log = Log::new();
    let event = log.say(1, &"x ".repeat(10_000));
    fs::remove_dir_all(log.folder.path().join("artifacts")).unwrap();
    assert!(matches!(log.store.event(event.id), Err(Error::Artifact { .. })));
}

#[test]
fn a_transaction_that_is_dropped_leaves_nothing() {
    let log = Log::new();
    let before = (log.state(), log.store.head().unwrap());
    let mut transaction = log.store.begin(0, Durability::PowerLoss).unwrap();
    transaction
        .append(NewEvent::in_chat(ChatId(1), Body::said(Role::User, "x ".repeat(10_000))))
        .unwrap();
    drop(transaction);
    assert_eq!((log.state(), log.store.head().unwrap()), before);
    assert_eq!(log.artifacts(), 0);
}

#[test]
fn ids_are_not_reused_after_a_deletion() {
    let log = Log::new();
    let last = log.say(2, "gone").id;
    log.store.delete_chat(0, ChatId(2)).unwrap();
    assert!(log.say(1, "next").id > last);
    assert_eq!(log.store.next_chat_id().unwrap(), ChatId(3));
}

#[test]
fn pages_go_forward_from_since_and_back_from_the_end() {
    let log = Log::new();
    (0..6).for_each(|number| drop(log.say(number % 2 + 1, "hi")));
    let ids = |since: Option<i64>, before: Option<i64>| -> Vec<_> {
        let (since, before) = (since.map(EventId), before.map(EventId));
        let query = EventQuery { chat: Some(ChatId(2)), since, before, limit: Some(2) };
        log.store.events(&query).unwrap().iter().map(|event| event.id.0).collect()
    };
    assert_eq!([ids(Some(0), None), ids(None, None), ids(None, Some(7))], [[3, 5], [7, 9], [3, 5]]);
}

#[test]
fn captured_output_is_masked_and_the_users_own_text_is_not() {
    let log = Log::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let is_kept = |body| json!(log.add(1, None, body)).to_string().contains(&token);
    assert!(is_kept(json!(Body::said(Role::User, &token))));
    assert!(!is_kept(json!(Body::said(Role::Assistant, &token))));
    assert!(!is_kept(
        json!({ "kind": "stalled", "problem": { "code": "limited", "message": token } })
    ));
    assert!(!log.store.chat(ChatId(1)).unwrap().unwrap().title.contains(&token));
}

/// A turn of `steps` events. One that is cut short leaves its request open.
fn play_turn(log: &Log, chat: i64, steps: usize, failed: bool) {
    let message = log.say(chat, "Always test first.").id;
    let (request, run) = (format!("r{message}"), RunId(message.0 + 4));
    let error = failed.then(|| json!({ "code": "limited", "message": "Out.", "until": 9 }));
    let receipt = json!({ "since": 0, "through": run, "estimated_tokens": 0, "target": 0, "ceiling": 0, "exact": [], "shortened": [] });
    let bodies = [
        json!({ "kind": "request_queued", "request": request, "message": message, "options": { "mode": "edit" } }),
        json!({ "kind": "baton_taken", "tree": "main" }),
        json!({ "kind": "session_started", "epoch": message, "session": "s" }),
        json!({ "kind": "run_started", "request": request, "epoch": message, "mode": "edit", "snapshot": "before" }),
        json!({ "kind": "packet_prepared", "packet": "", "receipt": receipt }),
        json!({ "kind": "delivery", "state": "retained" }),
        json!({ "kind": "approval_asked", "tool": "shell", "subject": "ls", "grant": "g", "automatic": false }),
        json!({ "kind": "pinned", "text": request }),
        json!({ "kind": "compacted" }),
        json!({ "kind": "tree_changed", "cause": "run", "before": "before", "after": request, "files": [], "more": 0, "untracked": [] }),
        json!({ "kind": "run_ended", "request": request, "outcome": if failed { "failed" } else { "completed" }, "error": error, "usage": { "cost_usd": 0.5 } }),
    ];
    for (step, body) in bodies.into_iter().take(steps).enumerate() {
        log.add(chat, (step >= 3).then_some(run), body);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn rebuilding_from_the_log_gives_the_live_state(
        turns in prop::collection::vec((1..=2_i64, 0..16_usize, any::<bool>()), 1..8),
        deletes_one in any::<bool>(),
    ) {
        let log = Log::new();
        turns.into_iter().for_each(|(chat, steps, failed)| play_turn(&log, chat, steps, failed));
        if deletes_one {
            log.store.delete_chat(0, ChatId(2)).unwrap();
        }
        let live = log.state();
        log.store.rebuild().unwrap();
        prop_assert_eq!(log.state(), live);
    }
}
