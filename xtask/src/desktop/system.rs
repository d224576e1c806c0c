//! What the window needs of the system.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

/// A Debian package, and a command that succeeds once what it holds is there.
type Need = (&'static str, &'static str);

pub const BUILDING: [Need; 1] = [("libwebkit2gtk-4.1-dev", "pkg-config webkit2gtk-4.1")];

pub const TESTING: [Need; 6] = [
    ("dbus", "command -v dbus-daemon"),
    ("imagemagick", "command -v import"),
    ("openbox", "command -v openbox"),
    ("webkit2gtk-driver", "command -v WebKitWebDriver"),
    ("xdotool", "command -v xdotool"),
    ("xvfb", "command -v Xvfb"),
];

pub const PACKAGING: [Need; 1] = [("dpkg-dev", "command -v dpkg-shlibdeps")];

/// Installs what is missing, which takes root. Otherwise the error names it.
pub fn install(needs: &[Need]) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "this task is for Linux; see docs/desktop.md");
    let missing = || {
        let missing = needs.iter().filter(|(_, check)| !succeeds(check));
        missing.map(|(package, _)| *package).collect::<Vec<_>>().join(" ")
    };
    let packages = missing();
    if !packages.is_empty() {
        let install = format!("apt-get install --no-install-recommends {packages}");
        succeeds(&format!("apt-get update -qq && DEBIAN_FRONTEND=noninteractive {install} -qq"));
        ensure!(missing().is_empty(), "run `sudo {install}`, or get your system's like packages");
    }
    Ok(())
}

fn succeeds(script: &str) -> bool {
    let mut shell = Command::new("sh");
    let shell = shell.args(["-c", script]).stdin(Stdio::null()).stdout(Stdio::null());
    shell.status().is_ok_and(|status| status.success())
}
