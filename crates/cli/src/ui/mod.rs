//! Printing. The lines themselves come from `loompad_display`.

pub mod live;
pub mod qr;
pub mod screen;

pub use loompad_display::*;
pub use screen::{batched, err, out};

/// Property tests run the same cases every time.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 1_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
