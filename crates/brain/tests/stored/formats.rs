//! Each stored format that Loom has had is in `data/formats`, and must open whole for ever.
//!
//! `cargo xtask fixture` writes the sample in today's format, with what was read from it then.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use loompad_protocol::{Body, Integrity, SearchQuery};
use loompad_store::copy_store;
use serde_json::{Value, json};

use crate::sample::{CHAT, REQUEST, sample};
use crate::support::*;

const QUERIES: [&str; 4] = ["heron", "negative numbers", "日本", "src/parser.rs"];

/// What a packet must say, however it comes to be worded.
const TOLD: [&str; 6] = [
    "Keep the API frozen.",
    "Write the parser.",
    "Regexes are fine in tests.",
    "Also handle negative numbers.",
    "heron is undefined",
    "The port is 7421.",
];

fn fixture(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/formats/{version}"))
}

fn present_format() -> u32 {
    let project = Project::new();
    project.database().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

/// The kinds of events that a project lacks.
fn missing_kinds(project: &Project) -> Vec<String> {
    // Serde lists them when it meets one that it does not know.
    let error = serde_json::from_value::<Body>(json!({ "kind": "" })).unwrap_err().to_string();
    let mut kinds: BTreeSet<_> = error.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    assert!(kinds.contains("message"), "{error}");
    for event in project.all_events() {
        kinds.remove(json!(event)["kind"].as_str().unwrap());
    }
    Vec::from_iter(kinds)
}

fn reading(project: &Project) -> Value {
    let hits = QUERIES.map(|text| {
        let query = SearchQuery { text: text.into(), ..SearchQuery::default() };
        let hits = loompad_brain::search(project, &query).unwrap();
        assert!(!hits.is_empty(), "{text} is not found");
        hits.iter().map(|hit| hit.id).collect::<BTreeSet<_>>()
    });
    let memories = BTreeSet::from_iter(project.new_packet(CHAT, REQUEST).receipt.memories);
    let reading = json!({
        "events": project.all_events(),
        "chats": project.chats().unwrap(),
        "memories": project.memories().unwrap(),
        "hits": hits,
        "memories_in_packet": memories,
    });
    reading.to_string().parse().unwrap()
}

/// A later version may add fields, and nothing else.
fn assert_kept(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(fields), Value::Object(_)) => {
            fields
                .iter()
                .for_each(|(key, it)| assert_kept(it, &now[key], &format!("{path}/{key}")));
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (at, (then, now)) in then.iter().zip(now).enumerate() {
                assert_kept(then, now, &format!("{path}/{at}"));
            }
        }
        _ => assert_eq!(then, now, "at {path}"),
    }
}

#[test]
fn the_sample_has_every_kind_of_event() {
    assert_eq!(missing_kinds(&sample()), [""; 0], "add these to sample.rs");
}

#[test]
fn every_stored_format_opens_whole() {
    if env::var_os("LOOM_WRITE_FIXTURE").is_some() {
        write_fixture();
    }
    for version in 1..=present_format() {
        let (fixture, folder) = (fixture(version), tempfile::tempdir().unwrap());
        let read =
            |name| fs::read_to_string(fixture.join(name)).expect("run `cargo xtask fixture`");
        let expected: Value = read("expected.json").parse().unwrap();
        copy_store(&fixture, folder.path()).unwrap();

        let project = Project::open(folder);

        let events = expected["events"].as_array().unwrap().len() as u64;
        assert_eq!(project.check(), Integrity { events, ..Integrity::default() });
        assert_kept(&expected, &reading(&project), &format!("format {version}: "));
        let packet = project.new_packet(CHAT, REQUEST).text;
        assert_eq!(TOLD.iter().find(|words| !packet.contains(*words)), None, "{packet}");
        // Its derived tables must say what today's would, or it needs a migration.
        project.rebuild().unwrap();
        assert_eq!(project.new_packet(CHAT, REQUEST).text, packet);

        let imported = Project::new();
        imported.import(&parse_lines(&read("export.jsonl"))).unwrap();
        assert_eq!(imported.memories().unwrap(), project.memories().unwrap());
    }
}

fn write_fixture() {
    let (project, folder) = (sample(), fixture(present_format()));
    assert_eq!(missing_kinds(&project), [""; 0], "add these to sample.rs");
    project.purge().unwrap();
    _ = fs::remove_dir_all(&folder);
    copy_store(project.folder.path(), &folder).unwrap();
    fs::write(folder.join("expected.json"), format!("{:#}\n", reading(&project))).unwrap();
    fs::write(folder.join("export.jsonl"), project.export_text(None)).unwrap();
}
