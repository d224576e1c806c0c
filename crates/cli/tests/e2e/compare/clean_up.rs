//! Candidates' trees go, and no work with them that the user has not let go of.

use std::collections::BTreeSet;

use loompad_protocol::{ComparisonSummary, Hit, KeptTree};
use serde_json::json;

use super::*;

#[test]
fn no_clean_up_removes_a_tree_with_work_that_the_user_has_not_let_go_of() {
    let loom = repository();
    let comparison = compare(&loom, &["-a", "a", "-a", "b", &format!("shell echo {ME} > work")]);
    let [picked, plain, edited, large] = trees(&comparison);
    loom.write(edited.join("notes"), "mine");
    loom.write(large.join("dump"), vec![0; 9 << 20]);
    let paths = |kept: Vec<KeptTree>| kept.into_iter().map(|tree| tree.path).collect::<Vec<_>>();
    refused(&loom, &["compare", "pick", "a"], "has a more than once");

    let kept = pick(&loom, &[&comparison.candidates[0].chat.to_string()]).kept;
    assert_eq!(paths(kept), [&plain, &edited, &large].map(PathBuf::clone));
    assert!(!picked.exists() && plain.join("work").exists());
    refused(&loom, &["chat", "delete", "1"], "loom compare discard");

    refused(&loom, &["compare", "discard"], "it has changes that its agent did not make");
    assert!(!plain.exists() && edited.join("notes").exists() && large.join("dump").exists());

    loom.ok(&["compare", "discard", "--force"]);
    assert_no_trees_are_left(&loom);
    assert_has(&loom.ok(&["compare", "diff"]), "+mine");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 1);

    loom.ok(&["chat", "delete", "1"]);
    assert_count(&loom.ok(&["log", "--all-chats", "--json"]), "> work", 0);
}

#[test]
fn discarding_stops_the_candidates_and_their_commands_first() {
    let loom = repository();
    install_scribblers(&loom);
    let comparison = compare(&loom, &["--detach", &format!("shell scribble $HOME/{ME}")]);
    let locks = ["a", "b"].map(|name| loom.home().join(name).to_string_lossy().into_owned());
    locks.iter().for_each(|lock| wait_for_file(&loom, lock));

    loom.ok(&["compare", "discard"]);

    assert!(locks.iter().all(|lock| !is_scribbling(&loom, lock)));
    assert_eq!(states(&show(&loom)), [Progress::Interrupted; 2]);
    assert_no_trees_are_left(&loom);
    assert!(trees::<2>(&comparison).iter().all(|tree| !tree.exists()));
}

#[test]
fn trees_that_a_killed_daemon_was_making_are_removed() {
    let loom = repository();
    // The second checkout stays in the user's filter until the daemon is gone.
    let filter = "#!/bin/sh\ncat; mkdir $HOME/first 2>&- || { touch $HOME/second; until [ -e $HOME/go ]; do sleep 0.01; done; }\n";
    loom.install_script("slow", filter);
    shell(
        &loom,
        "echo 'file filter=slow' > .git/info/attributes; git config filter.slow.smudge slow",
    );
    let starting = loom.cli(&[&A_AND_B[..], &["say hello"]].concat()).spawn().unwrap();
    wait_until("the second checkout runs", || loom.home().join("second").exists());

    loom.kill_daemon();
    loom.write(loom.home().join("go"), "");
    loom.finish(starting);
    wait_until("git has finished", || !shell(&loom, "git worktree list").contains("locked"));

    assert_eq!(loom.json::<ComparisonSummary>(&["compare", "list"]), []);
    wait_until("they are gone", || {
        shell(&loom, "ls $LOOM_HOME/projects/*/unclaimed-worktrees").is_empty()
    });
    assert_no_trees_are_left(&loom);
}

#[test]
fn a_copy_of_the_history_neither_continues_a_candidate_nor_removes_its_tree() {
    let mut loom = repository();
    let [tree, _] = trees(&compare(&loom, &["say hello"]));
    let origin = loom.activity().title;
    loom.ok(&["backup", "../saved"]);
    let export = loom.ok(&["export", "--project"]);
    let mut move_to = |name: &str| {
        loom.ok(&["down"]);
        let home = loom.root().join(name);
        loom.set_env("LOOM_HOME", home);
        match name {
            "imported" => loom.run_with_input(&["import", "-"], &export).ok(),
            _ => loom.ok(&["restore", "../saved"]),
        };
        loom.activity().title
    };

    assert_eq!(move_to("imported"), origin);
    assert_eq!(move_to("restored"), origin);
    loom.ok(&["compare", "discard", "--force"]);

    assert!(tree.exists());
}

#[test]
fn a_search_of_all_chats_leads_to_none_that_is_closed() {
    let loom = repository();
    import(&loom, (0..600).map(|n| json!({ "type": "assistant", "text": format!("osprey {n}") })));
    compare(&loom, &["-a", "a", "-a", "b", "say heron"]);
    loom.ok(&["compare", "discard"]);
    loom.ok(&["chat", "new"]);
    loom.ok(&["pin", "osprey"]);

    let hits = loom.json::<Hit>(&["search", "--all-chats", "osprey"]);

    let chats = BTreeSet::from_iter(hits.iter().map(|hit| hit.chat));
    assert_eq!(chats, loom.json::<Chat>(&["chat", "list"]).iter().map(|it| it.id).collect());
}
