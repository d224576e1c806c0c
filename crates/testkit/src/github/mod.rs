//! A stand-in for GitHub on loopback, and a real `gh` in the sandbox that can reach nothing else.

mod gh;
mod ticket;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use axum::extract::State;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

pub use self::gh::install;
pub use self::ticket::Ticket;
use crate::Sandbox;

/// The one host that `gh` calls over plain HTTP, which lets the stand-in be its proxy.
const HOST: &str = "github.localhost";
const REPOSITORY: &str = "acme/app";
const PAGE: usize = 50;

/// It stops when dropped.
pub struct GitHub {
    url: String,
    data: Arc<Mutex<Data>>,
    _stop: oneshot::Sender<()>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Login {
    Valid,
    Revoked,
    Missing,
}

#[derive(Default)]
struct Data {
    tickets: Vec<Ticket>,
    searches: Vec<String>,
}

impl GitHub {
    /// Signs the sandbox's user in, and makes `acme/app` the project's remote.
    pub fn start(sandbox: &Sandbox) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback should bind");
        let address = listener.local_addr().expect("a bound socket has an address");
        let (data, (_stop, stopped)) = (Arc::<Mutex<Data>>::default(), oneshot::channel());
        let app = Router::new().route("/graphql", post(answer)).with_state(data.clone());
        thread::spawn(|| serve(listener, app, stopped).expect("the stand-in should serve"));

        let github = Self { url: format!("http://{address}"), data, _stop };
        github.set_login(sandbox, Login::Valid);
        let remote = ["remote", "add", "origin", &format!("http://{HOST}/{REPOSITORY}.git")];
        let added = sandbox.command("git").args(remote).status();
        assert!(added.is_ok_and(|status| status.success()), "the remote should be added");
        github
    }

    pub fn set_login(&self, sandbox: &Sandbox, login: Login) {
        let account = match login {
            Login::Valid => format!("GH_HOST={HOST} GH_TOKEN=dummy"),
            Login::Revoked => format!("GH_HOST={HOST} GH_TOKEN=revoked"),
            Login::Missing => String::new(),
        };
        let (url, gh) = (&self.url, gh::program());
        let script = format!(
            "#!/bin/sh\nunset NO_PROXY no_proxy http_proxy https_proxy\n\
            {account} GH_TELEMETRY=false HTTP_PROXY={url} HTTPS_PROXY={url} exec '{}' \"$@\"\n",
            gh.display()
        );
        sandbox.install_script("gh", &script);
    }

    pub fn set_tickets(&self, tickets: impl IntoIterator<Item = Ticket>) {
        lock(&self.data).tickets = tickets.into_iter().collect();
    }

    /// What it was asked to search for, oldest first.
    pub fn searches(&self) -> Vec<String> {
        lock(&self.data).searches.clone()
    }
}

fn serve(listener: TcpListener, app: Router, stopped: oneshot::Receiver<()>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        axum::serve(listener, app).with_graceful_shutdown(async { _ = stopped.await }).await
    })
}

/// It tells the queries apart by their variables.
async fn answer(
    State(data): State<Arc<Mutex<Data>>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> (StatusCode, Json<Value>) {
    if headers.get(AUTHORIZATION).is_none_or(|token| token != "token dummy") {
        return (StatusCode::UNAUTHORIZED, Json(json!({ "message": "Bad credentials" })));
    }
    let (mut data, variables) = (lock(&data), &request["variables"]);
    let answer = if variables["q0"].is_string() {
        let skip = variables["after"].as_str().and_then(|cursor| cursor.parse().ok()).unwrap_or(0);
        let searches =
            (0..).map_while(|n| Some((format!("q{n}"), variables[format!("q{n}")].as_str()?)));
        let pages: Value =
            searches.map(|(name, search)| (name, data.search(search, skip))).collect();
        json!({ "data": pages })
    } else if let Some(number) = variables["number"].as_u64() {
        match data.tickets.iter().find(|ticket| u64::from(ticket.number) == number) {
            Some(it) => json!({ "data": { "repository": { "issueOrPullRequest": it.node() } } }),
            None => {
                json!({ "errors": [{ "message": format!("Could not resolve to an issue or pull request with the number of {number}.") }] })
            }
        }
    } else {
        let url = format!("http://{HOST}/{REPOSITORY}");
        json!({ "data": { "repository": { "nameWithOwner": REPOSITORY, "url": url } } })
    };
    (StatusCode::OK, Json(answer))
}

impl Data {
    fn search(&mut self, search: &str, skip: usize) -> Value {
        self.searches.push(search.to_owned());
        let found: Vec<_> = self.tickets.iter().filter(|ticket| ticket.matches(search)).collect();
        let nodes: Vec<_> =
            found.iter().skip(skip).take(PAGE).map(|ticket| ticket.node()).collect();
        let end = skip + nodes.len();
        let page = json!({ "hasNextPage": end < found.len(), "endCursor": end.to_string() });
        json!({ "issueCount": found.len(), "pageInfo": page, "nodes": nodes })
    }
}

fn lock(data: &Mutex<Data>) -> MutexGuard<'_, Data> {
    data.lock().unwrap_or_else(PoisonError::into_inner)
}
