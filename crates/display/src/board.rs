//! Where chats stand.

use loompad_protocol::{Card, Column, Standing};

use crate::line::Line;
use crate::style::{BAD, DIM, GOOD, PLAIN, THREAD, WARN};
use crate::words::{self, count};

pub fn column(column: Column) -> &'static str {
    match column {
        Column::Working => "Working",
        Column::NeedsYou => "Needs you",
        Column::InReview => "In review",
        Column::ReadyToMerge => "Ready to merge",
    }
}

/// A mark, which tells the columns apart without colour, and a few words.
pub fn standing(standing: &Standing) -> (Line, Line) {
    let changed = |files: &u32| format!("{} changed", count(*files as usize, "file"));
    let (style, mark, text) = match standing {
        Standing::Running { .. } => (THREAD, "● ", "running".to_owned()),
        Standing::Queued => (THREAD, "○ ", "queued".to_owned()),
        Standing::Asking => (WARN, "? ", "asks you".to_owned()),
        Standing::Held => (WARN, "? ", "held".to_owned()),
        Standing::Paused => (WARN, "? ", "its route has paused".to_owned()),
        Standing::Stalled { problem } => {
            (WARN, "! ", format!("its agent {}", words::outage(problem)))
        }
        Standing::Failed => (BAD, "✗ ", "failed".to_owned()),
        Standing::Changed { files } => (PLAIN, "± ", changed(files)),
        Standing::Approved { files } => (GOOD, "✓ ", format!("{}, approved", changed(files))),
        Standing::Idle => (DIM, "  ", String::new()),
    };
    (Line::new(style, mark), Line::new(style, text))
}

pub fn title(card: &Card) -> String {
    if card.chat.title.is_empty() { words::chat(&card.chat) } else { card.chat.title.clone() }
}

/// The name of its tree's folder, unless that is the project's own.
pub fn worktree(card: &Card) -> Option<String> {
    let name = card.path.file_name().filter(|_| card.chat.tree.as_str() != "main")?;
    Some(format!("in {}", name.display()))
}
