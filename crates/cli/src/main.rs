//! `loom`, the command line. It is a client of the daemon, and holds no rules of its own.

mod commands;
mod demo;
mod exit;
mod follow;
mod input;
mod internal;
mod keyboard;
#[cfg(test)]
mod reference;
mod tui;
mod ui;
mod workplace;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::exit::{Exit, Result};

/// Keep one conversation going across coding agents
#[derive(Parser)]
#[command(name = "loom", version, max_term_width = 100, after_help = FIRST_STEPS)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Act on this chat, given by id or title, in place of the current one
    #[arg(long, global = true, env = "LOOM_CHAT", hide_env_values = true, display_order = 100)]
    chat: Option<String>,
}

const FIRST_STEPS: &str = "\
With no command, `loom` opens its terminal UI. Or start with:
  loom demo
  loom send -a claude \"Find out why the tests fail\"
  loom send -a codex \"go on\"";

fn main() -> ExitCode {
    internal::run().unwrap_or_else(|| exit::report(run(parse())))
}

/// The agents' own programs take a message with no command before it, so one may be tried here.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|mut error| {
        if let Some(ContextValue::String(given)) = error.get(ContextKind::InvalidSubcommand)
            && given.contains(' ')
        {
            let tip = "to give an agent a message, use 'loom send TEXT'";
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

fn run(cli: Cli) -> Result {
    let has_screen = io::stdin().is_terminal() && ui::out().is_terminal() && !ui::screen::is_dumb();
    if cli.command.is_none() && !has_screen {
        _ = Cli::command().print_help();
        return Ok(Exit::Done);
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(exit::cannot("start"))?;
    let chat = cli.chat.as_deref().filter(|chat| !chat.is_empty());
    match cli.command {
        Some(command) => runtime.block_on(command.run(chat)),
        None => runtime.block_on(tui::run(chat)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }
}
