use std::any::Any;
use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use loompad_protocol::{Body, ChatId, Code, Frame, Interrupted, Problem, StreamQuery};
use loompad_store::{Request, Store};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::imports::Imports;
use super::{GROUP, Input, Journal, Phase, ProjectActor, Subscription};
use crate::{Host, Result};

/// An answer that is still being worked out.
pub type Later<T> = oneshot::Receiver<Result<T>>;

/// Calls carry their answers in this form, so that the program has one copy of the way there and back.
type Answer = Box<dyn Any + Send>;
type Call = Box<dyn FnOnce(&mut ProjectActor) -> Result<Answer> + Send>;

/// The way to an open project. Clones lead to the same actor.
#[derive(Clone)]
pub struct ProjectHandle {
    inbox: mpsc::Sender<Input>,
    pub(super) imports: Imports,
}

impl ProjectHandle {
    pub(crate) fn open(folder: &Path, host: Arc<Host>) -> Result<Self> {
        let store = Store::open(folder).map_err(|error| {
            let problem = Problem::from(error);
            Problem { message: format!("{problem} (in {})", folder.display()), ..problem }
        })?;
        let (inbox, inputs) = mpsc::channel(GROUP);
        let mut actor = ProjectActor {
            folder: folder.to_owned(),
            journal: Journal::new(store, host.changes.clone()),
            host,
            inbox: inbox.downgrade(),
            processes: HashMap::new(),
            visitors: HashMap::new(),
            snapshotters: HashMap::new(),
            jobs: 0,
            helper_call: None,
            baselines: HashMap::new(),
            stopped: HashSet::new(),
            claims: HashMap::new(),
            alarm: None,
            tree_environments: HashMap::new(),
            request_environments: HashMap::new(),
            imports: Imports::default(),
            forkings: VecDeque::new(),
            erasing: Vec::new(),
            catch_ups: HashMap::new(),
            pulls: Vec::new(),
            queue_is_stale: true,
            phase: Phase::Serving,
        };
        actor.discard_cut_imports()?;
        actor.recover()?;
        actor.finish_deletions();
        let imports = actor.imports.clone();
        let runtime = Handle::current();
        let work = move || {
            let _context = runtime.enter();
            actor.run(inputs);
        };
        thread::Builder::new().name("project".to_owned()).spawn(work).map_err(|error| {
            Problem::new(Code::Internal, format!("cannot start a thread for the project: {error}"))
        })?;
        Ok(Self { inbox, imports })
    }

    /// Runs `job` on the actor's thread, with all that came before it committed.
    pub fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut ProjectActor) -> Result<T> + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        self.answer_as(Box::new(|actor| Ok(Box::new(job(actor)?))))
    }

    /// Like [`Self::call`], for a job that goes on after it has returned.
    pub async fn call_and_wait<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut ProjectActor) -> Result<Later<T>> + Send + 'static,
    ) -> Result<T> {
        self.call(job).await?.await.map_err(|_| stopped())?
    }

    async fn answer_as<T: 'static>(&self, call: Call) -> Result<T> {
        Ok(*self.answer(call).await?.downcast().expect("it is what the job returned"))
    }

    async fn answer(&self, call: Call) -> Result<Answer> {
        let (reply, answer) = oneshot::channel();
        let job = Input::Job(Box::new(move |actor| {
            _ = reply.send(call(actor));
            Ok(())
        }));
        self.inbox.send(job).await.map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }

    pub async fn subscribe(&self, query: StreamQuery) -> Result<Subscription> {
        Subscription::open(self.clone(), query).await
    }

    /// Stops the chat's run, and returns once its commands have ended. `None` if nothing ran.
    pub async fn interrupt(&self, chat: ChatId) -> Result<Option<Interrupted>> {
        self.stop_and_wait(chat, move |actor| actor.interrupt(chat)).await
    }

    /// Waits for the end of the request that `stop` returns.
    pub(super) async fn stop_and_wait(
        &self,
        chat: ChatId,
        stop: impl FnOnce(&mut ProjectActor) -> Result<Option<Request>> + Send + 'static,
    ) -> Result<Option<Interrupted>> {
        let mut events = self.subscribe(StreamQuery { chat: Some(chat), since: None }).await?;
        let Some(Request { id, agent, .. }) = self.call(stop).await? else { return Ok(None) };
        loop {
            match events.next().await? {
                Frame::Event { event } => {
                    if let Body::RunEnded { request, .. }
                    | Body::RequestHeld { request, .. }
                    | Body::RequestCancelled { request } = &event.body
                        && *request == id
                    {
                        return Ok(Some(Interrupted { request: id, chat, agent }));
                    }
                }
                Frame::Trouble { problem } => return Err(problem),
                Frame::Delta(_) => {}
            }
        }
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.inbox.is_closed()
    }

    /// Returns once its agents are gone and their last events are stored.
    pub(crate) async fn stop(&self) {
        _ = self.call(ProjectActor::stop).await;
        self.inbox.closed().await;
    }
}

impl ProjectActor {
    pub(super) fn handle(&self) -> Result<ProjectHandle> {
        let inbox = self.inbox.upgrade().ok_or_else(stopped)?;
        Ok(ProjectHandle { inbox, imports: self.imports.clone() })
    }
}

/// An answer that needs no waiting for.
pub(super) fn at_once<T>(answer: T) -> Later<T> {
    let (reply, later) = oneshot::channel();
    _ = reply.send(Ok(answer));
    later
}

pub(crate) fn stopped() -> Problem {
    Problem::new(Code::Unavailable, "the daemon is stopping").hint("Run the command again.")
}
