//! `loom send` at a terminal.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::thread;

use loompad_protocol::{Body, Outcome};
use loompad_testkit::{Gate, Loom, Reply, wait_until};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use crate::support::*;

pub struct Terminal {
    loom: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
    _pty: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn run(loom: &Loom, arguments: &[&str]) -> Self {
        let size = PtySize { rows: 40, cols: 80, ..PtySize::default() };
        let pty = native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new(loom.bin().join("loom"));
        command.args(arguments);
        command.cwd(loom.project());
        command.env_clear();
        loom.env().iter().for_each(|(name, value)| command.env(name, value));
        command.env("TERM", "xterm-256color");

        let [rows, columns] = [size.rows, size.cols].map(|cells| cells.try_into().unwrap());
        let screen = Arc::new(Mutex::new(vt100::Parser::new(rows, columns, 0)));
        let (mut output, drawn) = (pty.master.try_clone_reader().unwrap(), screen.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut bytes) {
                drawn.lock().unwrap().process(&bytes[..length]);
            }
        });
        let loom = pty.slave.spawn_command(command).unwrap();
        Self { loom, keys: pty.master.take_writer().unwrap(), screen, _pty: pty.master }
    }

    /// The screen, once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let shown = || self.screen.lock().unwrap().screen().contents();
        wait_until(&format!("the screen shows {text:?}"), || shown().contains(text));
        shown()
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    /// `kill -9`, for `loom` alone.
    pub fn kill(&mut self) {
        let pid = Pid::from_raw(self.loom.process_id().unwrap().cast_signed()).unwrap();
        kill_process(pid, Signal::KILL).unwrap();
    }

    pub fn exit_code(mut self) -> u32 {
        wait_until("loom exits", || self.loom.try_wait().unwrap().is_some());
        self.loom.wait().unwrap().exit_code()
    }
}

#[test]
fn markdown_streams_and_an_approval_and_a_question_are_asked_in_place() {
    let loom = loom();
    loom.install_script("deploy", "#!/bin/sh\necho 'no such stage' >&2\nexit 4\n");
    let rest = Gate::new();
    loom.model().script([
        Reply::shell_with_approval("deploy"),
        Reply::question("Which stage?", &["Test", "Live"]),
        Reply::text("Almost there, with **bold** and `code`.").paused_by(&rest),
    ]);
    let mut terminal = Terminal::run(&loom, &["send", "-a", "claude", "Deploy."]);

    terminal.wait_for("no [reason] ›");
    terminal.press("y\r");
    terminal.wait_for("Number or answer ›");
    terminal.press("2\r");
    terminal.wait_for("Almost");
    rest.release();

    let screen = terminal.wait_for("● done");
    for shown in ["✗ $ deploy  exit 4", "│ no such stage", "Almost there, with bold and code."]
    {
        assert_count(&screen, shown, 1);
    }
    assert_has(loom.model().last_request().tool_results().last().unwrap(), "Live");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn ctrl_c_interrupts_the_run_and_keeps_its_text() {
    let loom = scripted(&["a"]);
    let mut terminal = Terminal::run(&loom, &["send", "-a", "a", "say still \nwait"]);
    terminal.wait_for("still waiting");

    terminal.press("\x03");

    assert_has(&terminal.wait_for("● interrupted"), "still waiting");
    assert_eq!(terminal.exit_code(), 1);
    let ended = loom.events().pop().unwrap().body;
    assert!(matches!(ended, Body::RunEnded { outcome: Outcome::Interrupted, .. }));
}
