//! Bringing the search index up to the log, after an import or a burst of events has outrun it.

use std::time::{Duration, Instant};

use super::{ProjectActor, ProjectHandle};
use crate::Result;

/// About how much text is indexed between two looks at the inbox.
pub(super) const STEP_BYTES: usize = 500_000;

/// Inputs come in runs, so a step is taken only after a pause of this length.
const QUIET: Duration = Duration::from_millis(150);

impl ProjectHandle {
    /// Returns once all that is in the log can be found.
    pub async fn finish_indexing(&self) -> Result<()> {
        while self.call(ProjectActor::index_some).await? {}
        Ok(())
    }
}

impl ProjectActor {
    /// How long the next step has to wait. `None` if there is none to take.
    pub(super) fn wait_to_index(&self, last_input: Instant) -> Option<Duration> {
        let is_due =
            self.journal.index_is_behind && !self.is_importing() && !self.has_steps_to_take();
        is_due.then(|| QUIET.saturating_sub(last_input.elapsed()))
    }

    /// Takes a step. Returns whether there is more to do.
    pub(super) fn index_some(&mut self) -> Result<bool> {
        // After a failure, it waits to be asked again.
        self.journal.index_is_behind = false;
        self.journal.index_is_behind = self.store().index_some(STEP_BYTES)?;
        Ok(self.journal.index_is_behind)
    }
}
