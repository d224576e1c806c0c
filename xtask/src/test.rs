//! `cargo xtask test`

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use loompad_testkit::{browser, github, pinned};

use crate::{cargo, web};

#[derive(clap::Args)]
pub struct Args {
    /// Only the web app's checks and tests. Arguments then go to Playwright
    #[arg(long)]
    web: bool,
    /// Arguments for `cargo test`, such as a filter. With any, only the Rust tests run
    #[arg(allow_hyphen_values = true)]
    runner: Vec<OsString>,
    /// Arguments for the test programs, such as `--nocapture`
    #[arg(last = true)]
    tests: Vec<OsString>,
}

pub fn run(Args { web, runner, tests }: Args) -> Result<ExitCode> {
    pinned::install()?;
    browser::install()?;
    github::install()?;
    if !web {
        let rust = cargo::finish(
            cargo::command(["test", "--workspace"])
                .args(&runner)
                .args((!tests.is_empty()).then_some("--"))
                .args(&tests),
        )?;
        if rust != ExitCode::SUCCESS || !runner.is_empty() || !tests.is_empty() {
            return Ok(rust);
        }
    }
    web::script("check")?;
    web::script("test")?;
    web::in_browser("e2e", runner.into_iter().chain(tests))
}
