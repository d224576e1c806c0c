//! HTTP over the daemon's Unix socket, a connection for each call.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HOST, TE};
use hyper::{Method, Request};
use hyper_util::rt::TokioIo;
use loompad_protocol::limits::URL_BYTES;
use loompad_protocol::{Code, Problem, SOCKET_FILE};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;

use crate::Result;

/// The body of a request. Each further type would add a copy of the HTTP client to the program.
pub(crate) type Content = UnsyncBoxBody<Bytes, io::Error>;

#[derive(Clone, Debug)]
pub(crate) struct Socket {
    home: PathBuf,
}

impl Socket {
    pub fn new(home: &Path) -> Self {
        Self { home: home.to_owned() }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        decode(&self.fetch(Method::GET, path, Content::default()).await?)
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        decode(&self.fetch(Method::DELETE, path, Content::default()).await?)
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        decode(&self.fetch(Method::POST, path, encode(body)?).await?)
    }

    pub async fn put<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        decode(&self.fetch(Method::PUT, path, encode(body)?).await?)
    }

    /// The whole answer. It is boxed and not generic, so that all calls share its code.
    pub fn fetch<'a>(
        &'a self,
        method: Method,
        path: &'a str,
        body: Content,
    ) -> BoxFuture<'a, Result<Bytes>> {
        Box::pin(async move { read(self.call(method, path, body).await?).await })
    }

    /// Returns the body of an answer that is no refusal, before it has all arrived.
    pub async fn call(&self, method: Method, path: &str, body: Content) -> Result<Incoming> {
        check_length(path)?;
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(HOST, "loom")
            .header(TE, "trailers")
            .header(CONTENT_TYPE, "application/json")
            .body(body)
            .map_err(unsendable)?;
        let stream = TokioIo::new(self.connect().await?);
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(stream).await.map_err(lost)?;
        tokio::spawn(connection);
        let response = sender.send_request(request).await.map_err(lost)?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        Err(decode(&read(response.into_body()).await?)?)
    }

    pub async fn connect(&self) -> Result<UnixStream> {
        self.open().await.map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::ConnectionRefused => {
                Problem::new(Code::Unavailable, "the daemon is not running")
                    .hint("Start it with `loom up`.")
            }
            _ => {
                let socket = self.home.join(SOCKET_FILE);
                Problem::new(Code::Storage, format!("cannot open {}: {error}", socket.display()))
                    .hint("Run Loom as the user who owns LOOM_HOME, outside any agent's sandbox.")
            }
        })
    }

    async fn open(&self) -> io::Result<UnixStream> {
        if cfg!(target_os = "linux") {
            // A socket's path may have about 100 bytes, which a deep LOOM_HOME would exceed.
            let home = File::open(&self.home)?;
            UnixStream::connect(format!("/proc/self/fd/{}/{SOCKET_FILE}", home.as_raw_fd())).await
        } else {
            UnixStream::connect(self.home.join(SOCKET_FILE)).await
        }
    }
}

/// Makes a name safe as one segment of a path.
pub(crate) fn segment(name: &str) -> impl Display {
    utf8_percent_encode(name, NON_ALPHANUMERIC)
}

pub(crate) fn with_query(path: &str, query: &impl Serialize) -> Result<String> {
    let url = format!("{path}?{}", serde_urlencoded::to_string(query).map_err(unsendable)?);
    check_length(&url).map(|()| url)
}

fn check_length(url: &str) -> Result<()> {
    if url.len() > URL_BYTES {
        let message =
            format!("that takes {} bytes in a URL, and the limit is {URL_BYTES}", url.len());
        return Err(Problem::new(Code::TooLarge, message).hint("Give a part of it."));
    }
    Ok(())
}

pub(crate) fn content(bytes: Vec<u8>) -> Content {
    Full::from(bytes).map_err(|never| match never {}).boxed_unsync()
}

fn encode(body: &impl Serialize) -> Result<Content> {
    serde_json::to_vec(body).map(content).map_err(unsendable)
}

async fn read(body: Incoming) -> Result<Bytes> {
    Ok(body.collect().await.map_err(lost)?.to_bytes())
}

pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).map_err(|error| {
        Problem::new(Code::Internal, format!("cannot read the daemon's answer: {error}"))
            .hint("It may be of another version. Restart it with `loom down`.")
    })
}

pub(crate) fn lost(cause: impl Display) -> Problem {
    Problem::new(Code::Unavailable, format!("lost the connection to the daemon: {cause}"))
        .hint("Nothing that it acknowledged is lost. See where things stand with `loom status`.")
}

pub(crate) fn unsendable(cause: impl Display) -> Problem {
    Problem::new(Code::Invalid, format!("cannot send that to the daemon: {cause}"))
}
