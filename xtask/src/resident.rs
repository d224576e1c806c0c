//! A process's resident set, in megabytes.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

pub fn now(pid: u32) -> Result<f64> {
    let ps = Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output()?;
    megabytes(&String::from_utf8(ps.stdout)?)
}

/// The largest that it has been, which only Linux tells.
pub fn peak(pid: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    megabytes(peak.context("the process has no size")?)
}

fn megabytes(kibibytes: &str) -> Result<f64> {
    Ok(kibibytes.trim().parse::<f64>()? * 1024.0 / 1e6)
}
