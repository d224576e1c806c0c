//! Finding the instruction files that a project keeps for various agents.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use loompad_brain::Instructions;
use loompad_protocol::limits::SETUP_FILE_BYTES;
use sha2::{Digest, Sha256};

use crate::input;

/// Looked for in each folder from the tree's top down to the chat's. A slash means all files below.
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "AGENTS.override.md", "AGENTS.md",
    "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/",
    "GEMINI.md",
    ".cursorrules", ".cursor/rules/",
    ".kiro/steering/",
    ".windsurfrules", ".windsurf/rules/",
    ".github/copilot-instructions.md", ".github/instructions/",
    ".agent/rules/", ".agents/rules/",
];

const MOST_FILES: usize = 200;
const DEEPEST: u8 = 4;

/// The files for an agent that starts in `folder` and loads those in `own` by itself. Files with
/// the same text count once.
pub(crate) fn foreign_to(own: &[&[&str]], top: &Path, folder: &Path) -> Vec<Instructions> {
    let found = find(top, folder);
    let is_in = |group: &[&str], path: &str| {
        let path = format!("/{path}");
        let has = |place: &&str| {
            if place.ends_with('/') {
                path.contains(place)
            } else {
                path.ends_with(&format!("/{place}"))
            }
        };
        group.iter().any(has)
    };
    let group = own.iter().find(|group| found.iter().any(|(path, _)| is_in(group, path)));
    let (loaded, others): (Vec<_>, Vec<_>) =
        found.iter().partition(|(path, _)| group.is_some_and(|it| is_in(it, path)));

    // A CLAUDE.md often has the line `@AGENTS.md`, and nothing else.
    let imported: Vec<_> = loaded.iter().flat_map(|(path, text)| imports(path, text)).collect();
    let (imported, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|(path, _)| imported.contains(&path.into()));
    let mut seen: HashSet<_> =
        loaded.iter().chain(&imported).map(|(_, text)| split_header(text).1).collect();
    let mut files = Vec::new();
    for (path, text) in others {
        let (header, body) = split_header(text);
        let is_conditional = is_conditional(path, header);
        let is_supplied =
            |target: PathBuf| found.iter().any(|(other, _)| target == Path::new(other));
        let only_imports = body.split_whitespace().all(|word| word.starts_with('@'));
        let says_something = !only_imports || !imports(path, body).all(is_supplied);
        if says_something && !(is_conditional && is_manual(header)) && seen.insert(body) {
            let (hash, text) = (
                hex::encode(&Sha256::digest(text)[..8]),
                if is_conditional { header } else { body },
            );
            files.push(Instructions {
                path: path.clone(),
                hash,
                text: text.to_owned(),
                is_conditional,
            });
        }
    }
    files
}

/// Paths and texts, the widest in scope first.
fn find(top: &Path, folder: &Path) -> Vec<(String, String)> {
    let mut paths = Vec::new();
    for folder in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
        let is_overridden = top.join(folder).join(PLACES[0]).exists();
        for place in PLACES.iter().filter(|place| !is_overridden || **place != PLACES[1]) {
            collect(top.join(folder).join(place), DEEPEST, &mut paths);
        }
    }
    let read = |path: PathBuf| {
        // A link in a stranger's checkout must not send a model the user's other files.
        let real = path.canonicalize().ok().filter(|real| real.starts_with(top))?;
        let text = input::decode(&fs::read(real).ok()?)?.replace("\r\n", "\n");
        let text = text.split(['\n', '\r']).map(str::trim_end).collect::<Vec<_>>().join("\n");
        Some((path.strip_prefix(top).ok()?.to_str()?.to_owned(), text.trim().to_owned()))
    };
    paths.into_iter().filter_map(read).collect()
}

fn collect(path: PathBuf, depth: u8, paths: &mut Vec<PathBuf>) {
    let Some(metadata) = path.metadata().ok().filter(|_| paths.len() < MOST_FILES) else { return };
    let is_rule = depth == DEEPEST || path.extension().is_some_and(|it| it == "md" || it == "mdc");
    if metadata.is_file() && metadata.len() <= SETUP_FILE_BYTES as u64 && is_rule {
        paths.push(path);
    } else if metadata.is_dir() && depth > 0 {
        let mut inside: Vec<_> =
            path.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
        inside.sort();
        inside.into_iter().for_each(|path| collect(path, depth - 1, paths));
    }
}

fn imports<'a>(path: &'a str, text: &'a str) -> impl Iterator<Item = PathBuf> {
    let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    names.map(move |name| Path::new(path).with_file_name(name.trim_start_matches("./")))
}

/// The front matter, and the rest.
fn split_header(text: &str) -> (&str, &str) {
    let parts = text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    // Markdown can start with a rule, and have another further down.
    let is_field = |line: &str| {
        let is_name =
            |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        line.starts_with([' ', '-']) || line.split_once(':').is_some_and(|(name, _)| is_name(name))
    };
    let parts = parts.filter(|(header, _)| {
        header.starts_with(char::is_lowercase) && header.lines().all(is_field)
    });
    parts.map_or(("", text), |(header, body)| (header, body.trim()))
}

