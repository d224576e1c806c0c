//! Running Cargo from a task.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use loompad_testkit::pinned;

use crate::program::succeed;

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
/// `LOOM_TEST_PROGRAM` names a `loom` that is already built, such as an earlier release.
pub fn in_release(task: impl FnOnce(&Path) -> Result<ExitCode>) -> Result<ExitCode> {
    if let Some(program) = env::var_os("LOOM_TEST_PROGRAM") {
        pinned::install()?;
        return task(&std::path::absolute(program)?);
    }
    let this = env::current_exe()?;
    if !cfg!(debug_assertions) {
        return task(&this.with_file_name("loom"));
    }
    pinned::install()?;
    succeed(&mut command(["build", "--release", "--workspace", "--bins"]))?;
    finish(Command::new(target()?.join("release/xtask")).args(env::args_os().skip(1)))
}

/// The folder of all that Cargo builds.
pub fn target() -> Result<PathBuf> {
    Ok(env::current_exe()?.with_file_name("..").canonicalize()?)
}
