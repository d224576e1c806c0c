//! Plays the rounds of each feature, whatever the interface.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use loompad_testkit::Loom;

use super::{Feature, Writer};
use crate::bench::p95_of;

const ROUNDS: usize = 20;

/// Each copy stays, and makes the project larger.
const COPYING_ROUNDS: usize = 5;

/// A slow feature gets fewer rounds.
const PATIENCE: Duration = Duration::from_secs(2);

pub type Timings = BTreeMap<Feature, Duration>;

pub struct Timer<'a> {
    pub loom: &'a Loom,
    pub writer: &'a mut Writer,
    /// The chat that is current as each round begins.
    pub chat: &'a str,
    /// It times either the features that copy the chat, or the others.
    pub copies: bool,
}

impl Timer<'_> {
    /// `play` gets new words each time, by which it can tell its answer from an earlier one.
    pub fn time_each<T>(
        self,
        features: &[(Feature, T)],
        mut play: impl FnMut(Feature, &T, &str) -> Result<Duration>,
    ) -> Result<Timings> {
        let rounds = if self.copies { COPYING_ROUNDS } else { ROUNDS };
        let mut timings = Timings::new();
        for (feature, how) in features.iter().filter(|(it, _)| it.copies() == self.copies) {
            let (start, mut samples) = (Instant::now(), Vec::new());
            while samples.len() < rounds && start.elapsed() < PATIENCE {
                let words = self.writer.fill("_ _ _");
                samples.push(play(*feature, how, &words).with_context(|| feature.heading())?);
                match feature {
                    Feature::Fork => _ = self.loom.ok(&["chat", "use", self.chat]),
                    Feature::Compare => {
                        self.loom.ok(&["compare", "discard"]);
                        self.loom.send("scripted", "say Ready now.");
                    }
                    _ => {}
                }
            }
            timings.insert(*feature, p95_of(samples));
        }
        Ok(timings)
    }
}
