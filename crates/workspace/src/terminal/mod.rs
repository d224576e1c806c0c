//! A shell on a pseudo-terminal, which any number of viewers can join and leave.
//!
//! One task moves the shell's output into a [`Mirror`], whether or not anyone looks. Each
//! [`Viewer`] reads from that at its own pace, so a slow one holds up neither the shell nor others.

mod mirror;
mod pty;

use std::path::Path;
use std::sync::Arc;

use loompad_protocol::{Code, Environment, Problem, TerminalNews, TerminalSize, limits};
use tokio::sync::{mpsc, watch};

use self::mirror::Mirror;
use self::pty::Pty;

/// How many messages of input wait for a program that does not read, before their sender does too.
const WAITING_INPUT: usize = 64;

/// Dropping it hangs up, as closing a terminal's window does. So does the daemon's death.
pub struct Shell {
    keyboard: Keyboard,
    mirror: watch::Receiver<Mirror>,
    /// Taken by the first viewer.
    is_unseen: bool,
    line: watch::Sender<()>,
}

/// The way in.
#[derive(Clone)]
pub struct Keyboard {
    input: mpsc::Sender<Vec<u8>>,
    size: Arc<watch::Sender<TerminalSize>>,
}

/// The way out.
pub struct Viewer {
    mirror: watch::Receiver<Mirror>,
    line: watch::Receiver<()>,
    /// How much of the output it has had. `None` if it needs the whole screen.
    had: Option<u64>,
    size: Option<TerminalSize>,
    knows_exit: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Update {
    News(TerminalNews),
    Output(Vec<u8>),
}

impl Shell {
    /// It needs a tokio runtime.
    pub fn start(
        program: &Path,
        folder: &Path,
        env: &Environment,
        size: TerminalSize,
    ) -> Result<Self, Problem> {
        check(size)?;
        let pty = Pty::spawn(program, folder, env, size).map_err(|error| {
            Problem::new(
                Code::ProgramFailed,
                format!("cannot start {}: {error}", program.display()),
            )
            .hint("Check SHELL in the terminal that you last ran `loom` from.")
        })?;
        let (input, inputs) = mpsc::channel(WAITING_INPUT);
        let (size, sizes) = watch::channel(size);
        let (screen, mirror) = watch::channel(Mirror::new(*sizes.borrow()));
        let (line, hang_up) = watch::channel(());
        tokio::spawn(pty.run(screen, inputs, sizes, hang_up));
        Ok(Self { keyboard: Keyboard { input, size: size.into() }, mirror, is_unseen: true, line })
    }

    pub fn is_running(&self) -> bool {
        self.mirror.borrow().exit.is_none()
    }

    /// The first viewer gets the output from its start, since a shell asks its terminal questions
    /// then, and waits for the answers.
    pub fn join(&mut self) -> (Keyboard, Viewer) {
        let had = std::mem::take(&mut self.is_unseen).then_some(0);
        let (mirror, line) = (self.mirror.clone(), self.line.subscribe());
        (self.keyboard.clone(), Viewer { mirror, line, had, size: None, knows_exit: false })
    }
}

impl Keyboard {
    /// What is typed after the shell has ended is dropped.
    pub async fn press(&self, keys: Vec<u8>) {
        _ = self.input.send(keys).await;
    }

    pub fn resize(&self, size: TerminalSize) -> Result<(), Problem> {
        check(size)?;
        self.size.send_replace(size);
        Ok(())
    }
}

impl Viewer {
    /// What it has not had yet, once there is any. `None` when the terminal is closed.
    pub async fn next(&mut self) -> Option<Vec<Update>> {
        loop {
            let updates = self.catch_up();
            if !updates.is_empty() {
                return Some(updates);
            }
            tokio::select! {
                Ok(()) = self.mirror.changed() => {}
                _ = self.line.changed() => return None,
            }
        }
    }

    fn catch_up(&mut self) -> Vec<Update> {
        let mirror = self.mirror.borrow_and_update();
        let (size, missed) = (mirror.size(), self.had.and_then(|had| mirror.output_after(had)));
        let news = match self.size.replace(size) {
            Some(last) if missed.is_some() => {
                (last != size).then_some(TerminalNews::Resized { size })
            }
            _ => Some(TerminalNews::Reset { size }),
        };
        let output = Some(missed.unwrap_or_else(|| mirror.redraw())).filter(|it| !it.is_empty());
        let exit = mirror.exit.filter(|_| !self.knows_exit);
        (self.had, self.knows_exit) = (Some(mirror.written), mirror.exit.is_some());
        let exit = exit.map(|status| Update::News(TerminalNews::Exited { status }));
        [news.map(Update::News), output.map(Update::Output), exit].into_iter().flatten().collect()
    }
}

fn check(TerminalSize { rows, columns }: TerminalSize) -> Result<(), Problem> {
    let range = limits::TERMINAL_SIDE;
    if range.contains(&rows) && range.contains(&columns) {
        return Ok(());
    }
    Err(Problem::new(Code::Invalid, format!("a terminal cannot be {columns} by {rows}"))
        .hint(format!("Give each side from {} to {}.", range.start(), range.end())))
}
