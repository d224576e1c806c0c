//! All that the user can do, in one table.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::Action::*;
use self::Scope as In;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Send,
    Steer,
    CutIn,
    Newline,
    Interrupt,
    Editor,
    Attach,
    PasteImage,
    NextAgent,
    NextMode,
    PickAgent,
    PickModel,
    PickMode,
    TakeOffer,
    Retry,
    EditQueued,
    Withdraw,
    Undo,
    Pin,
    Remember,
    NewChat,
    RenameChat,
    Search,
    SearchAll,
    Browse,
    UnfoldAll,
    CopyReply,
    Route,
    Compare,
    NewWorktree,
    NativeUi,
    Demo,

    ShowThread,
    ShowChats,
    ShowBoard,
    ShowBrain,
    ShowChanges,
    ShowPacket,
    ShowRoute,
    ShowComparison,
    Palette,
    Help,
    Mouse,
    Redraw,
    Suspend,
    Cancel,
    Quit,

    Move(Motion),
    Left,
    Right,
    Back,
    Open,
    Find,
    Add,
    Edit,
    Delete,
    Keep,
    Fork,
    Copy,
    Earlier,
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

/// Where an action's keys work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    /// The composer has the keyboard. The palette and the slash commands reach these from anywhere.
    Thread,
    /// Wherever nothing is being typed.
    Reading,
    Messages,
    Chats,
    Board,
    Brain,
    Changes,
    Patch,
    Packet,
    Route,
    Compare,
}

impl Scope {
    /// The scopes whose keys work in this one, the nearest first.
    pub fn with_outer(self) -> Vec<Self> {
        match self {
            Self::Anywhere => vec![self],
            Self::Thread | Self::Reading => vec![self, Self::Anywhere],
            Self::Changes => vec![self, Self::Patch, Self::Reading, Self::Anywhere],
            _ => vec![self, Self::Reading, Self::Anywhere],
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Anywhere => "Anywhere",
            Self::Thread => "Thread",
            Self::Reading => "Lists and pages",
            Self::Messages => "A selected message",
            Self::Chats => "Chats",
            Self::Board => "Board",
            Self::Brain => "Brain",
            Self::Changes => "Changes",
            Self::Patch => "A diff",
            Self::Packet => "Packet",
            Self::Route => "Route",
            Self::Compare => "Comparison",
        }
    }
}

pub struct Entry {
    pub scope: Scope,
    pub action: Action,
    /// Separated by spaces, as [`key_name`] spells them. The first is the one to show.
    keys: &'static str,
    /// What follows the slash: a name, and perhaps an argument's, in brackets if it is optional.
    pub command: &'static str,
    /// A word for the footer, if it belongs there.
    pub hint: &'static str,
    pub title: &'static str,
}

