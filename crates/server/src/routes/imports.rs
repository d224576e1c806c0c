use axum::body::Body;
use futures_util::TryStreamExt;
use loompad_protocol::{
    Adopt, Adopted, Code, Import, ImportProgress, Imported, NativeSessionQuery, NativeSessions,
    Problem,
};

use crate::access::Caller;
use crate::extract::{Answer, InProject, Json, ProjectPath, Query};

/// Read a file of up to 16 GB into new chats: all of it, or none. Its content shows its format.
///
/// Closing the connection calls it off.
#[utoipa::path(
    post, path = "/v1/projects/{project}/imports", params(ProjectPath, Import),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = OK, body = Imported))
)]
pub async fn import(
    caller: Caller,
    InProject(project): InProject,
    Query(import): Query<Import>,
    body: Body,
) -> Answer<Imported> {
    if import.path.is_some() {
        caller.authority.require_terminal("read a file by its path")?;
    }
    let cut = |cause| Problem::new(Code::Invalid, format!("the upload broke off: {cause}"));
    Ok(Json(project.import(import, body.into_data_stream().map_err(cut)).await?))
}

/// List the imports and adoptions that are under way.
#[utoipa::path(
    get, path = "/v1/projects/{project}/imports", params(ProjectPath),
    responses((status = OK, body = Vec<ImportProgress>))
)]
pub async fn list_imports(InProject(project): InProject) -> Answer<Vec<ImportProgress>> {
    Ok(Json(project.imports()))
}

/// List the sessions that Claude Code, Codex and OpenCode held in a tree without Loom.
#[utoipa::path(
    get, path = "/v1/projects/{project}/native-sessions", params(ProjectPath, NativeSessionQuery),
    responses((status = OK, body = NativeSessions))
)]
pub async fn list_native_sessions(
    InProject(project): InProject,
    Query(query): Query<NativeSessionQuery>,
) -> Answer<NativeSessions> {
    Ok(Json(project.native_sessions(query).await?))
}

/// Make a chat of such a session, bound to it, or add what is new to the chat that it has.
#[utoipa::path(
    post, path = "/v1/projects/{project}/adoptions", params(ProjectPath),
    request_body = Adopt, responses((status = OK, body = Adopted))
)]
pub async fn adopt(InProject(project): InProject, Json(adopt): Json<Adopt>) -> Answer<Adopted> {
    Ok(Json(project.adopt(adopt).await?))
}
