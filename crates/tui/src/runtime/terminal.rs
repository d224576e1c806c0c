//! The terminal: taking it over, reading it, and giving it back whatever happens.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, panic, process, thread};

use crossterm::event::{
    self, DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange,
    Event, KeyEventKind, KeyboardEnhancementFlags, MouseEventKind, PopKeyboardEnhancementFlags,
    PushKeyboardEnhancementFlags,
};
use crossterm::style::Print;
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap,
    EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode,
    enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use tokio::sync::{mpsc, oneshot};

use crate::input::Input;
use crate::widgets::Canvas;

/// Buttons and the wheel. Crossterm's own command asks for every movement too.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
const WHEEL_ROWS: isize = 3;
/// With no time at all, crossterm would not even look at what it has read.
const INSTANT: Duration = Duration::from_micros(100);
const PANIC_STATUS: i32 = 101;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Its drop would show the cursor, and panic if the terminal has gone.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_colour: bool,
    has_mouse: bool,
}

/// What was typed together. Nothing more is read until this is dropped, so that a program which
/// one of its keys starts gets the keyboard to itself.
pub struct Typed {
    pub inputs: Vec<Input>,
    /// Whether the terminal has the focus, if it has just said.
    pub focus: Option<bool>,
    _turn: oneshot::Sender<()>,
}

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A task's panic would otherwise leave the loop drawing on the user's own screen.
            process::exit(PANIC_STATUS);
        }));
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let has_colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let mut terminal = Self {
            screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?),
            has_colour,
            has_mouse: true,
        };
        terminal.resume()?;
        Ok(terminal)
    }

    /// The channel closes when the terminal does.
    pub fn keyboard() -> mpsc::Receiver<Typed> {
        let (sender, typed) = mpsc::channel(1);
        thread::spawn(move || {
            while let Ok((inputs, focus)) = read() {
                let (_turn, is_over) = oneshot::channel();
                if sender.blocking_send(Typed { inputs, focus, _turn }).is_err() {
                    break;
                }
                _ = is_over.blocking_recv();
            }
        });
        typed
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Canvas)) -> io::Result<()> {
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(|frame| {
            let mut canvas = Canvas::new(frame.buffer_mut(), self.has_colour);
            paint(&mut canvas);
            canvas.cursor.into_iter().for_each(|cursor| frame.set_cursor_position(cursor));
        })?;
        execute!(self.screen.backend_mut(), EndSynchronizedUpdate)
    }

    pub fn capture_mouse(&mut self, wanted: bool) -> io::Result<()> {
        self.has_mouse = wanted;
        execute!(io::stdout(), Print(if wanted { MOUSE_ON } else { MOUSE_OFF }))
    }

    /// Until [`Self::resume`], the terminal is as the shell left it.
    pub fn lend(&mut self) {
        give_back();
    }

    pub fn resume(&mut self) -> io::Result<()> {
        IS_TAKEN.store(true, Ordering::SeqCst);
        enable_raw_mode()?;
        // Terminals differ on the width of some emoji, and a row that wrapped would shift the rest.
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            DisableLineWrap,
            EnableBracketedPaste,
            EnableFocusChange
        )?;
        // This tells Shift-Enter from Enter, where the terminal can.
        execute!(
            io::stdout(),
            PushKeyboardEnhancementFlags(KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES)
        )?;
        self.clear()?;
        self.capture_mouse(self.has_mouse)
    }

    /// Nothing of the last frame counts as drawn after this.
    pub fn clear(&mut self) -> io::Result<()> {
        self.screen.swap_buffers();
        execute!(io::stdout(), Clear(ClearType::All))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // First, so that a key typed at the sight of the shell's screen is not taken raw.
        _ = disable_raw_mode();
        let mut out = io::stdout();
        _ = queue!(
            out,
            EndSynchronizedUpdate,
            Print(MOUSE_OFF),
            DisableFocusChange,
            PopKeyboardEnhancementFlags
        );
        _ = queue!(out, DisableBracketedPaste, EnableLineWrap, LeaveAlternateScreen, cursor::Show);
        _ = out.flush();
    }
}

/// Waits for an event, and takes all that came with it.
fn read() -> io::Result<(Vec<Input>, Option<bool>)> {
    let (mut inputs, mut focus) = (Vec::new(), None);
    loop {
        inputs.extend(match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => Some(Input::Key(key)),
            Event::Paste(text) => Some(Input::Paste(text)),
            Event::Mouse(it) if it.kind == MouseEventKind::ScrollUp => {
                Some(Input::Wheel(-WHEEL_ROWS))
            }
            Event::Mouse(it) if it.kind == MouseEventKind::ScrollDown => {
                Some(Input::Wheel(WHEEL_ROWS))
            }
            Event::Resize(..) => Some(Input::Tick),
            event @ (Event::FocusGained | Event::FocusLost) => {
                focus = Some(event == Event::FocusGained);
                None
            }
            _ => None,
        });
        if !event::poll(INSTANT)? {
            return Ok((inputs, focus));
        }
    }
}

#[cfg(test)]
mod tests {
    use loompad_testkit::{Sandbox, Terminal as Pty};

    use super::*;

    /// The test runs itself in a pty, where it panics on another thread.
    #[test]
    fn a_panic_gives_the_terminal_back_and_is_shown() {
        if env::var_os("PANIC_NOW").is_some() {
            let _terminal = Terminal::take().unwrap();
            _ = thread::spawn(|| panic!("the loom has jammed")).join();
        }
        let mut sandbox = Sandbox::new();
        sandbox.set_env("PANIC_NOW", "1");
        let arguments = ["--nocapture", "a_panic_gives_the_terminal_back"];
        let pty = Pty::spawn(&sandbox, &env::current_exe().unwrap(), &arguments, (80, 24));

        pty.wait_for("the loom has jammed");

        assert_eq!(pty.exit_code(), 101);
        assert!(pty.output().contains("\x1b[?1049h"));
        pty.assert_restored();
    }
}
