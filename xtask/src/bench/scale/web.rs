//! The web app in a real browser.

use anyhow::Result;
use loompad_testkit::Loom;

use super::{Feature, Timings, Writer};
use crate::bench::web;

pub fn measure(loom: &Loom, _: &mut Writer) -> Result<Timings> {
    let mut timings = Timings::default();
    timings.note(Feature::Open, vec![web::reload(loom)?]);
    Ok(timings)
}
