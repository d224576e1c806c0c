//! Finds the web app to embed, and builds it for a release from a checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What the app is built from, relative to the repository.
const SOURCES: [&str; 9] = [
    "docs/openapi.json",
    "web/.npmrc",
    "web/index.html",
    "web/package.json",
    "web/package-lock.json",
    "web/public",
    "web/src",
    "web/tsconfig.json",
    "web/vite.config.ts",
];

fn main() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let prebuilt = package.join("app");
    let app = if env::var("PROFILE").as_deref() != Ok("release") {
        // A debug build reads the folder as it runs, so Rust work never waits for npm.
        println!("cargo::rerun-if-changed=build.rs");
        prebuilt
    } else if !package.join("../../web/package.json").exists() {
        // A published package brings the app. In a checkout, that folder may be stale.
        println!("cargo::rerun-if-changed=app");
        prebuilt
    } else {
        build(&package.join("../..")).unwrap_or_else(|error| {
            panic!("cannot build the web app, which needs Node.js 20.19 or later and npm: {error}")
        })
    };
    println!("cargo::rustc-env=LOOM_WEB_APP={}", app.display());
}

/// Works on a copy, since a build script may write nowhere but in `OUT_DIR`.
fn build(repository: &Path) -> io::Result<PathBuf> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    let (copy, app) = (out.join("sources"), out.join("app"));
    _ = fs::remove_dir_all(&copy);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", repository.join(source).display());
        copy_all(&repository.join(source), &copy.join(source))?;
    }
    let npm = |arguments: &[&str]| {
        let mut npm = Command::new("npm");
        let status =
            npm.args(arguments).current_dir(copy.join("web")).stdout(io::stderr()).status();
        let failed = || io::Error::other(format!("`npm {}` failed", arguments.join(" ")));
        status?.success().then_some(()).ok_or_else(failed)
    };
    npm(&["ci", "--include=dev"])?;
    npm(&["run", "build", "--", "--outDir", &app.to_string_lossy()])?;
    fs::remove_dir_all(copy).map(|()| app)
}

fn copy_all(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        return fs::copy(from, to).map(drop);
    }
    fs::read_dir(from)?.try_for_each(|entry| {
        let entry = entry?;
        copy_all(&entry.path(), &to.join(entry.file_name()))
    })
}
