//! The daemon as a user service, under a scripted `systemctl` and `launchctl`.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};

use loompad_client::Home;
use loompad_protocol::Outcome;
use loompad_testkit::{Loom, is_running, misbehaving_agent, wait_until};
use serde_json::Value;

use crate::support::*;

/// A folder's name with all that a unit or a property list would misread.
const AWKWARD: &str = r#"100%h ${USER} <a&b> "ü" it's\n"#;

/// Makes each scenario, a function of a manager's program, into a test for each manager.
macro_rules! on_each_manager {
    ($($scenario:ident),+ $(,)?) => {$(
        mod $scenario {
            #[cfg(target_os = "linux")]
            #[test]
            fn systemd() {
                super::$scenario("systemctl");
            }

            #[test]
            fn launchd() {
                super::$scenario("launchctl");
            }
        }
    )+};
}

on_each_manager!(
    the_file_says_what_to_run_whatever_the_paths_hold,
    a_crash_is_restarted_and_a_stop_is_not,
    an_agent_is_found_on_the_path_of_the_install,
    a_busy_daemon_is_left_to_its_work,
    a_newer_program_takes_over_without_a_fight,
    each_home_has_its_own,
);

fn managed(manager: &str) -> Loom {
    let loom = scripted(&["a"]);
    loom.install_script(manager, include_str!("manager.js"));
    loom.install_script("loginctl", "#!/bin/sh\necho no\n");
    loom
}

fn service(loom: &Loom, action: &str) -> Value {
    loom.json(&["service", action]).remove(0)
}

/// The pid of the daemon that the service runs. Asking starts none.
fn served(loom: &Loom) -> Option<u32> {
    service(loom, "status")["pid"].as_u64().map(|pid| pid as u32)
}

fn the_file_says_what_to_run_whatever_the_paths_hold(manager: &str) {
    let mut loom = managed(manager);
    loom.ok(&["down"]);
    let (home, bin) = (loom.root().join(AWKWARD), loom.root().join("50% $of <it>"));
    fs::create_dir(&bin).unwrap();
    symlink(loom.bin().join("loom"), bin.join("loom")).unwrap();
    let path = format!("{}:{}:relative:/usr/bin:/bin", bin.display(), loom.bin().display());
    loom.set_env("PATH", path);
    loom.set_env("LOOM_HOME", &home);

    let installed = service(&loom, "install");

    assert_eq!(installed["pid"], loom.status().daemon.pid);
    assert!(home.join("daemon.sock").exists());
    let file = installed["file"].as_str().unwrap();
    let definition = loom.read(file).unwrap();
    let said = loom.ok(&["service"]).replace(&installed["pid"].to_string(), "$PID");
    loom.ok(&["service", "uninstall"]);
    let calls = loom.read(loom.home().join("manager-calls")).unwrap();
    let mut calls: Vec<_> = calls.lines().collect();
    calls.dedup();
    let all = format!("{file}\n\n{definition}\n{said}\n{}", calls.join("\n"))
        .replace(loom.root().to_str().unwrap(), "$ROOT")
        .replace(&Home::new(&home).unwrap().id(), "$ID")
        .replace(&format!("gui/{}", shell(&loom, "id -u").trim()), "gui/$UID");
    insta::assert_snapshot!(manager, all);
    assert_eq!(loom.read(file), None);
}

fn a_crash_is_restarted_and_a_stop_is_not(manager: &str) {
    let loom = managed(manager);
    loom.ok(&["service", "install"]);
    let first = served(&loom).unwrap();

    assert!(loom.kill(first));
    wait_until("the manager restarts it", || served(&loom).is_some_and(|pid| pid != first));
    assert_eq!(Some(loom.status().daemon.pid), served(&loom));

    loom.ok(&["down"]);
    wait_until("the manager lets it be", || served(&loom).is_none());
    assert_has(&loom.ok(&["service"]), "does not run the daemon now");

    let next = loom.status().daemon.pid;
    assert_eq!(served(&loom), Some(next));
    assert_has(&loom.ok(&["doctor"]), &format!("runs the daemon (pid {next})"));

    loom.ok(&["service", "uninstall"]);
    assert!(!is_running(next));
    assert_has(&loom.run(&["service", "uninstall"]).err, "No service is installed.");
    loom.send("a", "still works");
}

fn an_agent_is_found_on_the_path_of_the_install(manager: &str) {
    let loom = managed(manager);
    let folder = loom.root().join("unknown-to-the-login-shell");
    fs::create_dir(&folder).unwrap();
    symlink(misbehaving_agent(), folder.join("far-agent")).unwrap();
    let path = format!("{}:{}", loom.env()["PATH"], folder.display());
    let with_it =
        |words: &[&str]| loom.finish(loom.cli(words).env("PATH", &path).spawn().unwrap()).ok();
    with_it(&["agent", "add", "far", "--kind", "acp", "--", "far-agent"]);
    // A queued request outlives the environment that came with it, as one from a phone has none.
    occupy(&loom, "a", "wait");
    with_it(&["send", "--detach", "-a", "far", "shell touch found"]);
    with_it(&["service", "install"]);
    loom.ok(&["down"]);

    loom.run_in(loom.root(), &["up"]).ok();

    wait_for_file(&loom, "found");
}

