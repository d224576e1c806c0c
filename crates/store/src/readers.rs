//! Making many reads quickly.

use std::{panic, thread};

use crate::{Result, Store};

impl Store {
    /// Takes one lock for all that `read` does, instead of one for each query.
    pub fn read_at_once<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _lock = self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?;
        read()
    }

    /// Runs `second` on a thread and a connection of its own, so it sees only what is committed.
    pub fn read_both<A, B: Send>(
        &self,
        first: impl FnOnce() -> Result<A>,
        second: impl FnOnce(&Self) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let twin = self.twin.take().map_or_else(|| Self::open(&self.folder).map(Box::new), Ok)?;
        thread::scope(|scope| {
            let other = scope.spawn(move || (twin.read_at_once(|| second(&twin)), twin));
            let first = first();
            let (second, twin) = other.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            self.twin.set(Some(twin));
            Ok((first?, second?))
        })
    }
}
