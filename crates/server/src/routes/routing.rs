use loompad_protocol::{NewRoute, Route, RouteOffer, RouteQuery};

use crate::access::Caller;
use crate::extract::{Answer, ChatPath, InProject, Json, Path, ProjectPath, Query};

/// List the named routes, each with who would do what.
#[utoipa::path(
    get, path = "/v1/projects/{project}/routes", params(ProjectPath, RouteQuery),
    responses((status = OK, body = Vec<RouteOffer>))
)]
pub async fn list_routes(
    project: InProject,
    Query(query): Query<RouteQuery>,
) -> Answer<Vec<RouteOffer>> {
    project.call(move |actor| actor.route_offers(&query.tree)).await
}

/// Take a task through several agents in turn. The answer comes once the route is on disk.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/route", params(ProjectPath, ChatPath),
    request_body = NewRoute, responses((status = OK, body = Route))
)]
pub async fn start_route(
    caller: Caller,
    project: InProject,
    Path(path): Path<ChatPath>,
    Json(route): Json<NewRoute>,
) -> Answer<Route> {
    project.call(move |actor| actor.start_route(path.chat, route, caller.authority)).await
}

/// Show the chat's newest route, which may be over. Null if it has had none.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/route", params(ProjectPath, ChatPath),
    responses((status = OK, body = Option<Route>))
)]
pub async fn route(project: InProject, Path(path): Path<ChatPath>) -> Answer<Option<Route>> {
    project.call(move |actor| actor.route(path.chat)).await
}

/// Go on with a route that has paused.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/route/resume", params(ProjectPath, ChatPath),
    responses((status = OK, body = Route))
)]
pub async fn resume_route(
    caller: Caller,
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
) -> Answer<Route> {
    Ok(Json(project.resume_route(path.chat, caller.authority).await?))
}

/// End the chat's route. The answer comes once its step, and the commands of that, have stopped.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/route/abort", params(ProjectPath, ChatPath),
    responses((status = OK, body = Route))
)]
pub async fn abort_route(
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
) -> Answer<Route> {
    Ok(Json(project.abort_route(path.chat).await?))
}
