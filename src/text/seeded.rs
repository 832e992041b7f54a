//! The settings of the property tests.

use proptest::test_runner::{Config, RngSeed};

/// Tries the same `cases` inputs in every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
