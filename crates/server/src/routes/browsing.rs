use loompad_protocol::{
    FileContent, Folder, GitDiff, GitDiffQuery, GitStatus, PathQuery, TextMatches, TextQuery,
};

use crate::extract::{Answer, InTree, Json, ProjectPath, Query, TreePath};

/// List a folder of the tree.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/folder", params(ProjectPath, TreePath, PathQuery),
    responses((status = OK, body = Folder))
)]
pub async fn list_folder(InTree(tree): InTree, Query(query): Query<PathQuery>) -> Answer<Folder> {
    Ok(Json(tree.folder(query.path).await?))
}

/// Read a file of the tree. A path with `..` is refused, and so is a link that leaves the tree.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/file", params(ProjectPath, TreePath, PathQuery),
    responses((status = OK, body = FileContent))
)]
pub async fn read_file(
    InTree(tree): InTree,
    Query(query): Query<PathQuery>,
) -> Answer<FileContent> {
    Ok(Json(tree.file(query.path).await?))
}

/// Search the text of the tree's files, except for those that are ignored, binary or too large.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/matches", params(ProjectPath, TreePath, TextQuery),
    responses((status = OK, body = TextMatches))
)]
pub async fn search_text(
    InTree(tree): InTree,
    Query(query): Query<TextQuery>,
) -> Answer<TextMatches> {
    Ok(Json(tree.search(query).await?))
}

/// Show the tree's branch and uncommitted changes. Null if it is not a git repository.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/git-status", params(ProjectPath, TreePath),
    responses((status = OK, body = Option<GitStatus>))
)]
pub async fn git_status(InTree(tree): InTree) -> Answer<Option<GitStatus>> {
    Ok(Json(tree.git_status().await?))
}

/// Show how a file differs from the last commit.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/git-diff", params(ProjectPath, TreePath, GitDiffQuery),
    responses((status = OK, body = GitDiff))
)]
pub async fn git_diff(InTree(tree): InTree, Query(query): Query<GitDiffQuery>) -> Answer<GitDiff> {
    Ok(Json(tree.git_diff(query).await?))
}
