//! Loom's advice names commands of the shell. Here, those that the UI has go by its own names.

/// Only for Loom's own words, never for the user's or an agent's.
pub fn reword(advice: &str) -> String {
    let part = |(index, part): (usize, &str)| {
        let is_quoted = index % 2 == 1;
        is_quoted.then(|| own_command(part)).flatten().unwrap_or_else(|| part.to_owned())
    };
    advice.split('`').enumerate().map(part).collect::<Vec<_>>().join("`")
}

fn own_command(command: &str) -> Option<String> {
    let words: Vec<_> = command.strip_prefix("loom ")?.split(' ').collect();
    let (name, argument) = match words[..] {
        [name @ ("retry" | "interrupt" | "open" | "demo" | "compare")] => (name, ""),
        [name @ ("undo" | "diff"), run] => (name, run),
        ["retry", "-a", agent] => ("retry", agent),
        ["handoff", agent] => ("agent", agent),
        ["queue", "cancel"] => ("withdraw", ""),
        ["chat", "new"] => ("new", ""),
        ["chat", "list"] => ("chats", ""),
        ["pin"] | ["memory", "list" | "keep", ..] => ("brain", ""),
        ["route", "status" | "resume" | "abort"] => ("progress", ""),
        ["route", _, task] => ("route", task),
        ["compare", "list" | "show" | "tell" | "diff" | "discard", ..] => ("candidates", ""),
        _ => return None,
    };
    Some(format!("/{name} {argument}").trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::composer::{Meaning, meaning};

    #[test]
    fn each_command_becomes_one_that_the_composer_takes() {
        let commands = "retry,interrupt,open,demo,compare,undo 7,diff 7,retry -a b,handoff b,\
            queue cancel,chat new,chat list,memory keep ID,route abort,route ship TASK,compare list";
        for command in commands.split(',') {
            let own = own_command(&format!("loom {command}")).unwrap();
            assert!(matches!(meaning(&own), Meaning::Action(..)), "{own}");
        }
        assert_eq!(
            reword("Run `claude`, `loom doctor` and `loom retry -a AGENT`. loom retry"),
            "Run `claude`, `loom doctor` and `/retry AGENT`. loom retry"
        );
    }
}
