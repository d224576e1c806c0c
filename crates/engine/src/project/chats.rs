//! Trees, chats and pins.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use loompad_protocol::{
    Body, Chat, ChatId, Code, Environment, EventId, Ledger, LedgerEdit, LedgerQuery, NewChat, Pin,
    Problem, Topic, TreeId,
};
use loompad_store::{NewEvent, Tree};

use super::ProjectActor;
use super::room::Stock;
use crate::config::Config;
use crate::{Result, input};

impl ProjectActor {
    /// Notes where a tree is and the user's environment in it. Returns its current chat.
    pub(crate) fn visit(
        &mut self,
        id: &TreeId,
        path: &Path,
        env: Option<Environment>,
    ) -> Result<Option<ChatId>> {
        let tree = self.store().tree(id)?;
        if tree.as_ref().is_none_or(|tree| tree.path != path) {
            let body = Body::TreeLocated { tree: id.clone(), path: path.to_owned() };
            self.journal.commit([NewEvent::in_project(body)])?;
        }
        if let Some(env) = env {
            self.set_environment(id, Arc::new(env))?;
        }
        Ok(tree.and_then(|tree| tree.current_chat))
    }

    /// Without the candidates whose trees are gone, which only their comparisons show.
    pub fn chats(&self) -> Result<Vec<Chat>> {
        let (mut chats, closed) = (self.store().chats()?, self.store().closed_candidates()?);
        chats.retain(|chat| !closed.contains(&chat.id));
        Ok(chats)
    }

    pub fn create_chat(&mut self, chat: NewChat) -> Result<Chat> {
        let (id, created) = self.chat_created(chat)?;
        self.commit_in_chat(id, created)
    }

    pub fn current_chat(&mut self, chat: NewChat) -> Result<Chat> {
        match self.tree(&chat.tree)?.current_chat {
            Some(current) => self.chat(current),
            None => self.create_chat(chat),
        }
    }

    pub fn select_chat(&mut self, id: ChatId) -> Result<Chat> {
        self.chat(id)?;
        self.commit_in_chat(id, Body::ChatSelected)
    }

    pub fn rename_chat(&mut self, id: ChatId, title: String) -> Result<Chat> {
        self.chat(id)?;
        input::check_name("title", &title)?;
        self.commit_in_chat(id, Body::ChatRenamed { title })
    }

    pub fn pins(&self, chat: ChatId) -> Result<Vec<Pin>> {
        Ok(self.store().pins(self.chat(chat)?.id)?)
    }

    /// Pinning the same text again changes nothing.
    pub fn pin(&mut self, chat: ChatId, text: String) -> Result<Pin> {
        input::check_text("pin", &text)?;
        if let Some(pin) = self.pins(chat)?.into_iter().find(|pin| pin.text == text) {
            return Ok(pin);
        }
        let id = self.journal.next_id()?;
        self.commit_in_chat(chat, Body::Pinned { text: text.clone() })?;
        Ok(Pin { id, text })
    }

    pub fn unpin(&mut self, chat: ChatId, id: EventId) -> Result<Pin> {
        let pin = self.pins(chat)?.into_iter().find(|pin| pin.id == id).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("this chat has no pin {id}"))
                .hint("List them with `loom pin`.")
        })?;
        self.commit_in_chat(chat, Body::Unpinned { pin: id })?;
        Ok(pin)
    }

    pub fn ledger(&self, chat: ChatId, query: LedgerQuery) -> Result<Ledger> {
        Ok(loompad_brain::ledger(self.store(), self.chat(chat)?.id, query)?)
    }

    pub fn topics(&self, chat: ChatId) -> Result<Vec<Topic>> {
        Ok(loompad_brain::topics(self.store(), self.chat(chat)?.id)?)
    }

    pub fn edit_ledger(&mut self, chat: ChatId, edit: LedgerEdit) -> Result<()> {
        loompad_brain::check_edit(self.store(), self.chat(chat)?.id, &edit)?;
        self.journal.commit([NewEvent::in_chat(chat, Body::LedgerEdited(edit))])
    }

    pub(super) fn chat(&self, id: ChatId) -> Result<Chat> {
        let is_hidden = self.store().unfinished_imports()?.contains(&id);
        self.store().chat(id)?.filter(|_| !is_hidden).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("this project has no chat {id}"))
                .hint("List them with `loom chat list`.")
        })
    }

    pub(super) fn tree(&self, id: &TreeId) -> Result<Tree> {
        self.store().tree(id)?.ok_or_else(|| {
            Problem::new(Code::NotFound, format!("this project has no tree {id}"))
                .hint("Run `loom init` in that worktree.")
        })
    }

    /// The whole path of a folder that a client gave relative to a tree.
    pub(super) fn folder_in(&self, tree: &TreeId, folder: &Path) -> Result<PathBuf> {
        let path = self.tree(tree)?.path.join(folder);
        if folder.components().all(|part| matches!(part, Component::Normal(_))) && path.is_dir() {
            return Ok(path);
        }
        let message = format!("{} is not a folder of the tree", folder.display());
        Err(Problem::new(Code::Invalid, message)
            .hint("Give a path relative to the tree, without `..`."))
    }

    pub(super) fn config(&self, tree: &TreeId) -> Result<Config> {
        Config::load(&self.host.home, Some(&self.tree(tree)?.path))
    }

    pub(crate) fn environment(&self, tree: &TreeId) -> Arc<Environment> {
        self.tree_environments.get(tree).cloned().unwrap_or_else(|| self.host.login_environment())
    }

    pub(super) fn commit_in_chat(&mut self, chat: ChatId, body: Body) -> Result<Chat> {
        self.journal.commit([NewEvent::in_chat(chat, body)])?;
        self.chat(chat)
    }

    pub(super) fn chat_created(
        &self,
        NewChat { tree, folder, title }: NewChat,
    ) -> Result<(ChatId, Body)> {
        title.iter().try_for_each(|title| input::check_name("title", title))?;
        self.folder_in(&tree, &folder)?;
        // Before a file is received for it, or a tree checked out.
        Stock::Chats.check_room(self.store(), 1)?;
        Ok((self.store().next_chat_id()?, Body::ChatCreated { tree, folder, title }))
    }
}
