//! `cargo xtask dist`: the archive of a release, tried as a user would install it.

mod licences;
mod trial;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use loompad_testkit::pinned;
use sha2::{Digest, Sha256};

use crate::cargo;
use crate::program::{output, repository, succeed};

const MOST_BYTES: u64 = 25_000_000;

/// Where each shell looks, under a prefix such as `~/.local`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "share/bash-completion/completions/loom"),
    ("fish", "share/fish/vendor_completions.d/loom.fish"),
    ("zsh", "share/zsh/site-functions/_loom"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Also try `cargo install --git` on the last commit, which takes a second release build
    #[arg(long)]
    git: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    pinned::install()?;
    let notices = licences::check()?;
    succeed(&mut cargo::command(["build", "--release", "--workspace", "--bins"]))?;
    let program = cargo::target()?.join("release/loom");
    // `cargo install` may move it away, if the two builds share their folder.
    let bytes = fs::metadata(&program)?.len();
    let archive = pack(&program, &notices)?;

    let unpacked = tempfile::tempdir()?;
    let mut tar = Command::new("tar");
    succeed(tar.arg("-xzf").arg(&archive).arg("--strip-components=1").current_dir(&unpacked))?;
    trial::run(&unpacked.path().join("bin/loom"))?;
    if args.git {
        let root = tempfile::tempdir()?;
        let url = format!("file://{}", repository().display());
        let mut install = cargo::command(["install", "loompad", "--git", &url]);
        succeed(install.arg("--root").arg(root.path()).current_dir(&root))?;
        trial::run(&root.path().join("bin/loom"))?;
    }

    println!("{}\nThe program has {:.1} MB.", archive.display(), bytes as f64 / 1e6);
    ensure!(bytes < MOST_BYTES, "the program should have under {MOST_BYTES} bytes");
    Ok(ExitCode::SUCCESS)
}

/// Writes the archive, and its checksum, to `dist` beside the program's folder.
fn pack(program: &Path, notices: &str) -> Result<PathBuf> {
    let name = format!("loom-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let scratch = tempfile::tempdir()?;
    let prefix = scratch.path().join(&name);
    let put = |path: &str, content: &[u8]| {
        let path = prefix.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content))
    };
    for (shell, path) in COMPLETIONS {
        put(path, output(Command::new(program).args(["completions", shell]))?.as_bytes())?;
    }
    succeed(Command::new(program).arg("man").arg(prefix.join("share/man/man1")))?;
    let mut documents = Command::new("git");
    documents.args(["ls-files", "README.md", "ARCHITECTURE.md", "LICENSE", "docs"]);
    for path in output(documents.current_dir(repository()))?.lines() {
        put(&format!("share/doc/loom/{path}"), &fs::read(repository().join(path))?)?;
    }
    put("share/doc/loom/THIRD-PARTY.txt", notices.as_bytes())?;
    fs::create_dir(prefix.join("bin"))?;
    fs::copy(program, prefix.join("bin/loom"))?;

    let (folder, file) = (cargo::target()?.join("dist"), format!("{name}.tar.gz"));
    let archive = folder.join(&file);
    fs::create_dir_all(&folder)?;
    succeed(Command::new("tar").arg("-czf").arg(&archive).arg(&name).current_dir(&scratch))?;
    let checksum = hex::encode(Sha256::digest(fs::read(&archive)?));
    fs::write(folder.join(format!("{file}.sha256")), format!("{checksum}  {file}\n"))?;
    Ok(archive)
}
