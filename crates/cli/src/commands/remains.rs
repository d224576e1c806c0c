//! What a deletion leaves, for `chat delete` and `project remove`.

use loompad_protocol::{ChatId, Remains};

use crate::ui;

/// How many sessions are named. `--json` has them all.
const NAMED: usize = 20;

pub fn tell(Remains { forks, told, sessions, worktrees }: &Remains) {
    let chats =
        |ids: &[ChatId]| Vec::from_iter(ids.iter().map(|id| format!("chat {id}"))).join(", ");
    if !forks.is_empty() {
        ui::err().say(format!("Its forks keep their copy: {}.", chats(forks)));
    }
    if !told.is_empty() {
        ui::err().say(format!("Agents may have repeated its memories in {}.", chats(told)));
    }
    for path in worktrees {
        let path = path.display();
        ui::err().say(format!("Kept its worktree, {path}, which may be in use or hold work."));
    }
    if !sessions.is_empty() {
        ui::err().say("The agents keep their own records of these sessions:");
    }
    for record in sessions.iter().take(NAMED) {
        ui::err().say(format!("  {} {}", record.agent, record.session));
    }
    if sessions.len() > NAMED {
        ui::err().say(format!("  and {} more", sessions.len() - NAMED));
    }
}
