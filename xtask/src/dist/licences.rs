//! The licences of what goes into the program.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo;
use crate::program::{output, repository, succeed};

/// How the names of the files that hold a package's terms begin.
const TERMS: [&str; 5] = ["COPYING", "COPYRIGHT", "LICENCE", "LICENSE", "NOTICE"];

struct Package {
    /// With its version and its licence's name.
    title: String,
    folder: PathBuf,
}

/// Checks the crates against `deny.toml`. Returns the notices that a copy of the program must carry.
pub fn check() -> Result<String> {
    let mut deny = Command::new("cargo-deny");
    succeed(deny.args(["--locked", "check", "licenses"]).current_dir(repository())).context(
        "the licence check did not pass; `cargo install --locked cargo-deny` installs it",
    )?;
    let opening =
        "These crates are in `loom`. The daemon serves the web app's list at /app/licenses.txt.";
    Ok(format!("{opening}\n\n{}", notices(crates()?)?))
}

/// Each text once, below the packages that it covers.
fn notices(packages: Vec<Package>) -> Result<String> {
    let mut covered = BTreeMap::<String, Vec<String>>::new();
    for Package { title, folder } in packages {
        covered.entry(terms_in(&folder)?).or_default().push(title);
    }
    let rule = "=".repeat(80);
    let sections =
        covered.iter().map(|(terms, titles)| format!("{rule}\n{}\n\n{terms}\n", titles.join("\n")));
    Ok(sections.collect())
}

fn terms_in(folder: &Path) -> Result<String> {
    let mut texts = BTreeSet::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if TERMS.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
            texts.insert(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
        }
    }
    Ok(Vec::from_iter(texts).join("\n"))
}

fn crates() -> Result<Vec<Package>> {
    let tree = [
        "tree",
        "--package=loompad",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        "--format={p}",
    ];
    let tree = output(&mut cargo::command(tree))?;
    let linked: BTreeSet<_> = tree.lines().map(|line| line.trim_end_matches(" (*)")).collect();
    let metadata = output(&mut cargo::command(["metadata", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().into_iter().flatten().filter_map(|package| {
        let field = |name| package[name].as_str();
        // Loom's own crates have their path after the version, so they match no line.
        let name = format!("{} v{}", field("name")?, field("version")?);
        let title = format!("{name} ({})", field("license").unwrap_or("see below"));
        let folder = Path::new(field("manifest_path")?).parent()?.to_owned();
        linked.contains(&*name).then_some(Package { title, folder })
    });
    Ok(packages.collect())
}
