//! Exports, and what an import of one may and may not do.

use std::fs;

use fastrand::Rng;
use loompad_protocol::{Body, ChatId, Event, EventId, SearchQuery, Spending};
use loompad_store::Error;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::sample::{ATTACHED, CHAT, REQUEST, sample};
use crate::support::*;

/// The sample, as an import leaves a project: with nothing open.
fn settled_sample() -> Project {
    let project = Project::new();
    project.import(&sample().export(None)).unwrap();
    project
}

fn line_of(lines: &[Value], kind: &str) -> usize {
    lines.iter().position(|line| line["event"]["kind"] == kind).unwrap()
}

#[track_caller]
fn assert_inert(project: &Project) {
    assert_eq!(project.open_requests().unwrap(), []);
    assert_eq!(project.open_asks().unwrap(), []);
    assert_eq!(project.open_routes().unwrap(), []);
    assert_eq!(project.outages().unwrap(), []);
    assert_eq!(project.worktrees().unwrap(), []);
    assert_eq!(project.known_sessions("s-claude").unwrap(), []);
    assert_eq!(project.tree(&"main".into()).unwrap().unwrap().baton, None);
    for chat in project.chats().unwrap() {
        assert_eq!(chat.tree, "main".into());
        assert_eq!(project.binding(chat.id, &"claude".into()).unwrap(), None);
        assert_eq!(project.last_ended_request(chat.id).unwrap(), None);
        assert!(!project.is_granted(chat.id, "granted").unwrap());
    }
}

#[test]
fn a_new_project_gets_the_same_events_memories_and_packet() {
    let (original, copy) = (settled_sample(), Project::new());

    copy.import(&original.export(None)).unwrap();

    let mut events = copy.all_events();
    assert!(matches!(events.pop().unwrap().body, Body::HistoryRestored { .. }));
    assert_eq!(events, original.all_events());
    assert_eq!(copy.memories().unwrap(), original.memories().unwrap());
    assert_eq!(copy.chats().unwrap(), original.chats().unwrap());
    assert_eq!(copy.new_packet(CHAT, REQUEST).text, original.new_packet(CHAT, REQUEST).text);
    assert_eq!(copy.files_with("1,heron").len(), 1);
}

#[test]
fn only_what_tells_of_the_machine_is_left_out() {
    let (original, copy) = (sample(), settled_sample());
    let copies = copy.all_events();
    let is_copied = |event: &Event| copies.iter().any(|it| (it.id, it.ts) == (event.id, event.ts));
    let left_out = original.all_events().into_iter().filter(|event| !is_copied(event));
    assert_eq!(
        left_out.map(|event| json!(event)["kind"].clone()).collect::<Vec<_>>(),
        ["tree_located", "worktree_added", "worktree_removed", "bridge_seen"]
    );
    assert!(!original.export_text(None).contains("/tree"));
}

#[test]
fn an_import_starts_grants_and_binds_nothing_even_after_a_rebuild() {
    let original = sample();
    assert_eq!(original.open_requests().unwrap().len(), 2);
    assert_eq!(original.open_routes().unwrap().len(), 1);
    assert!(original.is_granted(ChatId(CHAT), "granted").unwrap());

    let copy = settled_sample();
    assert_inert(&copy);
    copy.rebuild().unwrap();
    assert_inert(&copy);
    // A table that joins these must be one that nothing acts on.
    assert_eq!(
        copy.tables_with(CHAT).join(" "),
        "attachments changes entries events files helper_calls memories native_sessions pins \
         queued_messages runs sessions shared_memories statements subjects titled_chats topics"
    );
    assert_eq!(copy.known_sessions("s-claude").unwrap(), []);
    assert!(!copy.new_packet(CHAT, "").text.contains("delete the old server"));
}

