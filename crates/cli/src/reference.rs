//! Keeps the manual's two pages on the command line true.

use std::{env, fs};

use clap::{Arg, Command, CommandFactory};

use crate::Cli;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

const OPENING: &str = "\
# Command reference

Every command and option, as `--help` gives them. [The command line](cli.md) explains how they fit together.
`--chat CHAT` works with all of them. `cargo xtask commands` writes this page.
";

#[test]
fn the_committed_reference_is_current() {
    let mut loom = Cli::command();
    loom.build();
    let page = OPENING.to_owned() + &shown(&loom).map(section).collect::<String>();
    if env::var_os("LOOM_WRITE_COMMANDS").is_some() {
        fs::write(FILE, &page).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == page, "run `cargo xtask commands`");
}

#[test]
fn every_command_is_in_the_guide() {
    let guide = include_str!("../../../docs/cli.md");
    for command in shown(&Cli::command()) {
        let usage = format!("`loom {}", command.get_name());
        assert!(guide.contains(&usage), "docs/cli.md lacks {usage}`");
    }
}

fn shown(parent: &Command) -> impl Iterator<Item = &Command> {
    parent.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

fn section(command: &Command) -> String {
    let name = command.get_bin_name().unwrap();
    let level = "#".repeat(name.split(' ').count());
    let about = command.get_about().unwrap();
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let usage = usage.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let mut text = format!("\n{level} {name}\n\n{about}.\n\n```\n{usage}\n```\n");

    let is_own =
        |it: &&Arg| !it.is_hide_set() && !["chat", "help"].contains(&it.get_long().unwrap_or(""));
    let rows: String = command.get_arguments().filter(is_own).map(row).collect();
    if !rows.is_empty() {
        text += &format!("\n| Argument | Meaning |\n|---|---|\n{rows}");
    }
    text + &shown(command).map(section).collect::<String>()
}

fn row(argument: &Arg) -> String {
    let short = argument.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut meaning = argument.get_help().map(ToString::to_string).unwrap_or_default();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|it| format!("`{}`", it.get_name())).collect();
        if !choices.is_empty() {
            meaning += &format!(" [one of: {}]", choices.join(", "));
        }
        for default in argument.get_default_values() {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    assert!(!meaning.is_empty(), "{argument} has no help");
    format!("| `{short}{argument}` | {} |\n", meaning.trim().replace('|', "\\|"))
}
