use std::time::Duration;

use loompad_protocol::{ChatId, Code, EventId, Frame, StreamQuery};

use crate::transport::Socket;
use crate::{Feed, Result};

/// A project's events in order, which can carry on over a new connection without a gap.
pub struct Subscription {
    socket: Socket,
    path: String,
    /// `since` is the last event handed out.
    query: StreamQuery,
    frames: Feed<Frame>,
}

impl Subscription {
    pub(crate) async fn open(
        socket: Socket,
        path: String,
        chat: Option<ChatId>,
        since: EventId,
    ) -> Result<Self> {
        let query = StreamQuery { chat, since: Some(since) };
        let frames = Feed::open(&socket, &path, &query).await?;
        Ok(Self { socket, path, query, frames })
    }

    /// Fails with `unavailable` when the daemon goes away. Safe to cancel.
    pub async fn next(&mut self) -> Result<Frame> {
        let frame = self.frames.next().await?;
        if let Frame::Event { event } = &frame {
            self.query.since = Some(event.id);
        }
        Ok(frame)
    }

    /// Waits until a daemon is up again, without starting one.
    pub async fn reconnect(&mut self) -> Result<()> {
        loop {
            match Feed::open(&self.socket, &self.path, &self.query).await {
                Ok(frames) => {
                    self.frames = frames;
                    return Ok(());
                }
                Err(problem) if problem.code == Code::Unavailable => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                Err(problem) => return Err(problem),
            }
        }
    }
}
