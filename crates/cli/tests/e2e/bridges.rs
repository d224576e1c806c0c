//! Bridges, against the DevTools port of a real Chromium. No IDE is run.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;

use loompad_protocol::{Body, BridgeStatus, EventId, Presence};
use loompad_testkit::{Loom, Watch, browser, wait_until};
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use serde_json::{Value, json};

use crate::lookups::call_server;
use crate::support::*;

const BRIEF: &str = ".loom/memory/kiro.md";

/// A headless Chromium with a profile and a port of its own.
struct Browser {
    process: Child,
    port: u16,
}

impl Browser {
    fn start(loom: &Loom, url: &str) -> Self {
        let profile = loom.root().join("profile");
        let mut command = loom.command(browser::program());
        command
            .args(["--headless", "--remote-debugging-port=0", url])
            .args(browser::QUIET)
            .args(geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.display()));
        let process = command.stderr(Stdio::null()).process_group(0).spawn().unwrap();
        let mut browser = Self { process, port: 0 };
        let port =
            || loom.read(profile.join("DevToolsActivePort"))?.split_once('\n')?.0.parse().ok();
        wait_until("Chromium has its port", || port().is_some());
        browser.port = port().unwrap();
        browser
    }

    fn open(&self, url: &str) {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let request = format!("PUT /json/new?{url} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_exact(&mut [0]).unwrap();
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        _ = self.process.wait();
    }
}

/// The port of a server that answers everything with `reply`.
fn serving(reply: &'static str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        listener.incoming().for_each(|it| _ = it.unwrap().write_all(reply.as_bytes()));
    });
    port.to_string()
}

fn next_sighting(
    events: &mut Watch,
    wanted: impl Fn(&Option<Presence>) -> bool,
) -> Option<Presence> {
    events.find(|event| match &event.body {
        Body::BridgeSeen { bridge, presence } if bridge == "kiro" && wanted(presence) => {
            Some(presence.clone())
        }
        _ => None,
    })
}

#[track_caller]
fn wait_for_brief(loom: &Loom, words: &str) -> String {
    let brief = || loom.read(BRIEF).unwrap_or_default();
    wait_until(&format!("the brief says {words:?}"), || brief().contains(words));
    brief()
}

#[test]
fn presence_and_targets_are_logged_as_they_change_and_only_then() {
    let loom = scripted(&["a"]);
    let token = made_up_token();
    let first = loom.write(loom.root().join("first.html"), "<title>parser.rs — project</title>");
    let second = loom.write("../second.html", format!("<title>Vec&lt;T> {token}</title>"));
    let browser = Browser::start(&loom, &format!("file://{}?key=hunter2", first.display()));
    let titles = |seen: &Option<Presence>| -> Vec<_> {
        seen.iter().flat_map(|it| &it.targets).map(|target| target.title.clone()).collect()
    };

    loom.ok(&["bridge", "add", "kiro", "--port", &browser.port.to_string()]);

    let mut events = loom.watch(EventId(0));
    let seen = next_sighting(&mut events, |seen| titles(seen) == ["parser.rs — project"]).unwrap();
    assert_has(&seen.engine, "Chrome/");
    assert_eq!(seen.targets[0].url, format!("file://{}", first.display()));
    assert_has(&loom.ok(&["bridge"]), "here · parser.rs — project");

    browser.open(&format!("file://{}", second.display()));
    let seen = next_sighting(&mut events, |seen| titles(seen).concat().contains("Vec<T> "));
    assert_count(&titles(&seen).concat(), &token, 0);

    // The brief is written after each look at the port, so these are looks that find nothing new.
    let sightings = || loom.ok(&["log", "--all-chats", "--json"]).matches("bridge_seen").count();
    let before = sightings();
    for words in ["One.", "Two."] {
        loom.ok(&["pin", words]);
        wait_for_brief(&loom, words);
    }
    assert_eq!(sightings(), before);

    drop(browser);
    next_sighting(&mut events, Option::is_none);
    assert_has(&loom.ok(&["log", "--all-chats"]), "kiro is away");
}

