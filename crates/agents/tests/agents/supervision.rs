//! Loom ends an agent's commands, however they detach, and nothing else.

use std::fs;
use std::process::{self, Child};

use loompad_agents::{Ending, Report};
use loompad_testkit::{Agent, Reply, Sandbox, is_running, wait_until};
use rustix::process::{Pid, Signal, kill_process};
use tokio::runtime::Runtime;

use crate::faults::start;
use crate::harness::{Driven, supervisor, turn};

/// A sandbox in which `linger NAME` runs until it is ended, and `detach` gives it a new session.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.install_script("linger", LINGER);
    sandbox
        .install_script("detach", "#!/usr/bin/perl\nuse POSIX; fork and exit; setsid; exec @ARGV");
    sandbox
}

/// Shows that it runs by a lock on the file `NAME`, since Codex hides pids in a namespace. With a
/// second argument, it also ends when its stdin does.
const LINGER: &str = r#"#!/usr/bin/perl
open(F, ">", "$ARGV[0].$$"); flock(F, 2); rename("$ARGV[0].$$", $ARGV[0]);
$ARGV[1] ? <STDIN> : sleep 300;
"#;

fn lingers(sandbox: &Sandbox, name: &str) -> bool {
    let file = fs::File::open(sandbox.project().join(name)).expect("it should have started");
    file.try_lock_shared().is_err()
}

#[track_caller]
fn assert_lingering(sandbox: &Sandbox, names: &[&str], expected: bool) {
    for name in names {
        assert_eq!(lingers(sandbox, name), expected, "whether {name} still runs");
    }
}

fn wait_for_files(sandbox: &Sandbox, names: &[&str]) {
    for name in names {
        wait_until(name, || sandbox.read(name).is_some());
    }
}

/// Starts one process in each way of getting away, and waits until all run.
const ESCAPE: &str = "nohup linger nohup >/dev/null 2>&1 & detach linger setsid >/dev/null 2>&1; \
    detach env -i \"$(command -v linger)\" bare >/dev/null 2>&1; \
    until [ -e nohup -a -e setsid -a -e bare ]; do sleep 0.02; done";
const ESCAPED: [&str; 3] = ["nohup", "setsid", "bare"];

/// A process of the user's own in the same project.
struct Bystander(Child);

impl Bystander {
    fn start(sandbox: &Sandbox) -> Self {
        Self(sandbox.command("sleep").arg("300").spawn().unwrap())
    }
}

impl Drop for Bystander {
    fn drop(&mut self) {
        let untouched = self.0.try_wait().unwrap().is_none();
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
        assert!(untouched, "a bystander was ended");
    }
}

/// Gives the agent an MCP server that has a detached helper, as one that drives a browser does.
fn add_mcp_server(sandbox: &Sandbox, agent: Agent) {
    sandbox.add_mcp_server(agent);
    let server = sandbox.root().join("mcp_server.js");
    let (linger, helper) = (sandbox.bin().join("linger"), sandbox.project().join("mcp-helper"));
    let spawn = format!("spawn({linger:?}, [{helper:?}, 'tied'], {{ detached: true }})");
    let source = sandbox.read(&server).unwrap();
    sandbox.write(server, format!("require('node:child_process').{spawn};\n{source}"));
}

async fn an_interrupt_ends_this_turns_commands_and_closing_ends_the_rest(agent: Agent) {
    let sandbox = sandbox();
    add_mcp_server(&sandbox, agent);
    let _bystander = Bystander::start(&sandbox);
    let mut driven = Driven::start(&sandbox, agent).await;
    driven.say("Hello.").await;
    wait_for_files(&sandbox, &["mcp-helper"]);
    assert_eq!(driven.session.commands(), [""; 0]);

    // A dev server, which starts a worker during the next turn.
    let server = "detach sh -c 'linger server & until [ -e nohup ]; do sleep 0.02; done; \
        (linger worker &); wait' >/dev/null 2>&1; until [ -e server ]; do sleep 0.02; done";
    sandbox.model().script([Reply::shell_with_approval(server), Reply::text("Serving.")]);
    driven.say("Serve.").await;
    let commands = driven.session.commands();
    assert!(matches!(&commands[..], [line] if line.starts_with("linger server &")), "{commands:?}");

    let work = format!("{ESCAPE}; linger foreground; true");
    sandbox.model().script([Reply::shell_with_approval(&work)]);
    driven.prompt(turn("Work."));
    driven.approve_until_exists(sandbox.project().join("foreground")).await;
    wait_for_files(&sandbox, &["worker"]);
    driven.session.interrupt();
    let reports = driven.finish().await;
    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_lingering(&sandbox, &["foreground", "nohup", "setsid", "bare"], false);
    assert_lingering(&sandbox, &["server", "worker", "mcp-helper"], true);
    let ended = reports.commands_ended();
    assert!(
        ended.len() == 3 && ended.iter().any(|line| line.starts_with(&work[..40])),
        "{ended:?}"
    );

    sandbox.model().script([Reply::text("Still here.")]);
    assert_eq!(driven.say("And now?").await.answer(), "Still here.");
    let reports = driven.close().await;
    assert_lingering(&sandbox, &["server", "worker", "mcp-helper"], false);
    assert_eq!(reports.commands_ended().len(), 2, "the server and its worker: {reports:#?}");
}

