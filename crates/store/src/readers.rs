//! Making many reads quickly.

use std::sync::Barrier;
use std::{panic, thread};

use crate::{Result, Store};

impl Store {
    /// Takes one lock for all that `read` does, instead of one for each query.
    pub fn read_at_once<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?;
        read()
    }

    /// Runs two reads at the same time. `second` has a thread and a connection of its own, so it
    /// sees only what is committed.
    pub fn read_beside<T>(
        &self,
        first: impl FnOnce() -> Result<T>,
        second: impl FnOnce(&Self) -> Result<()> + Send,
    ) -> Result<T> {
        let twin = self.twin.take().map_or_else(|| Self::open(&self.folder).map(Box::new), Ok)?;
        let started = &Barrier::new(2);
        thread::scope(|scope| {
            let other = scope.spawn(move || {
                started.wait();
                (twin.read_at_once(|| second(&twin)), twin)
            });
            // A new thread may be queued on this one's core. One that is woken gets an idle core.
            started.wait();
            let first = first();
            let (second, twin) = other.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            self.twin.set(Some(twin));
            second.and(first)
        })
    }
}
