//! Calls that bring conversations in from outside.

use std::io::{self, Read};
use std::thread;

use futures_util::stream;
use http_body_util::StreamBody;
use hyper::Method;
use hyper::body::{Bytes, Frame};
use loompad_protocol::{
    Adopt, Adopted, Import, ImportProgress, Imported, NativeSessionQuery, NativeSessions,
};
use tokio::sync::mpsc;

use crate::transport::{Content, decode, with_query};
use crate::{ProjectClient, Result};

const CHUNK_BYTES: u64 = 256 * 1024;

impl ProjectClient {
    /// Reads the file that `import` names, or else `content`, into new chats: all of it, or none.
    pub async fn import(
        &self,
        import: &Import,
        content: impl Read + Send + 'static,
    ) -> Result<Imported> {
        let (sender, mut chunks) = mpsc::channel(1);
        thread::spawn(move || pour(content, &sender));
        let body = StreamBody::new(stream::poll_fn(move |context| chunks.poll_recv(context)));
        let path = with_query(&self.path("imports"), import)?;
        decode(&self.socket.fetch(Method::POST, &path, Content::new(body)).await?)
    }

    pub async fn native_sessions(&self, query: &NativeSessionQuery) -> Result<NativeSessions> {
        self.socket.get(&with_query(&self.path("native-sessions"), query)?).await
    }

    /// The session's chat becomes its tree's current one.
    pub async fn adopt(&self, adopt: &Adopt) -> Result<Adopted> {
        self.socket.post(&self.path("adoptions"), adopt).await
    }

    /// The imports and adoptions that are under way.
    pub async fn imports(&self) -> Result<Vec<ImportProgress>> {
        self.socket.get(&self.path("imports")).await
    }
}

/// An error breaks the upload off, so that the daemon cannot take a part for the whole.
fn pour(mut content: impl Read, sender: &mpsc::Sender<io::Result<Frame<Bytes>>>) {
    loop {
        let mut chunk = Vec::new();
        let frame = match content.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk) {
            Ok(0) => return,
            read => read.map(|_| Frame::data(chunk.into())),
        };
        if sender.blocking_send(frame).is_err() {
            return;
        }
    }
}