/// All that a watcher learns of the daemon's death is that its pipes close, as they do here.
fn the_daemons_death_ends_the_turn_and_its_commands(agent: Agent) {
    let sandbox = sandbox();
    let _bystander = Bystander::start(&sandbox);
    let work = format!("{ESCAPE}; linger foreground");
    sandbox.model().script([Reply::shell_with_approval(work), Reply::write_file("late", "x\n")]);
    let daemon = Runtime::new().unwrap();
    let _session = daemon.block_on(async {
        let mut driven = Driven::start(&sandbox, agent).await;
        driven.prompt(turn("Work."));
        driven.approve_until_exists(sandbox.project().join("foreground")).await;
        driven
    });
    drop(daemon);

    wait_until("the watcher is done", || leases(&sandbox) == 0);
    assert_lingering(&sandbox, &["foreground", "nohup", "setsid", "bare"], false);
    assert_eq!(sandbox.model().requests().len(), 1, "the agent carried on with its turn");
}

macro_rules! with_each_agent {
    ($($module:ident: $agent:expr),*) => {$(
        mod $module {
            use super::Agent;

            #[tokio::test]
            async fn an_interrupt_ends_this_turns_commands_and_closing_ends_the_rest() {
                super::an_interrupt_ends_this_turns_commands_and_closing_ends_the_rest($agent).await;
            }

            #[test]
            fn the_daemons_death_ends_the_turn_and_its_commands() {
                super::the_daemons_death_ends_the_turn_and_its_commands($agent);
            }
        }
    )*};
}

with_each_agent!(
    claude: Agent::Claude,
    codex: Agent::Codex,
    opencode: Agent::OpenCode,
    opencode1: Agent::OpenCode1,
    gemini: Agent::Gemini,
    grok: Agent::Grok
);

fn leases(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.loom_home().join("leases")).unwrap().count()
}

/// The pids of the misbehaving agent and of its watcher.
async fn pids(agent: &mut Driven) -> (u32, u32) {
    let reports = agent.say("shell echo $PPID $(ps -o ppid= -p $PPID)").await;
    let (agent, watcher) = reports.results()[0].output.trim().split_once(' ').unwrap();
    (agent.parse().unwrap(), watcher.parse().unwrap())
}

fn kill(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal).unwrap();
}

#[tokio::test]
async fn an_agent_that_ignores_the_interrupt_is_ended_whole() {
    let sandbox = sandbox();
    let mut agent = start(&sandbox).await;
    let (pid, _) = pids(&mut agent).await;
    agent.prompt(turn(&format!("shell trap '' TERM; {ESCAPE}\nhang")));
    agent.until_said("hanging").await;
    agent.session.interrupt();

    let reports = agent.finish().await;
    assert!(!is_running(pid));
    assert_lingering(&sandbox, &ESCAPED, false);
    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_eq!((reports.commands_ended().len(), reports.notices().len()), (3, 1));
    assert_eq!(agent.next().await, Report::Closed(None));
}

#[tokio::test]
async fn a_command_that_keeps_forking_is_caught() {
    let sandbox = sandbox();
    let hop = r#"open(F, ">", "hopper"); flock(F, 2); $SIG{TERM} = "IGNORE"; $end = time + 60;
        while (time < $end) { fork and exit; select(undef, undef, undef, 0.002) }"#;
    sandbox.install_script("hop", &format!("#!/usr/bin/perl\n{hop}\n"));
    let mut agent = start(&sandbox).await;
    agent.say("shell hop >/dev/null 2>&1").await;
    assert!(lingers(&sandbox, "hopper"));
    agent.close().await;
    assert!(!lingers(&sandbox, "hopper"));
}

