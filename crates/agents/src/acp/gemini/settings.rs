//! The files that Gemini CLI takes its settings from.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Launch;

pub const SYSTEM: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};

pub fn texts(Launch { env, cwd, .. }: &Launch) -> impl Iterator<Item = String> {
    let named = |variable| env.get(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let system = named("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| Path::new(SYSTEM).join("settings.json"));
    let defaults = named("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let homes = [named("GEMINI_CLI_HOME").or(named("HOME")), Some(cwd.clone())];
    let own = homes.into_iter().flatten().map(|home| home.join(".gemini/settings.json"));
    // The repository's may be a link to a device that never ends.
    let files = own.chain([system, defaults]).filter(|path| path.is_file());
    files.flat_map(fs::read_to_string)
}
