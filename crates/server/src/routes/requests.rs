use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use loompad_protocol::{
    Acknowledgement, Attachment, Chat, Dispatch, EventId, Handoff, Interrupted, NewMessage,
    Preview, PreviewQuery, ProjectId, Reply, RequestId, Revision, Upload,
};

use crate::access::Caller;
use crate::extract::{
    Answer, ChatPath, InProject, Json, Path, ProjectPath, Query, Refusal, malformed,
};

/// Queue a message of up to 1 MB. The answer comes once it is on disk.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/messages", params(ProjectPath, ChatPath),
    request_body = NewMessage, responses((status = OK, body = Acknowledgement))
)]
pub async fn send(
    caller: Caller,
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(message): Json<NewMessage>,
) -> Answer<Acknowledgement> {
    project.call(move |actor| actor.send(path.chat, message, caller.authority)).await
}

/// Queue a message again: the chat's held or stalled one, or else its last if that did not complete.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/retry", params(ProjectPath, ChatPath),
    request_body = Dispatch, responses((status = OK, body = Acknowledgement))
)]
pub async fn retry(
    caller: Caller,
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(dispatch): Json<Dispatch>,
) -> Answer<Acknowledgement> {
    project.call(move |actor| actor.retry(path.chat, dispatch, caller.authority)).await
}

/// Show the packet that a request would carry.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/preview", params(ProjectPath, ChatPath),
    request_body = PreviewQuery, responses((status = OK, body = Preview))
)]
pub async fn preview(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(query): Json<PreviewQuery>,
) -> Answer<Preview> {
    project.call(move |actor| actor.preview(path.chat, query)).await
}

/// Choose who gets the chat's next message. This costs no model call.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/handoff", params(ProjectPath, ChatPath),
    request_body = Handoff, responses((status = OK, body = Chat))
)]
pub async fn handoff(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(handoff): Json<Handoff>,
) -> Answer<Chat> {
    project.call(move |actor| actor.handoff(path.chat, &handoff.agent)).await
}

/// Stop the chat's run. The answer comes once its commands have ended, and is null if nothing ran.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/interrupt", params(ProjectPath, ChatPath),
    responses((status = OK, body = Option<Interrupted>))
)]
pub async fn interrupt(
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
) -> Answer<Option<Interrupted>> {
    Ok(Json(project.interrupt(path.chat).await?))
}

/// Store a file of up to 50 MB, for a message to carry.
#[utoipa::path(
    post, path = "/v1/projects/{project}/attachments", params(ProjectPath, Upload),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = Attachment))
)]
pub async fn upload(
    project: InProject,
    Query(upload): Query<Upload>,
    body: Result<Bytes, BytesRejection>,
) -> Answer<Attachment> {
    let content = body.map_err(|cause| malformed(cause.status(), cause.body_text()))?;
    project.call(move |actor| actor.upload(upload.name, &content)).await
}

/// Read a stored file back.
#[utoipa::path(
    get, path = "/v1/projects/{project}/attachments/{hash}",
    params(ProjectPath, ("hash" = String, Path), Upload),
    responses((status = OK, body = String, content_type = "application/octet-stream"))
)]
pub async fn download(
    InProject(project): InProject,
    Path((_, hash)): Path<(ProjectId, String)>,
    Query(Upload { name }): Query<Upload>,
) -> Result<Vec<u8>, Refusal> {
    Ok(project.call(move |actor| actor.download(hash, name)).await?)
}

/// Change the text of a request that has not started. It keeps its place and its agent.
#[utoipa::path(
    put, path = "/v1/projects/{project}/requests/{request}",
    params(ProjectPath, ("request" = RequestId, Path)),
    request_body = Revision, responses((status = OK, body = Acknowledgement))
)]
pub async fn revise(
    caller: Caller,
    project: InProject,
    Path((_, request)): Path<(ProjectId, RequestId)>,
    Json(revision): Json<Revision>,
) -> Answer<Acknowledgement> {
    project.call(move |actor| actor.revise(&request, revision.text, caller.authority)).await
}

/// Withdraw a request that has not started. No agent hears of its message.
#[utoipa::path(
    delete, path = "/v1/projects/{project}/requests/{request}",
    params(ProjectPath, ("request" = RequestId, Path)), responses((status = OK))
)]
pub async fn cancel(
    project: InProject,
    Path((_, request)): Path<(ProjectId, RequestId)>,
) -> Answer<()> {
    project.call(move |actor| actor.cancel(&request)).await
}

/// Settle an approval or a question. The first reply wins.
///
/// An answer to a question whose run has ended is sent as a message, and acknowledged.
#[utoipa::path(
    post, path = "/v1/projects/{project}/asks/{ask}", params(ProjectPath, ("ask" = EventId, Path)),
    request_body = Reply, responses((status = OK, body = Option<Acknowledgement>))
)]
pub async fn reply(
    caller: Caller,
    project: InProject,
    Path((_, ask)): Path<(ProjectId, EventId)>,
    Json(reply): Json<Reply>,
) -> Answer<Option<Acknowledgement>> {
    project.call(move |actor| actor.reply(ask, reply, caller.authority)).await
}