fn a_busy_daemon_is_left_to_its_work(manager: &str) {
    let loom = managed(manager);
    let outside = occupy(&loom, "a", UNTIL_GO);
    loom.ok(&["service", "install"]);
    wait_until("the service gives way", || served(&loom).is_none());
    let go = loom.write("../go", "");
    assert_eq!(loom.outcome(&outside), Outcome::Completed);

    fs::remove_file(go).unwrap();
    loom.ok(&["down"]);
    let inside = occupy(&loom, "a", UNTIL_GO);
    let pid = served(&loom).unwrap();
    assert_eq!(service(&loom, "install")["pid"], pid);
    let refused = loom.run(&["service", "uninstall"]);
    assert_eq!(refused.code, Some(1));
    assert_has(&refused.err, "the daemon is busy");
    loom.write("../go", "");
    assert_eq!(loom.outcome(&inside), Outcome::Completed);
}

fn a_newer_program_takes_over_without_a_fight(manager: &str) {
    let loom = managed(manager);
    loom.ok(&["service", "install"]);
    let old = served(&loom).unwrap();
    let (program, newer) = (loom.bin().join("loom"), loom.bin().join("newer"));
    shell(&loom, "cp ../bin/loom ../bin/newer");
    File::open(&newer).unwrap().set_modified(SystemTime::now() + Duration::from_secs(9)).unwrap();

    // From elsewhere it runs a daemon of its own, since the service's would be the old one again.
    assert!(loom.command(&newer).arg("up").output().unwrap().status.success());
    assert!(!is_running(old));
    wait_until("the manager lets it be", || served(&loom).is_none());

    loom.ok(&["down"]);
    let old = loom.status().daemon.pid;
    fs::rename(newer, program).unwrap();
    let upgraded = loom.status().daemon.pid;
    assert!(!is_running(old));
    assert_eq!((served(&loom), loom.status().daemon.pid), (Some(upgraded), upgraded));
}

fn each_home_has_its_own(manager: &str) {
    let mut loom = managed(manager);
    let first = service(&loom, "install");
    let (other, respelled) = (loom.root().join("other"), loom.loom_home().join(""));
    loom.set_env("LOOM_HOME", other);
    assert_ne!(service(&loom, "install")["file"], first["file"]);
    loom.ok(&["service", "uninstall"]);

    loom.set_env("LOOM_HOME", respelled);
    assert_eq!(service(&loom, "status"), first);
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_manager_nothing_is_changed_and_the_daemon_still_starts() {
    let loom = managed("systemctl");
    loom.ok(&["service", "install"]);
    loom.ok(&["down"]);
    let broken = "#!/bin/sh\necho 'Failed to connect to bus: No medium found' >&2; exit 1\n";
    loom.install_script("systemctl", broken);
    let pid = loom.status().daemon.pid;
    fs::remove_dir_all(loom.home().join(".config/systemd")).unwrap();

    let refused = loom.run(&["service", "install"]);

    assert_eq!(refused.code, Some(1));
    assert_has(&refused.err, "No medium found");
    assert_has(&refused.err, "Hint: This needs systemd's user manager");
    assert!(is_running(pid) && !loom.home().join(".config/systemd").exists());
}

#[test]
fn a_path_that_would_add_a_line_to_the_file_is_refused() {
    let mut loom = managed("launchctl");
    loom.add_to_path("/a\nExecStartPre=/bin/false");
    assert_has(&loom.run(&["service", "install"]).err, "a service's file cannot hold");
    assert!(!loom.home().join("Library").exists());
}

#[test]
fn the_doctor_notices_that_its_program_has_gone() {
    let loom = managed("launchctl");
    loom.ok(&["service", "install"]);
    let (program, moved) = (loom.bin().join("loom"), loom.bin().join("moved"));
    fs::rename(&program, &moved).unwrap();
    let doctor = loom.command(&moved).arg("doctor").output().unwrap();
    fs::rename(moved, program).unwrap();

    assert_eq!(doctor.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&doctor.stdout), "Run `loom service install` again.");
}

#[test]
fn a_service_that_the_manager_does_not_take_is_not_left_behind() {
    let loom = managed("systemctl");
    let blind = "#!/bin/sh\ncase $2 in *able) echo 'Unit does not exist.' >&2; exit 1; esac\n";
    loom.install_script("systemctl", blind);

    assert_has(&loom.run(&["service", "install"]).err, "Unit does not exist");

    assert_eq!(shell(&loom, "ls -A ~/.config/systemd/user"), "");
    loom.ok(&["service", "uninstall"]);
}
