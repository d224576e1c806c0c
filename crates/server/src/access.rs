//! Who is calling, and what they may do. Every request passes one of the two gates here.

use axum::extract::connect_info::Connected;
use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName};
use axum::middleware::Next;
use axum::response::Response;
use axum::serve::IncomingStream;
use loompad_engine::Authority;
use loompad_protocol::{Code, Origin, Problem};
use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;

use crate::App;
use crate::extract::Refusal;

/// The WebSocket subprotocol. A browser, which cannot set headers, offers its token as a second.
pub const SUBPROTOCOL: &str = "loom";

/// All that a process of an agent may call.
const OPEN_TO_AGENTS: [&str; 2] = ["/v1/health", "/v1/lookups"];

/// The one call that wants no device token, since it brings a pairing token to get one.
const SIGN_IN: &str = "/v1/sign-in";

#[derive(Clone)]
pub struct Caller {
    pub authority: Authority,
    /// Its process id, if it descends from an agent that Loom runs.
    pub agent_process: Option<u32>,
    pub revoked: CancellationToken,
}

/// Proof that the caller has the terminal grant.
pub struct Terminal;

/// The process at the other end of the Unix socket.
#[derive(Clone)]
pub struct Peer(Option<u32>);

/// The gate of the Unix socket, which only the user can reach, and so can the user's agents.
pub async fn by_process(
    State(app): State<App>,
    ConnectInfo(Peer(pid)): ConnectInfo<Peer>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let is_user = pid.is_some_and(|pid| !app.engine.host().supervisor.owns(pid));
    if !is_user && !OPEN_TO_AGENTS.contains(&request.uri().path()) {
        let problem =
            Problem::new(Code::Forbidden, "an agent that Loom runs cannot use Loom as the user");
        return Err(problem.hint("Ask the user to run this in a terminal of their own.").into());
    }
    let agent_process = pid.filter(|_| !is_user);
    let caller =
        Caller { authority: authority(is_user), agent_process, revoked: CancellationToken::new() };
    Ok(admit(&app, caller, request, next).await)
}

/// Keeps other sites' pages away from the TCP listener, whatever name they give its address.
pub async fn from_own_origin(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let headers = request.headers();
    let is_ours = |authority: &str| {
        let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
        ["127.0.0.1", "localhost"].contains(&host) && port.parse() == Ok(app.port)
    };
    let origin = headers.get(ORIGIN).map(|origin| origin.to_str().unwrap_or_default());
    let is_same_origin =
        origin.is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    if !header(headers, HOST).is_some_and(is_ours) || !is_same_origin {
        let problem =
            Problem::new(Code::Forbidden, "the request's Host or Origin is not this daemon's");
        return Err(problem.hint(format!("Call {} directly.", app.daemon.url)).into());
    }
    Ok(next.run(request).await)
}

/// The gate of the TCP listener. Any local user or web page can reach that, so no address counts.
pub async fn by_token(
    State(app): State<App>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    if request.uri().path() == SIGN_IN {
        return Ok(next.run(request).await);
    }
    let holder = token(request.headers()).and_then(|token| app.devices.holder_of(token)).ok_or_else(|| {
        Problem::new(Code::Unauthorized, "the token is missing, unknown or revoked")
            .hint("Make one with `loom device add NAME`, and send it as `Authorization: Bearer TOKEN`.")
    })?;
    let caller = Caller {
        authority: authority(holder.device.terminal),
        agent_process: None,
        revoked: holder.revoked,
    };
    Ok(admit(&app, caller, request, next).await)
}

fn authority(has_terminal: bool) -> Authority {
    if has_terminal { Authority::Terminal } else { Authority::Limited }
}

async fn admit(app: &App, caller: Caller, mut request: Request, next: Next) -> Response {
    request.extensions_mut().insert(caller);
    app.in_flight.track_future(next.run(request)).await
}

fn token(headers: &HeaderMap) -> Option<&str> {
    let bearer = header(headers, AUTHORIZATION).and_then(|value| value.split_once(' '));
    let offered = || {
        header(headers, SEC_WEBSOCKET_PROTOCOL)?.split(',').find(|name| name.trim() != SUBPROTOCOL)
    };
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    bearer.map(|(_, token)| token).or_else(offered).map(str::trim)
}

fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

impl Caller {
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

impl Connected<IncomingStream<'_, UnixListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, UnixListener>) -> Self {
        let pid = stream.io().peer_cred().ok().and_then(|peer| peer.pid());
        Self(pid.and_then(|pid| pid.try_into().ok()))
    }
}
