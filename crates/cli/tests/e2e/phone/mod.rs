//! Another device: reaching the daemon, pairing, and being told.

mod grants;
mod pairing;
mod push;
#[cfg(target_os = "linux")]
mod tailnet;

use std::io::ErrorKind;
use std::net::TcpStream;

use tokio_tungstenite::tungstenite::{Error, WebSocket};

fn assert_closes(mut socket: WebSocket<TcpStream>) {
    let end = std::iter::repeat_with(|| socket.read()).find_map(Result::err).unwrap();
    assert!(!matches!(end, Error::Io(error) if error.kind() == ErrorKind::WouldBlock));
}
