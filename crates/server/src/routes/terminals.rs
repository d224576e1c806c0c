use axum::extract::State;
use axum::extract::ws::{Message, WebSocket};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use loompad_engine::{Keyboard, Update, Viewer};
use loompad_protocol::{Terminal, TerminalId, TerminalNews, TerminalOrder, TerminalSize, limits};
use tokio::sync::watch;

use crate::App;
use crate::access::Caller;
use crate::extract::{Answer, InTree, Json, Path, ProjectPath, Refusal, TreePath};
use crate::websocket::Feed;

/// How much output may be on its way to a client, or waiting there to be drawn.
const UNDRAWN_BYTES: usize = 256_000;

/// List the tree's terminals, the oldest first.
#[utoipa::path(
    get, path = "/v1/projects/{project}/trees/{tree}/terminals", params(ProjectPath, TreePath),
    responses((status = OK, body = Vec<Terminal>))
)]
pub async fn list_terminals(
    State(app): State<App>,
    caller: Caller,
    Path(ProjectPath { project }): Path<ProjectPath>,
    Path(TreePath { tree }): Path<TreePath>,
) -> Answer<Vec<Terminal>> {
    Ok(Json(app.engine.terminals(caller.authority)?.list(&project, &tree)))
}

/// Start the user's shell in the tree. It runs until it is closed, or the daemon ends.
#[utoipa::path(
    post, path = "/v1/projects/{project}/trees/{tree}/terminals", params(ProjectPath, TreePath),
    request_body = TerminalSize, responses((status = OK, body = Terminal))
)]
pub async fn open_terminal(
    State(app): State<App>,
    caller: Caller,
    Path(ProjectPath { project }): Path<ProjectPath>,
    InTree(tree): InTree,
    Json(size): Json<TerminalSize>,
) -> Answer<Terminal> {
    Ok(Json(app.engine.terminals(caller.authority)?.open(project, tree, size)?))
}

/// Hang up on a terminal's programs, and forget its screen.
#[utoipa::path(
    delete, path = "/v1/terminals/{terminal}", params(("terminal" = TerminalId, Path)),
    responses((status = OK, body = Terminal))
)]
pub async fn close_terminal(
    State(app): State<App>,
    caller: Caller,
    Path(terminal): Path<TerminalId>,
) -> Answer<Terminal> {
    Ok(Json(app.engine.terminals(caller.authority)?.close(&terminal)?))
}

/// Use a terminal over a WebSocket. The screen comes first, as it is now.
///
/// Binary messages are its input and output. The daemon's text messages are `TerminalNews`, and the
/// client's are `TerminalOrder`s.
#[utoipa::path(
    get, path = "/v1/terminals/{terminal}", params(("terminal" = TerminalId, Path)),
    responses((status = SWITCHING_PROTOCOLS, body = TerminalNews))
)]
pub async fn join_terminal(
    State(app): State<App>,
    caller: Caller,
    Path(terminal): Path<TerminalId>,
    feed: Feed,
) -> Result<Response, Refusal> {
    let (keyboard, viewer) = app.engine.terminals(caller.authority)?.join(&terminal)?;
    Ok(feed.converse(limits::KEYS_BYTES, |socket| relay(socket, keyboard, viewer)))
}

async fn relay(socket: WebSocket, keyboard: Keyboard, mut viewer: Viewer) -> Option<()> {
    let (mut outgoing, mut incoming) = socket.split();
    let (undrawn, mut window) = watch::channel(0);
    let show = async {
        while let Some(updates) = viewer.next().await {
            for update in updates {
                let message = match update {
                    Update::News(news) => Message::text(serde_json::to_string(&news).ok()?),
                    Update::Output(output) => {
                        undrawn.send_modify(|bytes| *bytes += output.len());
                        Message::binary(output)
                    }
                };
                outgoing.send(message).await.ok()?;
            }
            window.wait_for(|bytes| *bytes < UNDRAWN_BYTES).await.ok()?;
        }
        outgoing.close().await.ok()
    };
    let obey = async {
        loop {
            match incoming.next().await?.ok()? {
                Message::Binary(keys) => keyboard.press(keys.into()).await,
                Message::Text(order) => match serde_json::from_str(&order).ok()? {
                    TerminalOrder::Resize { size } => keyboard.resize(size).ok()?,
                    TerminalOrder::Drawn { bytes: drawn } => {
                        undrawn.send_modify(|bytes| *bytes = bytes.saturating_sub(drawn));
                    }
                },
                _ => {}
            }
        }
    };
    tokio::select! {
        end = show => end,
        end = obey => end,
    }
}
