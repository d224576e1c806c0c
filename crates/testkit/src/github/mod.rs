//! A stand-in for GitHub on loopback, and a real `gh` in the sandbox that can reach nothing else.

mod gh;
mod ticket;

use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::gh::install;
pub use self::ticket::Ticket;
use crate::Sandbox;
use crate::loopback::Server;
use crate::wait::lock;

/// The one host that `gh` calls over plain HTTP, which lets the stand-in be its proxy.
const HOST: &str = "github.localhost";
const REPOSITORY: &str = "acme/app";
const PAGE: usize = 50;

/// It stops when dropped.
pub struct GitHub {
    server: Server,
    data: Arc<Mutex<Data>>,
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
        let data = Arc::<Mutex<Data>>::default();
        let app = Router::new().route("/graphql", post(answer)).with_state(data.clone());
        let github = Self { server: Server::start(app), data };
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
        let (url, gh) = (&self.server.url, gh::program());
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
