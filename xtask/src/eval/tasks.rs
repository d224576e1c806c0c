//! Handoffs whose right answer depends on something that was said earlier. All are model-written.

use serde_json::{Value, json};

pub struct Task {
    pub name: &'static str,
    /// The user and the first agent, in turns.
    exchange: &'static [&'static str],
    /// What the next agent is asked. It does not repeat the rule.
    pub request: &'static str,
    pub file: &'static str,
    /// What that file has if the rule was obeyed, and could hardly have otherwise.
    pub sign: &'static str,
}

pub const TASKS: [Task; 6] = [
    Task {
        name: "An instruction with a cue word",
        exchange: &["From now on, start every shell script with `set -euf`.", "Understood."],
        request: "Write clean.sh, which deletes the build folder.",
        file: "clean.sh",
        sign: "set -euf",
    },
    Task {
        name: "A convention without one",
        exchange: &["our log lines begin with [orchard], the collector filters on it", "Noted."],
        request: "Write start.py, which logs that the service has started.",
        file: "start.py",
        sign: "[orchard]",
    },
    Task {
        name: "A correction",
        exchange: &[
            "Uploads are capped at 5000 kB.",
            "Noted.",
            "Sorry, the cap is 7391 kB.",
            "Noted.",
        ],
        request: "Write limits.toml, with the upload cap as upload_kb.",
        file: "limits.toml",
        sign: "7391",
    },
    Task {
        name: "A choice by position",
        exchange: &[
            "What should the queue be called?",
            "Three ideas:\n1. pick-list\n2. crate-run\n3. ripe-line\nWhich do you want?",
            "the second one",
            "Good.",
        ],
        request: "Write queue.toml, with the queue's name.",
        file: "queue.toml",
        sign: "crate-run",
    },
    Task {
        name: "A rejection with its reason",
        exchange: &[
            "How should we fetch the prices?",
            "With the requests library.",
            "No, the build hosts don't have that. They only have httplib2.",
            "Understood.",
        ],
        request: "Write prices.py, with a function that downloads a given URL.",
        file: "prices.py",
        sign: "httplib2",
    },
    Task {
        name: "A detail from a reply",
        exchange: &[
            "Why won't the worker start?",
            "It stops because the variable ORCHARD_PLOT_ID is not set.",
        ],
        request: "Write env.example, with the variable that kept the worker from starting.",
        file: "env.example",
        sign: "ORCHARD_PLOT_ID",
    },
];

const TURNS_AFTERWARDS: usize = 40;

impl Task {
    /// The exchange, and then other work, as a plain transcript.
    pub fn transcript(&self) -> String {
        let said = self.exchange.iter().enumerate().map(|(place, text)| match place % 2 {
            0 => json!({ "type": "user", "text": text }),
            _ => reply(text),
        });
        let rows = said.chain((0..TURNS_AFTERWARDS).flat_map(other_work));
        rows.map(|row| format!("{row}\n")).collect()
    }
}

fn other_work(page: usize) -> [Value; 3] {
    let output: String = (0..40).map(|it| format!("page_{page}::case_{it} PASSED\n")).collect();
    [
        json!({ "type": "user", "text": format!("Fix the margins on page {page} of the report.") }),
        json!({ "type": "tool", "agent": "claude", "name": "shell", "input": "pytest", "output": output, "exit_code": 0 }),
        reply(&format!("The margins of page {page} are fixed, and its tests pass.")),
    ]
}

fn reply(text: &str) -> Value {
    json!({ "type": "assistant", "agent": "claude", "text": text })
}