fn field<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let value = header.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(value.trim().trim_matches(['"', '\'']))
}

/// Each tool has its own word for a rule that always applies.
fn is_conditional(path: &str, header: &str) -> bool {
    let differs = |name, always| field(header, name).is_some_and(|value| value != always);
    (path.ends_with(".mdc") && !header.is_empty() && field(header, "alwaysApply") != Some("true"))
        || differs("inclusion", "always")
        || differs("trigger", "always_on")
        || differs("applyTo", "**")
        || field(header, "paths").is_some()
}

/// Such a rule applies only when the user calls for it.
fn is_manual(header: &str) -> bool {
    let is_blank = |name| field(header, name).is_none_or(str::is_empty);
    [field(header, "inclusion"), field(header, "trigger")].contains(&Some("manual"))
        || (field(header, "alwaysApply").is_some() && is_blank("globs") && is_blank("description"))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    const CLAUDE: &[&[&str]] = &[&["CLAUDE.md"], &["AGENTS.md"]];

    /// A text that starts with an arrow makes a link. Conditional files get a question mark.
    #[track_caller]
    fn check(own: &[&[&str]], folder: &str, files: &[(&str, &str)], expected: &str) {
        let root = tempfile::tempdir().unwrap();
        let top = root.path().canonicalize().unwrap().join("tree");
        for (path, text) in files {
            fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            match text.strip_prefix("-> ") {
                Some(target) => symlink(target, top.join(path)).unwrap(),
                None => fs::write(top.join(path), text).unwrap(),
            }
        }
        let found = foreign_to(own, &top, folder.as_ref());
        let names = found
            .iter()
            .map(|it| format!("{}{}", it.path, if it.is_conditional { "?" } else { "" }));
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn an_agent_gets_what_it_would_not_load() {
        check(CLAUDE, "", &[("AGENTS.md", "a"), ("GEMINI.md", "g")], "GEMINI.md");
        check(CLAUDE, "", &[("AGENTS.md", "a"), ("CLAUDE.md", "c")], "AGENTS.md");
        check(CLAUDE, "", &[("AGENTS.md", "a"), ("CLAUDE.md", "See @./AGENTS.md first")], "");
        check(&[], "", &[("AGENTS.md", "a"), ("CLAUDE.md", "@AGENTS.md\n")], "AGENTS.md");
        check(&[], "", &[("AGENTS.md", "a"), ("AGENTS.override.md", "o")], "AGENTS.override.md");
        check(&[], "", &[("GEMINI.md", "@docs/rules.md"), ("CLAUDE.md", "")], "GEMINI.md");
        let nested =
            [("api/GEMINI.md", "inner"), ("web/GEMINI.md", "other"), ("GEMINI.md", "outer")];
        check(&[], "api", &nested, "GEMINI.md api/GEMINI.md");
    }

    #[test]
    fn linked_and_identical_files_count_once_however_they_were_saved() {
        let same = [
            ("AGENTS.md", "a\nb\n"),
            ("CLAUDE.md", "-> AGENTS.md"),
            (".cursorrules", "\u{feff}a \r\nb"),
        ];
        check(&[], "", &same, "AGENTS.md");
        check(CLAUDE, "", &same, "");
    }

    #[test]
    fn a_link_out_of_the_tree_is_not_followed() {
        check(
            &[],
            "",
            &[("../secret", "key"), ("AGENTS.md", "-> ../secret"), (".agent/rules", "-> .")],
            "",
        );
    }

    #[test]
    fn text_between_two_rules_is_no_header() {
        let text = "---\nNever use unwrap.\n---\nBe kind.";
        assert_eq!(split_header(text), ("", text));
        assert_eq!(
            split_header("---\npaths:\n  - src\n---\nBe kind."),
            ("paths:\n  - src", "Be kind.")
        );
    }

    #[test]
    fn a_header_decides_whether_a_rule_always_applies() {
        let rules = [
            (".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\n1"),
            (".cursor/rules/manual.mdc", "---\nglobs:\nalwaysApply: false\n---\n2"),
            (".cursor/rules/web/tsx.mdc", "---\nglobs: *.tsx\nalwaysApply: false\n---\n3"),
            (".kiro/steering/api.md", "--- \rinclusion: fileMatch\r---\r4"),
            (".kiro/steering/tech.md", "5"),
            (".windsurf/rules/rare.md", "---\ntrigger: manual\n---\n6"),
            (".github/instructions/all.instructions.md", "---\napplyTo: \"**\"\n---\n7"),
            (".agents/rules/logo.png", "8"),
        ];
        let expected = ".cursor/rules/always.mdc .cursor/rules/web/tsx.mdc? .kiro/steering/api.md? \
            .kiro/steering/tech.md .github/instructions/all.instructions.md";
        check(&[], "", &rules, expected);
    }
}
