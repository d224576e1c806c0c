//! Reads the two lists that a DevTools port serves over HTTP. It never attaches to a target, so it
//! can neither read a page nor act in one.

use std::net::Ipv4Addr;
use std::time::Duration;

use http_body_util::{BodyExt, Empty, Limited};
use hyper::Request;
use hyper::body::Bytes;
use hyper::client::conn::http1;
use hyper::header::HOST;
use hyper_util::rt::TokioIo;
use loompad_protocol::{Presence, Target};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;

use super::Bridge;

const PATIENCE: Duration = Duration::from_secs(3);
const ANSWER_BYTES: usize = 2_000_000;
const TARGETS: usize = 50;
const TEXT_BYTES: usize = 300;

/// An entry of `/json/list`.
#[derive(Clone, Debug, Deserialize)]
pub struct DevToolsTarget {
    /// Such as `page`, `iframe` or `service_worker`.
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub url: String,
}

#[derive(Deserialize)]
struct Version {
    #[serde(rename = "Browser")]
    browser: String,
}

/// What is on a port of 127.0.0.1. `None` unless it answers in time, and as DevTools does.
pub async fn presence(bridge: &dyn Bridge, port: u16) -> Option<Presence> {
    let ask = async {
        let Version { browser } = get(port, "/json/version").await?;
        let listed: Vec<DevToolsTarget> = get(port, "/json/list").await?;
        let mut targets: Vec<_> = listed.iter().filter(|it| bridge.shows(it)).map(tidy).collect();
        // The list is in order of last use, and a change of focus is no news.
        targets.sort();
        targets.truncate(TARGETS);
        Some(Presence { engine: clip(&browser), targets })
    };
    tokio::time::timeout(PATIENCE, ask).await.ok()?
}

/// A query often holds a token, and a page without a title goes by its address.
fn tidy(DevToolsTarget { title, url, .. }: &DevToolsTarget) -> Target {
    let bare = |address: &str| clip(address.split(['?', '#']).next().unwrap_or_default());
    // The list has its titles escaped for HTML.
    let title = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#39;", "'"), ("&amp;", "&")]
        .iter()
        .fold(title.clone(), |title, (entity, letter)| title.replace(entity, letter));
    let is_address = url.contains(['?', '#']) && url.ends_with(&title);
    Target { title: if is_address { bare(&title) } else { clip(&title) }, url: bare(url) }
}

fn clip(text: &str) -> String {
    text[..text.floor_char_boundary(TEXT_BYTES)].to_owned()
}

async fn get<T: DeserializeOwned>(port: u16, path: &str) -> Option<T> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.ok()?;
    let _connection = AbortOnDropHandle::new(tokio::spawn(connection));
    let request = Request::get(path).header(HOST, format!("127.0.0.1:{port}"));
    let response = sender.send_request(request.body(Empty::<Bytes>::new()).ok()?).await.ok()?;
    let body = Limited::new(response.into_body(), ANSWER_BYTES).collect().await.ok()?;
    serde_json::from_slice(&body.to_bytes()).ok()
}
