use axum::extract::State;
use loompad_protocol::{
    FileQuery, Origin, Place, Project, Relink, RemovedProject, Rename, Status, StatusQuery,
};

use crate::App;
use crate::access::{Caller, Terminal};
use crate::extract::{Answer, InProject, Json, Path, ProjectPath, Query};

/// Find the project and tree that hold a folder, and register them on first use.
#[utoipa::path(post, path = "/v1/enter", request_body = Origin, responses((status = OK, body = Place)))]
pub async fn enter(
    State(app): State<App>,
    caller: Caller,
    Json(origin): Json<Origin>,
) -> Answer<Place> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.enter(origin).await?))
}

/// Find the project and tree that hold a folder, or null if no project does.
#[utoipa::path(post, path = "/v1/locate", request_body = Origin, responses((status = OK, body = Option<Place>)))]
pub async fn locate(
    State(app): State<App>,
    caller: Caller,
    Json(origin): Json<Origin>,
) -> Answer<Option<Place>> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.locate(origin).await?))
}

/// List the projects.
#[utoipa::path(get, path = "/v1/projects", responses((status = OK, body = Vec<Project>)))]
pub async fn list_projects(State(app): State<App>) -> Json<Vec<Project>> {
    Json(app.engine.projects().await)
}

/// End a project's agents and delete its history. Its checkout is not touched.
#[utoipa::path(delete, path = "/v1/projects/{project}", params(ProjectPath), responses((status = OK, body = RemovedProject)))]
pub async fn remove_project(
    State(app): State<App>,
    _: Terminal,
    Path(path): Path<ProjectPath>,
) -> Answer<RemovedProject> {
    Ok(Json(app.engine.remove_project(&path.project).await?))
}

/// Give a project a name other than its folder's.
#[utoipa::path(
    put, path = "/v1/projects/{project}/name", params(ProjectPath),
    request_body = Rename, responses((status = OK, body = Project))
)]
pub async fn rename_project(
    State(app): State<App>,
    _: Terminal,
    Path(path): Path<ProjectPath>,
    Json(rename): Json<Rename>,
) -> Answer<Project> {
    Ok(Json(app.engine.rename_project(&path.project, rename.title).await?))
}

/// Say where a project is, after a move to another disk.
#[utoipa::path(
    put, path = "/v1/projects/{project}/root", params(ProjectPath),
    request_body = Relink, responses((status = OK, body = Project))
)]
pub async fn relink(
    State(app): State<App>,
    _: Terminal,
    Path(path): Path<ProjectPath>,
    Json(relink): Json<Relink>,
) -> Answer<Project> {
    Ok(Json(app.engine.relink(&path.project, &relink.root).await?))
}

/// Show what runs, is queued and waits for the user in a tree.
#[utoipa::path(
    get, path = "/v1/projects/{project}/status", params(ProjectPath, StatusQuery),
    responses((status = OK, body = Status))
)]
pub async fn status(
    State(app): State<App>,
    project: InProject,
    Query(query): Query<StatusQuery>,
) -> Answer<Status> {
    let daemon = app.describe();
    project.call(move |actor| Ok(Status { daemon, activity: actor.activity(&query)? })).await
}

/// Find a tree's files and folders by a few letters of their paths. The best match comes first.
#[utoipa::path(
    get, path = "/v1/projects/{project}/files", params(ProjectPath, FileQuery),
    responses((status = OK, body = Vec<String>))
)]
pub async fn find_files(
    InProject(project): InProject,
    Query(query): Query<FileQuery>,
) -> Answer<Vec<String>> {
    Ok(Json(project.find_files(query).await?))
}
