//! A Chromium for the tests: the machine's own, or else one that is installed for them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::pinned::cache;

const NAMES: [&str; 5] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// Below `chromium-REVISION/chrome-PLATFORM` in Playwright's downloads, on Linux and on macOS.
const DOWNLOADED: [&str; 2] =
    ["chrome", "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"];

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
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(find);
    FOUND.clone().expect("there is no Chromium; run `cargo xtask test`, which installs one")
}

/// Gets a browser if there is none: Debian's for root, or else Playwright's, which anyone can.
pub fn install() -> Result<()> {
    if find().is_some() {
        return Ok(());
    }
    let playwright = format!("npx --yes playwright-core@{}", playwright_version()?);
    let is_root = rustix::process::geteuid().is_root();
    // Ubuntu's package only points at a snap.
    let debian = "grep -qsx ID=debian /etc/os-release && apt-get update -qq \
        && apt-get install -qq --no-install-recommends chromium";
    let download = format!("{playwright} install --no-shell chromium");
    let libraries = format!("{playwright} install-deps chromium");
    for (script, needs_root) in [(debian, true), (&download, false), (&libraries, true)] {
        if is_root || !needs_root {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).stdin(Stdio::null()).stdout(io::stderr());
            shell.env("DEBIAN_FRONTEND", "noninteractive");
            shell.env("PLAYWRIGHT_BROWSERS_PATH", downloads()).status()?;
        }
        if find().is_some() {
            return Ok(());
        }
    }
    match downloaded(&downloads()).next() {
        Some(it) => bail!("{} does not start; get its libraries with `{libraries}`", it.display()),
        None => bail!("cannot download a browser; install Chromium, or set LOOM_TEST_BROWSER"),
    }
}

fn find() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).flat_map(|folder| NAMES.map(|name| folder.join(name)));
    let named = env::var_os("LOOM_TEST_BROWSER").filter(|it| !it.is_empty()).map(PathBuf::from);
    named.or_else(|| on_path.chain(downloaded(&downloads())).find(|program| starts(program)))
}

/// One may lack its libraries, or be a script that only says how to install it.
fn starts(program: &Path) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|it| it.status.success())
}

fn downloaded(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let inside = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let platforms = inside(folder.to_owned()).flat_map(inside);
    platforms.flat_map(|it| DOWNLOADED.map(|name| it.join(name))).filter(|it| it.is_file())
}

fn downloads() -> PathBuf {
    cache().join("browsers")
}

/// Each Playwright downloads the browser that it was made for.
fn playwright_version() -> Result<String> {
    let lock = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/package-lock.json"))?;
    let lock: Value = serde_json::from_slice(&lock)?;
    let version = lock["packages"]["node_modules/playwright-core"]["version"].as_str();
    Ok(version.context("the web app's packages have no Playwright")?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_is_found_on_each_platform() {
        for layout in [
            "chrome-linux64/chrome",
            "chrome-linux-arm64/chrome",
            "chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
        ] {
            let folder = tempfile::tempdir().unwrap();
            let program = folder.path().join("chromium-1").join(layout);
            fs::create_dir_all(program.parent().unwrap()).unwrap();
            fs::write(&program, "").unwrap();
            assert!(!starts(&program));
            assert_eq!(downloaded(folder.path()).collect::<Vec<_>>(), [program]);
        }
    }

    #[test]
    fn the_download_is_that_of_the_locked_playwright() {
        assert!(playwright_version().unwrap().starts_with("1."));
    }
}
