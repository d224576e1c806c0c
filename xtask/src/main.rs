//! Loom's own tasks, run as `cargo xtask <task>`.

#![expect(clippy::print_stdout, reason = "a task's report is its output")]

mod bench;
mod cargo;
mod crash;
mod desktop;
mod dist;
mod eval;
mod program;
mod resident;
mod soak;
mod test;
mod web;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Install the pinned agents, a browser and the web app's packages, then run every test
    Test(test::Args),
    /// Time a release build against its budgets
    Bench(bench::Args),
    /// Kill the daemon and its agents at random moments, and count what goes wrong
    Crash(crash::Args),
    /// Time each feature through each interface, on chats of up to a million events
    Scale(bench::scale::Args),
    /// Take thousands of turns, and see whether the daemon grows
    Soak(soak::Args),
    /// Score whether the next agent obeys what was said before a handoff, with the packet and without
    Eval(eval::Args),
    /// Build the archive of a release, and try it
    Dist(dist::Args),
    /// Lint, test and package the desktop window
    Desktop(desktop::Args),
    /// Build the web app, for the daemon to serve
    Web,
    /// Picture every view of the web app, in web/test-results/tour
    Screenshots,
    /// Write docs/openapi.json
    Openapi,
    /// Write docs/commands.md
    Commands,
    /// Write the sample project in today's stored format, for every later version to open
    Fixture,
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Test(args) => test::run(args),
        Task::Bench(args) => cargo::in_release(|loom| bench::run(&args, loom)),
        Task::Crash(args) => cargo::in_release(|loom| Ok(crash::run(&args, loom))),
        Task::Scale(args) => cargo::in_release(|loom| bench::scale::run(&args, loom)),
        Task::Soak(args) => cargo::in_release(|loom| soak::run(&args, loom)),
        Task::Eval(args) => cargo::in_release(|loom| eval::run(&args, loom)),
        Task::Dist(args) => dist::run(&args),
        Task::Desktop(args) => desktop::run(args),
        Task::Web => web::build().map(|()| ExitCode::SUCCESS),
        Task::Screenshots => web::in_browser("tour", []),
        Task::Fixture => cargo::finish(
            cargo::command(["test", "--workspace", "--test", "stored", "formats::"])
                .env("LOOM_WRITE_FIXTURE", "1"),
        ),
        Task::Commands => cargo::finish(
            cargo::command(["test", "--workspace", "--bins", "the_committed_reference_is_current"])
                .env("LOOM_WRITE_COMMANDS", "1"),
        ),
        Task::Openapi => cargo::finish(
            cargo::command(["test", "--workspace", "--lib", "the_committed_spec_is_current"])
                .env("LOOM_WRITE_OPENAPI", "1"),
        ),
    }
}
