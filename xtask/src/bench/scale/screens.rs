//! What the timing of the terminal UI and that of the web app have in common.

use std::time::Duration;

use anyhow::{Context, Result};
use loompad_testkit::{Loom, PATIENCE};

use super::{Feature, Timings, Writer};
use crate::bench::await_index;

/// A copy of a million events takes minutes.
const COPYING_PATIENCE: Duration = Duration::from_secs(1_200);

pub struct Round {
    pub feature: Feature,
    /// They are new each time, and so tell its answer from an earlier one.
    pub words: String,
    pub patience: Duration,
}

pub fn time_each(
    loom: &Loom,
    writer: &mut Writer,
    features: impl Iterator<Item = Feature>,
    mut play: impl FnMut(Round) -> Result<Duration>,
) -> Result<Timings> {
    let mut timings = Timings::default();
    for feature in features {
        let mut sample = |patience| play(Round { feature, words: writer.fill("_ _ _"), patience });
        let afterwards = match feature {
            Feature::Fork => ["chat", "use", "1"].as_slice(),
            Feature::Compare => &["compare", "discard"],
            _ => {
                timings.time(feature, || sample(PATIENCE))?;
                continue;
            }
        };
        // These copy the chat, so once is enough.
        timings.note(feature, vec![sample(COPYING_PATIENCE).with_context(|| feature.heading())?]);
        loom.ok(afterwards);
        await_index(loom)?;
    }
    Ok(timings)
}
