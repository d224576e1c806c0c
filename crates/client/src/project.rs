//! Calls that are about one project.

use hyper::Method;
use loompad_protocol::{
    Acknowledgement, AgentId, Attachment, Chat, ChatId, DeletedChat, Diff, DiffQuery, Dispatch,
    Event, EventId, EventQuery, FileQuery, Finding, Fork, Handoff, Hit, Interrupted, Ledger,
    LedgerEdit, LedgerQuery, Lookup, MemorySync, NewChat, NewMessage, NewPin, OpenQuery, Opening,
    Packet, Pin, Preview, PreviewQuery, Project, ProjectId, Relink, RemovedProject, Rename, Reply,
    RequestId, Revision, RunId, SearchQuery, Spending, SpendingQuery, Status, StatusQuery,
    SyncProposal, Topic, Undo, Undone, Upload,
};

use crate::transport::{Socket, content, decode, segment, with_query};
use crate::{Feed, Result, Subscription};

#[derive(Clone, Debug)]
pub struct ProjectClient {
    pub(crate) socket: Socket,
    base: String,
}

impl ProjectClient {
    pub(crate) fn new(socket: Socket, id: &ProjectId) -> Self {
        Self { socket, base: format!("/v1/projects/{}", segment(id.as_str())) }
    }

    /// Deletes the project's history. Its checkout is not touched.
    pub async fn remove(&self) -> Result<RemovedProject> {
        self.socket.delete(&self.base).await
    }

    pub async fn relink(&self, relink: &Relink) -> Result<Project> {
        self.socket.put(&self.path("root"), relink).await
    }

    pub async fn status(&self, query: &StatusQuery) -> Result<Status> {
        self.socket.get(&with_query(&self.path("status"), query)?).await
    }

    /// The paths that match best. A folder's ends in a slash.
    pub async fn find_files(&self, query: &FileQuery) -> Result<Vec<String>> {
        self.socket.get(&with_query(&self.path("files"), query)?).await
    }

    /// One page of the log. A page can be short of its limit; only an empty one is the end.
    pub async fn events(&self, query: &EventQuery) -> Result<Vec<Event>> {
        self.socket.get(&with_query(&self.path("events"), query)?).await
    }

    pub async fn event(&self, id: EventId) -> Result<Option<Event>> {
        let since = Some(EventId(id.0.saturating_sub(1)));
        let query = EventQuery { since, limit: Some(1), ..EventQuery::default() };
        Ok(self.events(&query).await?.pop().filter(|event| event.id == id))
    }

    /// The id of the newest event in any chat.
    pub async fn head(&self) -> Result<EventId> {
        let newest = self.events(&EventQuery { limit: Some(1), ..EventQuery::default() }).await?;
        Ok(newest.last().map(|event| event.id).unwrap_or_default())
    }

    /// Every event after `since`, and then events and text as they come.
    pub async fn subscribe(&self, chat: Option<ChatId>, since: EventId) -> Result<Subscription> {
        Subscription::open(self.socket.clone(), self.path("stream"), chat, since).await
    }

    /// Asks for an agent's own terminal UI. The request lasts as long as the feed.
    pub async fn open_native_ui(&self, chat: ChatId, query: &OpenQuery) -> Result<Feed<Opening>> {
        Feed::open(&self.socket, &self.in_chat(chat, "native-ui"), query).await
    }

    /// The chats of all its trees, the most recently used first.
    pub async fn chats(&self) -> Result<Vec<Chat>> {
        self.socket.get(&self.path("chats")).await
    }

    /// The new chat becomes its tree's current one.
    pub async fn create_chat(&self, chat: &NewChat) -> Result<Chat> {
        self.socket.post(&self.path("chats"), chat).await
    }

    /// The tree's current chat, which is created from `chat` if there is none.
    pub async fn current_chat(&self, chat: &NewChat) -> Result<Chat> {
        self.socket.post(&self.path("current-chat"), chat).await
    }

    pub async fn select_chat(&self, chat: ChatId) -> Result<Chat> {
        self.socket.post(&self.in_chat(chat, "select"), &()).await
    }

    pub async fn fork_chat(&self, chat: ChatId, fork: &Fork) -> Result<Chat> {
        self.socket.post(&self.in_chat(chat, "fork"), fork).await
    }

    pub async fn look_up(&self, chat: ChatId, lookup: &Lookup) -> Result<Finding> {
        self.socket.post(&self.in_chat(chat, "lookups"), lookup).await
    }

    pub async fn rename_chat(&self, chat: ChatId, title: &str) -> Result<Chat> {
        self.socket.put(&self.in_chat(chat, "title"), &Rename { title: title.to_owned() }).await
    }

    pub async fn delete_chat(&self, chat: ChatId) -> Result<DeletedChat> {
        self.socket.delete(&self.path(&format!("chats/{chat}"))).await
    }

