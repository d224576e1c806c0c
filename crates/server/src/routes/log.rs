use axum::response::Response;
use futures_util::stream;
use loompad_protocol::{
    Event, EventQuery, Frame, Hit, Packet, ProjectId, RunId, SearchQuery, Spending, SpendingQuery,
    StreamQuery,
};

use crate::extract::{Answer, InProject, Path, ProjectPath, Query, Refusal};
use crate::websocket::Feed;

/// Read a page of the log. Only an empty page is the end.
#[utoipa::path(
    get, path = "/v1/projects/{project}/events", params(ProjectPath, EventQuery),
    responses((status = OK, body = Vec<Event>))
)]
pub async fn events(project: InProject, Query(query): Query<EventQuery>) -> Answer<Vec<Event>> {
    project.call(move |actor| actor.events(&query)).await
}

/// Search messages, tool results and paths. The best hit comes first.
#[utoipa::path(
    get, path = "/v1/projects/{project}/search", params(ProjectPath, SearchQuery),
    responses((status = OK, body = Vec<Hit>))
)]
pub async fn search(project: InProject, Query(query): Query<SearchQuery>) -> Answer<Vec<Hit>> {
    project.0.finish_indexing().await?;
    project.call(move |actor| actor.search(&query)).await
}

/// Add up the tokens, cost and time of runs, as their agents reported them.
#[utoipa::path(
    get, path = "/v1/projects/{project}/usage", params(ProjectPath, SpendingQuery),
    responses((status = OK, body = Vec<Spending>))
)]
pub async fn usage(
    project: InProject,
    Query(query): Query<SpendingQuery>,
) -> Answer<Vec<Spending>> {
    project.call(move |actor| actor.spending(&query)).await
}

/// Show what a run was sent before the user's text.
#[utoipa::path(
    get, path = "/v1/projects/{project}/runs/{run}/packet", params(ProjectPath, ("run" = RunId, Path)),
    responses((status = OK, body = Packet))
)]
pub async fn packet(
    project: InProject,
    Path((_, run)): Path<(ProjectId, RunId)>,
) -> Answer<Packet> {
    project.call(move |actor| actor.packet(run)).await
}

/// Follow the log over a WebSocket, each text message of which is a `Frame`.
///
/// A browser offers the subprotocols `loom` and its token.
#[utoipa::path(
    get, path = "/v1/projects/{project}/stream", params(ProjectPath, StreamQuery),
    responses((status = SWITCHING_PROTOCOLS, body = Frame))
)]
pub async fn stream(
    InProject(project): InProject,
    Query(query): Query<StreamQuery>,
    feed: Feed,
) -> Result<Response, Refusal> {
    let subscription = project.subscribe(query).await?;
    Ok(feed.serve(stream::unfold(subscription, async |mut subscription| {
        Some((subscription.next().await.ok()?, subscription))
    })))
}
