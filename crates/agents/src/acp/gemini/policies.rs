//! The policies by which Gemini CLI is held to Loom's modes.

use std::fs;
use std::path::{Path, PathBuf};

use loompad_protocol::{Code, Problem};

use crate::Launch;

pub const FILES: &[(&str, &str)] =
    &[("edit.toml", include_str!("edit.toml")), ("read-only.toml", include_str!("read-only.toml"))];

const SYSTEM: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};

pub fn arguments(launch: &Launch) -> Result<Vec<String>, Problem> {
    let arguments: &[&str] = if launch.read_only {
        check_that_no_system_policy_rules()?;
        &["--admin-policy=$LOOM_LEASE/read-only.toml"]
    } else if has_own_policy_paths(launch) {
        // The flag would take their place.
        &[]
    } else {
        &["--policy=~/.gemini/policies", "--policy=$LOOM_LEASE/edit.toml"]
    };
    Ok(arguments.iter().copied().map(String::from).collect())
}

fn check_that_no_system_policy_rules() -> Result<(), Problem> {
    let folder = format!("{SYSTEM}/policies");
    let mut files = fs::read_dir(&folder).into_iter().flatten().flatten();
    if files.any(|file| file.path().extension() == Some("toml".as_ref())) {
        let message =
            format!("Gemini CLI takes no read-only policy from Loom while {folder} holds any");
        return Err(
            Problem::new(Code::Invalid, message).hint("Use `--mode edit`, or another agent.")
        );
    }
    Ok(())
}

fn has_own_policy_paths(Launch { env, cwd, arguments, .. }: &Launch) -> bool {
    let named = |variable| env.get(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    let system = named("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| Path::new(SYSTEM).join("settings.json"));
    let defaults = named("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let homes = [named("GEMINI_CLI_HOME").or(named("HOME")), Some(cwd.clone())];
    let own = homes.into_iter().flatten().map(|home| home.join(".gemini/settings.json"));
    // The repository's may be a link to a device that never ends.
    let files = own.chain([system, defaults]).filter(|path| path.is_file());
    let mut settings = files.flat_map(fs::read_to_string);
    arguments.iter().any(|argument| argument.starts_with("--policy"))
        || settings.any(|text| text.contains(r#""policyPaths""#))
}
