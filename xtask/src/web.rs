//! `cargo xtask web`, and running npm from a task.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;
use loompad_testkit::{browser, pinned};

use crate::cargo;
use crate::program::{repository, succeed};

/// Builds the web app into the folder that the daemon embeds.
pub fn build() -> Result<()> {
    script("build")
}

/// Runs one of the scripts in `web/package.json`.
pub fn script(name: &str) -> Result<()> {
    install()?;
    succeed(npm().args(["run", "--silent", name]))
}

/// Runs Playwright against the app and the daemon as they are now.
pub fn in_browser(name: &str, arguments: impl IntoIterator<Item = OsString>) -> Result<ExitCode> {
    pinned::install()?;
    browser::install()?;
    build()?;
    succeed(&mut cargo::command(["build", "--workspace", "--bins"]))?;
    cargo::finish(browser_script(name)?.args(arguments))
}

/// A script that drives a browser, against the programs that were built beside this one.
pub fn browser_script(name: &str) -> Result<Command> {
    install()?;
    let programs = env::current_exe()?.with_file_name("");
    let mut npm = npm();
    npm.args(["run", "--silent", name, "--"]);
    npm.env("LOOM_TEST_PROGRAMS", programs).env("LOOM_TEST_BROWSER", browser::program());
    Ok(npm)
}

/// Installs the locked packages, unless exactly those are there.
fn install() -> Result<()> {
    let (lock, installed) =
        (folder().join("package-lock.json"), folder().join("node_modules/.lock"));
    let wanted = fs::read(lock)?;
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        succeed(npm().args(["ci", "--include=dev"]))?;
        fs::write(installed, wanted)?;
    }
    Ok(())
}

fn npm() -> Command {
    let mut npm = Command::new("npm");
    npm.current_dir(folder());
    npm
}

fn folder() -> PathBuf {
    repository().join("web")
}
