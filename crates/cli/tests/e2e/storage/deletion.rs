//! What is deleted leaves no word on the disk.

use loompad_protocol::{Body, Chat, DeletedChat, Outcome, RemovedProject};
use loompad_testkit::{Reply, Terminal, wait_until};
use serde_json::json;

use super::*;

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
    let id = project_id(&loom);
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
    let id = project_id(&loom);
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
