//! What holds for every format.

use loompad_protocol::Code;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Session, sample, story, try_story};

/// Those that an agent writes a line at a time, and then the others.
const LIVE: [&str; 3] = ["claude-2.1.358.jsonl", "codex-0.177.4.jsonl", "codex-0.77.0.jsonl"];
const OTHERS: [&str; 3] = ["codex-0.20.0.jsonl", "opencode-1.19.5.json", "opencode-2.2.5.json"];

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for clean in LIVE.into_iter().chain(OTHERS).map(sample) {
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            format!("\n \n{}\n", clean.replace('\n', "\n\t\r\n")),
            clean.trim_end().to_owned(),
        ];
        for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(story(saved), story(&clean));
        }
    }
}

#[test]
fn a_last_line_that_is_still_being_written_changes_nothing() {
    let unfinished =
        r#"{"type":"user","n":-1.5e3,"ok":true,"text":"\ud83d\ude00 \"é\"","more":[null]}"#;
    for clean in LIVE.map(sample) {
        for length in 0..unfinished.len() {
            let live = [clean.as_bytes(), &unfinished.as_bytes()[..length]].concat();
            assert_eq!(story(live), story(&clean), "cut after {length} bytes");
        }
    }
}

#[test]
fn a_compressed_file_is_read_to_its_last_frame_or_refused_as_invalid() {
    let clean = sample(LIVE[0]);
    let frames = clean.as_bytes().chunks(5_000).map(|part| zstd::encode_all(part, 0).unwrap());
    let packed = frames.collect::<Vec<_>>().concat();

    assert_eq!(story(&packed), story(&clean));
    assert_eq!(try_story(&packed[..packed.len() - 9]).unwrap_err().code, Code::Invalid);
}

#[test]
fn a_message_that_has_lost_its_text_is_refused() {
    for clean in LIVE.into_iter().chain(OTHERS).map(sample) {
        let spoiled =
            clean.replace(r#""second words""#, "null").replace(r#""first words""#, "null");
        let problem = try_story(spoiled.replace(r#""kept words""#, "null")).unwrap_err();
        assert!(problem.message.ends_with("the message has no text"), "{problem}");
    }
}

/// Puts `odd` in the place of the value that `path` leads to.
fn spoil(value: &mut Value, path: &[Index], odd: Value) {
    let inner = path.first().and_then(|step| {
        let inner: Vec<_> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => return None,
        };
        let place = step.index(inner.len().max(1));
        inner.into_iter().nth(place).map(|inner| spoil(inner, &path[1..], odd.clone()))
    });
    if inner.is_none() {
        *value = odd;
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn readings_along_the_way_add_up_to_one_reading(name in select(&LIVE[..]), cuts: [Index; 3]) {
        // A rewind takes back what an earlier reading has told already.
        let whole: String = sample(name).split_inclusive('\n').filter(|it| !it.contains("abandoned")).collect();
        let mut cuts = cuts.map(|cut| whole.len() / 3 + cut.index(whole.len() * 2 / 3));
        cuts.sort();
        let mut session = Session::default();

        let pieces = cuts.into_iter().chain([whole.len()]).map(|cut| session.news(&whole.as_bytes()[..cut]));

        // A reading that ends between a call and its result takes the call for cut off.
        let deeds = |told: String| {
            let is_final = |line: &&str| !line.starts_with("title") && !line.contains("Cancelled");
            told.lines().filter(is_final).collect::<Vec<_>>().join("\n")
        };
        prop_assert_eq!(deeds(pieces.collect()), deeds(story(&whole)));
    }

    #[test]
    fn a_value_of_any_type_in_any_place_is_read_or_refused(
        name in select([LIVE, OTHERS].concat()),
        path in proptest::collection::vec(any::<Index>(), 2..8),
        odd in select(vec![json!(null), json!(-1e300), json!(u64::MAX), json!(""), json!([[]]), json!({})]),
    ) {
        let text = sample(name);
        let mut rows: Value = serde_json::Deserializer::from_str(&text).into_iter::<Value>().flatten().collect();
        spoil(&mut rows, &path, odd);

        if let Err(problem) = try_story(crate::support::lines(rows.as_array().unwrap())) {
            prop_assert!(problem.message.starts_with("cannot read the file"), "{problem}");
        }
    }
}
