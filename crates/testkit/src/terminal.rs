//! A program in a pty, and the screen that it draws.

use std::io::{Read, Write};
use std::num::NonZero;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use crate::wait::lock;
use crate::{Loom, PATIENCE, Sandbox, wait_until};

/// Its program is killed on drop.
pub struct Terminal {
    child: Mutex<Box<dyn Child + Send + Sync>>,
    keys: Box<dyn Write + Send>,
    drawn: Arc<(Mutex<Drawn>, Condvar)>,
    pty: Box<dyn MasterPty + Send>,
    /// The line discipline as the program found it.
    settings: String,
}

struct Drawn {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

impl Drawn {
    /// A terminal shows a synchronized update only once it is whole.
    fn is_amid_frame(&self) -> bool {
        let last_mark = self.bytes.windows(8).rev().find_map(|it| it.strip_prefix(b"\x1b[?2026"));
        last_mark == Some(b"h")
    }
}

impl Terminal {
    /// `loom` with these arguments, on 80 columns by 40 rows.
    pub fn run(loom: &Loom, arguments: &[&str]) -> Self {
        Self::spawn(loom, &loom.bin().join("loom"), arguments, (80, 40))
    }

    /// `size` is columns and rows.
    pub fn spawn(sandbox: &Sandbox, program: &Path, arguments: &[&str], size: (u16, u16)) -> Self {
        let pty = native_pty_system().openpty(pty_size(size)).expect("a pty should be free");
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.cwd(sandbox.project());
        command.env_clear();
        sandbox.env().iter().for_each(|(name, value)| command.env(name, value));
        command.env("TERM", "xterm-256color");

        let parser = vt100::Parser::new(cells(size.1), cells(size.0), 0);
        let drawn = Arc::new((Mutex::new(Drawn { parser, bytes: Vec::new() }), Condvar::new()));
        let (mut output, shared) =
            (pty.master.try_clone_reader().expect("it is open"), drawn.clone());
        thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                let mut drawn = lock(&shared.0);
                drawn.parser.process(&bytes[..length]);
                drawn.bytes.extend(&bytes[..length]);
                shared.1.notify_all();
            }
        });
        Self {
            settings: settings(&*pty.master),
            child: Mutex::new(pty.slave.spawn_command(command).expect("the program should start")),
            keys: pty.master.take_writer().expect("it is open"),
            drawn,
            pty: pty.master,
        }
    }

    /// The screen, once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    /// The screen, once it is as wanted.
    #[track_caller]
    pub fn wait_until(&self, what: &str, wanted: impl Fn(&vt100::Screen) -> bool) -> String {
        let is_early = |drawn: &mut Drawn| drawn.is_amid_frame() || !wanted(drawn.parser.screen());
        let waited = self.drawn.1.wait_timeout_while(lock(&self.drawn.0), PATIENCE, is_early);
        let (contents, timed_out) = {
            let (drawn, wait) = waited.expect("the reader should not panic");
            (drawn.parser.screen().contents(), wait.timed_out())
        };
        assert!(!timed_out, "gave up waiting for {what:?} on this screen:\n{contents}");
        contents
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).expect("the pty should be open");
    }

    pub fn resize(&self, size: (u16, u16)) {
        lock(&self.drawn.0).parser.screen_mut().set_size(cells(size.1), cells(size.0));
        self.pty.resize(pty_size(size)).expect("the pty should be open");
    }

    /// All that the program has written.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&lock(&self.drawn.0).bytes).into_owned()
    }

    pub fn pid(&self) -> u32 {
        lock(&self.child).process_id().expect("it has started")
    }

    pub fn signal(&self, signal: Signal) {
        let pid = Pid::from_raw(self.pid().cast_signed()).expect("it is positive");
        kill_process(pid, signal).expect("the program should be running");
    }

    /// `kill -9`, for the program alone.
    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
    }

    #[track_caller]
    pub fn exit_code(&self) -> u32 {
        let status = || lock(&self.child).try_wait().expect("it is our child");
        wait_until("the program exits", || status().is_some());
        status().expect("it has exited").exit_code()
    }

    /// That the terminal is as a shell needs it.
    #[track_caller]
    pub fn assert_restored(&self) {
        self.wait_until("the shell's own screen and modes", |screen| {
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen()
                || screen.hide_cursor()
                || screen.bracketed_paste()
                || has_mouse)
        });
        wait_until("raw mode has ended", || settings(&*self.pty) == self.settings);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let mut child = lock(&self.child);
        if let Ok(None) = child.try_wait() {
            _ = child.kill();
        }
    }
}

fn settings(pty: &dyn MasterPty) -> String {
    format!("{:?}", pty.get_termios().map(|termios| termios.local_flags))
}

fn pty_size((cols, rows): (u16, u16)) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn cells(number: u16) -> NonZero<u16> {
    NonZero::new(number).expect("a terminal has cells")
}
