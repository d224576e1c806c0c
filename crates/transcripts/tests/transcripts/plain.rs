use std::io::Write;

use insta::assert_snapshot;
use loompad_protocol::{Code, limits};
use tempfile::NamedTempFile;

use crate::support::{story, story_at, try_story};

const FIRST: &str = r#"{"type":"user","text":"hi"}"#;

#[test]
fn a_tool_row_becomes_a_result_that_failed_by_its_exit_code() {
    let row = r#"{"type":"tool","name":"Bash","input":{"command":"ls"},"exit_code":2}"#;
    assert_snapshot!(story(format!("{FIRST}\n{row}\n{{\"type\":\"system\"}}")), @r#"
    user: "hi"
    Shell Failed Some(2): {"command":"ls"} -> ""
    unknown: system
    "#);
}

#[test]
fn rows_read_the_same_as_other_programs_write_them() {
    let tool = |code| format!(r#"{{"type":"tool","name":"shell","exit_code":{code}}}"#);
    let plain = story(format!("{FIRST}\n{}", tool("100")));

    for text in [
        format!("[\n  {FIRST},\n  {}\n]", tool("100")),
        format!("{FIRST}\n{}", tool("100")).replace('{', "{\n  "),
        format!("{FIRST}\n{}", tool("100.0")),
        format!("{}\n{}", FIRST.replace("user", "User"), tool("\"100\"")),
    ] {
        assert_eq!(story(&text), plain, "{text}");
    }
}

#[test]
fn a_bad_row_is_named_by_its_line_and_its_fault() {
    let long_name = format!(r#"{{"type":"assistant","text":"","agent":"{}"}}"#, "x".repeat(201));
    let rows = [
        r#"{"type":"user"}"#,
        r#"{"type":"user","text":7}"#,
        "{\"type\":\"user\",\"text\":\"torn\"\n{}",
        "hello",
        r#"{"type":"tool","name":"shell","exit_code":1.5}"#,
        &long_name,
    ];
    let files = rows.iter().map(|row| format!("{FIRST}\n\n{row}"));
    let others =
        [format!("[{FIRST},\n7]"), format!("[{FIRST},\n{FIRST}"), "\n".into(), "{}".into()];

    let messages: Vec<_> =
        files.chain(others).map(|file| try_story(file).unwrap_err().message).collect();

    assert_snapshot!(messages.join("\n"), @r"
    cannot read the file, line 3: missing field `text`
    cannot read the file, line 3: invalid type: integer `7`, expected a string
    cannot read the file, line 3: EOF while parsing an object
    cannot read the file, line 3: expected value
    cannot read the file, line 3: the exit code 1.5 is not a whole number
    cannot read the file, line 3: the agent's name is too long
    cannot read the file, line 2: expected an object
    cannot read the file, line 2: the file ends before its brackets close
    cannot read the file: it has no whole row
    cannot read the file: it is in no format that Loom knows
    ");
}

#[test]
fn a_last_row_with_a_stray_quote_is_a_fault_and_not_one_that_was_cut() {
    let text = format!("{FIRST}\n{}", r#"{"type":"user","text":"a 5" nail"}"#);
    assert!(try_story(&text).unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_row_or_a_file_past_its_limit_is_refused() {
    let mut file = NamedTempFile::new().unwrap();
    write!(file, "{FIRST}\n{{\"text\":\"").unwrap();
    for (bytes, cause) in [
        (limits::IMPORT_ROW_BYTES as u64 + 1_000, "line 2: the row is longer than 128000000 bytes"),
        (limits::IMPORT_BYTES + 1, "is larger than 16000000000 bytes"),
    ] {
        // The file is sparse, so it takes no room.
        file.as_file().set_len(bytes).unwrap();
        let problem = story_at(file.path()).unwrap_err();
        assert!(problem.code == Code::TooLarge && problem.message.contains(cause), "{problem}");
    }
}
