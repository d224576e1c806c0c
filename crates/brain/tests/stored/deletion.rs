//! After a deletion, no file has a word of the chat.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use loompad_protocol::{Body, ChatId, NativeRecord, Remains};
use loompad_store::{Durability, Error, NewEvent, Store};
use serde_json::json;

use crate::sample::sample;
use crate::support::*;

const NONE: [PathBuf; 0] = [];

fn delete(project: &Project, chat: Tags) -> Remains {
    let deletion = project.delete_chat(0, ChatId(chat.chat.unwrap())).unwrap();
    project.purge().unwrap();
    deletion.remains
}

/// This rests on SQLite, whose `secure_delete` must also zero what a page split leaves behind.
#[test]
fn no_word_stays_in_the_pages_that_a_chat_shared_with_another() {
    for seed in 0..cases(4) {
        let (project, mut rng) = (Project::new(), Rng::with_seed(seed));
        let chats = [project.start_chat(), project.start_chat()];
        let mut transaction = project.begin(0, Durability::Crash).unwrap();
        for _ in 0..600 {
            let (chat, word) = [(1, "aardvark"), (2, "quokka")][rng.usize(..2)];
            let text = format!("{word}{} ", rng.u16(..)).repeat(rng.usize(1..12));
            let body = match rng.bool() {
                true => json!({ "kind": "message", "role": "user", "text": text }),
                false => {
                    json!({ "kind": "file_edit", "path": text, "change": "added", "diff": "" })
                }
            };
            let body = serde_json::from_value(body).unwrap();
            transaction.append(NewEvent::in_chat(ChatId(chat), body)).unwrap();
        }
        transaction.commit().unwrap();

        delete(&project, chats[1]);

        assert_eq!(project.files_with("quokka"), NONE, "seed {seed}");
        assert_eq!(project.check().inconsistencies, [""; 0]);
    }
}

#[test]
fn no_table_keeps_a_row_of_a_chat_whatever_happened_in_it() {
    let project = sample();
    for chat in project.chats().unwrap() {
        project.delete_chat(0, chat.id).unwrap();
        assert_eq!(project.tables_with(chat.id.0), ["events"]);
    }
    project.purge().unwrap();
    assert_eq!([project.files_with("heron"), project.files_with("formatter")], [NONE; 2]);
}

#[test]
fn its_memories_leave_the_packets_and_look_ups_of_other_chats() {
    let project = Project::new();
    let [doomed, other] = [project.start_chat(), project.start_chat()];
    let memory = project.remember(doomed, "The \"quokka\" is port 7.\nAsk the quokka first.");
    project.remember(other, "The aardvark stays.");
    let packet = project.new_packet(2, "quokka aardvark");
    assert!(packet.receipt.memories.iter().any(|id| id.0 == memory.0));
    let text = format!("{}{}", packet.text, "padding ".repeat(2_000));
    let sent = project.add(
        other,
        json!({ "kind": "packet_prepared", "packet": text, "receipt": packet.receipt }),
    );
    project.add(other, json!({
        "kind": "tool_result", "call": "c", "tool": "other", "name": "mcp__loom__recall", "input": "port",
        "status": "succeeded", "output": json!({ "text": packet.text }).to_string(),
    }));

    assert_eq!(delete(&project, doomed).told, [ChatId(2)]);

    assert_eq!(project.files_with("quokka"), NONE);
    let Body::PacketPrepared { packet, .. } = project.event(sent).unwrap().unwrap().body else {
        panic!("it should still be a packet")
    };
    assert!(packet.contains("The aardvark stays.") && packet.contains("went with its chat"));
}

#[test]
fn copies_from_a_migration_or_a_crash_go_too() {
    let project = Project::new();
    let chat = project.start_chat();
    fs::create_dir(project.folder.path().join("scratch-x")).unwrap();
    for name in ["log.v1.db", "log.v1.db-wal", "scratch-x/log.db", "artifacts/ab.part"] {
        fs::write(project.folder.path().join(name), "quokka").unwrap();
    }

    delete(&project, chat);

    assert_eq!(project.files_with("quokka"), NONE);
}

#[test]
fn what_remains_is_listed() {
    let project = Project::new();
    let chats = [(); 4].map(|()| project.start_chat());
    for (fork, from) in [(1, 1), (3, 2)] {
        project.add(chats[fork], json!({ "kind": "chat_forked", "from": from, "through": 1 }));
    }
    for (chat, epoch, session) in [(0, 1, "lost"), (0, 2, "present"), (1, 1, "the fork's")] {
        let seat = Tags { agent: Some("claude"), ..chats[chat] };
        project.add(seat, json!({ "kind": "session_started", "epoch": epoch, "session": session }));
    }
    let record = |session: &str| NativeRecord { agent: "claude".into(), session: session.into() };
    let (forks, sessions) = (vec![ChatId(2), ChatId(4)], vec![record("lost"), record("present")]);
    assert_eq!(delete(&project, chats[0]), Remains { forks, sessions, ..Remains::default() });
}

#[test]
fn a_reader_that_keeps_the_words_in_the_wal_is_an_error() {
    let project = Project::new();
    let chat = project.start_chat();
    project.say(chat, "quokka");
    let reader = Store::open(project.folder.path()).unwrap();
    let reading = reader.begin(0, Durability::Crash).unwrap();
    reader.chats().unwrap();

    project.delete_chat(0, ChatId(1)).unwrap();
    assert!(matches!(project.purge(), Err(Error::Busy)));

    drop(reading);
    project.purge().unwrap();
    assert_eq!(project.files_with("quokka"), NONE);
}
