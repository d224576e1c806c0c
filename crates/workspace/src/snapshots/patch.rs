//! Differences as a unified diff that `git apply` accepts.

use std::fmt::Write;

use bstr::{BStr, ByteSlice};
use loompad_protocol::hunk;

use super::compare::Difference;
use super::error::Result;
use super::listing::Mode;
use super::path;
use super::store::Store;
use super::text::{Differ, LineDiff};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    /// Content that is not UTF-8 shows as U+FFFD.
    pub text: String,
    /// The text stops at the end of the last line that fit.
    pub truncated: bool,
}

pub(super) fn render(store: &Store, differences: &[Difference], limit: usize) -> Result<Patch> {
    let differ = Differ::new();
    let mut text = String::new();
    for difference in differences.iter().flat_map(sections) {
        write_section(&mut text, &difference, difference.contents(store)?, &differ);
        if text.len() > limit {
            text.truncate(text.as_bytes()[..limit].rfind_byte(b'\n').map_or(0, |end| end + 1));
            text.shrink_to_fit();
            return Ok(Patch { text, truncated: true });
        }
    }
    Ok(Patch { text, truncated: false })
}

/// Git writes a file that became a link, or the reverse, as a deletion and an addition.
fn sections(difference: &Difference) -> Vec<Difference> {
    let whole = difference.clone();
    match (whole.from, whole.to) {
        (Some(from), Some(to)) if (from.mode == Mode::Link) != (to.mode == Mode::Link) => {
            vec![Difference { to: None, ..whole.clone() }, Difference { from: None, ..whole }]
        }
        _ => vec![whole],
    }
}

fn write_section(
    text: &mut String,
    difference: &Difference,
    [old, new]: [Vec<u8>; 2],
    differ: &Differ,
) {
    let Difference { path, from, to } = difference;
    let [a, b] = ["a/", "b/"].map(|side| quote(side, path.as_ref()));
    _ = writeln!(text, "diff --git {a} {b}");
    _ = match [from, to].map(|file| file.map(|file| file.mode.in_git())) {
        [None, Some(new)] => writeln!(text, "new file mode {new}"),
        [Some(old), None] => writeln!(text, "deleted file mode {old}"),
        [Some(old), Some(new)] if old != new => writeln!(text, "old mode {old}\nnew mode {new}"),
        _ => Ok(()),
    };
    let [a, b] = [(from, &a), (to, &b)].map(|(file, name)| file.map_or("/dev/null", |_| name));
    match differ.diff(&old, &new) {
        _ if old == new => {}
        None => _ = writeln!(text, "Binary files {a} and {b} differ"),
        Some(LineDiff { old, new, ops }) => {
            // The tab tells `patch` where a name with a space in it ends.
            let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
            _ = writeln!(text, "--- {a}{}\n+++ {b}{}", end(a), end(b));
            hunk::write(text, &old, &new, ops);
        }
    }
}

/// A name as git writes it with `core.quotePath` off, but always in UTF-8.
fn quote(side: &str, path: &BStr) -> String {
    let name = format!("{side}{}", path::escape(path));
    if name.contains('\\') { format!("\"{name}\"") } else { name }
}
