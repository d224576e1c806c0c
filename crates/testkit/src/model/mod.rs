//! A model provider on loopback that follows a script and records what it is sent.

mod anthropic;
mod gemini;
mod reply;
mod request;
mod responses;
mod server;
mod tools;
mod wire;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub use reply::{Failure, Gate, Reply};
pub use request::Request;

use crate::loopback::Server;
use crate::wait::lock;
use crate::{Agent, PATIENCE};

/// The scripted model. It has a thread of its own, and stops when dropped.
///
/// Each turn request takes the next [`Reply`] of the script, or "ok" when none is left. A turn
/// request is one that offers tools, as most agents' compactions do too. Side requests, such as
/// those for a title, get "ok". Loom's helper has a script of its own, and makes side requests.
pub struct Model {
    server: Server,
    exchange: Arc<Exchange>,
}

impl Model {
    pub fn start() -> Self {
        let exchange = Arc::<Exchange>::default();
        Self { server: Server::start(server::routes(Arc::clone(&exchange))), exchange }
    }

    pub fn url(&self) -> String {
        self.server.url.clone()
    }

    /// Adds replies to the end of the script.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.exchange.lock().script.extend(replies);
    }

    /// For agents that run at the same time. An agent's own script comes before the common one.
    pub fn script_for(&self, agent: Agent, replies: impl IntoIterator<Item = Reply>) {
        self.exchange.lock().own_scripts.entry(agent.name()).or_default().extend(replies);
    }

    /// Adds replies to the end of the helper's script.
    pub fn script_helper(&self, replies: impl IntoIterator<Item = Reply>) {
        self.exchange.lock().helper_script.extend(replies);
    }

    /// Every request that was not a turn's, oldest first.
    pub fn side_requests(&self) -> Vec<Request> {
        self.exchange.lock().side_requests.clone()
    }

    /// Drops what is left of the script, and forgets the requests so far.
    pub fn reset(&self) {
        *self.exchange.lock() = Transcript::default();
    }

    /// The turn requests so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.exchange.lock().requests.clone()
    }

    #[track_caller]
    pub fn last_request(&self) -> Request {
        self.exchange.lock().requests.last().expect("no request has reached the model").clone()
    }

    /// Blocks until the turn request with this index, counted from 0, has arrived.
    #[track_caller]
    pub fn wait_for_request(&self, index: usize) -> Request {
        self.exchange.wait_for(index)
    }

    /// As [`Self::wait_for_request`], without blocking the caller's runtime.
    pub async fn request(&self, index: usize) -> Request {
        let exchange = Arc::clone(&self.exchange);
        let waiting = tokio::task::spawn_blocking(move || exchange.wait_for(index));
        waiting.await.expect("the request should arrive")
    }
}

/// What the test and the server share.
#[derive(Default)]
struct Exchange {
    transcript: Mutex<Transcript>,
    arrival: Condvar,
}

#[derive(Default)]
struct Transcript {
    script: VecDeque<Reply>,
    own_scripts: HashMap<&'static str, VecDeque<Reply>>,
    requests: Vec<Request>,
    helper_script: VecDeque<Reply>,
    side_requests: Vec<Request>,
}

impl Exchange {
    fn answer(&self, request: &Request) -> Reply {
        let mut transcript = self.lock();
        let is_helper = request.text().contains("You are Loom's helper.");
        if is_helper || request.tools.is_empty() {
            transcript.side_requests.push(request.clone());
            return if is_helper { next(&mut transcript.helper_script) } else { Reply::text("ok") };
        }
        transcript.requests.push(request.clone());
        self.arrival.notify_all();
        let Transcript { script, own_scripts, .. } = &mut *transcript;
        next(
            own_scripts
                .get_mut(request.agent.name())
                .filter(|own| !own.is_empty())
                .unwrap_or(script),
        )
        .given(request)
    }

    #[track_caller]
    fn wait_for(&self, index: usize) -> Request {
        let (transcript, _) = self
            .arrival
            .wait_timeout_while(self.lock(), PATIENCE, |so_far| so_far.requests.len() <= index)
            .unwrap_or_else(PoisonError::into_inner);
        let arrived = transcript.requests.len();
        assert!(
            index < arrived,
            "gave up waiting for request {index}; {arrived} reached the model"
        );
        transcript.requests[index].clone()
    }

    fn lock(&self) -> MutexGuard<'_, Transcript> {
        lock(&self.transcript)
    }
}

fn next(script: &mut VecDeque<Reply>) -> Reply {
    let scripted = script.pop_front_if(|reply| !reply.repeats);
    scripted.or_else(|| script.front().cloned()).unwrap_or_else(|| Reply::text("ok"))
}
