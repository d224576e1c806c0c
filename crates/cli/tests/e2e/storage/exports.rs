//! `loom export`, and importing what it wrote.

use std::os::unix::fs::PermissionsExt;

use loompad_protocol::{Chat, Memory};
use loompad_testkit::{Agent, Reply};
use serde_json::Value;

use super::*;

#[test]
fn an_export_in_an_empty_home_is_the_same_chat_and_a_new_session_gets_all_of_it() {
    let loom = loom();
    let long = format!("{}osprey-end", "a line of output\n".repeat(900));
    loom.write("../long.txt", &long);
    let attached = loom.write("../notes.txt", "The osprey nests in May.");
    loom.model().script([Reply::shell("cat ../long.txt"), Reply::text("Read it all.")]);
    loom.ok(&["remember", "The osprey port is 7421."]);
    loom.ok(&["pin", "Never feed the osprey."]);
    let attach = ["--attach", attached.to_str().unwrap()];
    loom.ok(
        &[&["send", "-a", "claude", "--mode", "full", "Count the ospreys."], &attach[..]].concat()
    );
    let state = || {
        let memories = loom.json::<Memory>(&["memory", "list"]);
        let packet = loom.ok(&["context", "osprey port"]);
        (loom.events(), memories, packet.replace(project_folder(&loom).to_str().unwrap(), ""))
    };
    let before = state();

    loom.ok(&["export", "../chat.jsonl"]);
    loom.write("../project.jsonl", loom.ok(&["export", "--project"]));

    for file in ["../chat.jsonl", "../project.jsonl"] {
        lose_everything(&loom);
        loom.ok(&["import", file]);
        assert_eq!(state(), before, "{file}");
    }
    assert_has(&traces(&loom, "nests"), "notes.txt");
    assert_eq!(loom.model().requests().len(), 2);
    loom.model().script([Reply::text("Three.")]);
    loom.send(Agent::Claude, "How many?");
    for words in ["<loom-context>", "Count the ospreys.", "Read it all.", "Never feed the osprey."]
    {
        assert_has(&seen(&loom), words);
    }
    assert_count(&seen(&loom), "Count the ospreys.", 1);
}

#[test]
fn an_export_of_a_busy_chat_runs_nothing_when_imported_beside_it() {
    let loom = scripted(&["a"]);
    occupy(&loom, "a", "wait");
    let queued = loom.detach(&["--mode", "full", "shell echo ran >> ran.txt"]);
    let export = loom.ok(&["export"]);
    loom.ok(&["queue", "cancel", queued.request.as_str()]);
    loom.ok(&["interrupt"]);

    loom.run_with_input(&["import", "-", "--title", "Copy"], export).ok();

    let activity = loom.activity();
    assert_eq!(
        (activity.title.unwrap(), activity.running, activity.queued),
        ("Copy".into(), vec![], vec![])
    );
    assert_has(&loom.run(&["retry"]).err, "nothing to retry");
    assert_count(&loom.send("a", "echo"), "ran.txt", 0);
    assert_eq!(loom.read("ran.txt"), None);
}

#[test]
fn an_export_reads_the_same_however_it_was_saved_and_a_fault_names_its_line() {
    let loom = scripted(&["a"]);
    loom.send("a", "say naïve 日本語");
    loom.ok(&["remember", "The port is 7421."]);
    let (export, said) = (loom.ok(&["export"]), loom.events().len());
    let values = || export.lines().map(|line| line.parse::<Value>().unwrap());
    let sorted = values().map(|mut value| {
        value.sort_all_objects();
        format!("{value:#}\n")
    });
    let saved = [
        format!("\u{feff}{}\r\n", export.replace('\n', "\r\n\r\n")),
        export.trim_end().replace('ï', "\\u00ef"),
        export
            .replace(r#""confidence":1.0"#, r#""confidence":1"#)
            .replace(r#""chat":1,"#, r#""chat":1.0,"#),
        sorted.collect(),
        Value::from_iter(values()).to_string(),
    ];
    for text in saved {
        loom.run_with_input(&["import", "-"], text).ok();
        assert_eq!(loom.events().len(), said);
    }

    loom.write("edited.jsonl", export.replace("naïve", "naive"));
    loom.write("cut.jsonl", &export[..export.len() - 20]);
    loom.write("newer.jsonl", export.replace(r#""loom_export":1"#, r#""loom_export":2"#));
    let errors =
        ["edited.jsonl", "cut.jsonl", "newer.jsonl"].map(|file| loom.run(&["import", file]));
    let errors = errors.map(|ran| ran.to_string()).join("\n");
    insta::assert_snapshot!(errors.replace(&format!("line {}", export.lines().count()), "line LAST"), @r"
    Error: cannot read edited.jsonl, line 3: its checksum is wrong, so it was changed, or a line before it is missing
    Hint: Nothing was imported. Export it again.
    [exit 1]
    Error: cannot read cut.jsonl, line LAST: the export is cut short here
    Hint: Nothing was imported. Export it again.
    [exit 1]
    Error: cannot read newer.jsonl, line 1: the export's format is version 2, and this Loom reads up to version 1
    Hint: Nothing was imported. Upgrade Loom.
    [exit 1]
    ");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 6);
}

#[test]
fn markdown_has_the_conversation_and_no_secret_or_withdrawn_message() {
    let loom = scripted(&["a"]);
    let token = made_up_token();
    loom.ok(&["chat", "new", "The *parser*"]);
    loom.ok(&["pin", &format!("Deploy with {token}")]);
    loom.send("a", "shell echo '```' | tee out.txt; exit 3\nsay **Done** <img src=x>");
    occupy(&loom, "a", "wait");
    loom.ok(&["queue", "cancel", loom.detach(&["Never mind."]).request.as_str()]);
    loom.ok(&["interrupt"]);

    loom.ok(&["export", "../chat.md"]);

    let text = loom.read("../chat.md").unwrap();
    let timeless: Vec<_> = text.lines().map(|line| line.split(" · ").next().unwrap()).collect();
    insta::assert_snapshot!(timeless.join("\n"), @r"
    # The \*parser\*

    ## You

    Pinned:

    > Deploy with [secret]

    > shell echo '```' | tee out.txt; exit 3
    > say **Done** &lt;img src=x>

    ## `a`

    Ran (failed):

    ````console
    $ echo '```' | tee out.txt; exit 3
    ```
    ````

    > **Done** &lt;img src=x>

    Files changed: `out.txt`.

    ## You

    > wait

    ## `a`

    > waiting

    Cut off here.

    Interrupted.
    ");
    assert_eq!(loom.root().join("chat.md").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_has(&loom.run(&["export", "../chat.md"]).err, "exists already");
}
