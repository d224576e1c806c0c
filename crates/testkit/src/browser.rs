//! A Chromium for the tests: the machine's own, or else one that is installed for them.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Result, ensure};

use crate::pinned::cache;

const NAMES: [&str; 4] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// What keeps it from calling out by itself.
pub const QUIET: [&str; 6] = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

/// The browser's program: `LOOM_TEST_BROWSER`, or one on `PATH`, or the one that was downloaded.
pub fn program() -> PathBuf {
    find().expect("there is no Chromium; run `cargo xtask test`, which installs one")
}

/// Gets a browser if there is none: the distribution's, which takes root, or else Playwright's.
pub fn install() -> Result<()> {
    let debian = "apt-get update -qq && apt-get install -qq --no-install-recommends chromium";
    let playwright = "npx --yes playwright-core@1 install --no-shell chromium";
    for script in [debian, playwright] {
        if find().is_none() {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).stdin(Stdio::null()).stdout(io::stderr());
            shell
                .env("DEBIAN_FRONTEND", "noninteractive")
                .env("PLAYWRIGHT_BROWSERS_PATH", downloads());
            shell.status()?;
        }
    }
    ensure!(find().is_some(), "cannot get a browser; install Chromium, or set LOOM_TEST_BROWSER");
    Ok(())
}

fn find() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).flat_map(|folder| NAMES.map(|name| folder.join(name)));
    let inside = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let downloaded = inside(downloads()).flat_map(inside).map(|folder| folder.join("chrome"));
    let named = env::var_os("LOOM_TEST_BROWSER").map(PathBuf::from);
    named.or_else(|| on_path.chain(downloaded).find(|program| program.is_file()))
}

fn downloads() -> PathBuf {
    cache().join("browsers")
}
