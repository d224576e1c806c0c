use std::marker::PhantomData;

use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::Result;
use crate::transport::{Socket, decode, lost, unsendable, with_query};

/// What the daemon sends over one WebSocket. Dropping it closes that.
pub struct Feed<T> {
    stream: WebSocketStream<UnixStream>,
    item: PhantomData<T>,
}

impl<T: DeserializeOwned> Feed<T> {
    pub(crate) async fn open(socket: &Socket, path: &str, query: &impl Serialize) -> Result<Self> {
        let url = format!("ws://loom{}", with_query(path, query)?);
        let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        match client_async_with_config(url, socket.connect().await?, Some(config)).await {
            Ok((stream, _)) => Ok(Self { stream, item: PhantomData }),
            Err(Error::Http(refusal)) => {
                Err(decode(refusal.body().as_deref().unwrap_or_default())?)
            }
            Err(error) => Err(lost(error)),
        }
    }

    pub(crate) async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(message).map_err(unsendable)?;
        self.stream.send(Message::text(json)).await.map_err(lost)
    }

    /// Fails with `unavailable` when the daemon closes it or goes away. Safe to cancel.
    pub async fn next(&mut self) -> Result<T> {
        loop {
            match self.stream.next().await.transpose().map_err(lost)? {
                Some(Message::Text(text)) => return decode(text.as_bytes()),
                Some(Message::Close(_)) | None => return Err(lost("it stopped")),
                Some(_) => {}
            }
        }
    }
}
