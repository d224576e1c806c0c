//! Finds the web app to embed, and builds it for a release from a checkout.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The app's client is generated from it.
const SPEC: &str = "docs/openapi.json";

/// All else in `web/` is a source of the app.
const UNUSED: [&str; 3] = ["e2e", "node_modules", "test-results"];

fn main() {
    let package = variable("CARGO_MANIFEST_DIR");
    let (prebuilt, repository) = (package.join("app"), package.join("../.."));
    let app = if env::var("PROFILE").as_deref() != Ok("release") {
        // A debug build reads the folder as it runs, so Rust work never waits for npm.
        watch(Path::new("build.rs"));
        prebuilt
    } else if package.ends_with("crates/server") {
        // In a checkout, the prebuilt app may be stale.
        build(&repository).unwrap_or_else(|error| {
            panic!("cannot build the web app, which needs Node.js 20.19 or later and npm: {error}")
        })
    } else {
        watch(Path::new("app"));
        let is_whole = prebuilt.join("index.html").exists();
        assert!(is_whole, "this package lacks the web app; run `cargo xtask web` before packaging");
        prebuilt
    };
    println!("cargo::rustc-env=LOOM_WEB_APP={}", app.display());
}

/// Works on a copy, since a build script may write nowhere but in `OUT_DIR`.
fn build(repository: &Path) -> io::Result<PathBuf> {
    let (copy, app) = (variable("OUT_DIR").join("sources"), variable("OUT_DIR").join("app"));
    _ = fs::remove_dir_all(&copy);
    let mut sources = vec![PathBuf::from(SPEC)];
    for entry in fs::read_dir(repository.join("web"))? {
        let name = entry?.file_name();
        if !UNUSED.iter().any(|unused| name == *unused) {
            sources.push(Path::new("web").join(name));
        }
    }
    for source in sources {
        watch(&repository.join(&source));
        copy_all(&repository.join(&source), &copy.join(&source))?;
    }
    let npm = |arguments: &[&str]| {
        let mut npm = Command::new("npm");
        // The user's own `NODE_ENV` could bring in React's slow build for development.
        npm.args(arguments).env("NODE_ENV", "production").current_dir(copy.join("web"));
        let failed = || io::Error::other(format!("`npm {}` failed", arguments.join(" ")));
        npm.stdout(io::stderr()).status()?.success().then_some(()).ok_or_else(failed)
    };
    npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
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

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn variable(name: &str) -> PathBuf {
    env::var_os(name).expect("Cargo sets it").into()
}
