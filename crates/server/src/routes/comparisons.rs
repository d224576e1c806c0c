use loompad_protocol::{
    Comparison, ComparisonSummary, Diff, Discard, EventId, KeptTree, NewChat, NewComparison, Pick,
    Picked, Remark, Worktree,
};
use serde::Deserialize;

use crate::access::Caller;
use crate::extract::{Answer, ChatPath, InProject, Json, Path, ProjectPath};

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ComparisonPath {
    comparison: EventId,
}

/// Start a chat in a new worktree, on a new branch from the `HEAD` of the given tree.
#[utoipa::path(
    post, path = "/v1/projects/{project}/worktrees", params(ProjectPath),
    request_body = NewChat, responses((status = OK, body = Worktree))
)]
pub async fn create_worktree(
    InProject(project): InProject,
    Json(chat): Json<NewChat>,
) -> Answer<Worktree> {
    Ok(Json(project.call_and_wait(move |actor| actor.create_worktree(chat)).await?))
}

/// List the trees that Loom has made and not removed.
#[utoipa::path(
    get, path = "/v1/projects/{project}/worktrees", params(ProjectPath),
    responses((status = OK, body = Vec<Worktree>))
)]
pub async fn list_worktrees(project: InProject) -> Answer<Vec<Worktree>> {
    project.call(|actor| actor.worktrees()).await
}

/// Queue a message for several agents, each in a copy of the chat and of its tree.
#[utoipa::path(
    post, path = "/v1/projects/{project}/chats/{chat}/comparisons", params(ProjectPath, ChatPath),
    request_body = NewComparison, responses((status = OK, body = Comparison))
)]
pub async fn compare(
    caller: Caller,
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
    Json(new): Json<NewComparison>,
) -> Answer<Comparison> {
    let comparison = project.compare(path.chat, new, caller.authority).await?;
    show_comparison(InProject(project), Path(ComparisonPath { comparison })).await
}

/// List a chat's comparisons, the latest first.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/comparisons", params(ProjectPath, ChatPath),
    responses((status = OK, body = Vec<ComparisonSummary>))
)]
pub async fn list_comparisons(
    project: InProject,
    Path(path): Path<ChatPath>,
) -> Answer<Vec<ComparisonSummary>> {
    project.call(move |actor| actor.comparisons(path.chat)).await
}

/// Show each candidate's state, answer and changed files.
#[utoipa::path(
    get, path = "/v1/projects/{project}/comparisons/{comparison}", params(ProjectPath, ComparisonPath),
    responses((status = OK, body = Comparison))
)]
pub async fn show_comparison(
    InProject(project): InProject,
    Path(path): Path<ComparisonPath>,
) -> Answer<Comparison> {
    Ok(Json(project.call_and_wait(move |actor| actor.comparison(path.comparison)).await?))
}

/// Show all that a candidate has changed in its tree.
#[utoipa::path(
    get, path = "/v1/projects/{project}/comparisons/{comparison}/candidates/{chat}/diff",
    params(ProjectPath, ComparisonPath, ChatPath), responses((status = OK, body = Diff))
)]
pub async fn candidate_diff(
    InProject(project): InProject,
    Path(path): Path<ComparisonPath>,
    Path(candidate): Path<ChatPath>,
) -> Answer<Diff> {
    Ok(Json(
        project
            .call_and_wait(move |actor| actor.candidate_diff(path.comparison, candidate.chat))
            .await?,
    ))
}

/// Say something in the comparison's chat, and queue it for every candidate too.
#[utoipa::path(
    post, path = "/v1/projects/{project}/comparisons/{comparison}/messages",
    params(ProjectPath, ComparisonPath), request_body = Remark,
    responses((status = OK, body = Comparison))
)]
pub async fn tell_candidates(
    caller: Caller,
    InProject(project): InProject,
    Path(path): Path<ComparisonPath>,
    Json(remark): Json<Remark>,
) -> Answer<Comparison> {
    project
        .call(move |actor| actor.tell_candidates(path.comparison, remark, caller.authority))
        .await?;
    show_comparison(InProject(project), Path(path)).await
}

/// Apply a candidate's change to the chat's tree, and add its answer to the chat. On a conflict,
/// nothing changes.
#[utoipa::path(
    post, path = "/v1/projects/{project}/comparisons/{comparison}/pick",
    params(ProjectPath, ComparisonPath), request_body = Pick, responses((status = OK, body = Picked))
)]
pub async fn pick(
    InProject(project): InProject,
    Path(path): Path<ComparisonPath>,
    Json(pick): Json<Pick>,
) -> Answer<Picked> {
    Ok(Json(project.pick(path.comparison, pick).await?))
}

/// Stop the candidates and remove their trees. The answer has those that were kept.
#[utoipa::path(
    post, path = "/v1/projects/{project}/comparisons/{comparison}/discard",
    params(ProjectPath, ComparisonPath), request_body = Discard,
    responses((status = OK, body = Vec<KeptTree>))
)]
pub async fn discard(
    InProject(project): InProject,
    Path(path): Path<ComparisonPath>,
    Json(discard): Json<Discard>,
) -> Answer<Vec<KeptTree>> {
    Ok(Json(project.discard(path.comparison, discard).await?))
}
