use axum::extract::State;
use loompad_protocol::{
    Chat, ChatId, DeletedChat, EventId, Fork, Ledger, LedgerEdit, LedgerQuery, NewChat, NewPin,
    Pin, ProjectId, Rename, Topic,
};

use crate::App;
use crate::extract::{Answer, ChatPath, InProject, Json, Path, ProjectPath, Query};

/// List the chats of all trees, the most recently used first.
#[utoipa::path(get, path = "/v1/projects/{project}/chats", params(ProjectPath), responses((status = OK, body = Vec<Chat>)))]
pub async fn list_chats(project: InProject) -> Answer<Vec<Chat>> {
    project.call(|actor| actor.chats()).await
}

/// Begin a chat, which becomes its tree's current one.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats", params(ProjectPath),
    request_body = NewChat, responses((status = OK, body = Chat))
)]
pub async fn create_chat(project: InProject, Json(chat): Json<NewChat>) -> Answer<Chat> {
    project.call(|actor| actor.create_chat(chat)).await
}

/// Get a tree's current chat, beginning one if it has none.
#[utoipa::path(
    post, path = "/v1/projects/{project}/current-chat", params(ProjectPath),
    request_body = NewChat, responses((status = OK, body = Chat))
)]
pub async fn current_chat(project: InProject, Json(chat): Json<NewChat>) -> Answer<Chat> {
    project.call(|actor| actor.current_chat(chat)).await
}

/// Make a chat its tree's current one.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/select", params(ProjectPath, ChatPath),
    responses((status = OK, body = Chat))
)]
pub async fn select_chat(project: InProject, Path(path): Path<ChatPath>) -> Answer<Chat> {
    project.call(move |actor| actor.select_chat(path.chat)).await
}

/// Copy a chat's conversation, up to a message, into a new and current chat.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/fork", params(ProjectPath, ChatPath),
    request_body = Fork, responses((status = OK, body = Chat))
)]
pub async fn fork_chat(
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
    Json(fork): Json<Fork>,
) -> Answer<Chat> {
    Ok(Json(project.fork_chat(path.chat, fork).await?))
}

/// Give a chat a title.
#[utoipa::path(
    put, path = "/v1/projects/{project}/chats/{chat}/title", params(ProjectPath, ChatPath),
    request_body = Rename, responses((status = OK, body = Chat))
)]
pub async fn rename_chat(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(rename): Json<Rename>,
) -> Answer<Chat> {
    project.call(move |actor| actor.rename_chat(path.chat, rename.title)).await
}

/// Erase a chat from the disk, and say where its words can still be.
#[utoipa::path(
    delete, path = "/v1/projects/{project}/chats/{chat}", params(ProjectPath, ChatPath),
    responses((status = OK, body = DeletedChat))
)]
pub async fn delete_chat(
    State(app): State<App>,
    Path((project, chat)): Path<(ProjectId, ChatId)>,
) -> Answer<DeletedChat> {
    Ok(Json(app.engine.delete_chat(&project, chat).await?))
}

/// List a chat's pins.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/pins", params(ProjectPath, ChatPath),
    responses((status = OK, body = Vec<Pin>))
)]
pub async fn list_pins(project: InProject, Path(path): Path<ChatPath>) -> Answer<Vec<Pin>> {
    project.call(move |actor| actor.pins(path.chat)).await
}

/// Pin text of up to 1 MB, so that every packet of the chat carries it.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/pins", params(ProjectPath, ChatPath),
    request_body = NewPin, responses((status = OK, body = Pin))
)]
pub async fn pin(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(pin): Json<NewPin>,
) -> Answer<Pin> {
    project.call(move |actor| actor.pin(path.chat, pin.text)).await
}

/// Remove a pin.
#[utoipa::path(
    delete, path = "/v1/projects/{project}/chats/{chat}/pins/{pin}",
    params(ProjectPath, ChatPath, ("pin" = EventId, Path)), responses((status = OK, body = Pin))
)]
pub async fn unpin(
    project: InProject,
    Path((_, chat, pin)): Path<(ProjectId, ChatId, EventId)>,
) -> Answer<Pin> {
    project.call(move |actor| actor.unpin(chat, pin)).await
}

/// List what the user said in a chat, sorted by what it does.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/ledger",
    params(ProjectPath, ChatPath, LedgerQuery), responses((status = OK, body = Ledger))
)]
pub async fn ledger(
    project: InProject,
    Path(path): Path<ChatPath>,
    Query(query): Query<LedgerQuery>,
) -> Answer<Ledger> {
    project.call(move |actor| actor.ledger(path.chat, query)).await
}

/// List a chat's 200 longest topics, in the order of the conversation.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/topics", params(ProjectPath, ChatPath),
    responses((status = OK, body = Vec<Topic>))
)]
pub async fn topics(project: InProject, Path(path): Path<ChatPath>) -> Answer<Vec<Topic>> {
    project.call(move |actor| actor.topics(path.chat)).await
}

/// Pin, unpin, retire, correct or reclassify an entry of the ledger.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/ledger", params(ProjectPath, ChatPath),
    request_body = LedgerEdit, responses((status = OK))
)]
pub async fn edit_ledger(
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(edit): Json<LedgerEdit>,
) -> Answer<()> {
    project.call(move |actor| actor.edit_ledger(path.chat, edit)).await
}
