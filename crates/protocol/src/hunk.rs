//! The hunks of a unified diff, as a [`FileEdit`](crate::FileEdit) and a patch hold them.

use std::fmt::{Display, Write};
use std::time::{Duration, Instant};

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline, group_diff_ops};

/// After this, a diff is finished coarsely. It is still correct.
const DIFF_TIME: Duration = Duration::from_millis(200);

const CONTEXT_LINES: usize = 3;

pub fn between(old: &str, new: &str) -> String {
    let [old, new] = [old, new]
        .map(|text| Vec::from_iter(text.as_bytes().split_inclusive(|&byte| byte == b'\n')));
    let deadline = Some(Instant::now() + DIFF_TIME);
    let ops = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let mut hunks = String::new();
    write(&mut hunks, &old, &new, ops);
    hunks
}

/// Adds the hunks for `ops`, which lead from the `old` lines to the `new`, each with its line end.
/// What is not UTF-8 shows as U+FFFD.
pub fn write(hunks: &mut String, old: &[&[u8]], new: &[&[u8]], ops: Vec<DiffOp>) {
    for hunk in group_diff_ops(ops, CONTEXT_LINES) {
        _ = writeln!(hunks, "{}", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|op| op.iter_changes(old, new)) {
            add_line(hunks, change.tag(), &String::from_utf8_lossy(change.value()));
        }
    }
}

pub fn added(content: &str) -> String {
    whole('+', content, |lines| format!("@@ -0,0 +1,{lines} @@\n"))
}

pub fn deleted(content: &str) -> String {
    whole('-', content, |lines| format!("@@ -1,{lines} +0,0 @@\n"))
}

fn whole(sign: char, content: &str, header: impl Fn(usize) -> String) -> String {
    if content.is_empty() {
        return String::new();
    }
    let mut hunk = header(content.lines().count());
    content.split_inclusive('\n').for_each(|line| add_line(&mut hunk, sign, line));
    hunk
}

fn add_line(hunk: &mut String, sign: impl Display, line: &str) {
    _ = write!(hunk, "{sign}{line}");
    if !line.ends_with('\n') {
        hunk.push_str("\n\\ No newline at end of file\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_are_kept_as_they_are() {
        assert_eq!(added("a\r\nb\n"), "@@ -0,0 +1,2 @@\n+a\r\n+b\n");
        assert_eq!(deleted("a"), "@@ -1,1 +0,0 @@\n-a\n\\ No newline at end of file\n");
        assert_eq!(added(""), "");
    }

    #[test]
    fn a_change_comes_with_three_lines_on_each_side() {
        let (old, new) = ("1\n2\n3\n4\n5\r\n6", "1\n2\n3\n4\nfive\r\n6");
        assert_eq!(
            between(old, new),
            "@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\r\n+five\r\n 6\n\\ No newline at end of file\n"
        );
        assert_eq!(between("", "a\nb\n"), added("a\nb\n"));
        assert_eq!(between(old, old), "");
    }
}
