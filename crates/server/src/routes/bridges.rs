use axum::extract::State;
use loompad_protocol::{BridgeStatus, NewBridge, ProjectId, TreeId};

use crate::App;
use crate::access::Terminal;
use crate::extract::{Answer, Json, Path, ProjectPath};

/// List a tree's bridges, as they answer now.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/bridges",
    params(ProjectPath, ("tree" = TreeId, Path)), responses((status = OK, body = Vec<BridgeStatus>))
)]
pub async fn list_bridges(
    State(app): State<App>,
    Path((project, tree)): Path<(ProjectId, TreeId)>,
) -> Answer<Vec<BridgeStatus>> {
    Ok(Json(app.engine.bridges(&project, tree).await?))
}

/// Add a bridge to the user's config, or to one more tree.
#[utoipa::path(
    put, path = "/v1/projects/{project}/bridges/{bridge}",
    params(ProjectPath, ("bridge" = String, Path)), request_body = NewBridge, responses((status = OK))
)]
pub async fn add_bridge(
    State(app): State<App>,
    _: Terminal,
    Path((project, name)): Path<(ProjectId, String)>,
    Json(bridge): Json<NewBridge>,
) -> Answer<()> {
    Ok(Json(app.engine.add_bridge(&project, &name, bridge).await?))
}

/// Remove a bridge from the user's config, and its briefs from their trees.
#[utoipa::path(delete, path = "/v1/bridges/{bridge}", params(("bridge" = String, Path)), responses((status = OK)))]
pub async fn remove_bridge(
    State(app): State<App>,
    _: Terminal,
    Path(name): Path<String>,
) -> Answer<()> {
    Ok(Json(app.engine.remove_bridge(&name)?))
}
