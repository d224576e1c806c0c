//! How things read in a terminal, for the command line and the terminal UI alike.
//!
//! Everything here turns values into [`Line`]s, and reads only the time. A new kind of event is
//! worded once, in the [`Narrator`].

pub mod ask;
pub mod board;
pub mod changes;
pub mod comparison;
pub mod knowledge;
pub mod line;
pub mod markdown;
mod narrator;
#[cfg(test)]
mod phrasebook;
pub mod routes;
pub mod search;
pub mod style;
mod syntax;
pub mod table;
pub mod text;
pub mod words;
pub mod work;

pub use line::Line;
pub use narrator::Narrator;

/// The lines without their styles.
pub fn plain(lines: &[Line]) -> String {
    line::paint(lines, false)
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
