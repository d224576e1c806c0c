use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Session, sample, story, try_story};

fn export(info: Value, texts: &[&str]) -> String {
    let message = |(time, text)| json!({ "id": text, "type": "user", "text": text, "time": { "created": time } });
    json!({ "info": info, "messages": (1..).zip(texts).map(message).collect::<Value>() })
        .to_string()
}

#[test]
fn an_export_of_version_1() {
    assert_snapshot!(story(sample("opencode-1.19.5.json")));
}

#[test]
fn an_export_of_version_2() {
    assert_snapshot!(story(sample("opencode-2.2.5.json")));
}

#[test]
fn the_session_may_be_described_after_its_messages() {
    let clean = sample("opencode-2.2.5.json");
    let export: Value = serde_json::from_str(&clean).unwrap();
    let turned = json!({ "messages": export["messages"], "info": export["info"] });
    assert_eq!(story(turned.to_string()), story(clean));
}

#[test]
fn what_was_undone_is_left_out() {
    let info = json!({ "revert": { "messageID": "Undone." } });
    assert_eq!(story(export(info, &["Kept.", "Undone.", "Too."])), "user: \"Kept.\"\n");
}

#[test]
fn news_is_what_came_later_and_not_from_loom() {
    let looms = "<loom turn=\"1\"/>\n<loom-context>\nOld words.\n</loom-context>\nSent by Loom.";
    let mut session = Session::default();
    assert_eq!(session.news(export(json!({}), &["One."])), "user: \"One.\"\n");
    assert_eq!(session.news(export(json!({}), &["One.", looms, "Two."])), "user: \"Two.\"\n");
    assert_eq!(story(export(json!({}), &[looms])), "user: \"Sent by Loom.\"\n");
}

#[test]
fn an_export_that_is_cut_short_is_refused() {
    let whole = sample("opencode-2.2.5.json");
    let problem = try_story(&whole[..whole.rfind("\n  ]").unwrap()]).unwrap_err();
    assert!(problem.message.ends_with("the file ends before its brackets close"), "{problem}");
}
