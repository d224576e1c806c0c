//! A real `gh` for the tests: the machine's own, or else one that is unpacked for them.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Result, ensure};

use crate::pinned::cache;

/// Each leaves the program in `usr/bin` of the working directory, and installs nothing elsewhere.
const SOURCES: [&str; 2] = [
    "{ apt-get download gh || { apt-get update -qq && apt-get download gh; }; } \
        && dpkg --extract gh_*.deb . && rm gh_*.deb",
    "micromamba create --yes --quiet --prefix \"$PWD/usr\" --channel conda-forge gh",
];

/// `LOOM_TEST_GH`, or one on `PATH`, or the one that was downloaded.
pub(super) fn program() -> PathBuf {
    find().expect("there is no gh; run `cargo xtask test`, which gets one")
}

/// Gets `gh` if there is none: Debian's, or else conda-forge's.
pub fn install() -> Result<()> {
    fs::create_dir_all(downloads())?;
    for script in SOURCES {
        if find().is_none() {
            let mut shell = Command::new("sh");
            shell.args(["-c", script]).current_dir(downloads());
            shell.stdin(Stdio::null()).stdout(io::stderr()).status()?;
        }
    }
    ensure!(find().is_some(), "cannot get gh; install GitHub's CLI, or set LOOM_TEST_GH");
    Ok(())
}

fn find() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain([downloads().join("usr/bin")]);
    let named = env::var_os("LOOM_TEST_GH").map(PathBuf::from);
    named.or_else(|| folders.map(|folder| folder.join("gh")).find(|program| program.is_file()))
}

fn downloads() -> PathBuf {
    cache().join("gh")
}
