//! `loom compare`.

use std::path::PathBuf;

use loompad_client::Home;
use loompad_protocol::{
    Body, Chat, Comparison, Contender, Delivery, EventId, Hit, NewComparison, Origin, Picked,
    Progress, Role,
};
use loompad_testkit::{Agent, Gate, Loom, Reply, Terminal, wait_until};
use serde_json::json;

use crate::api::Session;
use crate::memory::{proposal, texts};
use crate::support::*;

mod clean_up;
mod picking;

/// For the shell of a scripted candidate: its agent's name, which its tree's starts with.
const ME: &str = "$(basename $PWD | cut -d- -f1)";

const A_AND_B: [&str; 5] = ["compare", "-a", "a", "-a", "b"];

/// With a commit of `file`, and the scripted agents `a` and `b`.
fn repository() -> Loom {
    let loom = scripted(&["a", "b"]);
    shell(&loom, "seq 9 > file; echo '*.log' > .gitignore; git add .; git commit -qm first");
    loom
}

fn compare(loom: &Loom, arguments: &[&str]) -> Comparison {
    loom.json(&[&A_AND_B, arguments].concat()).remove(0)
}

fn show(loom: &Loom) -> Comparison {
    loom.json(&["compare", "show"]).remove(0)
}

fn trees<const N: usize>(comparison: &Comparison) -> [PathBuf; N] {
    let paths = comparison.candidates.iter().map(|candidate| candidate.path.clone().unwrap());
    paths.collect::<Vec<_>>().try_into().unwrap()
}

fn states(comparison: &Comparison) -> Vec<Progress> {
    comparison.candidates.iter().map(|candidate| candidate.state).collect()
}

fn pick(loom: &Loom, arguments: &[&str]) -> Picked {
    loom.json(&[&["compare", "pick"], arguments].concat()).remove(0)
}

fn assert_no_trees_are_left(loom: &Loom) {
    assert_eq!(
        shell(loom, "ls -A $LOOM_HOME/worktrees; ls $LOOM_HOME/projects/*/snapshots"),
        "main\n"
    );
    assert_eq!(shell(loom, "git worktree list | tail -n +2; git branch | tail -n +2"), "");
}

#[test]
fn three_real_agents_start_from_one_snapshot_and_only_the_picked_work_is_shared() {
    const AGENTS: [Agent; 3] = [Agent::Claude, Agent::Codex, Agent::OpenCode];
    let loom = repository();
    loom.install_script(
        "attempt",
        "#!/bin/sh\necho \"found $(cat draft) $(tail -n 1 file)\"; echo $1 > choice\n",
    );
    loom.install_script("pytest", "#!/bin/sh\necho \"suite-$1 passed\"\n");
    loom.model().script([Reply::shell("pytest main")]);
    loom.ok(&["send", "-a", "claude", "--mode", "full", "Keep file names lowercase."]);
    shell(&loom, "echo untracked > draft; echo staged >> file; git add file");
    let main_tree =
        || shell(&loom, "cat file; ls -A; git status --short; git for-each-ref; git ls-files -s");
    let (untouched, all_started) = (main_tree(), Gate::new());
    for agent in AGENTS {
        let memory = json!({ "text": format!("Every choice is {agent}."), "evidence": "found untracked staged" });
        loom.model().script_for(
            agent,
            [Reply::shell(format!("attempt {agent} && pytest {agent}")).held_by(&all_started)],
        );
        loom.model().script_for(agent, (agent == Agent::Codex).then(|| proposal(memory)));
        loom.model().script_for(agent, [Reply::text(format!("The verdict of {agent}."))]);
    }

    let agents = ["-a", "claude", "-a", "codex", "-a", "opencode"];
    loom.ok(
        &[&["compare", "--mode", "full", "--detach"], &agents[..], &["Make a choice."]].concat()
    );
    loom.model().wait_for_request(2 + AGENTS.len() - 1);
    assert_eq!(loom.activity().running.len(), AGENTS.len());
    all_started.release();
    let comparison: Comparison = loom.json(&["compare", "show", "--follow"]).remove(0);

    assert_eq!(main_tree(), untouched);
    for (candidate, agent) in comparison.candidates.iter().zip(AGENTS) {
        let told =
            loom.model().requests().into_iter().rfind(|it| it.agent == agent).unwrap().text();
        for words in ["Keep file names lowercase.", "Make a choice.", "found untracked staged"] {
            assert_has(&told, words);
        }
        assert_has(&told, "Work only in the working directory");
        assert_eq!(told.contains("cannot change the project's memory"), agent == Agent::Codex);
        assert_count(&told, "Make a choice.", 1);
        assert_count(&told, "The verdict of", 0);
        assert_eq!(candidate.answer, format!("The verdict of {agent}."));
        assert_eq!(candidate.snapshot, comparison.candidates[0].snapshot);
        assert_has(&loom.ok(&["compare", "diff", agent.name()]), &format!("\n+{agent}\n"));
    }
    assert_eq!(texts(&loom), [""; 0]);
    let unpicked = loom.ok(&["context"]);
    assert_has(&unpicked, "Make a choice.");
    assert_has(&unpicked, "None of their work is here");
    assert_count(&unpicked, "The verdict of", 0);

    loom.ok(&["compare", "pick", "codex"]);

    assert_eq!(shell(&loom, "cat choice draft"), "codex\nuntracked\n");
    loom.send(Agent::Claude, "Go on.");
    let news = told(&loom);
    for words in [
        "Make a choice.",
        "The verdict of codex.",
        "choice (added, by codex)",
        "do not count for this tree",
    ] {
        assert_has(&news, words);
    }
    assert_has(&news, "These passed, but files have changed since:\n> $ pytest main");
    for words in ["The verdict of claude", "The verdict of opencode", "suite-codex", "pytest codex"]
    {
        assert_count(&seen(&loom), words, 0);
    }
}

