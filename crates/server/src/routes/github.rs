use loompad_protocol::{BoardCard, ProjectId, Remote, TaskDraft, TicketQuery, Tickets, TreeId};

use crate::extract::{Answer, InProject, Json, Path, ProjectPath, Query, TreePath};

/// Search the issues or pull requests of the tree's repository, through the user's `gh`.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/tickets", params(ProjectPath, TreePath, TicketQuery),
    responses((status = OK, body = Tickets))
)]
pub async fn list_tickets(
    InProject(project): InProject,
    Path(path): Path<TreePath>,
    Query(query): Query<TicketQuery>,
) -> Answer<Tickets> {
    Ok(Json(project.tickets(path.tree, query).await?))
}

/// Draft a message about an issue or a pull request, with its text as an attachment. Nothing is sent.
#[utoipa::path(
    post, path = "/v1/projects/{project}/trees/{tree}/tickets/{number}/draft",
    params(ProjectPath, TreePath, ("number" = u32, Path)), responses((status = OK, body = TaskDraft))
)]
pub async fn draft_task(
    InProject(project): InProject,
    Path((_, tree, number)): Path<(ProjectId, TreeId, u32)>,
) -> Answer<TaskDraft> {
    Ok(Json(project.draft_task(tree, number).await?))
}

/// List the board's cards: the chats that are on it, and the pull requests as they were last read.
#[utoipa::path(
    get, path = "/v1/projects/{project}/board", params(ProjectPath),
    responses((status = OK, body = Vec<BoardCard>))
)]
pub async fn board(project: InProject) -> Answer<Vec<BoardCard>> {
    project.call(|actor| actor.board()).await
}

/// Read the board's pull requests again: the user's own, and those of the chats' branches.
#[utoipa::path(
    post, path = "/v1/projects/{project}/trees/{tree}/pulls", params(ProjectPath, TreePath),
    responses((status = OK, body = Remote))
)]
pub async fn refresh_pulls(
    InProject(project): InProject,
    Path(path): Path<TreePath>,
) -> Answer<Remote> {
    Ok(Json(project.refresh_pulls(path.tree).await?))
}
