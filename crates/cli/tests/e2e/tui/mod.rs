//! `loom` with no command, in a pty.

use loompad_protocol::{Body, Outcome, Role};
use loompad_testkit::{Gate, Loom, Reply, Terminal, wait_until};
use rustix::process::Signal;

use crate::routes::{TASK, with_crew};
use crate::support::*;

mod drafts;
mod managing;

const READY: &str = "ctrl+p commands";
const CTRL_D: &str = "\x04";
const F3: &str = "\x1bOR";
const F7: &str = "\x1b[18~";
const F5: &str = "\x1b[15~";

fn open(loom: &Loom) -> Terminal {
    let terminal = Terminal::run(loom, &[]);
    terminal.wait_for(" · edit");
    terminal
}

/// Enter waits until the text is there, as a person's would.
fn send(terminal: &mut Terminal, text: &str) {
    terminal.press(text);
    terminal.wait_for(&format!("› {text}"));
    terminal.press("\r");
}

fn wait_for_runs(terminal: &Terminal, runs: usize) -> String {
    terminal.wait_until("the runs have ended", |it| it.contents().matches("● done").count() == runs)
}

/// A box takes no key in its first moments, so Enter is pressed until it is taken.
fn approve(terminal: &mut Terminal, loom: &Loom) {
    terminal.wait_for("› 1. Yes");
    wait_until("the approval is settled", || {
        terminal.press("\r");
        loom.activity().waiting.is_empty()
    });
}

#[test]
fn a_handoff_an_approval_and_an_undo() {
    let loom = loom();
    loom.install_script("deploy", "#!/bin/sh\necho 'no such stage' >&2\nexit 4\n");
    let rest = Gate::new();
    loom.model().script([
        Reply::shell_with_approval("deploy"),
        Reply::text("Sadly, the **stage** is missing.").paused_by(&rest),
        Reply::write_file(loom.project().join("stage.conf"), "port = 7421\n"),
        Reply::text("Wrote it."),
    ]);
    let mut terminal = open(&loom);
    terminal.wait_for("✓ codex");

    send(&mut terminal, "Deploy. We only ever use port 7421.");
    terminal.wait_for("1 needs you");
    terminal.wait_for("claude wants to run");
    approve(&mut terminal, &loom);
    terminal.wait_for("Sadly,");
    rest.release();
    let screen = terminal.wait_for("● done");
    for shown in ["✗ $ deploy  exit 4", "│ no such stage", "Sadly, the stage is missing."] {
        assert_count(&screen, shown, 1);
    }

    terminal.press("\t");
    terminal.wait_for("codex · edit");
    send(&mut terminal, "go on");
    assert_has(&terminal.wait_for("1 file changed"), "claude ⟿  codex · packet: ~");
    assert_has(&seen(&loom), "We only ever use port 7421.");
    assert_has(&seen(&loom), "no such stage");

    terminal.press(F3);
    terminal.wait_for("In review · 1");
    terminal.press(F5);
    terminal.wait_for("1 +port = 7421");
    terminal.press("u");
    terminal.wait_for("Undo these changes?");
    terminal.press("\x1b[B\r");
    terminal.wait_for("Undid the changes to 1 file.");
    assert_eq!(loom.read("stage.conf"), None);

    terminal.press(CTRL_D);
    assert_eq!(terminal.exit_code(), 0);
    terminal.assert_restored();
}

#[test]
fn a_file_a_skill_an_attachment_and_the_editor_all_reach_the_model() {
    let mut loom = loom();
    loom.write("src/importer.rs", "");
    loom.write("../notes.txt", "Mind the gap.");
    loom.write(
        ".claude/skills/tidy/SKILL.md",
        "---\nname: tidy\ndescription: Tidies.\n---\nSweep.\n",
    );
    loom.install_script("shout", "#!/bin/sh\nread -r more\necho \"$1 $more\" >> \"$2\"\n");
    loom.set_env("EDITOR", "shout and");
    let mut terminal = open(&loom);

    send(&mut terminal, "/attach ../notes.txt");
    terminal.wait_for("+ notes.txt");
    terminal.press("Read @imprt");
    terminal.wait_for("› src/importer.rs");
    terminal.press("\t\x07");
    terminal.wait_until("the editor has the terminal", |screen| !screen.alternate_screen());
    terminal.press("mend it\r");
    terminal.wait_for("› Read @src/importer.rs and mend it");
    terminal.press("\r");
    terminal.wait_for("● done");
    assert_has(&seen(&loom), "Read @src/importer.rs and mend it");
    assert_has(&seen(&loom), "notes.txt");

    terminal.press("/tid");
    terminal.wait_for("claude: Tidies.");
    terminal.press("\tthe attic\r");
    wait_for_runs(&terminal, 2);
    assert_has(&seen(&loom), "Sweep.");
}

#[test]
fn an_agent_s_text_cannot_act_on_the_terminal_at_any_size() {
    const HOSTILE: &str = "語\x1b]0;owned\x07\x1b[?1049l\u{9b}5i\u{202e}";
    let loom = scripted(&["a"]);
    loom.write("../noise", format!("{HOSTILE}\n"));
    let script = format!("chunks 200000\nshell cat ../noise; false\nsay {HOSTILE} the end");
    let printed = Terminal::run(&loom, &["send", "-a", "a", &script.replace("200000", "2")]);
    assert_eq!(printed.exit_code(), 0);
    printed.wait_for("● done");
    let mut terminal = open(&loom);

    terminal.press(&format!("\x1b[200~{script}\x1b[201~\r"));
    terminal.wait_for("word word word word");
    wait_until("the run has ended", || {
        loom.events().iter().filter(|it| is_end(&it.body)).count() == 2
    });
    for (columns, rows) in [(31, 14), (150, 50), (80, 24)] {
        terminal.resize((columns, rows));
        let edge = format!("╰{}╯", "─".repeat(usize::from(columns) - 2));
        terminal.wait_until("the frame fits", |screen| {
            let contents = screen.contents();
            contents.contains("the end")
                && contents.lines().nth(usize::from(rows) - 2) == Some(&edge)
        });
    }

    assert_has(&terminal.wait_for("the end"), "語␛]0;owned␇␛[?1049l<U+009B>5i<U+202E>");
    assert_eq!(messages(&loom.events(), Role::User)[1], script);
    for output in [printed.output(), terminal.output()] {
        assert!(
            !["\x1b]0;", "\x1b[?1049l", "\u{9b}", "\u{202e}"].iter().any(|it| output.contains(it))
        );
    }
}

