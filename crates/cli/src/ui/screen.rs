//! Standard output and standard error.

use std::env;
use std::fmt::Display;
use std::future::poll_fn;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use loompad_protocol::Problem;
use rustix::termios::tcgetwinsize;
use serde::Serialize;

use super::line::{Line, beside, hang, paint};
use super::style::{BAD, DIM, PLAIN, Style, THREAD, WARN};
use super::text::{harmless, harmless_json};

/// A batch goes out once it has this much.
const BATCH_BYTES: usize = 32 * 1024;

static IS_BATCHING: AtomicBool = AtomicBool::new(false);

/// For results.
pub fn out() -> &'static Screen {
    static OUT: LazyLock<Screen> = LazyLock::new(|| Screen::new(Stream::Out, io::stdout()));
    &OUT
}

/// For progress, notices and errors.
pub fn err() -> &'static Screen {
    static ERR: LazyLock<Screen> = LazyLock::new(|| Screen::new(Stream::Err, io::stderr()));
    &ERR
}

/// Gathers what `work` prints until it has to wait, so that a burst of events takes few writes.
pub async fn batched<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        IS_BATCHING.store(true, Ordering::Relaxed);
        let progress = work.as_mut().poll(context);
        IS_BATCHING.store(false, Ordering::Relaxed);
        out().flush();
        err().flush();
        progress
    })
    .await
}

/// Whether the terminal takes no escape sequences.
pub fn is_dumb() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// An output stream. Writing never fails the caller: the first error is kept and ends the output,
/// so that a reader who leaves early cannot cut a command short.
pub struct Screen {
    stream: Stream,
    terminal: bool,
    styled: bool,
    unwritten: Mutex<String>,
    failure: OnceLock<io::Error>,
}

enum Stream {
    Out,
    Err,
}

impl Screen {
    fn new(stream: Stream, handle: impl IsTerminal) -> Self {
        let terminal = handle.is_terminal();
        let styled =
            terminal && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) && !is_dumb();
        Self { stream, terminal, styled, unwritten: Mutex::default(), failure: OnceLock::new() }
    }

    pub fn is_terminal(&self) -> bool {
        self.terminal
    }

    /// Whether it takes escape sequences, for colour or for moving the cursor.
    pub fn is_styled(&self) -> bool {
        self.styled
    }

    /// A pipe has no edge, so nothing is wrapped for it.
    pub fn width(&self) -> usize {
        if self.terminal { self.size().0 } else { usize::MAX }
    }

    pub fn height(&self) -> usize {
        self.size().1
    }

    pub fn failure(&self) -> Option<&io::Error> {
        self.failure.get()
    }

    pub fn line(&self, line: Line) {
        self.lines(&[line]);
    }

    pub fn lines(&self, lines: &[Line]) {
        self.write(&paint(lines, self.styled));
    }

    /// Leaves the cursor at the end of the line, for the user to type there.
    pub fn prompt(&self, line: &Line) {
        self.write(&line.paint(self.styled));
    }

    /// Says what was done.
    pub fn say(&self, text: impl Display) {
        self.wrapped(PLAIN, text);
    }

    /// Says something that the user may skip.
    pub fn aside(&self, text: impl Display) {
        self.wrapped(DIM, text);
    }

    /// Redraws one row in place, where the screen allows that. An empty text erases it.
    pub fn progress(&self, text: impl Display) {
        if self.styled {
            let row = Line::new(DIM, text).clip(self.width().saturating_sub(1));
            self.write(&format!("\r{}\x1b[K", row.paint(true)));
        }
    }

    pub fn problem(&self, problem: &Problem) {
        self.explain(BAD, "Error: ", problem);
    }

    /// For one that the command has carried on in spite of.
    pub fn warning(&self, problem: &Problem) {
        self.explain(WARN, "Warning: ", problem);
    }

    fn explain(&self, style: Style, label: &str, problem: &Problem) {
        self.labelled(style, label, &super::words::problem(problem));
        if let Some(hint) = &problem.hint {
            self.hint(hint);
        }
    }

    pub fn hint(&self, text: impl Display) {
        self.labelled(THREAD, "Hint: ", &text.to_string());
    }

    /// Text as it is, but for its control characters.
    pub fn text(&self, text: &str) {
        self.write(&harmless(text));
    }

    /// Text that a program must get byte for byte.
    pub fn exact(&self, text: &str) {
        if self.terminal { self.text(text) } else { self.write(text) }
    }

    pub fn json(&self, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(json) => self.write(&(harmless_json(json) + "\n")),
            Err(error) => _ = self.failure.set(error.into()),
        }
    }

    pub(super) fn write(&self, text: &str) {
        if text.is_empty() {
            return;
        }
        // The two streams may share a terminal or a file, where their order matters.
        match self.stream {
            Stream::Out => err().flush(),
            Stream::Err => out().flush(),
        }
        self.unwritten().push_str(text);
        if !IS_BATCHING.load(Ordering::Relaxed) || self.unwritten().len() >= BATCH_BYTES {
            self.flush();
        }
    }

    fn unwritten(&self) -> MutexGuard<'_, String> {
        self.unwritten.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn flush(&self) {
        fn write_to(mut stream: impl Write, text: &str) -> io::Result<()> {
            stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
        }
        let text = std::mem::take(&mut *self.unwritten());
        let written = match self.stream {
            _ if text.is_empty() || self.failure().is_some() => return,
            Stream::Out => write_to(io::stdout(), &text),
            Stream::Err => write_to(io::stderr(), &text),
        };
        if let Err(error) = written {
            _ = self.failure.set(error);
        }
    }

    fn wrapped(&self, style: Style, text: impl Display) {
        self.lines(&beside(&Line::default(), style, &text.to_string(), self.width()));
    }

    /// Left for the terminal to wrap, so that the paths and commands in it can be copied whole.
    fn labelled(&self, style: Style, label: &str, text: &str) {
        self.lines(&hang(&Line::new(style.bold(), label), text.lines().map(Line::plain)));
    }

    /// Columns and rows, as they are now.
    fn size(&self) -> (usize, usize) {
        let size = match self.stream {
            Stream::Out => tcgetwinsize(io::stdout().as_fd()),
            Stream::Err => tcgetwinsize(io::stderr().as_fd()),
        };
        let known = size.ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
        known.map_or((80, 24), |size| (size.ws_col.into(), size.ws_row.into()))
    }
}
