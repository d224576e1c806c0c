use loompad_protocol::{ChatId, EventId, Omission, OmissionQuery, ProjectId};

use crate::extract::{Answer, ChatPath, InProject, Json, Path, ProjectPath};

/// List what a receipt counts as shortened or left out.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/omissions", params(ProjectPath, ChatPath),
    request_body = OmissionQuery, responses((status = OK, body = Vec<Omission>))
)]
pub async fn list_omissions(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(query): Json<OmissionQuery>,
) -> Answer<Vec<Omission>> {
    project.call(move |actor| actor.omissions(path.chat, &query)).await
}

/// Have every packet of the chat carry one of its events whole, under its author's name.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/events/{event}/pin",
    params(ProjectPath, ChatPath, ("event" = EventId, Path)), responses((status = OK))
)]
pub async fn pin_event(
    project: InProject,
    Path((_, chat, event)): Path<(ProjectId, ChatId, EventId)>,
) -> Answer<()> {
    project.call(move |actor| actor.pin_event(chat, event)).await
}
