use axum::extract::State;
use axum::response::Response;
use futures_util::stream;
use loompad_protocol::{Card, Overview};

use crate::App;
use crate::extract::{Answer, InProject, ProjectPath};
use crate::websocket::Feed;

/// List the project's chats with where each stands, the most recently used first.
#[utoipa::path(
    get, path = "/v1/projects/{project}/cards", params(ProjectPath),
    responses((status = OK, body = Vec<Card>))
)]
pub async fn list_cards(project: InProject) -> Answer<Vec<Card>> {
    project.call(|actor| actor.cards()).await
}

/// Follow all projects over a WebSocket. An `Overview` comes at once, and again after each change.
#[utoipa::path(get, path = "/v1/overview", responses((status = SWITCHING_PROTOCOLS, body = Overview)))]
pub async fn overview(State(app): State<App>, feed: Feed) -> Response {
    feed.serve(stream::unfold((app.engine.changes(), app), async |(mut changes, app)| {
        changes.changed().await.ok()?;
        Some((app.engine.overview().await.ok()?, (changes, app)))
    }))
}
