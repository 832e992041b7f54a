//! Seeded property tests: the library against slow, plain models of what it should do.

mod calls;
mod certificate;
mod expressions;
mod generated;
mod lines;
mod recording;
mod state;
mod sweep;
mod table;

use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
