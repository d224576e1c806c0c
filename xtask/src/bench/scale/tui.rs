//! The terminal UI, from a key to the screen that answers it.

use std::time::Instant;

use anyhow::Result;
use loompad_testkit::{Loom, Terminal};

use super::{Feature, Timings, Writer};

pub fn measure(loom: &Loom, _: &mut Writer) -> Result<Timings> {
    let mut timings = Timings::default();
    timings.time(Feature::Open, || {
        let start = Instant::now();
        let terminal = Terminal::spawn(loom, &loom.bin().join("loom"), &[], (120, 40));
        terminal.wait_for("scripted · edit");
        Ok(start.elapsed())
    })?;
    Ok(timings)
}