#[tokio::test]
async fn a_crash_takes_the_agents_commands_with_it() {
    let sandbox = sandbox();
    let reports = start(&sandbox).await.say(&format!("shell {ESCAPE}\nshell kill -9 $PPID")).await;
    assert_eq!(reports.failure().message, "The agent was ended by signal 9");
    assert_lingering(&sandbox, &ESCAPED, false);
}

#[tokio::test]
async fn dropping_a_session_closes_it_even_while_its_reports_go_unread() {
    let sandbox = sandbox();
    let mut agent = start(&sandbox).await;
    agent.say(&format!("shell {ESCAPE}")).await;
    agent.prompt(turn("chunks 100000"));
    agent.until_said("word").await;
    drop(agent.session);
    tokio::task::spawn_blocking(move || {
        wait_until("the watcher is done", || leases(&sandbox) == 0);
        assert_lingering(&sandbox, &ESCAPED, false);
    })
    .await
    .unwrap();
}

/// Without a watcher, only a process that has the marker, or a parent that has it, can be found.
const MARKED_ESCAPE: &str = "shell detach sh -c 'env -i \"$(command -v linger)\" bare; true' \
    >/dev/null 2>&1; detach linger setsid >/dev/null 2>&1";

#[tokio::test]
async fn the_daemon_steps_in_for_a_killed_watcher() {
    let sandbox = sandbox();
    let _bystander = Bystander::start(&sandbox);
    let mut agent = start(&sandbox).await;
    let (pid, watcher) = pids(&mut agent).await;
    agent.prompt(turn(&format!("{MARKED_ESCAPE}\nhang")));
    agent.until_said("hanging").await;
    wait_for_files(&sandbox, &["bare", "setsid"]);
    kill(watcher, Signal::KILL);

    assert!(agent.closed().await.failure().message.contains("supervised"));
    assert!(!is_running(pid));
    assert_lingering(&sandbox, &["bare", "setsid"], false);
    assert_eq!(leases(&sandbox), 0);
}

#[test]
fn the_next_daemon_steps_in_when_both_were_killed() {
    let sandbox = sandbox();
    let _bystander = Bystander::start(&sandbox);
    let daemon = Runtime::new().unwrap();
    let mut agent = daemon.block_on(start(&sandbox));
    let (_, watcher) = daemon.block_on(pids(&mut agent));
    daemon.block_on(agent.say(MARKED_ESCAPE));
    wait_for_files(&sandbox, &["bare", "setsid"]);
    kill(watcher, Signal::STOP);
    drop(daemon);
    kill(watcher, Signal::KILL);
    assert_lingering(&sandbox, &["bare", "setsid"], true);

    Runtime::new().unwrap().block_on(supervisor(&sandbox).sweep());
    assert_lingering(&sandbox, &["bare", "setsid"], false);
    assert_eq!(leases(&sandbox), 0);
}

#[test]
fn the_next_daemon_waits_for_a_watcher_that_is_still_at_work() {
    let sandbox = sandbox();
    let daemon = Runtime::new().unwrap();
    let mut agent = daemon.block_on(start(&sandbox));
    let (pid, _) = daemon.block_on(pids(&mut agent));
    agent.prompt(turn(&format!("shell {ESCAPE}\nhang")));
    daemon.block_on(agent.until_said("hanging"));
    drop(daemon);

    Runtime::new().unwrap().block_on(supervisor(&sandbox).sweep());
    assert!(!is_running(pid));
    assert_lingering(&sandbox, &ESCAPED, false);
}

#[tokio::test]
async fn a_daemon_owns_what_descends_from_its_agents() {
    let sandbox = sandbox();
    let bystander = Bystander::start(&sandbox);
    let mut agent = start(&sandbox).await;
    let escape = "shell detach env -i sh -c 'echo $$; exec sleep 300 >&- 2>&-'\nshell echo $$";
    let reports = agent.say(escape).await;
    let [escaped, gone] = [0, 1].map(|at| reports.results()[at].output.trim().parse().unwrap());

    assert!(agent.supervisor.owns(escaped) && agent.supervisor.owns(gone));
    assert!(!agent.supervisor.owns(bystander.0.id()) && !agent.supervisor.owns(process::id()));
    agent.close().await;
    assert!(!agent.supervisor.owns(gone));
}
