//! The command line, from a process's start to its exit.

use anyhow::Result;
use loompad_testkit::Loom;

use super::Feature::{self, *};
use super::{Timer, Timings};
use crate::bench::timed;

const EDIT: &[&str] = &["send", "shell echo ~ >> file"];

/// The commands of a round, of which the last is timed. `~` stands for the round's words.
const FEATURES: &[(Feature, &[&[&str]])] = &[
    (ColdOpen, &[&["down"], &["log", "-n", "200"]]),
    (Open, &[&["log", "-n", "200"]]),
    (OldEvents, &[&["log", "--since", "0", "-n", "200"]]),
    (Status, &[&["status"]]),
    (Chats, &[&["chat", "list"]]),
    (Search, &[&["search", "~"]]),
    (Packet, &[&["context", "Carry on with the ~."]]),
    (Ledger, &[&["ledger"]]),
    (Topics, &[&["ledger", "topics"]]),
    (Usage, &[&["usage"]]),
    (Pin, &[&["pin", "Keep ~."]]),
    (Remember, &[&["remember", "Keep ~."]]),
    (Recall, &[&["memory", "search", "~"]]),
    (Send, &[&["send", "say ~"]]),
    (Handoff, &[&["send", "-a", "second", "say ~"], &["send", "-a", "scripted", "say ~"]]),
    (Diff, &[EDIT, &["diff"]]),
    (Undo, &[EDIT, &["undo", "--yes"]]),
    (Route, &[&["route", "second,scripted", "say ~"]]),
    (Fork, &[&["chat", "fork"]]),
    (Compare, &[&["compare", "-a", "second", "-a", "scripted", "say ~"]]),
];

pub fn measure(loom: &Loom, timer: Timer) -> Result<Timings> {
    timer.time_each(FEATURES, |_, commands, words| {
        commands.iter().try_fold(Default::default(), |_, arguments| {
            timed(loom.cli(&[]).args(arguments.iter().map(|it| it.replace('~', words))))
        })
    })
}
