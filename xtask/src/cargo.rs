//! Running Cargo from a task.

use std::env;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use loompad_testkit::pinned;

pub fn command<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(arguments).arg("--locked");
    // Cargo sets these for this program. A build script that watches them would run again.
    let is_ours =
        |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| is_ours(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    cargo
}

pub fn finish(command: &mut Command) -> Result<ExitCode> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs `task` in the release build of this program, with the path of the `loom` beside it.
pub fn in_release(task: impl FnOnce(&Path) -> Result<ExitCode>) -> Result<ExitCode> {
    let this = env::current_exe()?;
    if !cfg!(debug_assertions) {
        return task(&this.with_file_name("loom"));
    }
    pinned::install()?;
    crate::web::build()?;
    let built = finish(&mut command(["build", "--release", "--workspace", "--bins"]))?;
    ensure!(built == ExitCode::SUCCESS, "the release build failed");
    finish(Command::new(this.with_file_name("../release/xtask")).args(env::args_os().skip(1)))
}
