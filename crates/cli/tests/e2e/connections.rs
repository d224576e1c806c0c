//! Connections cannot use up the daemon, nor keep the user from it.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;

use loompad_protocol::{Problem, SOCKET_FILE, Terminal, limits};
use loompad_testkit::{Loom, PATIENCE, wait_until};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::api::Session;
use crate::support::*;

/// What a daemon holds of each kind, when it may have 256 files open.
const MOST: usize = 32;

fn with_limit(ulimit: &str) -> (Loom, Session) {
    let loom = loom();
    shell(&loom, &format!("ulimit {ulimit}; loom up"));
    let session = Session::of(&loom, &["--terminal"]);
    (loom, session)
}

fn connect(session: &Session, words: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&session.api.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(words.as_bytes()).unwrap();
    stream
}

/// Whether the daemon closes it before the test's patience ends.
fn is_closed(mut stream: impl Read) -> bool {
    let end = stream.read_to_end(&mut Vec::new());
    end.err().is_none_or(|error| error.kind() == ErrorKind::ConnectionReset)
}

fn echoes(socket: &mut WebSocket<TcpStream>) -> bool {
    let is_echo = |message: Message| message == Message::text("");
    socket.send(Message::text("")).is_ok() && std::iter::from_fn(|| socket.read().ok()).any(is_echo)
}

#[test]
fn a_connection_that_asks_for_nothing_is_closed_and_a_quiet_websocket_is_not() {
    let loom = loom();
    let session = Session::of(&loom, &[]);
    let mut quiet = session.socket("/v1/overview");
    let answered = format!("GET / HTTP/1.1\r\nHost: {}\r\n\r\n", session.api.address);

    let idle = ["", "GET /v1/health HTTP/1.1\r\nHo", &answered].map(|it| connect(&session, it));

    assert_eq!(idle.map(is_closed), [true; 3]);
    assert!(echoes(&mut quiet));
}

#[test]
fn more_strangers_than_the_daemon_has_files_keep_nobody_out() {
    let (loom, session) = with_limit("-n 256");
    let mut open = session.socket("/v1/overview");
    // No time limit would end these.
    let without_a_body = format!(
        "POST /v1/sign-in HTTP/1.1\r\nHost: {}\r\nContent-Type: application/json\r\n\
         Content-Length: 9\r\n\r\n",
        session.api.address
    );

    let strangers: Vec<_> = (0..300).map(|_| connect(&session, &without_a_body)).collect();

    assert!(strangers[..300 - MOST].iter().all(is_closed));
    loom.ok(&["chat", "new"]);
    assert!(session.get::<Value>("~/chats").is_ok());
    assert!(echoes(&mut open));
}

#[test]
fn a_connection_past_the_limit_is_refused_until_one_closes() {
    let (loom, session) = with_limit("-n 256");
    let mut open: Vec<_> = (0..MOST).map(|_| session.socket("/v1/overview")).collect();

    let Problem { message, hint, .. } = session.get::<Value>("~/chats").unwrap_err();

    assert_has(&message, "has 32 connections");
    assert_has(&hint.unwrap(), "Close some");
    loom.ok(&["status"]);
    open.pop();
    wait_until("a call is let in", || session.get::<Value>("~/chats").is_ok());
}

#[test]
fn the_socket_has_a_limit_of_its_own() {
    let (loom, session) = with_limit("-n 256");
    let follow = || {
        let stream = UnixStream::connect(loom.loom_home().join(SOCKET_FILE)).unwrap();
        tungstenite::client("ws://loom/v1/overview", stream).ok()
    };
    let mut open = Vec::new();
    // The last command's connections may take a moment to close.
    wait_until("the socket is full", || {
        open.extend(std::iter::from_fn(follow).take(MOST - open.len()));
        open.len() == MOST
    });

    assert_has(&loom.run(&["status"]).err, "has 32 connections, which is the limit\nHint: ");
    assert!(session.get::<Value>("~/chats").is_ok());
    open.clear();
    wait_until("a command is let in", || loom.run(&["status"]).code == Some(0));
}

#[test]
fn a_low_default_for_open_files_is_raised() {
    let (_loom, session) = with_limit("-Sn 256");

    let mut open: Vec<_> = (0..2 * MOST).map(|_| session.socket("/v1/overview")).collect();

    assert!(open.iter_mut().all(echoes));
}

#[test]
fn headers_past_their_limit_are_refused() {
    let loom = loom();
    let Session { api, bearer, .. } = Session::of(&loom, &[]);
    let status = |bytes| {
        api.call("GET ~/chats", &format!("{bearer}Cookie: {}\r\n", "x".repeat(bytes)), "").0
    };

    assert_eq!([limits::HEAD_BYTES - 1_000, limits::HEAD_BYTES].map(status), [200, 431]);
}

#[test]
fn a_websocket_message_past_its_limit_closes_the_connection() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    let size = json!({ "rows": 24, "columns": 80 });
    let terminal: Terminal = session.call("POST ~/trees/main/terminals", size).unwrap();
    let terminal = format!("/v1/terminals/{}", terminal.id);

    for (path, limit) in [("/v1/overview", 1_024), (&terminal, limits::KEYS_BYTES)] {
        let mut socket = session.socket(path);
        let mut is_taken = |bytes| {
            let sent = socket.send(Message::binary(vec![b' '; bytes]));
            sent.and_then(|()| socket.send(Message::Ping("".into()))).is_ok()
                && std::iter::from_fn(|| socket.read().ok()).any(|message| message.is_pong())
        };

        assert_eq!([is_taken(limit), is_taken(limit + 1)], [true, false], "{path}");
        assert!(is_closed(socket.get_mut()));
    }
}