on_each_agent!(a_candidate_edits_its_own_tree_without_asking);

fn a_candidate_edits_its_own_tree_without_asking(agent: Agent) {
    let (loom, tree_is_known) = (repository(), Gate::new());
    loom.model().script([Reply::shell("ls").held_by(&tree_is_known)]);
    let started = loom.json(&["compare", "-a", agent.name(), "-a", "a", "--detach", "Write it."]);
    let [tree, _] = trees(&started[0]);
    loom.model().script([Reply::write_file(tree.join("new.txt"), "new\n")]);
    tree_is_known.release();

    while loom.run(&["compare", "show", "--follow"]).code == Some(3) {
        // An agent that never asks is made to ask before a command.
        assert_has(&loom.run(&["approve"]).err, "ls");
    }

    assert_eq!(loom.read("new.txt"), None);
    let picked = pick(&loom, &[agent.name()]);
    assert_eq!((loom.read("new.txt").as_deref(), picked.kept), (Some("new\n"), Vec::new()));
    assert_no_trees_are_left(&loom);
}

#[test]
fn a_comparison_outlives_a_killed_daemon() {
    let loom = repository();
    let script = format!("shell echo {ME} >> runs; [ {ME} = a ] || [ -e $HOME/go ] || sleep 600");
    let comparison = compare(&loom, &["--detach", &script]);
    let [_, cut] = trees(&comparison);
    wait_until("one has ended and one runs", || {
        cut.join("runs").exists() && states(&show(&loom))[0] == Progress::Completed
    });

    loom.kill_daemon();

    let recovered: Comparison = loom.json(&["compare", "show", "--follow"]).remove(0);
    assert_eq!(states(&recovered), [Progress::Completed, Progress::Interrupted]);
    assert_eq!(recovered.candidates[1].files[0].path, "runs");
    loom.write(loom.home().join("go"), "");
    loom.ok(&["retry", "--chat", &recovered.candidates[1].chat.to_string()]);
    pick(&loom, &["b"]);
    assert_eq!(loom.read("runs").unwrap(), "b\nb\n");
}

#[test]
fn without_a_repository_or_a_commit_the_trees_are_plain_copies() {
    for set_up in ["rm -rf .git", "true"] {
        let loom = loom();
        shell(
            &loom,
            &format!(
                "{set_up}; mkdir sub; echo old > file; echo '*.log' > .gitignore; touch a.log"
            ),
        );
        ["a", "b"].iter().for_each(|name| loom.add_scripted(name, &[]));
        loom.ok(&["init"]);

        let script = "shell ls -A .. > seen; echo new > ../file";
        loom.run_in(loom.project().join("sub"), &[&A_AND_B[..], &[script]].concat()).ok();
        assert_eq!(loom.read("file").unwrap(), "old\n");
        pick(&loom, &["b"]);
        loom.ok(&["compare", "discard"]);

        assert_eq!(
            shell(&loom, "cat file; LC_ALL=C sort sub/seen; ls *.log"),
            "new\n.gitignore\nfile\nsub\na.log\n"
        );
        assert_eq!(shell(&loom, "ls -A $LOOM_HOME/worktrees"), "");
    }
}

