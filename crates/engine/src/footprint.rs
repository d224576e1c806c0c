//! Tells an agent's changes from those that the user made during its run. No I/O.
//!
//! Nothing says who wrote a file, but its time says when. A change is the agent's if it falls
//! within one of its edits or commands. When in doubt it is not, since then undo only asks.

use std::collections::BTreeMap;
use std::path::Path;

use loompad_protocol::{Body, ChangedFile, FileEdit, Millis, ToolCall, ToolKind, ToolStatus};

/// A command can start writing this long before Loom hears of it.
const HEAD_START: Millis = 100;

/// And a file that it names, on a machine that is very busy.
const NAMED_HEAD_START: Millis = 1_000;

/// Programs that write only where their output is redirected.
#[rustfmt::skip]
const READERS: &[&str] = &[
    "cat", "cd", "diff", "echo", "exit", "false", "grep", "head", "ls", "printf", "pwd", "rg",
    "sleep", "tail", "test", "true", "wc",
];

/// Programs that write only the files that they are given.
const WRITERS: &[&str] = &["mkdir", "tee", "touch"];

/// What an agent did in one run, and when.
pub(crate) struct Footprint {
    pub began: Millis,
    /// It has said something, or called a tool.
    pub shows_work: bool,
    edits: BTreeMap<String, Edits>,
    calls: Vec<Call>,
}

struct Edits {
    last: Millis,
    /// All the lines that they added and removed, if each came with a diff.
    lines: Option<(u32, u32)>,
}

struct Call {
    call: ToolCall,
    start: Millis,
    end: Option<Millis>,
}

impl Footprint {
    pub fn new(began: Millis) -> Self {
        Self { began, shows_work: false, edits: BTreeMap::new(), calls: Vec::new() }
    }

    pub fn note(&mut self, time: Millis, body: &Body) {
        self.shows_work |= matches!(body, Body::ToolCall(_) | Body::Message { .. });
        match body {
            Body::FileEdit(FileEdit { path, diff, .. }) => {
                let count =
                    |sign| diff.lines().filter(|line| line.starts_with(sign)).count() as u32;
                let earlier = self.edits.get(path).map_or(Some((0, 0)), |edits| edits.lines);
                let lines = earlier
                    .filter(|_| !diff.is_empty())
                    .map(|(added, removed)| (added + count('+'), removed + count('-')));
                self.edits.insert(path.clone(), Edits { last: time, lines });
            }
            Body::ToolCall(call) => {
                self.calls.push(Call { call: call.clone(), start: time, end: None });
            }
            Body::ToolResult(result) => {
                let open = self.calls.iter().rposition(|it| it.call.call == result.call.call);
                let start = open.map_or(time, |at| self.calls.remove(at).start);
                // An edit that succeeds has its own event.
                if matches!(result.call.tool, ToolKind::Shell | ToolKind::Other)
                    && result.status != ToolStatus::Denied
                {
                    self.calls.push(Call { call: result.call.clone(), start, end: Some(time) });
                }
            }
            _ => {}
        }
    }

    /// The user has replied to an ask. The newest call was waiting for that, not running.
    pub fn resume(&mut self, time: Millis) {
        if let Some(call) = self.calls.last_mut().filter(|call| call.end.is_none()) {
            call.start = time + HEAD_START / 2;
        }
    }

    /// Ends the calls that are still open, and returns them.
    pub fn cut_off(&mut self, time: Millis) -> Vec<ToolCall> {
        let open = self.calls.iter_mut().filter(|call| call.end.is_none());
        let close = |open: &mut Call| {
            open.end = Some(time);
            open.call.clone()
        };
        open.map(close).collect()
    }

    pub fn edited(&self) -> impl Iterator<Item = String> {
        self.edits.keys().cloned()
    }

    /// Whether the agent accounts for a change that was last made at `time`.
    pub fn explains(&self, file: &ChangedFile, time: Millis) -> bool {
        let writers =
            || self.calls.iter().filter_map(|call| Some((call, call.head_start(&file.path)?)));
        let by_edits = self.edits.get(&file.path).is_some_and(|edits| {
            // More lines than the edits touched are an earlier command's, or else the user's.
            let fits = file
                .lines
                .zip(edits.lines)
                .is_none_or(|(all, own)| all.0 <= own.0 && all.1 <= own.1);
            time <= edits.last && (fits || writers().any(|(call, _)| call.start <= time))
        });
        by_edits
            || writers().any(|(call, head_start)| {
                time >= call.start - head_start && call.end.is_none_or(|end| time <= end)
            })
    }
}

