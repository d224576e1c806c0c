//! A seeded storm of sends, handoffs, interrupts, usage limits, late and duplicate events and
//! `kill -9`s, and its audit.
//!
//! Two scripted agents work in two chats of one tree. What really ran, and when, is read from files
//! that their commands write, not from Loom's own account.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::process::Child;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use loompad_protocol::{
    Acknowledgement, Blocker, Body, ChatId, Code, Event, EventId, Outcome, Reason,
};
use rusqlite::{Connection, OpenFlags};

use crate::{Loom, misbehaving_agent, wait_until};

const AGENTS: [&str; 2] = ["a", "b"];

/// `work SEAT NUMBER SECONDS`. It, and a child that gets away, hold a lock named for the seat.
const WORK: &str = r#"#!/usr/bin/perl
use POSIX; my ($seat, $number, $seconds) = @ARGV;
sub note { open(my $file, ">>", "../$_[0]"); syswrite($file, "$number\n") }
open(OWN, ">>", "../seats/$seat"); flock(OWN, 1);
for (grep { $_ ne "../seats/$seat" } glob("../seats/*")) {
    open(my $other, "<", $_); flock($other, 6) or note("overlaps");
}
note("ran");
open(TREE, ">", "file-" . $number % 7); syswrite(TREE, $number);
if ($number % 3 == 0 && !fork) { setsid; close STDOUT; close STDERR; sleep 600; exit }
select(undef, undef, undef, $seconds);
"#;

/// What happened. Each fault lists the numbers of the messages that it befell.
#[derive(Debug, Default)]
pub struct Tally {
    pub daemon_kills: u32,
    pub agent_kills: u32,
    pub acknowledged: usize,
    pub completed: usize,
    /// How often Loom had to ask whether to send a message again.
    pub doubts: u32,
    pub fallbacks: usize,
    /// The tool results that came after their turn, or twice.
    pub stray_results: usize,
    pub faults: Faults,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Faults {
    /// It is not in the log, never had a run, completed without running, or was left at a limit.
    pub lost: Vec<u32>,
    pub run_twice: Vec<u32>,
    pub out_of_order: Vec<u32>,
    /// It ran while a command of another agent or chat was alive.
    pub beside_another_writer: Vec<u32>,
    /// The tool results that were logged twice, or in another run than their call.
    pub misplaced: Vec<EventId>,
    /// The seats whose commands outlived the daemon.
    pub orphans: Vec<String>,
    /// What SQLite's integrity check found, after any kill.
    pub damage: Vec<String>,
}

/// Goes on until it has killed this many processes. A stranded baton makes it panic.
pub fn run(loom: &Loom, seed: u64, kills: u32) -> Tally {
    let mut storm = Storm::new(loom, seed);
    while storm.tally.daemon_kills + storm.tally.agent_kills < kills {
        storm.step();
    }
    storm.drain();
    storm.audit()
}

struct Storm<'a> {
    loom: &'a Loom,
    random: Rng,
    sent: u32,
    /// The last message that is known to have ended.
    drained: u32,
    /// The messages that an interrupt may have met.
    interrupted: HashSet<u32>,
    acknowledged: BTreeMap<u32, Acknowledgement>,
    tally: Tally,
}

impl<'a> Storm<'a> {
    fn new(loom: &'a Loom, seed: u64) -> Self {
        let (agent, root) = (misbehaving_agent(), loom.root().display());
        loom.install_script("work", WORK);
        for folder in ["seats", "records"] {
            fs::create_dir(loom.root().join(folder)).expect("the sandbox should be writable");
        }
        for name in AGENTS {
            let start = format!(
                "echo $$ > ../{name}.pid; export AGENT={name} IS_{name}=1; exec '{}' --record '{root}/records'",
                agent.display()
            );
            loom.ok(&["agent", "add", name, "--kind", "acp", "--", "sh", "-c", &start]);
            loom.ok(&["chat", "new"]);
        }
        let (sent, drained, interrupted, acknowledged, tally) = Default::default();
        Self { loom, random: Rng::with_seed(seed), sent, drained, interrupted, acknowledged, tally }
    }

    fn step(&mut self) {
        let (chat, agent) = (self.random.u8(1..=2).to_string(), AGENTS[self.random.usize(..2)]);
        match self.random.u8(..12) {
            0..=3 => {
                let send = self.start_sending(&chat, agent);
                self.finish_sending(send);
            }
            4 => _ = self.loom.ok(&["--chat", &chat, "handoff", agent]),
            5 => {
                self.interrupted.extend(self.drained + 1..=self.sent);
                self.loom.ok(&["--chat", &chat, "interrupt"]);
            }
            6 => self.drain(),
            7..=8 => {
                let send = self.start_sending(&chat, agent);
                self.pause();
                let pid =
                    self.loom.read(format!("../{agent}.pid")).and_then(|it| it.trim().parse().ok());
                self.tally.agent_kills += u32::from(pid.is_some_and(|pid| self.loom.kill(pid)));
                self.finish_sending(send);
                self.check_database();
            }
            _ => {
                let daemon = self.loom.status().daemon.pid;
                let send = self.start_sending(&chat, agent);
                self.pause();
                self.tally.daemon_kills += u32::from(self.loom.kill(daemon));
                self.finish_sending(send);
                self.check_database();
            }
        }
    }

    /// This picks the moment of a kill. Nothing waits for it to be long enough.
    fn pause(&mut self) {
        let longest = [5_000, 30_000, 120_000][self.random.usize(..3)];
        thread::sleep(Duration::from_micros(self.random.u64(..longest)));
    }

