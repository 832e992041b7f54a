//! How long something usually takes, and how long it takes at worst.

/// The median and the 95th percentile, by nearest rank.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct Percentiles {
    pub p50: f64,
    pub p95: f64,
}

impl Percentiles {
    /// There are none of an empty list.
    pub(crate) fn of(mut values: Vec<f64>) -> Option<Self> {
        if values.is_empty() {
            return None;
        }
        Some(Self {
            p50: percentile(&mut values, 50),
            p95: percentile(&mut values, 95),
        })
    }
}

fn percentile(values: &mut [f64], percent: usize) -> f64 {
    let rank = (values.len() * percent).div_ceil(100) - 1;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
