//! Exports, backups, deletion and `loom doctor`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::PathBuf;

use loompad_protocol::{
    Body, Chat, DeletedChat, Memory, Outcome, Project, RemovedProject, Restored, Role,
};
use loompad_testkit::{Agent, Loom, Reply, wait_until};
use serde_json::{Value, json};

use crate::support::*;
use crate::terminal::Terminal;

/// Stops the daemon, and leaves the user with an empty `LOOM_HOME`.
fn lose_everything(loom: &Loom) {
    loom.ok(&["down"]);
    fs::remove_dir_all(loom.loom_home()).unwrap();
}

pub fn project_folder(loom: &Loom) -> PathBuf {
    loom.loom_home().join("projects").read_dir().unwrap().next().unwrap().unwrap().path()
}

/// The files with this word, and the snapshot stores, whose objects are compressed.
fn traces(loom: &Loom, word: &str) -> String {
    let script = format!(
        r#"cd "$LOOM_HOME"; grep -rlis {word} . || true; find . -name '*{word}*'
        for store in projects/*/snapshots/*; do
            git --git-dir="$store" cat-file --batch-all-objects --batch | grep -qa {word} && echo "$store"
        done; true"#
    );
    shell(loom, &script)
}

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
    let token = format!("ghp_{}", "a1B2".repeat(9));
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

#[test]
fn a_backup_taken_during_a_run_brings_back_history_files_snapshots_and_config() {
    let loom = scripted(&["a"]);
    let attached = loom.write("../notes.txt", "The osprey nests in May.");
    let script = format!("shell echo one > a.txt\nsay {}", "long ".repeat(3_000));
    loom.ok(&["send", "-a", "a", "--attach", attached.to_str().unwrap(), &script]);
    let run = loom.events().iter().find_map(|event| event.run).unwrap().to_string();
    let busy = occupy(&loom, "a", UNTIL_GO);
    let queued = loom.detach(&["shell echo ran >> ran.txt"]);
    let before = loom.events();

    loom.ok(&["backup", "../saved"]);

    loom.write("../go", "");
    assert_eq!([loom.outcome(&busy), loom.outcome(&queued)], [Outcome::Completed; 2]);
    lose_everything(&loom);
    // This registers the folder anew, under another id.
    loom.ok(&["status"]);
    assert_has(&loom.ok(&["restore", "../saved"]), "Restored your config.");

    assert_eq!(loom.events()[..before.len()], before);
    assert_eq!(loom.json::<Project>(&["project", "list"]).len(), 1);
    assert_has(&traces(&loom, "nests"), "notes.txt");
    loom.ok(&["undo", &run]);
    assert_eq!(loom.read("a.txt"), None);
    assert_has(&loom.send("a", "echo"), "echo one > a.txt");
    assert_eq!(loom.read("ran.txt").unwrap(), "ran\n");
    loom.ok(&["doctor"]);
}

#[test]
fn a_restore_loses_nothing_unasked_and_reuses_no_id() {
    let loom = scripted(&["a"]);
    loom.send("a", "say early");
    loom.ok(&["backup", "../saved"]);
    loom.send("a", "shell echo marzipan > sweet.txt\nsay late");
    fs::remove_file(loom.project().join("sweet.txt")).unwrap();
    let before = loom.events();

    let unsure = loom.run(&["restore", "../saved", "--json"]);
    assert_eq!(unsure.code, Some(3));
    assert!(matches!(serde_json::from_str(&unsure.out).unwrap(), Restored::Unsure { .. }));
    let mut terminal = Terminal::run(&loom, &["restore", "../saved"]);
    terminal.wait_for("that the backup lacks");
    terminal.wait_for("[y/N]");
    terminal.press("\r");
    terminal.wait_for("Nothing was changed.");
    assert_eq!(loom.events(), before);

    loom.ok(&["restore", "../saved", "--replace"]);

    assert_eq!(messages(&loom.events(), Role::Assistant), ["early"]);
    assert_eq!(traces(&loom, "marzipan"), "");
    assert!(loom.detach(&["say next"]).message > before.last().unwrap().id);
}

#[test]
fn a_bad_backup_or_place_for_one_is_refused() {
    let loom = scripted(&["a"]);
    loom.send("a", &format!("say {}", "long ".repeat(3_000)));
    loom.ok(&["backup", "../saved"]);
    let refusal = |arguments: &[&str]| loom.run(arguments).err;

    assert_has(&refusal(&["backup", "../saved"]), "not empty");
    assert_has(&refusal(&["backup", "../loom/copy"]), "outside LOOM_HOME");
    assert_has(&refusal(&["restore", "."]), "not a whole backup");
    assert_has(&refusal(&["restore", "../saved", "--project", "x"]), "has no project x");
    shell(&loom, "for file in ../saved/projects/*/artifacts/*; do echo >> $file; done");
    assert_has(&refusal(&["restore", "../saved"]), "has changed");
    shell(&loom, r#"sed -i.old 's/"loom_backup": 1/"loom_backup": 2/' ../saved/backup.json"#);
    assert_has(&refusal(&["restore", "../saved"]), "Upgrade Loom");
    loom.ok(&["doctor"]);
}

#[test]
fn a_deleted_chat_is_in_no_file_even_while_another_runs() {
    let loom = scripted(&["a"]);
    // Its complaint quotes the event, and goes to the daemon's log.
    loom.ok(&["config", "set", "notify.command", r#"["sh", "-c", "echo marzipan >&2; exit 1"]"#]);
    loom.ok(&["chat", "new", "About marzipan"]);
    loom.ok(&["pin", "Pin the marzipan."]);
    let attached = loom.write("../marzipan.txt", "More marzipan.");
    loom.model().script([
        Reply::shell("echo marzipan | tee marzipan.md"),
        Reply::mcp("loom", "remember", json!({ "text": "The cake icing is marzipan.", "evidence": "The cake icing is marzipan." })),
        Reply::text("marzipan ".repeat(2_000)),
    ]);
    let attach = attached.to_str().unwrap();
    loom.ok(&[
        "send",
        "-a",
        "codex",
        "--mode",
        "full",
        "--attach",
        attach,
        "The cake icing is marzipan.",
    ]);
    fs::remove_file(loom.project().join("marzipan.md")).unwrap();
    wait_until("the daemon has logged it", || traces(&loom, "marzipan").contains("logs/"));
    loom.ok(&["config", "unset", "notify.command"]);
    for place in ["artifacts/", "attachments/", "snapshots/", "log.db"] {
        assert_has(&traces(&loom, "marzipan"), place);
    }
    loom.ok(&["chat", "new"]);
    let busy = occupy(&loom, "a", &format!("say cake icing\n{UNTIL_GO}; echo nougat > nougat.md"));

    let deleted: DeletedChat = loom.json(&["chat", "delete", "1"]).remove(0);

    assert_eq!(traces(&loom, "marzipan"), "");
    let remains = deleted.remains;
    assert_eq!((remains.told.len(), remains.sessions[0].agent.as_str()), (1, "codex"));
    loom.write("../go", "");
    assert_eq!(loom.outcome(&busy), Outcome::Completed);
    assert_has(&loom.ok(&["diff"]), "+nougat");
    loom.ok(&["doctor"]);
}

#[test]
fn a_chats_worktree_and_its_candidates_leave_no_word_either() {
    let loom = scripted(&["a", "b"]);
    shell(&loom, "git commit -qm first --allow-empty");
    loom.ok(&["compare", "-a", "a", "-a", "b", "shell echo marzipan > marzipan.md"]);
    loom.ok(&["compare", "discard", "--force"]);
    loom.ok(&["chat", "delete", "1"]);
    loom.ok(&["chat", "new", "--worktree", "marzipan"]);
    loom.ok(&["--chat", "marzipan", "send", "-a", "a", "say Hello."]);
    loom.ok(&["chat", "delete", "marzipan"]);

    assert_eq!(traces(&loom, "marzipan"), "");

    loom.ok(&["chat", "new", "--worktree", "nougat"]);
    let id = loom.json::<Project>(&["project", "list"]).remove(0).id;
    assert_has(&loom.run(&["project", "remove", id.as_str()]).err, "worktrees/nougat-");
}

#[test]
fn a_deletion_asks_first_and_lists_what_remains() {
    let loom = scripted(&["a"]);
    loom.send("a", "say marzipan");
    loom.ok(&["chat", "fork"]);
    let mut terminal = Terminal::run(&loom, &["chat", "delete", "1"]);
    terminal.wait_for("[y/N]");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 2);
    terminal.press("y\r");
    assert_has(&terminal.wait_for("own records"), "Its forks keep their copy: chat 2.");

    loom.send("a", "say nougat");
    let id = loom.json::<Project>(&["project", "list"]).remove(0).id;
    let mut terminal = Terminal::run(&loom, &["project", "remove", id.as_str()]);
    terminal.wait_for("[y/N]");
    terminal.press("n\r");
    terminal.wait_for("Nothing was deleted.");
    let removed: RemovedProject = loom.json(&["project", "remove", id.as_str()]).remove(0);
    assert_eq!(removed.remains.sessions.len(), 1);
    assert_eq!(traces(&loom, "marzipan"), "");
}

#[test]
fn a_deletion_that_could_not_finish_says_so_and_the_next_daemon_finishes_it() {
    let loom = scripted(&["a"]);
    loom.send("a", "shell echo marzipan > sweet.txt");
    let (store, aside) = (project_folder(&loom).join("snapshots/main"), loom.root().join("aside"));
    fs::rename(&store, &aside).unwrap();
    fs::write(&store, "").unwrap();

    assert_has(&loom.run(&["chat", "delete", "1"]).err, "not yet erased from the disk");
    loom.kill_daemon();
    fs::remove_file(&store).unwrap();
    fs::rename(&aside, &store).unwrap();
    assert_has(&traces(&loom, "marzipan"), "snapshots/main");
    loom.ok(&["status"]);

    wait_until("it is erased", || !project_folder(&loom).join("unpurged-main").exists());
    assert_eq!(traces(&loom, "marzipan"), "");
}

#[test]
fn a_long_chat_that_a_crash_left_half_erased_goes_without_its_project_being_used() {
    let loom = scripted(&["a"]);
    let rows = (0..8_000).map(|n| json!({ "type": "assistant", "text": format!("marzipan {n}") }));
    import(&loom, rows);
    let (daemon, mut watch) = (loom.status().daemon.pid, loom.watch(id_of(&loom, "marzipan 7999")));
    let deleting = loom.cli(&["chat", "delete", "1"]).spawn().unwrap();
    watch.until(|body| *body == Body::ChatDeleted);
    drop(watch);
    loom.kill(daemon);
    loom.finish(deleting);

    loom.ok(&["up"]);

    wait_until("it is erased", || !project_folder(&loom).join("unpurged-main").exists());
    assert_eq!(traces(&loom, "marzipan"), "");
}

#[test]
fn other_projects_go_on_during_a_rebuild() {
    let loom = scripted(&["a"]);
    loom.send("a", &format!("say {}", "long ".repeat(3_000)));
    // The rebuild waits at this file, for as long as nothing is written to it.
    let artifacts = project_folder(&loom).join("artifacts");
    let artifact = artifacts.read_dir().unwrap().next().unwrap().unwrap().path();
    let content = fs::read(&artifact).unwrap();
    let whole = loom.write("../whole", &content);
    shell(&loom, &format!("rm {0} && mkfifo {0}", artifact.display()));
    let rebuilding = loom.cli(&["doctor", "--rebuild"]).spawn().unwrap();
    let mut pipe = fs::File::create(&artifact).unwrap();
    fs::rename(whole, &artifact).unwrap();

    let waiting = loom.cli(&["pin", "Meanwhile."]).spawn().unwrap();
    loom.run_in(loom.repository("other"), &["send", "-a", "a", "say Elsewhere."]).ok();

    pipe.write_all(&content).unwrap();
    drop(pipe);
    loom.finish(rebuilding).ok();
    loom.finish(waiting).ok();
    assert_has(&loom.ok(&["pin"]), "Meanwhile.");
}

#[test]
fn doctor_finds_a_damaged_table_and_rebuilds_it_and_tells_damage_to_the_log_apart() {
    let loom = scripted(&["a"]);
    loom.ok(&["remember", "The osprey port is 7421."]);
    loom.send("a", &format!("say osprey {}", "long ".repeat(3_000)));
    let state = || (loom.events(), loom.ok(&["context", "port"]), loom.ok(&["search", "osprey"]));
    let before = state();
    loom.ok(&["down"]);
    // Only the table of requests has a page that holds this.
    let log = project_folder(&loom).join("log.db");
    let page =
        fs::read(&log).unwrap().windows(8).position(|it| it == br#"{"Ended""#).unwrap() / 4096;
    let file = fs::File::options().write(true).open(&log).unwrap();
    file.write_all_at(&[0xff; 4096], page as u64 * 4096).unwrap();

    let damaged = loom.run(&["doctor"]);
    assert_eq!(damaged.code, Some(1));
    assert_has(&damaged.out, "loom doctor --rebuild");
    loom.ok(&["doctor", "--rebuild"]);
    assert_eq!(state(), before);
    assert_count(&loom.send("a", "echo"), "long long", 0);

    let busy = occupy(&loom, "a", "wait");
    assert_has(&loom.run(&["doctor", "--rebuild"]).err, "an agent is at work");
    loom.ok(&["interrupt"]);
    loom.wait_for(&busy, |body| matches!(body, Body::RunEnded { .. }));
    fs::remove_dir_all(project_folder(&loom).join("artifacts")).unwrap();
    assert_has(&loom.run(&["doctor"]).out, "loom restore");
    assert_has(&loom.run(&["export", "../all.jsonl"]).err, "cannot be read: No such file");
    assert_eq!(loom.read("../all.jsonl"), None);
}