    fn start_sending(&mut self, chat: &str, agent: &str) -> Child {
        self.sent += 1;
        let seconds = self.random.f32() * 0.03;
        let extra = ["say done", "late-result", "twice", "chunks 200"][self.random.usize(..4)];
        let limit = if self.random.u8(..4) == 0 { format!("IS_{agent}") } else { "NEVER".into() };
        let number = self.sent;
        let script = format!(
            "shell : {number}\nlimit-if {limit}\nshell work ${{AGENT}}{chat} {number} {seconds}\n{extra}"
        );
        let timing = [&[][..], &[], &[], &["--interrupt"], &["--steer"]][self.random.usize(..5)];
        if timing == ["--interrupt"] {
            self.interrupted.extend(self.drained + 1..number);
        }
        let send = ["--chat", chat, "send", "--detach", "--json", "-a", agent, &script];
        self.loom
            .cli(&[&send, timing, &["--fallback", "a,b"]].concat())
            .spawn()
            .expect("loom should start")
    }

    fn finish_sending(&mut self, send: Child) {
        if let Ok(acknowledgement) = serde_json::from_str(&self.loom.finish(send).out) {
            self.acknowledged.insert(self.sent, acknowledgement);
        }
    }

    /// Waits until nothing is open. A doubt is settled as a user would, by looking at what ran.
    fn drain(&mut self) {
        wait_until("the queue is empty", || {
            let activity = self.loom.activity();
            for queued in &activity.queued {
                if let Some(Blocker::User { request, reason }) = &queued.blocker
                    && *request == queued.request
                {
                    self.tally.doubts += u32::from(*reason == Reason::Doubt);
                    let number = queued.excerpt.split(' ').nth(2).and_then(|it| it.parse().ok());
                    if self.numbers("ran").contains(&number.expect("it is one of ours")) {
                        self.loom.ok(&["queue", "cancel", queued.request.as_str()]);
                    } else {
                        self.loom.ok(&["--chat", &queued.chat.to_string(), "retry", "--detach"]);
                    }
                }
            }
            activity.running.is_empty() && activity.queued.is_empty()
        });
        self.drained = self.sent;
    }

    fn check_database(&mut self) {
        for project in
            fs::read_dir(self.loom.loom_home().join("projects")).into_iter().flatten().flatten()
        {
            let log = Connection::open_with_flags(
                project.path().join("log.db"),
                OpenFlags::SQLITE_OPEN_READ_ONLY,
            );
            let verdict =
                log.and_then(|log| log.query_row("PRAGMA integrity_check", [], |row| row.get(0)));
            let verdict: String = verdict.unwrap_or_else(|error| error.to_string());
            self.tally.faults.damage.extend(Some(verdict).filter(|verdict| verdict != "ok"));
        }
    }

    fn audit(mut self) -> Tally {
        let (mut last_requests, mut endings) = (HashMap::new(), HashMap::new());
        let mut open_calls = HashSet::new();
        for event in self.loom.json::<Event>(&["log", "--all-chats"]) {
            match event.body {
                Body::RequestQueued { request, message, .. } => {
                    last_requests.insert(message, request);
                }
                Body::RunEnded { request, outcome, error, .. } => {
                    endings.insert(request, (outcome, error.map(|problem| problem.code)));
                }
                Body::RequestMoved { .. } => self.tally.fallbacks += 1,
                Body::ToolCall(call) => _ = open_calls.insert((event.run, call.call)),
                Body::ToolResult(result) => {
                    self.tally.stray_results += usize::from(result.call.input.starts_with("echo"));
                    if !open_calls.remove(&(event.run, result.call.call)) {
                        self.tally.faults.misplaced.push(event.id);
                    }
                }
                _ => {}
            }
        }
        let ran = self.numbers("ran");
        let mut faults =
            Faults { beside_another_writer: self.numbers("overlaps"), ..self.tally.faults };
        let times = |number: u32| ran.iter().filter(|&&other| other == number).count();
        faults.run_twice = (1..=self.sent).filter(|&number| times(number) > 1).collect();
        for (&number, acknowledgement) in &self.acknowledged {
            match last_requests.get(&acknowledgement.message).and_then(|it| endings.get(it)) {
                Some((Outcome::Completed, _)) if times(number) > 0 => self.tally.completed += 1,
                Some((_, Some(Code::Limited))) if self.interrupted.contains(&number) => {}
                Some((Outcome::Completed, _) | (_, Some(Code::Limited))) | None => {
                    faults.lost.push(number);
                }
                Some(_) => {}
            }
        }
        let mut latest = HashMap::<ChatId, u32>::new();
        for (&number, chat) in
            ran.iter().filter_map(|it| Some((it, self.acknowledged.get(it)?.chat)))
        {
            faults.out_of_order.extend(latest.insert(chat, number).filter(|&last| last > number));
        }

        // The next daemon starts only once it has swept up after the last.
        self.loom.kill_daemon();
        self.loom.ok(&["up"]);
        for seat in fs::read_dir(self.loom.root().join("seats")).into_iter().flatten().flatten() {
            if File::open(seat.path()).is_ok_and(|lock| lock.try_lock().is_err()) {
                faults.orphans.push(seat.file_name().to_string_lossy().into_owned());
            }
        }
        Tally { acknowledged: self.acknowledged.len(), faults, ..self.tally }
    }

    fn numbers(&self, file: &str) -> Vec<u32> {
        let text = self.loom.read(self.loom.root().join(file)).unwrap_or_default();
        text.lines().filter_map(|line| line.parse().ok()).collect()
    }
}
