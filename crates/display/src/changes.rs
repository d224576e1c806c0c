//! Changes to the tree: lists of files, and patches.

use loompad_protocol::{Cause, Change, ChangedFile, EventId, TreeChange, Untracked};

use super::line::Line;
use super::style::{BAD, BOLD, DIM, GOOD, PLAIN, WARN};
use super::words::count;
use super::work::diff_style;

const SECTION: &str = "diff --git ";

/// How many paths the line about a change names.
const NAMED: usize = 4;

/// A `tree_changed` event, in a line and its warnings.
pub fn summary(change: &TreeChange, id: EventId, width: usize) -> Vec<Line> {
    let files = count(change.files.len() + change.more as usize, "file");
    let head = match change.cause {
        Cause::Run => format!("{files} changed"),
        Cause::Outside => format!("{files} changed outside this chat"),
        Cause::Undo { of, of_run } => {
            format!("undo {id} reverted {} in {files}", of_run.map_or(of.0, |run| run.0))
        }
        Cause::Pick { candidate, .. } => format!("pick {id} took {files} from chat {candidate}"),
    };
    let paths: Vec<_> = change.files.iter().take(NAMED).map(|file| file.path.as_str()).collect();
    let rest = if change.files.len() > NAMED { ", …" } else { "" };
    let paths = (!paths.is_empty()).then(|| paths.join(", ") + rest);
    let line = Line::new(GOOD, "± ").and(PLAIN, head).details(paths);
    let line = (!change.files.is_empty() || matches!(change.cause, Cause::Pick { .. }))
        .then(|| line.clip(width));
    line.into_iter().chain(untracked(&change.untracked)).collect()
}

pub fn files(files: &[ChangedFile], more: u32) -> Vec<Line> {
    let row = |file: &ChangedFile| {
        let verb = match file.change {
            Change::Added => "added   ",
            Change::Modified => "changed ",
            Change::Deleted => "deleted ",
        };
        let line = Line::new(DIM, verb).and(PLAIN, &file.path);
        let line = match file.lines {
            Some((added, removed)) => {
                line.and(GOOD, format_args!(" +{added}")).and(BAD, format_args!(" -{removed}"))
            }
            None => line.and(DIM, " binary"),
        };
        line.details(file.unexplained.then_some("unexplained"))
    };
    let rest = (more > 0).then(|| Line::new(DIM, format_args!("and {more} more")));
    files.iter().map(row).chain(rest).collect()
}

pub fn untracked(files: &[Untracked]) -> Vec<Line> {
    let warning = |Untracked { path, reason }: &Untracked| {
        Line::new(WARN, format_args!("! {path} was changed, and cannot be undone: {reason}"))
    };
    files.iter().map(warning).collect()
}

/// Whether this line of a patch begins the part about a file.
pub fn begins_file(row: &str) -> bool {
    row.starts_with(SECTION)
}

pub fn patch(text: &str) -> Vec<Line> {
    let style = |row: &str| if begins_file(row) { BOLD } else { diff_style(row) };
    text.lines().map(|row| Line::new(style(row), row)).collect()
}

/// The parts of a patch that are about these files.
pub fn sections_of(patch: &str, files: &[ChangedFile]) -> String {
    let mut is_wanted = false;
    let keep = |row: &&str| {
        if begins_file(row) {
            // Git's format puts an unusual name in quotes and escapes it, so those are all kept.
            let names = |file: &ChangedFile| row.ends_with(&format!(" b/{}\n", file.path));
            is_wanted = row.ends_with("\"\n") || files.iter().any(names);
        }
        is_wanted
    };
    patch.split_inclusive('\n').filter(keep).collect()
}