    pub async fn send(&self, chat: ChatId, message: &NewMessage) -> Result<Acknowledgement> {
        self.socket.post(&self.in_chat(chat, "messages"), message).await
    }

    /// Tries the chat's held or stalled request again, or else its last one if that did not complete.
    pub async fn retry(&self, chat: ChatId, dispatch: &Dispatch) -> Result<Acknowledgement> {
        self.socket.post(&self.in_chat(chat, "retry"), dispatch).await
    }

    pub async fn handoff(&self, chat: ChatId, agent: &AgentId) -> Result<Chat> {
        self.socket.post(&self.in_chat(chat, "handoff"), &Handoff { agent: agent.clone() }).await
    }

    /// Returns once the chat's run and its commands have stopped. `None` if nothing ran.
    pub async fn interrupt(&self, chat: ChatId) -> Result<Option<Interrupted>> {
        self.socket.post(&self.in_chat(chat, "interrupt"), &()).await
    }

    pub async fn upload(&self, name: String, bytes: Vec<u8>) -> Result<Attachment> {
        let path = with_query(&self.path("attachments"), &Upload { name })?;
        decode(&self.socket.fetch(Method::POST, &path, content(bytes)).await?)
    }

    /// Changes the text of a request that has not started.
    pub async fn revise(&self, request: &RequestId, text: String) -> Result<Acknowledgement> {
        self.socket.put(&self.of_request(request), &Revision { text }).await
    }

    /// Withdraws a request that has not started.
    pub async fn cancel(&self, request: &RequestId) -> Result<()> {
        self.socket.delete(&self.of_request(request)).await
    }

    /// Settles an approval or a question. The first reply wins; a later one gets `conflict`.
    /// Answering a question whose run has ended sends a message, which is acknowledged.
    pub async fn reply(&self, ask: EventId, reply: &Reply) -> Result<Option<Acknowledgement>> {
        self.socket.post(&self.path(&format!("asks/{ask}")), reply).await
    }

    pub async fn preview(&self, chat: ChatId, query: &PreviewQuery) -> Result<Preview> {
        self.socket.post(&self.in_chat(chat, "preview"), query).await
    }

    /// What a run was sent.
    pub async fn packet(&self, run: RunId) -> Result<Packet> {
        self.socket.get(&self.path(&format!("runs/{run}/packet"))).await
    }

    pub async fn diff(&self, chat: ChatId, of: Option<EventId>) -> Result<Diff> {
        self.socket.get(&with_query(&self.in_chat(chat, "diff"), &DiffQuery { of })?).await
    }

    pub async fn undo(&self, chat: ChatId, undo: &Undo) -> Result<Undone> {
        self.socket.post(&self.in_chat(chat, "undo"), undo).await
    }

    pub async fn sync_memories(&self, sync: &MemorySync) -> Result<SyncProposal> {
        self.socket.post(&self.path("memory-sync"), sync).await
    }

    pub async fn search(&self, query: &SearchQuery) -> Result<Vec<Hit>> {
        self.socket.get(&with_query(&self.path("search"), query)?).await
    }

    pub async fn usage(&self, query: &SpendingQuery) -> Result<Vec<Spending>> {
        self.socket.get(&with_query(&self.path("usage"), query)?).await
    }

    pub async fn ledger(&self, chat: ChatId, query: &LedgerQuery) -> Result<Ledger> {
        self.socket.get(&with_query(&self.in_chat(chat, "ledger"), query)?).await
    }

    pub async fn topics(&self, chat: ChatId) -> Result<Vec<Topic>> {
        self.socket.get(&self.in_chat(chat, "topics")).await
    }

    pub async fn edit_ledger(&self, chat: ChatId, edit: &LedgerEdit) -> Result<()> {
        self.socket.post(&self.in_chat(chat, "ledger"), edit).await
    }

    pub async fn pins(&self, chat: ChatId) -> Result<Vec<Pin>> {
        self.socket.get(&self.in_chat(chat, "pins")).await
    }

    pub async fn pin(&self, chat: ChatId, text: &str) -> Result<Pin> {
        self.socket.post(&self.in_chat(chat, "pins"), &NewPin { text: text.to_owned() }).await
    }

    pub async fn unpin(&self, chat: ChatId, pin: EventId) -> Result<Pin> {
        self.socket.delete(&self.in_chat(chat, &format!("pins/{pin}"))).await
    }

    pub(crate) fn path(&self, rest: &str) -> String {
        format!("{}/{rest}", self.base)
    }

    fn of_request(&self, request: &RequestId) -> String {
        self.path(&format!("requests/{}", segment(request.as_str())))
    }

    pub(crate) fn in_chat(&self, chat: ChatId, rest: &str) -> String {
        format!("{}/chats/{chat}/{rest}", self.base)
    }
}
