//! The API as a device calls it.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

use loompad_protocol::{DeviceToken, Place, Problem};
use loompad_testkit::{Loom, PATIENCE};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::client::ClientRequestBuilder;
use tokio_tungstenite::tungstenite::{self, WebSocket};

pub const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
    Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

/// This test's own daemon, over TCP.
pub struct Api {
    pub address: String,
    project: String,
}

impl Api {
    pub fn of(loom: &Loom) -> Self {
        let place: Place = loom.json(&["init"]).remove(0);
        let address = loom.status().daemon.url.replace("http://", "");
        Self { address, project: format!("/v1/projects/{}", place.project.id) }
    }

    /// The status code, and the rest of the response.
    pub fn call(&self, line: &str, headers: &str, body: &str) -> (u16, BufReader<TcpStream>) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let host = format!("Host: {}\r\n", self.address);
        let host = if headers.contains("Host:") { "" } else { &host };
        let (line, length) = (line.replace('~', &self.project), body.len());
        let request =
            format!("{line} HTTP/1.1\r\n{host}{headers}Content-Length: {length}\r\n\r\n{body}");
        stream.write_all(request.as_bytes()).unwrap();
        let (mut response, mut status) = (BufReader::new(stream), String::new());
        response.read_line(&mut status).unwrap();
        (status.split(' ').nth(1).unwrap().parse().unwrap(), response)
    }

    #[track_caller]
    pub fn json<T: DeserializeOwned>(
        &self,
        line: &str,
        headers: &str,
        body: Value,
    ) -> Result<T, Problem> {
        let headers = format!("{headers}Content-Type: application/json\r\nConnection: close\r\n");
        let (status, mut response) = self.call(line, &headers, &body.to_string());
        let mut rest = String::new();
        response.read_to_string(&mut rest).unwrap();
        let body = rest.split_once("\r\n\r\n").unwrap().1;
        match status {
            200 => Ok(serde_json::from_str(body).unwrap()),
            _ => Err(serde_json::from_str(body).unwrap()),
        }
    }
}

pub fn device(loom: &Loom, flags: &[&str]) -> (DeviceToken, String) {
    let device: DeviceToken = loom.json(&[&["device", "add", "tablet"], flags].concat()).remove(0);
    let header = format!("Authorization: Bearer {}\r\n", device.token);
    (device, header)
}

/// A device that is signed in.
pub struct Session {
    pub api: Api,
    pub device: DeviceToken,
    pub bearer: String,
}

impl Session {
    pub fn of(loom: &Loom, flags: &[&str]) -> Self {
        let (api, (device, bearer)) = (Api::of(loom), device(loom, flags));
        Self { api, device, bearer }
    }

    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Problem> {
        self.call(&format!("GET {path}"), json!({}))
    }

    #[track_caller]
    pub fn call<T: DeserializeOwned>(&self, line: &str, body: Value) -> Result<T, Problem> {
        self.api.json(line, &self.bearer, body)
    }

    pub fn socket(&self, path: &str) -> WebSocket<TcpStream> {
        let url = format!("ws://{}{path}", self.api.address).parse().unwrap();
        let bearer = format!("Bearer {}", self.device.token);
        let request = ClientRequestBuilder::new(url).with_header("Authorization", bearer);
        let stream = TcpStream::connect(&self.api.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        tungstenite::client(request, stream).unwrap().0
    }
}

/// Returns once the daemon has closed the connection.
#[track_caller]
pub fn assert_closes(mut socket: WebSocket<TcpStream>) {
    let end = std::iter::repeat_with(|| socket.read()).find_map(Result::err).unwrap();
    assert!(!matches!(end, tungstenite::Error::Io(error) if error.kind() == ErrorKind::WouldBlock));
}