#[test]
fn what_cannot_be_compared_is_refused_before_anything_is_made() {
    let loom = repository();
    loom.ok(&["agent", "add", "gone", "--kind", "acp", "--", "no-such-program"]);
    refused(&loom, &["compare", "-a", "a", "Hello."], "from 2 to 6 agents");
    refused(&loom, &["compare", "-a", "a", "-a", "nobody", "Hello."], "nobody");
    refused(&loom, &["compare", "-a", "a", "-a", "gone", "Hello."], "no-such-program");
    refused(&loom, &["compare", "pick", "a"], "this chat has no comparison");
    refused(&loom, &["compare", "show", "--id", "1"], "there is no comparison 1");
    occupy(&loom, "a", "wait");
    refused(&loom, &[&A_AND_B[..], &["Hello."]].concat(), "a is at work in this tree");

    assert_eq!(messages(&loom.events(), Role::User), ["wait"]);
    assert!(!loom.loom_home().join("worktrees").exists());
}

#[test]
fn a_script_is_told_of_approvals_and_settles_them_from_the_main_tree() {
    let loom = repository();
    let ran = loom.run(&[&A_AND_B[..], &["ask"]].concat());
    assert_eq!(ran.code, Some(3), "{}", ran.err);

    for ask in loom.activity().waiting {
        assert_has(&ran.err, &format!("loom approve {}", ask.id));
        loom.ok(&["approve", &ask.id.to_string()]);
    }

    assert_eq!(states(&loom.json(&["compare", "show", "-f"])[0]), [Progress::Completed; 2]);
}

#[test]
fn a_terminal_has_the_answers_side_by_side_and_ctrl_c_stops_them_all() {
    let loom = repository();
    let mut terminal = Terminal::run(&loom, &[&A_AND_B[..], &["say so far \nwait"]].concat());
    terminal.wait_for("a │ ● a");
    terminal.wait_for("b │ ● b");
    let mut accepted = loom.watch(EventId(0));
    (0..2).for_each(|_| {
        _ = accepted
            .until(|body| matches!(body, Body::Delivery { state } if *state == Delivery::Accepted));
    });

    terminal.press("\x03");

    let screen = terminal.wait_for("These are proposals.");
    assert!(screen.lines().any(|line| line.matches("so far waiting").count() == 2), "{screen}");
    assert_eq!((terminal.exit_code(), states(&show(&loom))), (1, vec![Progress::Interrupted; 2]));
}

#[tokio::test]
async fn the_same_id_again_starts_nothing_more() {
    let loom = repository();
    let client = Home::new(&loom.loom_home()).unwrap().client();
    let chat = loom.json::<Chat>(&["chat", "new"])[0].id;
    let place = client.enter(&Origin { cwd: loom.project(), env: None }).await.unwrap();
    let project = client.project(&place.project.id);
    let contenders = ["a", "b"].map(|name| Contender { agent: name.into(), model: None }).into();
    let (id, text) = (Some("once".into()), "Hello.".to_owned());
    let new = NewComparison { id, text, contenders, ..NewComparison::default() };

    let (first, racing) = tokio::join!(project.compare(chat, &new), project.compare(chat, &new));
    let later = project.compare(chat, &new).await;

    assert_eq!([racing.unwrap().id, later.unwrap().id], [first.unwrap().id; 2]);
    assert_eq!(shell(&loom, "ls $LOOM_HOME/worktrees").lines().count(), 2);
}

#[test]
fn a_search_of_all_chats_finds_what_was_copied_only_where_it_was_said() {
    let loom = repository();
    loom.send("a", "shell true # marzipan");
    let hits = |loom: &Loom| loom.json::<Hit>(&["search", "--all-chats", "marzipan"]);
    let before = hits(&loom);

    compare(&loom, &["say hello"]);
    loom.ok(&["chat", "fork"]);

    assert_eq!((hits(&loom), before.is_empty()), (before, false));
}

#[test]
fn a_remark_that_is_sent_again_is_said_once() {
    let loom = repository();
    let line = format!("POST ~/comparisons/{}/messages", compare(&loom, &["say hello"]).id);
    let (session, remark) = (Session::of(&loom, &[]), json!({ "id": "once", "text": "Use tabs." }));

    (0..2).for_each(|_| _ = session.call::<Comparison>(&line, remark.clone()).unwrap());

    assert_eq!(messages(&loom.events(), Role::User), ["say hello", "Use tabs."]);
}
