//! What one interface took, on a chat of one size.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Feature;
use crate::bench::p95_of;

const ROUNDS: usize = 20;

/// A slow feature gets fewer rounds.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Timings(BTreeMap<Feature, Duration>);

impl Timings {
    pub fn time(
        &mut self,
        feature: Feature,
        mut sample: impl FnMut() -> Result<Duration>,
    ) -> Result<()> {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < ROUNDS && start.elapsed() < PATIENCE {
            samples.push(sample().with_context(|| feature.heading())?);
        }
        self.note(feature, samples);
        Ok(())
    }

    pub fn note(&mut self, feature: Feature, samples: Vec<Duration>) {
        self.0.insert(feature, p95_of(samples));
    }

    pub fn of(&self, feature: Feature) -> Option<Duration> {
        self.0.get(&feature).copied()
    }
}