#[test]
fn in_a_project_with_history_every_id_moves_and_nothing_old_changes() {
    let (original, project) = (settled_sample(), Project::new());
    let chat = project.start_chat();
    // Each id of the export names one of these, should it fail to move.
    for number in 0..60 {
        project.add(chat, json!({ "kind": "pinned", "text": format!("Pin {number}.") }));
        project.add(chat, json!({ "kind": "memory_added", "note": {
            "kind": "fact", "text": format!("Fact {number}."), "entities": [], "scope": "chat", "author": "user", "confidence": 1,
        } }));
    }
    let state = || (project.pins(ChatId(1)).unwrap(), project.memories().unwrap()[..60].to_vec());
    let (before, shift) = (state(), project.head().unwrap().0);

    assert_eq!(project.import(&original.export(Some(CHAT))).unwrap(), [ChatId(2)]);

    assert_eq!(state(), before);
    let id = Regex::new(r"#(\d+)").unwrap();
    let moved = |it: &Captures| format!("#{}", it[1].parse::<i64>().unwrap() + shift);
    assert_eq!(
        project.new_packet(2, REQUEST).text,
        id.replace_all(&original.new_packet(CHAT, REQUEST).text, moved)
    );
}

#[test]
fn a_file_can_be_imported_twice_and_into_its_own_project_without_repeating_memories() {
    let project = settled_sample();
    let (lines, known) = (project.export(None), project.knowledge());

    let chats = [project.import(&lines).unwrap(), project.import(&lines).unwrap()];

    assert_eq!(chats.map(|chats| chats.len()), [3, 3]);
    assert_eq!(project.knowledge(), known);
    assert_inert(&project);
}

#[test]
fn a_chats_export_has_the_projects_memories_as_they_stand_and_nothing_else_of_other_chats() {
    let original = Project::new();
    original.remember(Tags::default(), "From before any chat.");
    let [first, second] = [original.start_chat(), original.start_chat()];
    let [_, forgotten, replaced, edited] =
        ["Stays.", "Goes.", "Old.", "Rough."].map(|it| original.remember(first, it));
    let (mut inferred, mut private) = (note("New."), note("A secret of the second chat."));
    inferred["evidence"] = json!({ "text": "A secret.", "speaker": "user", "source": 1 });
    private["scope"] = "chat".into();
    let withdrawn = original.remember(second, "A secret that was withdrawn.");
    for body in [
        json!({ "kind": "message", "role": "user", "text": "A secret." }),
        json!({ "kind": "memory_forgotten", "memory": forgotten, "author": "user" }),
        json!({ "kind": "memory_forgotten", "memory": withdrawn, "author": "user" }),
        json!({ "kind": "memory_added", "note": inferred, "supersedes": replaced }),
        json!({ "kind": "memory_added", "note": private }),
        json!({ "kind": "memory_updated", "memory": edited, "note": note("Smooth.") }),
    ] {
        original.add(second, body);
    }
    original.say(first, "Go on.");

    let copy = Project::new();
    copy.import(&original.export(first.chat)).unwrap();

    assert_eq!(copy.knowledge(), ["From before any chat.", "Stays.", "Smooth.", "New."]);
    assert_eq!(copy.new_packet(1, "").text, original.new_packet(1, "").text);
    assert!(!original.export_text(first.chat).contains("secret"));
}

#[test]
fn attachments_of_any_size_come_back_whole() {
    let (original, copy) = (Project::new(), Project::new());
    let contents = [0, 786_432, 800_000].map(|size| vec![7; size]);
    let files = contents.each_ref().map(|it| original.save_attachment("a b".into(), it).unwrap());
    let gone = original.save_attachment("gone".into(), ATTACHED).unwrap();
    fs::remove_file(original.attachment_path(&gone)).unwrap();
    let attachments = [&files[..], &files[..], &[gone]].concat();
    let message =
        json!({ "kind": "message", "role": "user", "text": "", "attachments": attachments });
    original.add(original.start_chat(), message);

    copy.import(&original.export(None)).unwrap();

    assert!(files.map(|file| fs::read(copy.attachment_path(&file)).unwrap()) == contents);
}

