//! The web app's terminals, through the API.

use std::net::TcpStream;
use std::num::NonZero;

use loompad_protocol::{Code, Terminal, TerminalNews, TerminalOrder, TerminalSize};
use loompad_testkit::{Loom, is_running, wait_until};
use serde_json::json;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use crate::api::{Api, Session, UPGRADE, assert_closes, device};
use crate::support::*;

/// A viewer of one terminal.
struct Window {
    socket: WebSocket<TcpStream>,
    screen: vt100::Parser,
    resets: usize,
    bytes: usize,
    exit: Option<u32>,
}

impl Window {
    fn open(session: &Session) -> (Terminal, Self) {
        let size = json!({ "rows": 10, "columns": 60 });
        let terminal: Terminal = session.call("POST ~/trees/main/terminals", size).unwrap();
        let window = Self::join(session, &terminal);
        (terminal, window)
    }

    fn join(session: &Session, terminal: &Terminal) -> Self {
        let socket = session.socket(&format!("/v1/terminals/{}", terminal.id));
        Self { socket, screen: vt100::Parser::default(), resets: 0, bytes: 0, exit: None }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.socket.send(Message::binary(keys.to_owned())).unwrap();
        self
    }

    fn order(&mut self, order: TerminalOrder) {
        self.socket.send(Message::text(json!(order).to_string())).unwrap();
    }

    #[track_caller]
    fn until(&mut self, wanted: impl Fn(&Self) -> bool) -> &mut Self {
        let side = |length| NonZero::new(length).unwrap();
        while !wanted(self) {
            match self.socket.read() {
                Ok(Message::Binary(output)) => {
                    self.screen.process(&output);
                    self.bytes += output.len();
                    self.order(TerminalOrder::Drawn { bytes: output.len() });
                }
                Ok(Message::Text(news)) => match serde_json::from_str(&news).unwrap() {
                    TerminalNews::Reset { size } => {
                        self.screen = vt100::Parser::new(side(size.rows), side(size.columns), 100);
                        self.resets += 1;
                    }
                    TerminalNews::Resized { size } => {
                        self.screen.set_size(side(size.rows), side(size.columns));
                    }
                    TerminalNews::Exited { status } => self.exit = Some(status),
                },
                end => panic!("{end:?}, with this on the screen:\n{}", self.text()),
            }
        }
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        self.until(|window| window.text().contains(text))
    }

    fn text(&self) -> String {
        self.screen.screen().contents()
    }

    /// Runs a program in the background and another in front. Gives their pids and the shell's.
    fn start_jobs(&mut self, loom: &Loom) -> Vec<u32> {
        self.press(
            "sleep 600 & sh -c \"echo $$ $! \\$\\$ > pids; echo st''arted; exec sleep 600\"\r",
        );
        self.sees("started");
        loom.read("pids").unwrap().split_whitespace().map(|pid| pid.parse().unwrap()).collect()
    }
}

#[test]
fn it_is_a_real_terminal_in_the_tree_with_the_users_environment() {
    let mut loom = loom();
    loom.set_env("FIRST", "daemon");
    loom.ok(&["init"]);
    loom.remove_env("FIRST");
    loom.set_env("SECOND", "user");
    loom.set_env("TMUX", "another window");
    let session = Session::of(&loom, &["--terminal"]);
    let (terminal, mut window) = Window::open(&session);

    assert_eq!(terminal.shell, "bash");
    window.press("echo [$FIRST/$SECOND/$TMUX/$TERM/${PWD##*/}] $(stty size)\r");
    window.sees("[/user//xterm-256color/project] 10 60");
    window.order(TerminalOrder::Resize { size: TerminalSize { rows: 12, columns: 70 } });
    window.until(|window| window.screen.screen().size().1.get() == 70);
    window.press("stty size\r").sees("12 70");
    window.press("sh -c 'echo $((6 * 7)); exec sleep 600'\r").sees("42");
    window.press("\x03").sees("^C").press("exit\r").until(|window| window.exit == Some(130));
    Window::join(&session, &terminal).sees("12 70").until(|window| window.exit == Some(130));
}

