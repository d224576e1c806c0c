//! `cargo xtask desktop`

mod deb;
mod system;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::ValueEnum;
use loompad_testkit::pinned;

use crate::program::{repository, succeed};
use crate::{cargo, web};

#[derive(clap::Args)]
pub struct Args {
    /// Only this step
    step: Option<Step>,
    /// Package the debug builds, which is quick. Their `loom` reads the web app from this checkout
    #[arg(long)]
    dev: bool,
    /// Arguments for the test programs, such as a filter
    #[arg(last = true)]
    tests: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Step {
    /// rustfmt and clippy
    Lint,
    /// The real window under Xvfb, with a real daemon and a real agent
    Test,
    /// A Debian package of `loom` and `loom-desktop`
    Deb,
}

pub fn run(Args { step, dev, tests }: Args) -> Result<ExitCode> {
    let wants = |wanted| step.is_none_or(|step| step == wanted);
    let target = cargo::target()?;
    // A folder of its own, since the two workspaces build the same crates with other features.
    let own_target = target.join("desktop");
    let in_workspace = |mut command: Command| {
        command.current_dir(folder()).env("CARGO_TARGET_DIR", &own_target);
        command
    };
    let desktop = |arguments: &[&'static str]| in_workspace(cargo::command(arguments.to_vec()));

    system::install(&system::BUILDING)?;
    if wants(Step::Lint) {
        succeed(in_workspace(Command::new("cargo")).args(["fmt", "--check"]))?;
        succeed(desktop(&["clippy", "--all-targets"]).args(["--", "--deny", "warnings"]))?;
    }
    if wants(Step::Test) || wants(Step::Deb) {
        web::build()?;
    }
    if wants(Step::Test) {
        system::install(&system::TESTING)?;
        pinned::install()?;
        succeed(&mut cargo::command(["build", "--workspace", "--bins"]))?;
        let mut test = desktop(&["test"]);
        succeed(test.arg("--").args(tests).env("LOOM_TEST_PROGRAMS", target.join("debug")))?;
    }
    if wants(Step::Deb) {
        system::install(&system::PACKAGING)?;
        // The debug builds are asked for as the tests ask, so that nothing is compiled again.
        let (profile, loom, window): (_, &[_], &[_]) = match dev {
            true => ("debug", &["build", "--workspace", "--bins"], &["build", "--all-targets"]),
            false => ("release", &["build", "--release"], &["build", "--release"]),
        };
        succeed(&mut cargo::command(loom.to_vec()))?;
        succeed(&mut desktop(window))?;
        let programs =
            [target.join(profile).join("loom"), own_target.join(profile).join("loom-desktop")];
        println!("{}", deb::build(&programs, &own_target.join(profile))?.display());
    }
    Ok(ExitCode::SUCCESS)
}

fn folder() -> PathBuf {
    repository().join("desktop")
}
