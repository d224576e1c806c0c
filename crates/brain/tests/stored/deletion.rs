//! After a deletion, no file has a word of the chat.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use loompad_protocol::{Body, ChatId, NativeRecord, Remains, Role, SearchQuery};
use loompad_store::{Durability, Error, NewEvent, Replacement, Store};
use serde_json::json;

use crate::sample::sample;
use crate::support::*;

const NONE: [PathBuf; 0] = [];

fn delete(project: &Project, chat: Tags) -> Remains {
    let deletion = project.delete_chat(0, ChatId(chat.chat.unwrap())).unwrap();
    project.purge().unwrap();
    deletion.remains
}

/// In one transaction, so that the index has all of them in one segment.
fn say_all(project: &Project, messages: impl Iterator<Item = (i64, String)>) {
    let mut transaction = project.begin(0, Durability::Crash).unwrap();
    for (chat, text) in messages {
        transaction.append(NewEvent::in_chat(ChatId(chat), Body::said(Role::User, text))).unwrap();
    }
    transaction.commit().unwrap();
}

fn hits(project: &Project, text: &str) -> usize {
    let query = SearchQuery { text: text.to_owned(), chat: None, limit: Some(200) };
    loompad_brain::search(project, &query).unwrap().len()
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
fn a_long_chat_is_out_of_sight_at_once_and_erased_in_steps_while_another_goes_on() {
    let project = Project::new();
    let [_, other] = [project.start_chat(), project.start_chat()];
    say_all(&project, (0..1_200).map(|n| (1, format!("The quokka {n} stays in quokka{n}."))));
    project.delete_chat(0, ChatId(1)).unwrap();

    let mut steps = 0;
    while project.erase_some().unwrap() {
        let left = project.all_events().into_iter().filter(|it| it.chat == Some(ChatId(1)));
        assert_eq!(Vec::from_iter(left.map(|it| it.body)), [Body::ChatDeleted]);
        assert_eq!(hits(&project, "quokka"), 0);
        assert!(!project.export_text(None).contains("quokka"));
        assert_eq!(project.check().inconsistencies, [""; 0]);
        project.say(other, &format!("aardvark {steps}"));
        steps += 1;
    }
    project.purge().unwrap();

    assert!(steps > 5, "{steps}");
    assert_eq!((project.files_with("quokka"), hits(&project, "aardvark")), (Vec::new(), steps));
}

#[test]
fn a_few_words_leave_an_index_that_is_nearly_all_another_chats() {
    let project = Project::new();
    let chats = [project.start_chat(), project.start_chat()];
    let long = (0..1_000).map(|n| (2, format!("aardvark{n}")));
    say_all(&project, long.chain([(1, "quokka".to_owned())]));

    delete(&project, chats[0]);

    assert_eq!((project.files_with("quokka"), hits(&project, "aardvark7")), (Vec::new(), 1));
}

#[test]
fn a_rebuild_brings_back_nothing_of_a_chat_that_is_half_erased() {
    let project = Project::new();
    let chat = project.start_chat();
    say_all(&project, (0..600).map(|n| (1, format!("quokka {n}"))));
    project.remember(chat, "The quokka is port 7.");
    project.delete_chat(0, ChatId(1)).unwrap();
    project.erase_some().unwrap();

    let Project { store, folder } = project;
    drop(store);
    Replacement::rebuilt(folder.path()).unwrap().install().unwrap();
    let project = Project::open(folder);

    assert_eq!((project.knowledge().len(), hits(&project, "quokka")), (0, 0));
    project.purge().unwrap();
    assert_eq!(project.files_with("quokka"), NONE);
}

#[test]
fn no_table_keeps_a_row_of_a_chat_whatever_happened_in_it() {
    let project = sample();
    for chat in project.chats().unwrap() {
        project.delete_chat(0, chat.id).unwrap();
        project.purge().unwrap();
        assert_eq!(project.tables_with(chat.id.0), ["events"]);
    }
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
