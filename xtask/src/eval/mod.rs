//! `cargo xtask eval`: whether the next agent obeys what was said before a handoff.

mod tasks;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use loompad_testkit::{Gate, Reply, Sandbox};
use tempfile::TempDir;

use self::tasks::{TASKS, Task};
use crate::program::succeed;

#[derive(clap::Args)]
pub struct Args {
    /// Use your own agent and account, for 12 turns a round. Otherwise the model is a scripted one
    #[arg(long)]
    live: bool,
    /// The agent that takes over
    #[arg(long, default_value = "codex")]
    agent: String,
    /// How often each task is tried
    #[arg(long, default_value_t = 1)]
    rounds: u32,
}

pub fn run(args: &Args, program: &Path) -> Result<ExitCode> {
    println!("| Task | Obeyed with the packet | Without |\n|---|---|---|");
    for task in &TASKS {
        let ([with, without], rounds) = (score(args, program, task)?, args.rounds);
        println!("| {} | {with} of {rounds} | {without} of {rounds} |", task.name);
    }
    Ok(ExitCode::SUCCESS)
}

/// How often the rule was obeyed with the packet, and how often without.
fn score(args: &Args, program: &Path, task: &Task) -> Result<[u32; 2]> {
    let mut obeyed = [0; 2];
    for _ in 0..args.rounds {
        for (count, has_history) in obeyed.iter_mut().zip([true, false]) {
            let sandbox = (!args.live).then(Sandbox::new);
            let attempt = Attempt { program, sandbox, scratch: TempDir::new()? };
            *count += u32::from(attempt.obeys(&args.agent, task, has_history)?);
        }
    }
    Ok(obeyed)
}

/// One turn, with a daemon and a folder of its own.
struct Attempt<'a> {
    program: &'a Path,
    /// Without one, the agent has the user's own environment.
    sandbox: Option<Sandbox>,
    scratch: TempDir,
}

impl Attempt<'_> {
    fn obeys(&self, agent: &str, task: &Task, has_history: bool) -> Result<bool> {
        let project = self.scratch.path().canonicalize()?.join("project");
        fs::create_dir(&project)?;
        if has_history {
            let transcript = tempfile::NamedTempFile::new()?;
            fs::write(&transcript, task.transcript())?;
            succeed(self.loom().arg("import").arg(transcript.path()))?;
        }
        let gate = Gate::new();
        if let Some(sandbox) = &self.sandbox {
            sandbox.model().script([Reply::shell("true").held_by(&gate)]);
        }
        let mut send = self.loom();
        let mut send = send.args(["send", "-a", agent, task.request]).spawn()?;
        if let Some(model) = self.sandbox.as_ref().map(Sandbox::model) {
            // The scripted model obeys just what has reached it.
            let knows = model.wait_for_request(0).text().contains(task.sign);
            let content = if knows { task.sign } else { "a guess" };
            model.script([Reply::write_file(project.join(task.file), content)]);
            gate.release();
        }
        // A turn that stops at a question has not obeyed, but one that fails says nothing of that.
        let status = send.wait()?;
        status.code().filter(|code| [0, 3].contains(code)).context("the agent's turn failed")?;
        Ok(fs::read_to_string(project.join(task.file)).is_ok_and(|text| text.contains(task.sign)))
    }

    fn loom(&self) -> Command {
        let mut loom = match &self.sandbox {
            Some(sandbox) => sandbox.command(self.program),
            None => Command::new(self.program),
        };
        loom.env("LOOM_HOME", self.scratch.path().join("loom")).env_remove("LOOM_CHAT");
        loom.current_dir(self.scratch.path().join("project"));
        loom.stdin(Stdio::null()).stdout(Stdio::null());
        loom
    }
}

impl Drop for Attempt<'_> {
    fn drop(&mut self) {
        _ = self.loom().arg("down").output();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scripted_model_obeys_each_rule_with_the_packet_and_none_without() {
        let program = std::env::current_exe().unwrap().with_file_name("../loom");
        let args = Args { live: false, agent: "claude".into(), rounds: 1 };
        for task in &TASKS {
            assert_eq!(score(&args, &program, task).unwrap(), [1, 0], "{}", task.name);
        }
    }
}
