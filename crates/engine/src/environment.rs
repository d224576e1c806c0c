//! The environment that agents start with, and finding their programs in it.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::time::Duration;

use loompad_protocol::{Environment, SERVICE_VARIABLE};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::runtime::Handle;

/// Where installers put agents, under the home directory. A launcher's `PATH` often lacks them.
const INSTALL_FOLDERS: [&str; 6] =
    [".local/bin", ".claude/local", ".opencode/bin", ".npm-global/bin", ".bun/bin", ".volta/bin"];

/// Variables that differ between two prompts or windows, and mean nothing to an agent.
const INCIDENTAL: [&str; 7] = ["_", "COLUMNS", "LINES", "LOOM_CHAT", "OLDPWD", "PWD", "SHLVL"];
const TERMINAL_PREFIXES: [&str; 8] =
    ["ITERM_", "KITTY_", "SSH_TTY", "STARSHIP_", "TERM", "TMUX", "WEZTERM_", "WINDOW"];

/// Whether an agent that started with one could as well have started with the other.
pub(crate) fn is_equivalent(a: &Environment, b: &Environment) -> bool {
    lasting(a).eq(lasting(b))
}

/// For a shell in another terminal.
pub(crate) fn without_its_window(env: &Environment) -> Environment {
    lasting(env).map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn lasting(env: &Environment) -> impl Iterator<Item = (&String, &String)> {
    env.iter().filter(|(name, _)| {
        !INCIDENTAL.contains(&name.as_str())
            && !TERMINAL_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    })
}

/// The folders to look for programs in. Relative ones would let a checkout supply the agent.
pub(crate) fn search_path(env: &Environment) -> Vec<PathBuf> {
    let path = env.get("PATH").into_iter().flat_map(env::split_paths);
    let installs = (env.get("HOME").into_iter())
        .flat_map(|home| INSTALL_FOLDERS.map(|folder| Path::new(home).join(folder)));
    let mut folders = Vec::new();
    for folder in path.chain(installs) {
        if folder.is_absolute() && !folders.contains(&folder) {
            folders.push(folder);
        }
    }
    folders
}

pub fn find_program(name: &str, env: &Environment) -> Option<PathBuf> {
    let runnable = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    match (name.strip_prefix("~/"), env.get("HOME")) {
        (Some(rest), Some(home)) => Some(Path::new(home).join(rest)).filter(runnable),
        _ if name.starts_with('/') => Some(name.into()).filter(runnable),
        _ => search_path(env).iter().map(|folder| folder.join(name)).find(runnable),
    }
}

/// What a new terminal window would have, and then the `PATH` that a service was installed with.
pub(crate) fn from_login_shell() -> Environment {
    let mut env = ask_login_shell();
    if let (Some(_), Ok(captured)) = (env::var_os(SERVICE_VARIABLE), env::var("PATH")) {
        let path = env.entry("PATH".to_owned()).or_default();
        *path = [path.as_str(), &captured].join(":").trim_matches(':').to_owned();
    }
    env
}

/// If the shell fails, only who the user is.
fn ask_login_shell() -> Environment {
    const START: &str = "__loom_environment__";
    // A login sets these before any shell runs, and notifications and keyrings need them.
    const DESKTOP: [&str; 2] = ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];
    let mut env: Environment = ["HOME", "LANG", "LOGNAME", "SHELL", "TMPDIR", "USER"]
        .into_iter()
        .chain(DESKTOP)
        .filter_map(|name| Some((name.to_owned(), env::var(name).ok()?)))
        .collect();
    env.insert("PATH".to_owned(), "/usr/bin:/bin".to_owned());
    let mut shell = Command::new(env.get("SHELL").map_or("/bin/sh", String::as_str));
    // Interactive too, because version managers add to PATH in the rc file.
    shell.args(["-l", "-i", "-c", &format!("printf {START}; /usr/bin/env -0")]);
    shell.current_dir(env.get("HOME").map_or("/", String::as_str));
    let output = Handle::current().block_on(output_of(&mut shell, &env, b""));
    let Some((_, variables)) = output.as_deref().ok().and_then(|text| text.split_once(START))
    else {
        tracing::warn!(?output, "the login shell gave no environment");
        return env;
    };
    (variables.split('\0').filter_map(|variable| variable.split_once('=')))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Runs a short command with only `env`. Gives its stdout, or else what went wrong.
pub async fn output_of(
    command: &mut Command,
    env: &Environment,
    input: &[u8],
) -> Result<String, String> {
    let Output { status, stdout, stderr } = run_briefly(command, env, input).await?;
    if status.success() {
        return Ok(String::from_utf8_lossy(&stdout).into());
    }
    Err(format!("{status}: {}", loompad_store::excerpt(&String::from_utf8_lossy(&stderr))))
}

/// As [`output_of`], whatever its exit status.
pub(crate) async fn run_briefly(
    command: &mut Command,
    env: &Environment,
    input: &[u8],
) -> Result<Output, String> {
    const DEADLINE: Duration = Duration::from_secs(15);
    command.env_clear().envs(env).kill_on_drop(true);
    let run = async {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        // It need not read its input.
        let write = async move { _ = stdin.write_all(input).await };
        futures_util::future::join(write, child.wait_with_output()).await.1
    };
    match tokio::time::timeout(DEADLINE, run).await {
        Ok(output) => output.map_err(|error| error.to_string()),
        Err(_) => Err(format!("no answer in {} seconds", DEADLINE.as_secs())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(pairs: &[(&str, &str)]) -> Environment {
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    #[test]
    fn another_window_is_equivalent_and_another_key_is_not() {
        let first = env(&[("KEY", "a"), ("PWD", "/a"), ("TMUX_PANE", "%1")]);
        assert!(is_equivalent(&first, &env(&[("KEY", "a"), ("OLDPWD", "/b")])));
        assert!(!is_equivalent(&first, &env(&[("KEY", "b")])));
        assert!(!is_equivalent(&first, &env(&[])));
    }

    #[test]
    fn relative_folders_are_never_searched() {
        let folders = search_path(&env(&[("PATH", ".::node_modules/.bin:/bin:/bin")]));
        assert_eq!(folders, [Path::new("/bin")]);
    }
}
