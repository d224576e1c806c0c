use axum::extract::State;
use loompad_protocol::{Daemon, Stop, Tailnet, TailnetSwitch};

use crate::App;
use crate::access::Terminal;
use crate::extract::{Answer, Json, to_its_end};

/// Describe the daemon.
#[utoipa::path(get, path = "/v1/health", responses((status = OK, body = Daemon)))]
pub async fn health(State(app): State<App>) -> Json<Daemon> {
    Json(app.describe())
}

/// End all agents and exit. Queued requests stay for the next daemon.
#[utoipa::path(post, path = "/v1/stop", request_body = Stop, responses((status = OK)))]
pub async fn stop(State(app): State<App>, _: Terminal, Json(stop): Json<Stop>) -> Answer<()> {
    to_its_end(
        async move { app.engine.stop(stop.only_if_idle).await.inspect(|()| app.exit.cancel()) },
    )
    .await
}

/// Look at Tailscale now, and say whether other devices can reach the daemon.
#[utoipa::path(get, path = "/v1/tailnet", responses((status = OK, body = Tailnet)))]
pub async fn tailnet(State(app): State<App>) -> Answer<Tailnet> {
    to_its_end(async move { Ok(app.tailnet.refresh(&app).await) }).await
}

/// Let other devices reach the daemon through Tailscale, or stop that. The choice is remembered.
#[utoipa::path(put, path = "/v1/tailnet", request_body = TailnetSwitch, responses((status = OK, body = Tailnet)))]
pub async fn switch_tailnet(
    State(app): State<App>,
    _: Terminal,
    Json(TailnetSwitch { on }): Json<TailnetSwitch>,
) -> Answer<Tailnet> {
    to_its_end(async move { app.tailnet.switch(&app, on).await }).await
}