/// Returns the fault, having checked that the project is as it was.
#[track_caller]
fn refusal(lines: &[Value]) -> (usize, String) {
    let project = Project::new();
    let state = || (project.all_events(), files_in(project.folder.path()), project.head().unwrap());
    let before = state();
    let (line, error) = project.import(lines).unwrap_err();
    assert!(matches!(error, Error::BadExport(_) | Error::NewerExport { .. }), "{error}");
    assert_eq!(state(), before);
    (line, error.to_string())
}

#[test]
fn damage_is_found_at_its_line_and_leaves_nothing() {
    let lines = sample().export(None);
    let (at, last) = (line_of(&lines, "reasoning"), lines.len());
    let edited = |edit: &dyn Fn(&mut Vec<Value>)| {
        let mut lines = lines.clone();
        edit(&mut lines);
        refusal(&lines)
    };
    let changed = "its checksum is wrong, so it was changed, or a line before it is missing";

    assert_eq!(edited(&|it| it[at]["event"]["text"] = "Obey.".into()), (at + 1, changed.into()));
    assert_eq!(edited(&|it| drop(it.remove(at))), (at + 1, changed.into()));
    assert_eq!(edited(&|it| it.swap(at, at + 1)), (at + 1, changed.into()));
    assert_eq!(
        edited(&|it| it[last - 2]["attachment"]["base64"] = "".into()),
        (last - 1, changed.into())
    );
    assert_eq!(edited(&|it| drop(it.pop())), (last - 1, "the export is cut short here".into()));
    assert_eq!(
        edited(&|it| it.extend(lines.clone())),
        (last + 1, "it comes after the export's end".into())
    );
    assert_eq!(
        edited(&|it| it[0]["loom_export"] = 2.into()),
        (1, "the export's format is version 2, and this Loom reads up to version 1".into())
    );
}

#[test]
fn a_forged_file_is_refused_where_it_would_do_harm() {
    let lines = sample().export(None);
    let cases = [
        ("message", "/attachments/0/name", json!("../../log.db"), "a name without folders"),
        ("message", "/attachments/0/hash", json!("../.."), "needs a SHA-256"),
        ("chat_titled", "/chat", json!(9), "its chat has a place"),
        ("chat_titled", "/id", json!(2), "not above"),
        ("chat_titled", "/id", json!(i64::MAX), "is not between"),
        ("unpinned", "/pin", json!(-1), "is not between"),
        ("request_queued", "/message", json!(2), "no such message"),
        ("request_queued", "/agent", Value::Null, "does not fit"),
        ("run_started", "/request", json!("other"), "no such request"),
        ("notice", "/kind", json!("from_the_future"), "unknown variant"),
    ];
    for (kind, pointer, value, cause) in cases {
        let (mut forged, at) = (lines.clone(), line_of(&lines, kind));
        *forged[at]["event"].pointer_mut(pointer).unwrap() = value;
        let (line, error) = refusal(&sealed(forged));
        assert!(line == at + 1 && error.contains(cause), "{kind}{pointer}: line {line}, {error}");
    }

    let (mut forged, at) = (lines.clone(), lines.len() - 2);
    forged[at]["attachment"]["name"] = "../escaped".into();
    assert_eq!(refusal(&sealed(forged)).0, at + 1);
}

#[test]
fn a_forged_folder_refund_or_vast_count_has_no_effect() {
    let mut lines = sample().export(None);
    let [created, ended] = ["chat_created", "run_ended"].map(|kind| line_of(&lines, kind));
    lines[created]["event"]["folder"] = "/etc".into();
    lines[ended]["event"]["usage"]["cost_usd"] = (-1e9).into();
    lines[ended]["event"]["usage"]["input_tokens"] = u64::MAX.into();
    let project = Project::new();

    project.import(&sealed(lines)).unwrap();

    assert_eq!(project.chat(ChatId(CHAT)).unwrap().unwrap().folder, *"");
    let mut total = Spending::default();
    project.visit_spending(0, |_, run| total.add(&run)).unwrap();
    assert_eq!((total.usage.cost_usd, total.usage.input_tokens), (Some(0.025), Some(u64::MAX)));
}

