//! Who is calling, and what they may do. Every request passes one of the two gates here.

use std::sync::Arc;

use axum::extract::{Extension, FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::Response;
use loompad_engine::Authority;
use loompad_protocol::{Code, DeviceId, Origin, Problem};
use tokio_util::sync::CancellationToken;

use crate::App;
use crate::connections::Connection;
use crate::devices::{self, Record};
use crate::extract::Refusal;

/// The WebSocket subprotocol. A browser, which cannot set headers, offers its token as a second.
pub const SUBPROTOCOL: &str = "loom";

/// All that a process of an agent may call.
const OPEN_TO_AGENTS: [&str; 2] = ["/v1/health", "/v1/lookups"];

/// The calls that come before a device has a token, or before it dares to send it.
const OPEN_TO_ALL: [&str; 2] = ["/v1/sign-in", "/v1/proof"];

#[derive(Clone)]
pub struct Caller {
    pub authority: Authority,
    /// Its process id, if it descends from an agent that Loom runs.
    pub agent_process: Option<u32>,
    /// None on the Unix socket.
    pub device: Option<DeviceId>,
    pub revoked: CancellationToken,
    pub connection: Arc<Connection>,
}

/// An origin at which the daemon answers.
#[derive(Clone)]
pub struct Door {
    pub origin: String,
    /// Ends the WebSockets that came in by it.
    pub closed: CancellationToken,
}

/// Proof that the caller has the terminal grant.
pub struct Terminal;

/// The gate of the Unix socket, which only the user can reach, and so can the user's agents.
pub async fn by_process(
    State(app): State<App>,
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let pid = connection.peer;
    let is_user = pid.is_some_and(|pid| !app.engine.host().supervisor.owns(pid));
    if !is_user && !OPEN_TO_AGENTS.contains(&request.uri().path()) {
        let problem =
            Problem::new(Code::Forbidden, "an agent that Loom runs cannot use Loom as the user");
        return Err(problem.hint("Ask the user to run this in a terminal of their own.").into());
    }
    let agent_process = pid.filter(|_| !is_user);
    let revoked = CancellationToken::new();
    let caller =
        Caller { authority: authority(is_user), agent_process, device: None, revoked, connection };
    admit(&app, caller, request, next).await
}

/// Keeps other sites' pages away from the TCP listeners, whatever name they give their addresses.
pub async fn from_own_origin(
    State(app): State<App>,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let loopback = |host| Door::new(format!("http://{host}:{}", app.port));
    let doors: Vec<_> =
        ["127.0.0.1", "localhost"].map(loopback).into_iter().chain(app.tailnet.doors()).collect();
    let headers = request.headers();
    let origin = headers.get(ORIGIN).map(|origin| origin.to_str().unwrap_or_default());
    let is_same_origin = origin.is_none_or(|origin| doors.iter().any(|door| door.is(origin)));
    let has_host = |door: &Door| header(headers, HOST).is_some_and(|host| door.has_host(host));
    let Some(door) = doors.into_iter().find(has_host).filter(|_| is_same_origin) else {
        let problem =
            Problem::new(Code::Forbidden, "the request's Host or Origin is not this daemon's");
        return Err(problem.hint("Use an address that `loom status` shows.").into());
    };
    request.extensions_mut().insert(door);
    Ok(next.run(request).await)
}

/// The gate of the TCP listeners. Any local user or web page can reach loopback, and so does all
/// that comes through `tailscale serve`, so no address counts.
pub async fn by_token(
    State(app): State<App>,
    Extension(connection): Extension<Arc<Connection>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if OPEN_TO_ALL.contains(&request.uri().path()) {
        return Ok(next.run(request).await);
    }
    let holder = token(request.headers()).and_then(|token| app.devices.holder_of(token, app.port));
    let Record { id, terminal, revoked, .. } = holder.ok_or_else(devices::unknown)?;
    let caller = Caller {
        authority: authority(terminal),
        agent_process: None,
        device: Some(id),
        revoked,
        connection,
    };
    admit(&app, caller, request, next).await
}

fn authority(has_terminal: bool) -> Authority {
    if has_terminal { Authority::Terminal } else { Authority::Limited }
}

async fn admit(
    app: &App,
    caller: Caller,
    mut request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    caller.connection.let_in()?;
    let revoked = caller.revoked.clone();
    request.extensions_mut().insert(caller);
    let call = app.in_flight.track_future(next.run(request));
    Ok(revoked.run_until_cancelled(call).await.ok_or_else(devices::unknown)?)
}

fn token(headers: &HeaderMap) -> Option<&str> {
    let bearer = header(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
    let offered = || {
        header(headers, SEC_WEBSOCKET_PROTOCOL)?.split(',').find(|name| name.trim() != SUBPROTOCOL)
    };
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    bearer.map(|(_, token)| token).or_else(offered).map(str::trim)
}

pub fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl Door {
    pub fn new(origin: String) -> Self {
        Self { origin, closed: CancellationToken::new() }
    }

    /// A client leaves out its scheme's default port, or may name it.
    fn is(&self, origin: &str) -> bool {
        fn shortest(origin: &str) -> &str {
            let default = if origin.starts_with("https:") { ":443" } else { ":80" };
            origin.strip_suffix(default).unwrap_or(origin)
        }
        shortest(&self.origin).eq_ignore_ascii_case(shortest(origin))
    }

    /// Behind `tailscale serve`, the address outlasts the daemon's port.
    pub fn is_proxied(&self) -> bool {
        self.origin.starts_with("https:")
    }

    fn has_host(&self, host: &str) -> bool {
        ["http", "https"].iter().any(|scheme| self.is(&format!("{scheme}://{host}")))
    }
}

impl Caller {
    pub fn own_device(&self) -> Result<&DeviceId, Problem> {
        self.device.as_ref().ok_or_else(|| {
            Problem::new(Code::Invalid, "this call is about the device that makes it")
                .hint("Make it over TCP, with that device's token.")
        })
    }

    /// Any device may act on itself.
    pub fn check_device(&self, device: &DeviceId) -> Result<(), Problem> {
        if self.device.as_ref() == Some(device) {
            return Ok(());
        }
        self.authority.require_terminal("manage other devices")
    }

    /// An environment, or a folder with hooks of its own, decides what code an agent runs.
    pub async fn check_origin(&self, app: &App, origin: &Origin) -> Result<(), Problem> {
        if self.authority == Authority::Terminal {
            Ok(())
        } else if origin.env.is_some() {
            self.authority.require_terminal("set an environment")
        } else if app.engine.locate(origin.clone()).await?.is_none() {
            self.authority.require_terminal("work outside the projects that Loom knows")
        } else {
            Ok(())
        }
    }
}

impl FromRequestParts<App> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Refusal> {
        Ok(parts
            .extensions
            .get()
            .cloned()
            .ok_or_else(|| Problem::new(Code::Internal, "the request passed no gate"))?)
    }
}

impl FromRequestParts<App> for Terminal {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        Caller::from_request_parts(parts, app)
            .await?
            .authority
            .require_terminal("manage Loom itself")?;
        Ok(Self)
    }
}