impl Call {
    /// How long before its start it may have written `path`. `None` if it cannot have at all.
    fn head_start(&self, path: &str) -> Option<Millis> {
        let ToolCall { tool, input, .. } = &self.call;
        // The call may run in a subfolder, or give the whole path.
        let is_it = |word: &str| {
            let word = Path::new(word.trim_matches(['"', '\'']).trim_start_matches("./"));
            word.file_name().is_some() && (Path::new(path).ends_with(word) || word.ends_with(path))
        };
        let is_named =
            || input.split(|c: char| c.is_whitespace() || "<>;|&()=,".contains(c)).any(is_it);
        match (tool, targets(input)) {
            (ToolKind::Shell, Some(targets)) => {
                targets.into_iter().any(is_it).then_some(NAMED_HEAD_START)
            }
            (ToolKind::Shell | ToolKind::Edit | ToolKind::Other, _) if is_named() => {
                Some(NAMED_HEAD_START)
            }
            (ToolKind::Shell | ToolKind::Other, _) => Some(HEAD_START),
            _ => None,
        }
    }
}

/// The files that a command writes, if it is plain enough to tell.
fn targets(command: &str) -> Option<Vec<&str>> {
    let is_in_background = command.replace("&&", "").replace(">&", "").contains('&');
    if is_in_background || command.contains(['$', '`', '*', '?', '{', '(']) {
        return None;
    }
    let mut targets = Vec::new();
    for step in command.split([';', '|', '\n']).flat_map(|part| part.split("&&")) {
        let mut words = step.split_whitespace();
        match words.next() {
            Some(program) if WRITERS.contains(&program) => targets.extend(words),
            Some(program) if !READERS.contains(&program) => return None,
            _ => {}
        }
        targets.extend(step.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next()));
    }
    Some(targets)
}

#[cfg(test)]
mod tests {
    use loompad_protocol::{Change, ToolResult};

    use super::*;

    /// The command runs from 5,000 to 6,000, and a line is added to `edited.txt` at 7,000.
    fn explains(
        command: &str,
        status: ToolStatus,
        (path, added, time): (&str, u32, Millis),
    ) -> bool {
        let call = ToolCall {
            call: "1".into(),
            tool: ToolKind::Shell,
            name: "sh".into(),
            input: command.into(),
        };
        let mut footprint = Footprint::new(0);
        footprint.note(5_000, &Body::ToolCall(call.clone()));
        footprint.note(
            6_000,
            &Body::ToolResult(ToolResult { call, status, output: String::new(), exit_code: None }),
        );
        let (change, diff) = (Change::Modified, "@@ -1,0 +2 @@\n+new\n".into());
        footprint
            .note(7_000, &Body::FileEdit(FileEdit { path: "edited.txt".into(), change, diff }));
        footprint.explains(
            &ChangedFile { path: path.into(), change, lines: Some((added, 0)), unexplained: false },
            time,
        )
    }

    #[test]
    fn a_change_is_the_agents_only_within_its_edits_and_commands() {
        for (command, change, expected) in [
            ("cargo fmt", ("src/lib.rs", 1, 5_500), true),
            ("cargo fmt", ("src/lib.rs", 1, 4_500), false),
            ("cargo fmt", ("src/lib.rs", 1, 6_500), false),
            ("rustfmt src/lib.rs", ("src/lib.rs", 1, 4_500), true),
            ("rustfmt src/lib.rs", ("src/lib.rs", 1, 1_000), false),
            ("echo a >src/a.txt; sleep 5", ("src/a.txt", 1, 4_800), true),
            ("echo a > src/a.txt; sleep 5", ("notes.txt", 1, 5_500), false),
            ("echo a > x/mod.rs 2>&1", ("y/mod.rs", 1, 5_500), false),
            ("cat notes.txt", ("notes.txt", 1, 5_500), false),
            ("cd api && touch './b.txt'", ("api/b.txt", 1, 5_500), true),
            ("touch *.txt", ("notes.txt", 1, 5_500), true),
            ("sleep 1 & make", ("notes.txt", 1, 5_500), true),
            ("ls", ("edited.txt", 1, 6_900), true),
            ("ls", ("edited.txt", 1, 7_100), false),
            ("ls", ("edited.txt", 2, 6_900), false),
            ("cargo fmt", ("edited.txt", 2, 6_900), true),
        ] {
            assert_eq!(
                explains(command, ToolStatus::Succeeded, change),
                expected,
                "{change:?} by {command}"
            );
        }
    }

    #[test]
    fn a_command_that_was_denied_accounts_for_nothing() {
        assert!(!explains("rm notes.txt", ToolStatus::Denied, ("notes.txt", 0, 5_500)));
    }
}