#[test]
fn a_signal_restores_the_terminal_and_the_draft_survives() {
    let loom = scripted(&["a"]);
    let mut draft = String::new();
    for (signal, word) in [(Signal::TERM, "one"), (Signal::HUP, "two"), (Signal::INT, "three")] {
        let mut terminal = open(&loom);
        terminal.press(word);
        draft.push_str(word);
        terminal.wait_for(&format!("› {draft}"));

        terminal.signal(signal);

        assert_eq!(terminal.exit_code(), 1);
        terminal.assert_restored();
        terminal.wait_for("Your draft is kept.");
    }
}

#[test]
fn it_outlives_its_daemon_and_work_outlives_it() {
    let loom = scripted(&["a"]);
    loom.send("a", "say before");
    let mut terminal = open(&loom);
    terminal.wait_for("● done");

    let first = loom.status().daemon.pid;
    loom.kill(first);
    wait_until("the UI has started another daemon", || {
        std::os::unix::net::UnixStream::connect(loom.loom_home().join("daemon.sock")).is_ok()
    });
    loom.send("a", "say from elsewhere");
    terminal.wait_for("▎ from elsewhere");

    loom.ok(&["down"]);
    terminal.wait_for("The daemon is not running.");
    send(&mut terminal, UNTIL_GO);
    terminal.wait_for("esc to interrupt");
    assert_count(&terminal.wait_for("1 working"), "▎ before", 1);
    terminal.press(CTRL_D);
    terminal.wait_for("Work goes on in 1 chat.");

    let mut watch = loom.watch(loom.events().last().unwrap().id);
    loom.write("../go", "");
    assert!(matches!(watch.until(is_end).body, Body::RunEnded { outcome: Outcome::Completed, .. }));
}

#[test]
fn one_key_carries_a_limited_request_on_and_escape_interrupts() {
    let loom = scripted(&["a"]);
    loom.ok(&["handoff", "a"]);
    let held = Gate::new();
    loom.model().script([Reply::text("Taking over.").paused_by(&held)]);
    let mut terminal = open(&loom);

    send(&mut terminal, "limit 3600");
    terminal.wait_for("ctrl+n continue with claude");
    terminal.press("\x0e");
    terminal.wait_for("▎ Taking");
    terminal.press("\x1b");

    assert_has(&terminal.wait_for("● interrupted"), "a ⟿  claude");
    assert_has(&seen(&loom), "limit 3600");
}

#[test]
fn with_no_agent_it_offers_the_demo_and_comes_back_from_it() {
    let mut loom = loom();
    let own = loom.root().join("own");
    std::fs::create_dir(&own).unwrap();
    std::os::unix::fs::symlink(loom.bin().join("loom"), own.join("loom")).unwrap();
    loom.set_env("PATH", own);
    loom.set_env("NO_COLOR", "1");
    let mut terminal = Terminal::run(&loom, &[]);
    assert_has(&terminal.wait_for("No agent was found."), "npm install");

    terminal.press("\r");
    terminal.wait_for("Press Enter to go back to Loom.");
    terminal.press("\r");

    terminal.wait_for(READY);
    assert!(!terminal.output().contains("38;5;"));
}

#[test]
fn a_comparison_is_shown_side_by_side_and_one_side_is_picked() {
    let loom = scripted(&["a"]);
    loom.write("README.md", "");
    shell(&loom, "git add . && git commit -qm Start");
    loom.ok(&["handoff", "a"]);
    let mut terminal = open(&loom);

    send(&mut terminal, "/compare shell echo yes > made");
    terminal.wait_for("Who is to try?");
    terminal.press("aandclaude");
    terminal.wait_for("› a and claude");
    terminal.press("\r");
    terminal.wait_for("claude · done");
    terminal.wait_for("added   made +1 -0");
    terminal.wait_for("a · done");
    assert_eq!(loom.read("made"), None);
    terminal.press("p\x1b[B\r");

    terminal.wait_for("Picked a's work.");
    assert_eq!(loom.read("made").as_deref(), Some("yes\n"));
}

#[test]
fn a_route_s_progress_is_shown_and_its_approval_stands_until_the_next_change() {
    let loom = with_crew(&["a"]);
    loom.write("../executor.sh", "until [ -e ../go ]; do sleep 0.01; done; touch made; echo Made.");
    let roles = "[routes.mine]\nsteps = [\"executor:a\", \"reviewer:a\"]\n";
    loom.write(".loom/config.toml", roles);
    let mut terminal = open(&loom);

    send(&mut terminal, &format!("/route {TASK}"));
    terminal.wait_for("mine · executor: a");
    terminal.press("mine\r");
    terminal.wait_for("mine · running · step 1 of 2: executor");
    terminal.press(F7);
    terminal.wait_for("to come");
    loom.write("../go", "");
    terminal.wait_for("mine · done");

    terminal.press(F3);
    terminal.wait_for("Ready to merge · 1");
    loom.send("a", "shell touch more");
    terminal.wait_for("In review · 1");
}
