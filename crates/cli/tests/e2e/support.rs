use std::fs::File;
use std::path::PathBuf;

use loompad_protocol::{Acknowledgement, Body, Delivery, Event, EventId, Project, ProjectId, Role};
use loompad_testkit::{Loom, wait_until};
use serde_json::{Value, json};

pub fn loom() -> Loom {
    Loom::new(env!("CARGO_BIN_EXE_loom"))
}

/// With a misbehaving agent under each name.
pub fn scripted(names: &[&str]) -> Loom {
    let loom = loom();
    names.iter().for_each(|name| loom.add_scripted(name, &[]));
    loom
}

/// With none of the real agents on its `PATH`.
pub fn without_agents() -> Loom {
    let mut loom = loom();
    let path = format!("{}:/usr/bin:/bin", loom.bin().display());
    loom.set_env("PATH", path);
    loom
}

/// Makes each scenario, a function of an agent, into a test for each of the three main ones.
macro_rules! on_each_agent {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            use loompad_testkit::Agent;

            #[test]
            fn claude() {
                super::$scenario(Agent::Claude);
            }

            #[test]
            fn codex() {
                super::$scenario(Agent::Codex);
            }

            #[test]
            fn opencode() {
                super::$scenario(Agent::OpenCode);
            }
        }
    )+};
}
pub(crate) use on_each_agent;

/// All the text of the model's last request.
#[track_caller]
pub fn seen(loom: &Loom) -> String {
    loom.model().last_request().text()
}

/// What came with the user's last message.
#[track_caller]
pub fn told(loom: &Loom) -> String {
    loom.model().last_request().newest_user_blocks().concat()
}

#[track_caller]
pub fn assert_count(text: &str, needle: &str, times: usize) {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(4_000))..];
    assert_eq!(text.matches(needle).count(), times, "copies of {needle:?} in …{tail}");
}

#[track_caller]
pub fn assert_has(text: &str, needle: &str) {
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(4_000))..];
    assert!(text.contains(needle), "no {needle:?} in …{tail}");
}

/// The command must fail, with these words.
#[track_caller]
pub fn refused(loom: &Loom, arguments: &[&str], words: &str) {
    let ran = loom.run(arguments);
    assert_ne!(ran.code, Some(0), "{}", ran.out);
    assert_has(&ran.err, words);
}

/// In the form of GitHub's, so that Loom masks it.
pub fn made_up_token() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

/// That of the first project.
pub fn project_id(loom: &Loom) -> ProjectId {
    loom.json::<Project>(&["project", "list"]).remove(0).id
}

/// Where Loom keeps the only project.
pub fn project_folder(loom: &Loom) -> PathBuf {
    loom.loom_home().join("projects").read_dir().unwrap().next().unwrap().unwrap().path()
}

/// Sets a notify command. Returns what reads the alerts so far, one on each line.
pub fn record_alerts(loom: &Loom) -> impl Fn() -> String {
    let notify = json!(["sh", "-c", r#"cat >> "$0""#, loom.root().join("alerts")]);
    loom.ok(&["config", "set", "notify.command", &notify.to_string()]);
    || loom.read("../alerts").unwrap_or_default()
}

pub fn messages(events: &[Event], by: Role) -> Vec<&str> {
    let texts = events.iter().filter_map(|event| match &event.body {
        Body::Message { role, text, .. } if *role == by => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

/// Returns once the agent has the message, and waits to be stopped.
pub fn occupy(loom: &Loom, agent: &str, script: &str) -> Acknowledgement {
    let request = loom.detach(&["-a", agent, script]);
    loom.wait_for(&request, |body| *body == Body::Delivery { state: Delivery::Accepted });
    request
}

/// A step for a misbehaving agent, which ends when the test writes the file `../go`.
pub const UNTIL_GO: &str = "shell until [ -e ../go ]; do sleep 0.01; done";

/// Imports the rows of a plain transcript as the current chat.
pub fn import(loom: &Loom, rows: impl IntoIterator<Item = Value>) {
    let lines: String = rows.into_iter().map(|row| format!("{row}\n")).collect();
    loom.run_with_input(&["import", "-"], lines).ok();
}

/// The id of the current chat's message that has this text.
#[track_caller]
pub fn id_of(loom: &Loom, wanted: &str) -> EventId {
    let has_it = |it: &Event| matches!(&it.body, Body::Message { text, .. } if text == wanted);
    loom.events().into_iter().find(has_it).unwrap().id
}

pub fn is_end(body: &Body) -> bool {
    matches!(body, Body::RunEnded { .. })
}

#[track_caller]
pub fn shell(loom: &Loom, script: &str) -> String {
    let output = loom.command("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn is_approval(body: &Body) -> bool {
    matches!(body, Body::ApprovalAsked { automatic: false, .. })
}

/// Puts two programs on `PATH`. `scribble NAME` appends to that file for ever, and holds a lock on
/// it, since Codex hides pids in a namespace. `detach COMMAND` runs it in a session of its own.
pub fn install_scribblers(loom: &Loom) {
    let scribble = r#"#!/usr/bin/perl
open(F, ">", "$ARGV[0].$$"); flock(F, 2); rename("$ARGV[0].$$", $ARGV[0]);
for (1 .. 6000) { syswrite(F, "x"); select(undef, undef, undef, 0.05) }
"#;
    loom.install_script("scribble", scribble);
    loom.install_script("detach", "#!/usr/bin/perl\nuse POSIX; fork and exit; setsid; exec @ARGV");
}

#[track_caller]
pub fn wait_for_file(loom: &Loom, name: &str) {
    wait_until(&format!("{name} exists"), || loom.project().join(name).exists());
}

pub fn is_scribbling(loom: &Loom, name: &str) -> bool {
    File::open(loom.project().join(name)).unwrap().try_lock_shared().is_err()
}