#[test]
fn a_full_screen_program_is_restored_and_so_is_what_it_hid() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    let (terminal, mut first) = Window::open(&session);
    first.press("seq 101 130; tput smcup; tput cup 4 9; echo in''side; read; tput rmcup\r");
    let before = first.sees("inside").text();
    drop(first);

    let mut second = Window::join(&session, &terminal);
    second.until(|window| window.text() == before && window.screen.screen().alternate_screen());
    second.press("\r").sees("130").screen.screen_mut().set_scrollback(100);
    assert_has(&second.text(), "101\n102");
    let listed: Vec<Terminal> = session.get("~/trees/main/terminals").unwrap();
    assert_eq!(listed, [terminal]);
}

#[test]
fn a_viewer_that_stops_reading_holds_up_nothing_and_gets_the_screen() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    let (_, mut window) = Window::open(&session);

    window.press("head -c 5000000 /dev/zero; echo fin''ished; touch done\r");
    wait_for_file(&loom, "done");

    window.sees("finished");
    assert!(window.resets > 1 && window.bytes < 2_500_000, "{} bytes", window.bytes);
}

#[test]
fn closing_one_ends_its_programs_and_runs_nothing_half_typed() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    let ((busy, mut jobs), (idle, mut typing)) = (Window::open(&session), Window::open(&session));
    let mut pids = jobs.start_jobs(&loom);
    typing
        .press("echo $$ > shell; echo re''ady\r")
        .sees("ready")
        .press("touch ran")
        .sees("touch ran");
    pids.push(loom.read("shell").unwrap().trim().parse().unwrap());

    for terminal in [busy, idle] {
        session
            .call::<Terminal>(&format!("DELETE /v1/terminals/{}", terminal.id), json!({}))
            .unwrap();
    }

    assert_closes(jobs.socket);
    wait_until("they are gone", || !pids.iter().any(|pid| is_running(*pid)));
    assert_eq!(loom.read("ran"), None);
}

#[test]
fn they_end_with_the_daemon_however_that_ends() {
    let loom = loom();
    for end in [|loom: &Loom| _ = loom.ok(&["down"]), Loom::kill_daemon] {
        let pids = Window::open(&Session::of(&loom, &["--terminal"])).1.start_jobs(&loom);
        end(&loom);
        wait_until("they are gone", || !pids.iter().any(|pid| is_running(*pid)));
    }
}

#[test]
fn a_daemon_with_a_running_shell_is_not_idle() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    Window::open(&session);
    let refusal = session.call::<()>("POST /v1/stop", json!({ "only_if_idle": true }));
    assert_eq!(refusal.unwrap_err().code, Code::Conflict);
}

#[test]
fn only_a_device_with_the_grant_can_use_one() {
    let loom = loom();
    let (session, limited) = (Session::of(&loom, &["--terminal"]), Session::of(&loom, &[]));
    let (terminal, window) = Window::open(&session);
    let (api, one) = (Api::of(&loom), format!("/v1/terminals/{}", terminal.id));
    let join =
        |headers: &str| api.call(&format!("GET {one}"), &format!("{headers}{UPGRADE}"), "").0;

    let all = "~/trees/main/terminals";
    for line in [format!("GET {all}"), format!("POST {all}"), format!("DELETE {one}")] {
        let refusal = limited.call::<Terminal>(&line, json!({ "rows": 9, "columns": 9 }));
        assert_eq!(refusal.unwrap_err().code, Code::Forbidden, "{line}");
    }
    let (with, without) = (device(&loom, &["--terminal"]).1, device(&loom, &[]).1);
    let foreign = format!("{with}Origin: http://site.invalid\r\n");
    assert_eq!([&with, &without, "", &foreign].map(join), [101, 403, 401, 403]);

    loom.ok(&["device", "revoke", session.device.device.id.as_str()]);
    assert_closes(window.socket);
}

#[test]
fn past_a_limit_a_terminal_is_refused() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    let open = |rows: u16| {
        let size = json!({ "rows": rows, "columns": 9 });
        session.call::<Terminal>("POST ~/trees/main/terminals", size).map_err(|it| it.message)
    };

    assert_eq!(open(501).unwrap_err(), "a terminal cannot be 9 by 501");
    assert!((0..16).all(|_| open(9).is_ok()));
    assert_eq!(open(9).unwrap_err(), "16 terminals are open, which is the limit");
}
