//! Finding a tree's files by name.

use loompad_protocol::FileQuery;
use tokio::task::spawn_blocking;

use super::{ProjectHandle, stopped};
use crate::{Result, input};

impl ProjectHandle {
    pub async fn find_files(&self, query: FileQuery) -> Result<Vec<String>> {
        let FileQuery { tree, folder, text, limit } = query;
        if !text.is_empty() {
            input::check_name("path", &text)?;
        }
        let folder = self.call(move |actor| actor.folder_in(&tree, &folder)).await?;
        let limit = limit.unwrap_or(20).min(200);
        let search = move || loompad_workspace::find_files(&folder, &text, limit);
        spawn_blocking(search).await.map_err(|_| stopped())
    }
}