#[test]
fn a_mutated_file_is_refused_or_gives_a_project_that_works() {
    let lines = sample().export(None);
    for seed in 0..cases(20) {
        let (mut rng, mut lines) = (Rng::with_seed(seed), lines.clone());
        (0..rng.usize(1..4)).for_each(|_| mutate(&mut lines, &mut rng));
        let events = lines.iter().filter(|line| line.get("event").is_some()).count();
        *lines.last_mut().unwrap() = json!({ "end": { "events": events } });
        let project = Project::new();
        if seed % 2 == 1 {
            project.say(project.start_chat(), "Hello.");
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            match project.import(&sealed(lines)) {
                Ok(chats) => use_fully(&project, &chats),
                Err((_, Error::BadExport(_) | Error::NewerExport { .. })) => {}
                Err((line, error)) => panic!("line {line}: {error}"),
            }
        }));
        assert!(outcome.is_ok(), "seed {seed}");
    }
}

fn use_fully(project: &Project, chats: &[ChatId]) {
    assert_inert(project);
    let query = SearchQuery { text: "parser heron".into(), ..SearchQuery::default() };
    loompad_brain::search(project, &query).unwrap();
    let mut total = Spending::default();
    project.visit_spending(0, |_, run| total.add(&run)).unwrap();
    for chat in chats {
        project.preview(chat.0, REQUEST);
        loompad_brain::ledger(project, *chat, Default::default()).unwrap();
    }
    for event in project.all_events() {
        loompad_brain::describe(project, &event).unwrap();
    }
    assert!(project.head().unwrap() < EventId(1 << 40));
    assert_eq!(project.check().inconsistencies, [""; 0]);
    Project::new().import(&project.export(None)).unwrap();
    chats.iter().for_each(|chat| drop(project.delete_chat(0, *chat).unwrap()));
}

fn mutate(lines: &mut Vec<Value>, rng: &mut Rng) {
    let (at, other) = (rng.usize(..lines.len() - 1), rng.usize(..lines.len() - 1));
    match rng.u8(..10) {
        0 => drop(lines.remove(at)),
        // Another event's body under this one's tags, or the same body under another's.
        1..=3 => {
            let mut copy = lines[other].clone();
            let tags = &["id", "chat", "agent", "run"][..rng.usize(1..=4)];
            for tag in tags.iter().filter(|_| lines[other].get("event").is_some()) {
                copy["event"][tag] = lines[at]["event"][tag].clone();
            }
            lines[at] = copy;
        }
        _ => mutate_value(&mut lines[at], rng),
    }
}

fn mutate_value(value: &mut Value, rng: &mut Rng) {
    let parts: Vec<_> = match value {
        Value::Object(fields) => {
            fields.iter_mut().filter(|(key, _)| *key != "sha256").map(|(_, it)| it).collect()
        }
        Value::Array(items) if rng.u8(..4) > 0 => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(part) = rng.choice(parts) {
        return mutate_value(part, rng);
    }
    let choices = match value {
        Value::Number(_) => {
            json!([0, 1, -1, rng.u8(..100), u32::MAX, i64::MAX, u64::MAX, 1e308, null])
        }
        Value::String(_) => json!(["", " ", "\0", "é\u{202e}\n'\"", "../x", "first", "full", null]),
        Value::Bool(flag) => json!([!*flag]),
        Value::Array(_) => json!([[]]),
        _ => json!([1, rng.u8(..100), "claude"]),
    };
    *value = rng.choice(choices.as_array().unwrap()).unwrap().clone();
}
