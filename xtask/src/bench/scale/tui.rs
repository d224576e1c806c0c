//! The terminal UI, from a key to the screen that answers it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use loompad_testkit::{Loom, Terminal};
use regex::Regex;

use super::Feature::{self, *};
use super::{Timer, Timings};

/// Keys, and a pattern of the screen that answers them. In both, `~` stands for the round's words.
type Step = (&'static str, &'static str);

const OPENED: &str = "● done.*scripted · edit";
const SEARCH: [Step; 2] = [("\x12", "Search this chat"), ("~", "(ago|just now) +│")];
const EDIT: Step = ("shell echo ~ >> file\r", "~.*● done");

/// Each round has a new window, and its last step is timed. With no step, the opening is.
const FEATURES: &[(Feature, &[Step])] = &[
    (ColdOpen, &[]),
    (Open, &[]),
    (OldEvents, &[("/top\r", r"from \.\./chat\.jsonl")]),
    (Chats, &[("/chats\r", r"\d turns")]),
    (Board, &[EDIT, ("/board\r", "In review · [1-9]")]),
    (Search, &SEARCH),
    (Hit, &[SEARCH[0], SEARCH[1], ("\r", "▐")]),
    // This agent has no session, so it lacks the whole chat.
    (Packet, &[("/agent claude\r", "claude · edit"), ("/packet\r", "estimated · target")]),
    (Ledger, &[("/brain\r\t\t", r"you · message \d")]),
    (Pin, &[("/pin Keep ~.\r", r"Pinned\.")]),
    (Remember, &[("/remember Keep ~.\r", r"Remembered\.")]),
    (Send, &[("say ~\r", "~.*● done")]),
    (
        Handoff,
        &[
            ("/agent second\rsay ~\r", "~.*● done"),
            ("/agent scripted\rsay Back ~\r", "Back ~.*● done"),
        ],
    ),
    (Diff, &[EDIT, ("/diff\r", r"\+~")]),
    (Undo, &[EDIT, ("/undo\r", "~.*± undo")]),
    (Route, &[("/route say ~\rpair", "› pair"), ("\r", "~.*route done")]),
    (Fork, &[("/chats\r", r"\d turns"), ("f", "▎.*Message scripted")]),
    (
        Compare,
        &[
            ("/compare say ~\rsecond", "› scripted and second"),
            ("\r", "scripted · done +second · done"),
        ],
    ),
];

pub fn measure(loom: &Loom, timer: Timer) -> Result<Timings> {
    loom.ok(&["config", "set", "routes.pair.steps", r#"["second", "scripted"]"#]);
    timer.time_each(FEATURES, |feature, steps, words| {
        if feature == ColdOpen {
            loom.ok(&["down"]);
        }
        play(loom, steps, words)
    })
}

fn play(loom: &Loom, steps: &[Step], words: &str) -> Result<Duration> {
    let pattern = |answer: &str| Regex::new(&format!("(?s){}", answer.replace('~', words)));
    let wait = |terminal: &Terminal, answer: &Regex| {
        terminal.wait_until(answer.as_str(), |screen| answer.is_match(&screen.contents()))
    };
    let (opened, start) = (pattern(OPENED)?, Instant::now());
    let mut terminal = Terminal::spawn(loom, &loom.bin().join("loom"), &[], (120, 40));
    let (mut screen, mut taken) = (wait(&terminal, &opened), start.elapsed());
    for (keys, answer) in steps {
        let answer = pattern(answer)?;
        ensure!(!answer.is_match(&screen), "{answer} is there before it was asked for:\n{screen}");
        let start = Instant::now();
        terminal.press(&keys.replace('~', words));
        (screen, taken) = (wait(&terminal, &answer), start.elapsed());
    }
    Ok(taken)
}
