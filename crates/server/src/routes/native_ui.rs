use axum::response::Response;
use futures_util::stream;
use loompad_protocol::{OpenQuery, Opening};

use crate::access::Terminal;
use crate::extract::{ChatPath, InProject, Path, ProjectPath, Query, Refusal};
use crate::websocket::Feed;

/// Open an agent's own terminal UI on the chat's session, over a WebSocket of `Opening` messages.
///
/// The request lasts as long as the connection. Close it once the UI has exited, and end the UI if
/// the daemon closes it.
#[utoipa::path(
    get, path = "/v1/projects/{project}/chats/{chat}/native-ui", params(ProjectPath, ChatPath, OpenQuery),
    responses((status = SWITCHING_PROTOCOLS, body = Opening))
)]
pub async fn open_native_ui(
    _: Terminal,
    InProject(project): InProject,
    Path(path): Path<ChatPath>,
    Query(query): Query<OpenQuery>,
    feed: Feed,
) -> Result<Response, Refusal> {
    let mut steps = project.call(move |actor| actor.open_native_ui(path.chat, query)).await?;
    Ok(feed.serve(stream::poll_fn(move |context| steps.poll_recv(context))))
}
