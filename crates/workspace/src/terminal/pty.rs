//! The shell's process, and the daemon's end of its pseudo-terminal.

use std::error::Error;
use std::io::ErrorKind;
use std::path::Path;

use filedescriptor::FileDescriptor;
use loompad_protocol::{Environment, TerminalSize};
use portable_pty::{Child, CommandBuilder, MasterPty, PtyPair, PtySize, native_pty_system};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio::task::{spawn_blocking, yield_now};
use tokio::time::{Duration, timeout};

use super::mirror::Mirror;

/// The last makes ncurses draw its boxes in Unicode, which the mirror can restore.
const DESCRIPTION: [(&str, &str); 3] =
    [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), ("NCURSES_NO_UTF8_ACS", "1")];

/// How long a shell has after the hang-up to save its history.
const GRACE: Duration = Duration::from_secs(2);

/// More than a pseudo-terminal holds when its shell exits. A job that was left behind can write on.
const LAST_READS: usize = 64;

pub(super) struct Pty {
    master: Box<dyn MasterPty + Send>,
    reader: pipe::Receiver,
    writer: pipe::Sender,
    process: Process,
}

struct Process {
    child: Box<dyn Child + Send + Sync>,
    exits: Signal,
}

impl Pty {
    pub fn spawn(
        program: &Path,
        folder: &Path,
        env: &Environment,
        size: TerminalSize,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let PtyPair { master, slave } = native_pty_system().openpty(window(size))?;
        // The library's own reader blocks, which would keep the line open. Its writer presses Enter
        // when it is dropped, which would run a half-typed command.
        let mut line = FileDescriptor::dup(&master.as_raw_fd().ok_or("it has no descriptor")?)?;
        line.set_non_blocking(true)?;
        let reader = pipe::Receiver::from_file_unchecked(line.as_file()?)?;
        let writer = pipe::Sender::from_file_unchecked(line.as_file()?)?;

        let mut shell = CommandBuilder::new(program);
        shell.cwd(folder);
        shell.env_clear();
        env.iter().for_each(|(name, value)| shell.env(name, value));
        DESCRIPTION.into_iter().for_each(|(name, value)| shell.env(name, value));
        let exits = signal(SignalKind::child())?;
        Ok(Self {
            master,
            reader,
            writer,
            process: Process { child: slave.spawn_command(shell)?, exits },
        })
    }

    /// Until the shell exits, or the sender of `hang_up` is dropped.
    pub async fn run(
        self,
        mirror: watch::Sender<Mirror>,
        mut inputs: mpsc::Receiver<Vec<u8>>,
        mut sizes: watch::Receiver<TerminalSize>,
        mut hang_up: watch::Receiver<()>,
    ) {
        let Self { master, reader, mut writer, mut process } = self;
        let read = async {
            while reader.readable().await.is_ok() && take_output(&reader, &mirror).is_some() {
                yield_now().await;
            }
        };
        let write = async move {
            while let Some(keys) = inputs.recv().await {
                _ = writer.write_all(&keys).await;
            }
        };
        let screen = mirror.clone();
        let resize = async move {
            while sizes.changed().await.is_ok() {
                let size = *sizes.borrow_and_update();
                screen.send_modify(|mirror| mirror.resize(size));
                _ = master.resize(window(size));
            }
        };
        let status = tokio::select! {
            status = process.exit() => Some(status),
            _ = hang_up.changed() => None,
            _ = async { tokio::join!(read, write, resize) } => None,
        };
        match status {
            Some(status) => {
                _ = (0..LAST_READS).find(|_| take_output(&reader, &mirror) != Some(true));
                mirror.send_modify(|mirror| mirror.exit = Some(status));
            }
            None => {
                drop(reader);
                process.end().await;
            }
        }
    }
}

impl Process {
    async fn exit(&mut self) -> u32 {
        loop {
            match self.child.try_wait() {
                Ok(None) => _ = self.exits.recv().await,
                Ok(Some(status)) => return status.exit_code(),
                Err(_) => return 1,
            }
        }
    }

    async fn end(mut self) {
        if timeout(GRACE, self.exit()).await.is_err() {
            spawn_blocking(move || self.child.kill().and_then(|()| self.child.wait()));
        }
    }
}

/// Whether there was any. `None` once no process has the other end.
fn take_output(reader: &pipe::Receiver, mirror: &watch::Sender<Mirror>) -> Option<bool> {
    let mut buffer = [0; 16 * 1024];
    // Not `try_read`, which would skip output that the runtime has not noticed yet.
    let mut read = || Ok(rustix::io::read(reader, &mut buffer)?);
    let outcome = reader.try_io(&mut read).or_else(|_| read());
    match outcome {
        Ok(0) => None,
        Ok(length) => {
            mirror.send_modify(|mirror| mirror.take(&buffer[..length]));
            Some(true)
        }
        Err(error) => (error.kind() == ErrorKind::WouldBlock).then_some(false),
    }
}

fn window(TerminalSize { rows, columns }: TerminalSize) -> PtySize {
    PtySize { rows, cols: columns, ..PtySize::default() }
}