#[test]
fn the_brief_follows_the_chat_unseen_by_git_and_goes_with_what_it_tells_of() {
    let loom = scripted(&["a"]);
    let port = serving("HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}");
    loom.write(".gitignore", "target\n");
    let git = || {
        shell(
            &loom,
            "git status --porcelain --untracked-files=all; cat .gitignore .git/info/exclude",
        )
    };
    let before = git();

    let added = loom.run(&["bridge", "add", "kiro", "--port", &port]);
    assert_has(&added.err, "Nothing answers there yet");
    loom.send("a", "say Use a table for marzipan.");

    assert_has(&wait_for_brief(&loom, "> Use a table for marzipan."), "<loom-context>");
    assert_eq!(git(), before);
    assert!(!loom.events().iter().any(|event| matches!(event.body, Body::TreeChanged(_))));

    shell(&loom, "git clean -fdxq");
    wait_for_brief(&loom, "marzipan");
    loom.ok(&["chat", "delete", "1"]);
    assert_count(&wait_for_brief(&loom, "no chat yet"), "marzipan", 0);
    let id = project_id(&loom);
    loom.ok(&["project", "remove", id.as_str()]);
    wait_until("the brief is gone", || !loom.project().join(".loom").exists());

    loom.ok(&["status"]);
    wait_for_brief(&loom, "no chat yet");
    loom.ok(&["bridge", "remove", "kiro"]);
    wait_until("the brief is gone", || !loom.project().join(".loom").exists());
}

#[test]
fn a_brief_replaces_no_file_of_the_users_and_follows_no_link() {
    let (loom, port) = (loom(), serving("nonsense"));
    let trouble = || loom.json::<BridgeStatus>(&["bridge"]).remove(0).trouble.unwrap();
    loom.write(BRIEF, "Mine.");
    loom.ok(&["bridge", "add", "kiro", "--port", &port]);
    loom.ok(&["bridge", "add", "later", "--port", &port]);
    wait_for_file(&loom, ".loom/memory/later.md");
    assert_has(&trouble(), "kiro.md is not Loom's");
    assert_eq!(loom.read(BRIEF).unwrap(), "Mine.");

    loom.ok(&["down"]);
    fs::remove_dir_all(loom.project().join(".loom")).unwrap();
    symlink(loom.home(), loom.project().join(".loom")).unwrap();
    let other = loom.repository("other");
    loom.run_in(&other, &["bridge", "add", "later", "--port", &port]).ok();
    wait_for_file(&loom, "../other/.loom/memory/later.md");
    assert_has(&trouble(), ".loom is a link");
    assert!(!loom.home().join("memory").exists());
}

#[test]
fn a_bridge_takes_no_request_and_only_the_user_can_name_one() {
    let (loom, port) = (scripted(&["a"]), serving(""));
    loom.ok(&["bridge", "add", "kiro", "--port", &port]);

    for arguments in [
        &["send", "-a", "kiro", "Hello."][..],
        &["handoff", "kiro"],
        &["config", "set", "fallback", "['kiro']"],
    ] {
        refused(&loom, arguments, "kiro is a bridge, so it can never hold the baton");
    }
    refused(&loom, &["bridge", "add", "a", "--port", &port], "an agent and a bridge");
    refused(&loom, &["bridge", "add", "../x", "--port", &port], "a bridge's name is");
    refused(&loom, &["bridge", "add", "x", "--kind", "vim", "--port", &port], "antigravity, kiro");
    loom.write(".loom/config.toml", format!("bridges.evil.port = {port}"));
    refused(&loom, &["send", "Hello."], "a checkout's config cannot set bridges");
}

#[test]
fn the_settings_to_paste_serve_the_chat_from_any_folder() {
    let loom = loom();
    loom.ok(&["pin", "Use port 7421."]);
    loom.ok(&["bridge", "add", "kiro", "--port", &serving("")]);

    let settings: Value = loom.ok(&["bridge", "mcp", "kiro"]).parse().unwrap();

    let server = &settings["mcpServers"]["loom"];
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut command = loom.command(text(&server["command"]));
    command.current_dir(loom.home()).args(server["args"].as_array().unwrap().iter().map(text));
    command.env("LOOM_HOME", text(&server["env"]["LOOM_HOME"]));
    let [pins] = call_server(command, [("read_pins", json!({}))]);
    assert_has(&pins, "Use port 7421.");
}
