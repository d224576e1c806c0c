//! The Debian package.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::folder;
use crate::program::{output, succeed};

const PACKAGE: &str = "loompad";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each file's source, from `desktop/`, and its place in `/usr/share`.
const SHARED: [(&str, &str); 4] = [
    ("linux/loom-desktop.desktop", "applications/loom-desktop.desktop"),
    ("icons/icon.png", "icons/hicolor/256x256/apps/loom-desktop.png"),
    ("../web/public/icon.svg", "icons/hicolor/scalable/apps/loom-desktop.svg"),
    ("../LICENSE", "doc/loompad/copyright"),
];

/// Packs the programs, and gives the package's path in `out`.
pub fn build(programs: &[PathBuf], out: &Path) -> Result<PathBuf> {
    // `dpkg-shlibdeps` wants the layout of a source package.
    let work = out.join("package");
    let root = work.join("debian").join(PACKAGE);
    _ = fs::remove_dir_all(&work);
    let install = |options: &[&str]| {
        let mut install = Command::new("install");
        install.current_dir(folder()).args(options);
        install
    };
    succeed(install(&["-d", "-m755"]).arg(root.join("DEBIAN")))?;
    succeed(install(&["-D", "-m755", "--strip", "-t"]).arg(root.join("usr/bin")).args(programs))?;
    for (source, place) in SHARED {
        succeed(install(&["-D", "-m644", source]).arg(root.join("usr/share").join(place)))?;
    }

    fs::write(work.join("debian/control"), "")?;
    let programs =
        programs.iter().filter_map(|it| Some(root.join("usr/bin").join(it.file_name()?)));
    let libraries =
        output(Command::new("dpkg-shlibdeps").current_dir(&work).arg("-O").args(programs))?;
    let libraries = libraries.trim().trim_start_matches("shlibs:Depends=");
    let architecture = output(Command::new("dpkg").arg("--print-architecture"))?;
    let architecture = architecture.trim();
    let size = output(Command::new("du").arg("-sk").arg(&root))?;
    let size = size.split('\t').next().unwrap_or_default();
    let control = format!(
        "\
Package: {PACKAGE}
Version: {VERSION}
Architecture: {architecture}
Maintainer: Loom's contributors
Section: devel
Priority: optional
Installed-Size: {size}
Depends: git (>= 1:2.32), {libraries}
Recommends: libnotify-bin, xdg-utils
Description: one conversation across coding agents
 Loom carries a chat from one coding agent to the next. This package holds the
 loom command and its desktop window.
"
    );
    fs::write(root.join("DEBIAN/control"), control)?;

    let package = out.join(format!("{PACKAGE}_{VERSION}_{architecture}.deb"));
    output(
        Command::new("dpkg-deb")
            .args(["--root-owner-group", "-z1", "--build"])
            .args([&root, &package]),
    )?;
    fs::remove_dir_all(work)?;
    Ok(package)
}