const fn row(scope: Scope, action: Action, words: [&'static str; 4]) -> Entry {
    let [keys, command, hint, title] = words;
    Entry { scope, action, keys, command, hint, title }
}

#[rustfmt::skip]
pub const TABLE: &[Entry] = &[
    //                                     keys, slash command, footer, title
    row(In::Thread, Send,                  ["enter", "", "", "Send, or queue behind the run"]),
    row(In::Thread, Steer,                 ["ctrl+s", "steer TEXT", "", "Send into the run in progress"]),
    row(In::Thread, CutIn,                 ["", "instead TEXT", "", "Stop the run, and send this instead"]),
    row(In::Thread, Newline,               ["ctrl+j shift+enter alt+enter", "", "", "Start a new line"]),
    row(In::Thread, Interrupt,             ["esc", "interrupt", "", "Interrupt the run"]),
    row(In::Thread, NextAgent,             ["tab", "", "agent", "Switch to the next agent"]),
    row(In::Thread, PickAgent,             ["", "agent [NAME]", "", "Choose the agent"]),
    row(In::Thread, PickModel,             ["alt+m", "model [NAME]", "", "Choose the model and its effort"]),
    row(In::Thread, NextMode,              ["shift+tab", "", "", "Switch to the next mode"]),
    row(In::Thread, PickMode,              ["", "mode [NAME]", "", "Choose what the agent may do"]),
    row(In::Thread, TakeOffer,             ["ctrl+n", "continue", "", "Continue with the agent on offer"]),
    row(In::Thread, Route,                 ["", "route TASK", "", "Take a task through several agents in turn"]),
    row(In::Thread, Compare,               ["", "compare TEXT", "", "Have several agents try, side by side"]),
    row(In::Thread, NativeUi,              ["", "open", "", "Open the agent's own terminal UI"]),
    row(In::Thread, Retry,                 ["", "retry [AGENT]", "", "Try the last request again"]),
    row(In::Thread, Editor,                ["ctrl+g", "editor", "", "Write the message in $EDITOR"]),
    row(In::Thread, Attach,                ["", "attach PATH", "", "Attach an image or a file"]),
    row(In::Thread, PasteImage,            ["ctrl+v alt+v", "paste", "", "Attach the image on the clipboard"]),
    row(In::Thread, EditQueued,            ["alt+up", "revise", "", "Edit a queued message"]),
    row(In::Thread, Withdraw,              ["", "withdraw", "", "Withdraw a queued message"]),
    row(In::Thread, Undo,                  ["", "undo [RUN]", "", "Undo the last run's changes"]),
    row(In::Thread, Pin,                   ["", "pin TEXT", "", "Pin text for every packet"]),
    row(In::Thread, Remember,              ["", "remember TEXT", "", "Add to the project's memory"]),
    row(In::Thread, NewChat,               ["", "new", "", "Start a new chat"]),
    row(In::Thread, NewWorktree,           ["", "worktree TITLE", "", "Start a chat in a worktree of its own"]),
    row(In::Thread, RenameChat,            ["", "rename TITLE", "", "Rename this chat"]),
    row(In::Thread, Search,                ["ctrl+r", "search [TEXT]", "", "Search this chat"]),
    row(In::Thread, SearchAll,             ["", "search-all [TEXT]", "", "Search all the project's chats"]),
    row(In::Thread, Browse,                ["ctrl+t shift+up", "select", "", "Select a message"]),
    row(In::Thread, UnfoldAll,             ["ctrl+o", "unfold", "", "Unfold or fold all tool calls"]),
    row(In::Thread, CopyReply,             ["", "copy", "", "Copy the last reply"]),
    row(In::Thread, Move(Motion::Top),     ["ctrl+home", "top", "", "Go to the start of the chat"]),
    row(In::Thread, Move(Motion::Bottom),  ["ctrl+end", "end", "", "Go to the end of the chat"]),
    row(In::Thread, Demo,                  ["", "demo", "", "Watch a handoff between scripted agents"]),

    row(In::Anywhere, ShowThread,          ["f1 alt+1", "", "", "Show the thread"]),
    row(In::Anywhere, ShowChats,           ["f2 alt+2", "chats", "", "Show projects and chats"]),
    row(In::Anywhere, ShowBoard,           ["f3 alt+3", "board", "", "Show the board"]),
    row(In::Anywhere, ShowBrain,           ["f4 alt+4", "brain", "", "Show memories, pins and the ledger"]),
    row(In::Anywhere, ShowChanges,         ["f5 alt+5", "diff [RUN]", "", "Show what the last run changed"]),
    row(In::Anywhere, ShowPacket,          ["f6 alt+6", "packet", "", "Show the next packet"]),
    row(In::Anywhere, ShowRoute,           ["f7 alt+7", "progress", "", "Show the route's progress"]),
    row(In::Anywhere, ShowComparison,      ["f8 alt+8", "candidates", "", "Show the last comparison"]),
    row(In::Anywhere, Palette,             ["ctrl+p", "", "commands", "Find a command"]),
    row(In::Anywhere, Help,                ["?", "help", "keys", "List the keys"]),
    row(In::Anywhere, Move(Motion::PageUp),   ["pgup", "", "", "Go up a page"]),
    row(In::Anywhere, Move(Motion::PageDown), ["pgdn", "", "", "Go down a page"]),
    row(In::Anywhere, Mouse,               ["", "mouse", "", "Give the mouse to the terminal, or take it"]),
    row(In::Anywhere, Redraw,              ["ctrl+l", "", "", "Draw the screen afresh"]),
    row(In::Anywhere, Suspend,             ["ctrl+z", "", "", "Suspend, until `fg`"]),
    row(In::Anywhere, Cancel,              ["ctrl+c", "", "", "Clear the draft, or quit if pressed twice"]),
    row(In::Anywhere, Quit,                ["", "exit", "", "Exit, as /quit does"]),
    row(In::Anywhere, Quit,                ["ctrl+d", "quit", "", "Quit, and leave the agents working"]),

    row(In::Reading, Move(Motion::Up),     ["up k shift+up", "", "", "Go up"]),
    row(In::Reading, Move(Motion::Down),   ["down j shift+down", "", "", "Go down"]),
    row(In::Reading, Move(Motion::Top),    ["home g", "", "", "Go to the top"]),
    row(In::Reading, Move(Motion::Bottom), ["end G", "", "", "Go to the bottom"]),
    row(In::Reading, Back,                 ["esc q", "", "back", "Go back"]),

    row(In::Messages, Open,                ["enter space", "", "open", "Unfold it, or open its diff or receipt"]),
    row(In::Messages, Copy,                ["c y", "", "copy", "Copy it"]),
    row(In::Messages, Pin,                 ["p", "", "pin", "Pin it"]),
    row(In::Messages, Fork,                ["f", "", "fork", "Fork the chat after it"]),
    row(In::Messages, Search,              ["/", "", "search", "Search this chat"]),

    row(In::Chats, Open,                   ["enter", "", "open", "Open the chat or project"]),
    row(In::Chats, Find,                   ["/", "", "find", "Find a chat by its title"]),
    row(In::Chats, Add,                    ["n", "", "new", "Start a chat in this project"]),
    row(In::Chats, Edit,                   ["r", "", "rename", "Rename the chat"]),
    row(In::Chats, Fork,                   ["f", "", "fork", "Fork the chat"]),
    row(In::Chats, Delete,                 ["d", "", "delete", "Delete the chat"]),

    row(In::Board, Open,                   ["enter", "", "open", "Open the card's chat"]),
    row(In::Board, Left,                   ["left h", "", "", "Go to the column before"]),
    row(In::Board, Right,                  ["right l tab", "", "", "Go to the next column"]),

    row(In::Brain, Right,                  ["tab right l", "", "section", "Go to the next section"]),
    row(In::Brain, Left,                   ["shift+tab left h", "", "", "Go to the section before"]),
    row(In::Brain, Open,                   ["enter", "", "source", "Go to the message that it came from"]),
    row(In::Brain, Add,                    ["a", "", "add", "Add a memory or a pin"]),
    row(In::Brain, Edit,                   ["e", "", "edit", "Edit the memory, pin or entry"]),
    row(In::Brain, Delete,                 ["d", "", "forget", "Forget, unpin or retire it"]),
    row(In::Brain, Keep,                   ["p", "", "keep", "Confirm the memory, or pin the entry"]),

    row(In::Changes, Undo,                 ["u", "", "undo", "Undo these changes"]),
    row(In::Changes, Earlier,              ["[", "", "earlier", "Show an earlier turn's changes"]),
    row(In::Changes, Later,                ["]", "", "later", "Show a later turn's changes"]),

    row(In::Patch, Right,                  ["n tab right", "", "next file", "Go to the next file"]),
    row(In::Patch, Left,                   ["p shift+tab left", "", "", "Go to the file before"]),
    row(In::Patch, Copy,                   ["c y", "", "copy", "Copy the patch"]),

    row(In::Packet, NextAgent,             ["tab", "", "agent", "Show the next agent's packet"]),
    row(In::Packet, Copy,                  ["c y", "", "copy", "Copy the packet"]),

    row(In::Route, Open,                   ["enter", "", "go to step", "Go to the step in the thread"]),
    row(In::Route, Keep,                   ["r", "", "resume", "Resume the route"]),
    row(In::Route, Delete,                 ["a", "", "abort", "Abort the route"]),

    row(In::Compare, Right,                ["tab right l", "", "next", "Go to the next candidate"]),
    row(In::Compare, Left,                 ["shift+tab left h", "", "", "Go to the candidate before"]),
    row(In::Compare, Keep,                 ["p", "", "pick", "Apply its work to this tree"]),
    row(In::Compare, Edit,                 ["d", "", "diff", "Show its diff"]),
    row(In::Compare, Open,                 ["enter", "", "chat", "Open its chat, to answer or continue it"]),
    row(In::Compare, Add,                  ["m", "", "message", "Send a message to every candidate"]),
    row(In::Compare, Delete,               ["x", "", "discard", "Stop them all, and remove their trees"]),
];

impl Entry {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.keys.split_whitespace()
    }

    /// The slash command's name, which is empty if it has none.
    pub fn name(&self) -> &'static str {
        self.command.split(' ').next().unwrap_or_default()
    }

    pub fn takes_argument(&self) -> bool {
        self.command.contains(' ')
    }

    pub fn needs_argument(&self) -> bool {
        self.takes_argument() && !self.command.ends_with(']')
    }
}

