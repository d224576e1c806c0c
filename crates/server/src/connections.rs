//! How many connections the daemon holds, so that none can use up its descriptors.
//!
//! A connection is a stranger's until a gate has let one of its calls in. When there are too many
//! of those the oldest is closed, so they can neither pile up nor keep anyone else out.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use loompad_protocol::{Code, Problem, limits};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

/// The open files that the daemon asks for. Every macOS grants this many.
const FILES: u64 = 10_240;

/// Strangers and others, over TCP and over the socket, together leave half of them to projects.
const FILES_A_CONNECTION: u64 = 8;

/// Those of the Unix socket, or of all the TCP listeners.
pub struct Connections {
    most: usize,
    places: Arc<Semaphore>,
    /// The oldest first.
    strangers: Mutex<VecDeque<Weak<Connection>>>,
}

/// It counts for as long as anything holds it, as its WebSocket does.
pub struct Connection {
    /// The process at the other end of the Unix socket.
    pub peer: Option<u32>,
    pub evicted: CancellationToken,
    among: Arc<Connections>,
    place: OnceLock<OwnedSemaphorePermit>,
}

/// Raises the limit of open files, which is often 256 or 1,024, as far as the system lets it.
/// Returns how many connections of each kind that allows.
pub fn make_room() -> usize {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (granted, wanted) = (current.unwrap_or(FILES), maximum.unwrap_or(FILES).min(FILES));
    let raise = || setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    let files = if granted < wanted && raise().is_ok() { wanted } else { granted };
    limits::CONNECTIONS.min((files / FILES_A_CONNECTION) as usize)
}

impl Connections {
    pub fn new(most: usize) -> Arc<Self> {
        let places = Arc::new(Semaphore::new(most));
        Arc::new(Self { most, places, strangers: Mutex::default() })
    }

    pub fn add(self: &Arc<Self>, peer: Option<u32>) -> Arc<Connection> {
        let (evicted, place) = Default::default();
        let connection = Arc::new(Connection { peer, evicted, among: self.clone(), place });
        let mut strangers = self.strangers.lock().unwrap_or_else(PoisonError::into_inner);
        strangers.retain(|it| it.upgrade().is_some_and(|it| it.place.get().is_none()));
        if strangers.len() >= self.most
            && let Some(oldest) = strangers.pop_front().and_then(|it| it.upgrade())
        {
            oldest.evicted.cancel();
        }
        strangers.push_back(Arc::downgrade(&connection));
        connection
    }
}

impl Connection {
    /// From now on it is no stranger's.
    pub fn let_in(&self) -> Result<(), Problem> {
        if self.place.get().is_none() {
            let Connections { most, places, .. } = &*self.among;
            let place = places.clone().try_acquire_owned().map_err(|_| {
                let message = format!("the daemon has {most} connections, which is the limit");
                Problem::new(Code::TooLarge, message)
                    .hint("Close some of the windows, scripts or commands that use Loom.")
            })?;
            _ = self.place.set(place);
        }
        Ok(())
    }
}
