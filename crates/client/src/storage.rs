//! Calls that take history out, keep it safe and check it.

use http_body_util::BodyExt;
use hyper::Method;
use hyper::body::{Bytes, Incoming};
use loompad_protocol::{
    Backup, ExportQuery, Integrity, NewBackup, PROBLEM_TRAILER, Restore, Restored,
};

use crate::transport::{Content, decode, lost, with_query};
use crate::{Client, ProjectClient, Result};

/// An export, as it arrives.
pub struct Download(Incoming);

impl Download {
    /// A part may end anywhere, even inside a character. `None` once the export is whole.
    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let Some(frame) = self.0.frame().await.transpose().map_err(lost)? else { return Ok(None) };
        match frame.trailers_ref().and_then(|trailers| trailers.get(PROBLEM_TRAILER)) {
            Some(problem) => Err(decode(problem.as_bytes())?),
            None => Ok(Some(frame.into_data().unwrap_or_default())),
        }
    }
}

impl Client {
    pub async fn back_up(&self, backup: &NewBackup) -> Result<Backup> {
        self.socket.post("/v1/backups", backup).await
    }

    pub async fn restore(&self, restore: &Restore) -> Result<Restored> {
        self.socket.post("/v1/restore", restore).await
    }
}

impl ProjectClient {
    pub async fn export(&self, query: &ExportQuery) -> Result<Download> {
        let path = with_query(&self.path("export"), query)?;
        self.socket.call(Method::GET, &path, Content::default()).await.map(Download)
    }

    /// It takes time in proportion to the log.
    pub async fn integrity(&self) -> Result<Integrity> {
        self.socket.get(&self.path("integrity")).await
    }

    pub async fn rebuild(&self) -> Result<()> {
        self.socket.post(&self.path("rebuild"), &()).await
    }
}
