//! Finding `loom`, although a launcher's `PATH` holds little.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use loompad_protocol::{Code, Problem};
use tokio::process::Command;

/// Where installers put it. A relative one is under the home directory.
const INSTALL_FOLDERS: [&str; 4] =
    [".cargo/bin", ".local/bin", "/usr/local/bin", "/opt/homebrew/bin"];

const SHELL_DEADLINE: Duration = Duration::from_secs(10);

pub async fn find() -> Result<PathBuf, Problem> {
    let folders = folders();
    match folders.iter().map(|folder| folder.join("loom")).find(|path| is_runnable(path)) {
        Some(program) => Ok(program),
        None => ask_login_shell().await.ok_or_else(|| missing(&folders)),
    }
}

/// This program's own comes first, since a package holds the two together.
fn folders() -> Vec<PathBuf> {
    let own = env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let (path, home) = (env::var_os("PATH").unwrap_or_default(), env::home_dir());
    let installs = INSTALL_FOLDERS.map(|folder| home.clone().unwrap_or_default().join(folder));
    let mut folders = Vec::new();
    for folder in own.into_iter().chain(env::split_paths(&path)).chain(installs) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

async fn ask_login_shell() -> Option<PathBuf> {
    let mut shell = Command::new(env::var_os("SHELL")?);
    // Interactive too, because version managers add to PATH in the rc file, which may also print.
    shell.args(["-l", "-i", "-c", "echo; command -v loom"]).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(SHELL_DEADLINE, shell.output()).await.ok()?.ok()?;
    let output = String::from_utf8_lossy(&output.stdout);
    output.lines().map(PathBuf::from).rfind(|path| path.ends_with("loom") && is_runnable(path))
}

fn is_runnable(path: &Path) -> bool {
    path.is_absolute()
        && path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

fn missing(folders: &[PathBuf]) -> Problem {
    let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
    Problem::new(Code::NotFound, "Loom's command-line program was not found").hint(format!(
        "Install it with `cargo install --locked --path crates/cli` in Loom's source, or run \
         `loom up` in a terminal. It is not in {}, nor on your login shell's PATH.",
        folders.join(", ")
    ))
}
