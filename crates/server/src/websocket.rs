//! WebSockets. On most, the daemon sends JSON, and its client nothing but pings and goodbyes.

use axum::extract::FromRequestParts;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::request::Parts;
use axum::response::Response;
use futures_util::{Stream, StreamExt};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::App;
use crate::access::{Caller, Door, SUBPROTOCOL};
use crate::extract::{Refusal, malformed};

pub const INCOMING_BYTES: usize = 1_024;

/// A request to open one.
pub struct Feed {
    app: App,
    caller: Caller,
    door_closed: CancellationToken,
    upgrade: WebSocketUpgrade,
}

impl Feed {
    /// Sends each item, until they end, the client leaves or its token is revoked.
    pub fn serve(self, items: impl Stream<Item: Serialize + Send> + Send + 'static) -> Response {
        self.converse(INCOMING_BYTES, |socket| forward(items, socket))
    }

    /// Hands the socket to `talk`, until that returns or the client is no longer let in.
    pub fn converse<Talk: Future<Output = Option<()>> + Send>(
        self,
        incoming_bytes: usize,
        talk: impl FnOnce(WebSocket) -> Talk + Send + 'static,
    ) -> Response {
        let Self { app, caller, door_closed, upgrade } = self;
        let upgrade = upgrade
            .protocols([SUBPROTOCOL])
            .read_buffer_size(incoming_bytes)
            .max_frame_size(incoming_bytes)
            .max_message_size(incoming_bytes);
        upgrade.on_upgrade(move |socket| {
            app.in_flight.track_future(async move {
                let talk = door_closed.run_until_cancelled(talk(socket));
                caller.revoked.run_until_cancelled(talk).await;
                drop(caller.connection);
            })
        })
    }
}

async fn forward(items: impl Stream<Item: Serialize>, mut socket: WebSocket) -> Option<()> {
    let mut items = std::pin::pin!(items);
    loop {
        tokio::select! {
            item = items.next() => {
                let Some(item) = item else { return socket.send(Message::Close(None)).await.ok() };
                socket.send(Message::text(serde_json::to_string(&item).ok()?)).await.ok()?;
            }
            incoming = socket.recv() => {
                // A page cannot send a real ping, so this is how it finds a dead connection.
                if matches!(incoming?.ok()?, Message::Text(text) if text.is_empty()) {
                    socket.send(Message::text("")).await.ok()?;
                }
            }
        }
    }
}

impl FromRequestParts<App> for Feed {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let caller = Caller::from_request_parts(parts, app).await?;
        let upgrade = WebSocketUpgrade::from_request_parts(parts, app).await;
        let upgrade = upgrade.map_err(|cause| malformed(cause.status(), cause.body_text()))?;
        let door_closed = parts.extensions.get().map(|door: &Door| door.closed.clone());
        Ok(Self { app: app.clone(), caller, door_closed: door_closed.unwrap_or_default(), upgrade })
    }
}