/// The entries of these scopes, the first scope's first.
pub fn within(scopes: &[Scope]) -> impl Iterator<Item = &'static Entry> {
    scopes.iter().flat_map(|scope| TABLE.iter().filter(move |entry| entry.scope == *scope))
}

pub fn by_key(scopes: &[Scope], key: &str) -> Option<Action> {
    within(scopes).find(|entry| entry.keys().any(|it| it == key)).map(|entry| entry.action)
}

pub fn commands() -> impl Iterator<Item = &'static Entry> {
    TABLE.iter().filter(|entry| !entry.command.is_empty())
}

pub fn by_command(name: &str) -> Option<&'static Entry> {
    commands().find(|entry| entry.name() == name)
}

/// The key to name in a hint.
pub fn key_of(action: Action) -> &'static str {
    let mut entries = TABLE.iter().filter(|entry| entry.action == action);
    entries.find_map(|entry| entry.keys().next()).unwrap_or_default()
}

/// Such as `ctrl+p`, `G` or `shift+enter`.
pub fn key_name(key: KeyEvent) -> String {
    let base = match key.code {
        KeyCode::Char(' ') => "space".to_owned(),
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::BackTab => "tab".to_owned(),
        KeyCode::PageUp => "pgup".to_owned(),
        KeyCode::PageDown => "pgdn".to_owned(),
        KeyCode::F(number) => format!("f{number}"),
        other => format!("{other:?}").to_lowercase(),
    };
    let is_shifted = match key.code {
        KeyCode::Char(_) => false,
        code => code == KeyCode::BackTab || key.modifiers.contains(KeyModifiers::SHIFT),
    };
    let modifiers = [
        (key.modifiers.contains(KeyModifiers::CONTROL), "ctrl+"),
        (key.modifiers.contains(KeyModifiers::ALT), "alt+"),
        (is_shifted, "shift+"),
    ];
    let held = modifiers.iter().filter(|(is_held, _)| *is_held).map(|(_, name)| *name);
    held.chain([base.as_str()]).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::tests::key;

    #[test]
    fn every_key_can_be_pressed_and_is_shadowed_by_none() {
        for entry in TABLE {
            let mut scopes = entry.scope.with_outer();
            scopes.reverse();
            for name in entry.keys() {
                assert_eq!(key_name(key(name)), name);
                assert_eq!(by_key(&scopes, name), Some(entry.action), "{name}");
            }
        }
    }

    #[test]
    fn slash_commands_are_unique() {
        let mut names = HashSet::new();
        assert!(commands().all(|entry| names.insert(entry.name())));
    }

    #[test]
    fn the_manual_has_every_command_and_the_thread_s_keys() {
        let manual = include_str!("../../../docs/tui.md");
        let keys = within(&[In::Thread, In::Anywhere]).filter_map(|entry| entry.keys().next());
        let commands = commands().map(|entry| format!("/{}", entry.command));
        for words in keys.map(str::to_owned).chain(commands) {
            assert!(manual.contains(&format!("`{words}`")), "docs/tui.md lacks `{words}`");
        }
    }
}
