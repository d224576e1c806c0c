//! The policies by which Gemini CLI is held to Loom's modes.

use std::fs;

use loompad_protocol::{Code, Problem};

use super::settings::{self, SYSTEM};
use crate::Launch;

pub const FILES: &[(&str, &str)] =
    &[("edit.toml", include_str!("edit.toml")), ("read-only.toml", include_str!("read-only.toml"))];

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

fn has_own_policy_paths(launch: &Launch) -> bool {
    launch.arguments.iter().any(|argument| argument.starts_with("--policy"))
        || settings::texts(launch).any(|text| text.contains(r#""policyPaths""#))
}
