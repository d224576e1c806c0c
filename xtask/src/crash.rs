//! `cargo xtask crash`

use std::path::Path;
use std::process::ExitCode;

use loompad_testkit::Loom;
use loompad_testkit::chaos::{self, Faults, Tally};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 500)]
    kills: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args, program: &Path) -> ExitCode {
    let Tally {
        daemon_kills,
        agent_kills,
        acknowledged,
        completed,
        doubts,
        fallbacks,
        stray_results,
        faults,
    } = chaos::run(&Loom::new(program), args.seed, args.kills);
    println!("{daemon_kills} kills of the daemon and {agent_kills} of an agent");
    println!(
        "{acknowledged} messages acknowledged, {completed} completed, {doubts} put to the user"
    );
    println!("{fallbacks} fallbacks at a limit, {stray_results} late or duplicate results");
    println!("{faults:#?}");
    if faults == Faults::default() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
