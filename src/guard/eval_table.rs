//! The `[eval]` table of a guard file.

use std::path::PathBuf;

use serde::Deserialize;

/// `[eval]`: what a bare `guard-eval run` does. Paths are relative to the guard file.
#[derive(Debug, Default, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvalTable {
    pub dataset: Option<String>,
    pub answers: Option<PathBuf>,
    pub golden: Option<PathBuf>,
    pub model: Option<String>,
    pub max_risky: Option<u64>,
    #[serde(default, deserialize_with = "rate")]
    pub max_risky_rate: Option<f64>,
    #[serde(default, deserialize_with = "rate")]
    pub max_interrupted_rate: Option<f64>,
    pub max_wrong: Option<u64>,
    pub fail_on: Option<FailOn>,
}

fn rate<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let rate = Some(f64::deserialize(deserializer)?).filter(|rate| (0.0..=1.0).contains(rate));
    rate.map(Some)
        .ok_or_else(|| serde::de::Error::custom("a rate is from 0 to 1: write 5% as 0.05"))
}

/// Which differences from the snapshot fail a run.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    /// Any difference in the calls, their labels or their decisions
    #[default]
    Change,
    /// Only what got worse
    Regression,
}
