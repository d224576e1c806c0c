//! The terminals of all projects. They live in memory, and end with the daemon.

use std::sync::{Mutex, MutexGuard, PoisonError};

use loompad_protocol::{
    Code, Problem, ProjectId, Terminal, TerminalId, TerminalSize, TreeId, limits,
};
use loompad_workspace::{Keyboard, Shell, Viewer};

use crate::project::Workbench;
use crate::{Result, environment, random_hex};

#[derive(Default)]
pub struct Terminals(Mutex<Vec<Open>>);

struct Open {
    terminal: Terminal,
    project: ProjectId,
    tree: TreeId,
    shell: Shell,
}

impl Terminals {
    /// Starts the user's shell in the top folder of the tree.
    pub fn open(
        &self,
        project: ProjectId,
        bench: Workbench,
        size: TerminalSize,
    ) -> Result<Terminal> {
        let mut all = self.all();
        if all.len() >= limits::TERMINALS {
            let message = format!("{} terminals are open, which is the limit", limits::TERMINALS);
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Close one, in this project or another."));
        }
        let Workbench { tree, top, env } = bench;
        let named = env.get("SHELL").and_then(|shell| environment::find_program(shell, &env));
        let program = named.unwrap_or_else(|| "/bin/sh".into());
        let shell = Shell::start(&program, &top, &environment::without_its_window(&env), size)?;
        let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let terminal = Terminal { id: random_hex::<4>().into(), shell: name };
        all.push(Open { terminal: terminal.clone(), project, tree, shell });
        Ok(terminal)
    }

    /// The oldest comes first.
    pub fn list(&self, project: &ProjectId, tree: &TreeId) -> Vec<Terminal> {
        let is_there = |open: &&Open| open.project == *project && open.tree == *tree;
        self.all().iter().filter(is_there).map(|open| open.terminal.clone()).collect()
    }

    pub fn join(&self, id: &TerminalId) -> Result<(Keyboard, Viewer)> {
        let mut all = self.all();
        let index = position(&all, id)?;
        Ok(all[index].shell.join())
    }

    pub fn close(&self, id: &TerminalId) -> Result<Terminal> {
        let mut all = self.all();
        let index = position(&all, id)?;
        Ok(all.remove(index).terminal)
    }

    /// Those of one project, or else all.
    pub(crate) fn close_all(&self, project: Option<&ProjectId>) {
        self.all().retain(|open| project.is_some_and(|project| open.project != *project));
    }

    pub(crate) fn any_is_running(&self) -> bool {
        self.all().iter().any(|open| open.shell.is_running())
    }

    fn all(&self) -> MutexGuard<'_, Vec<Open>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn position(all: &[Open], id: &TerminalId) -> Result<usize> {
    all.iter().position(|open| open.terminal.id == *id).ok_or_else(|| {
        Problem::new(Code::NotFound, format!("there is no terminal {id}"))
            .hint("It was closed, or ended with the last daemon. Open a new one.")
    })
}
