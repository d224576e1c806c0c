use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, TE, TRAILER};
use axum::http::{HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use http_body_util::StreamBody;
use hyper::body::Frame;
use loompad_protocol::{
    Backup, ExportQuery, Integrity, NewBackup, PROBLEM_TRAILER, Problem, Restore, Restored,
};

use crate::App;
use crate::access::{Caller, Terminal};
use crate::devices;
use crate::extract::{Answer, Json, Path, ProjectPath, Query, Refusal, to_its_end};

/// Stream a chat or the project.
///
/// If that fails midway, the connection is cut. A caller that sends `TE: trailers` gets the
/// `Problem` in the trailer `loom-problem` instead.
#[utoipa::path(
    get, path = "/v1/projects/{project}/export", params(ProjectPath, ExportQuery),
    responses((status = OK, content((String = "application/jsonl"), (String = "text/markdown"))))
)]
pub async fn export(
    State(app): State<App>,
    Path(path): Path<ProjectPath>,
    Query(query): Query<ExportQuery>,
    caller: Caller,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let kind = if query.markdown { "text/markdown; charset=utf-8" } else { "application/jsonl" };
    let takes_trailers = headers.get(TE).is_some_and(|accepted| accepted == "trailers");
    let frames = app.engine.export(&path.project, query).await?.map(move |page| match page {
        _ if caller.revoked.is_cancelled() => Err(devices::unknown()),
        Ok(page) => Ok(Frame::data(Bytes::from(page))),
        Err(problem) => trailer(&problem).filter(|_| takes_trailers).ok_or(problem),
    });
    let headers = [(CONTENT_TYPE, kind), (TRAILER, PROBLEM_TRAILER)];
    Ok((headers, Body::new(StreamBody::new(frames))).into_response())
}

fn trailer(problem: &Problem) -> Option<Frame<Bytes>> {
    let json = serde_json::to_vec(problem).ok()?.try_into().ok()?;
    Some(Frame::trailers(HeaderMap::from_iter([(HeaderName::from_static(PROBLEM_TRAILER), json)])))
}

/// Read all of a project's log, artifacts and attachments, to find damage.
#[utoipa::path(
    get, path = "/v1/projects/{project}/integrity", params(ProjectPath),
    responses((status = OK, body = Integrity))
)]
pub async fn integrity(State(app): State<App>, Path(path): Path<ProjectPath>) -> Answer<Integrity> {
    Ok(Json(app.engine.check(&path.project).await?))
}

/// Make all that is derived from an idle project's log again.
#[utoipa::path(post, path = "/v1/projects/{project}/rebuild", params(ProjectPath), responses((status = OK)))]
pub async fn rebuild(
    State(app): State<App>,
    _: Terminal,
    Path(path): Path<ProjectPath>,
) -> Answer<()> {
    to_its_end(async move { app.engine.rebuild(&path.project).await }).await
}

/// Copy every project's history, and the user's config, to a folder.
#[utoipa::path(post, path = "/v1/backups", request_body = NewBackup, responses((status = OK, body = Backup)))]
pub async fn back_up(
    State(app): State<App>,
    _: Terminal,
    Json(backup): Json<NewBackup>,
) -> Answer<Backup> {
    Ok(Json(app.engine.back_up(&backup.folder).await?))
}

/// Put projects back as a backup has them, or say what that would lose.
#[utoipa::path(post, path = "/v1/restore", request_body = Restore, responses((status = OK, body = Restored)))]
pub async fn restore(
    State(app): State<App>,
    _: Terminal,
    Json(restore): Json<Restore>,
) -> Answer<Restored> {
    to_its_end(async move { app.engine.restore(restore).await }).await
}
