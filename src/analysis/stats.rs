//! Exact binomial statistics.

use statrs::function::factorial::ln_binomial;

/// The chance of at most `k` successes in `n` trials that each succeed with chance `p`.
pub fn binomial_cdf(k: u64, n: u64, p: f64) -> f64 {
    if k >= n || p <= 0.0 {
        return 1.0;
    }
    // Terms shrink away from the mean, so sum the tail that leads away from it.
    if k as f64 > n as f64 * p {
        return 1.0 - lower_tail(n - k - 1, n, 1.0 - p);
    }
    lower_tail(k, n, p)
}

fn lower_tail(k: u64, n: u64, p: f64) -> f64 {
    let mut term = (ln_binomial(n, k) + k as f64 * p.ln() + (n - k) as f64 * (-p).ln_1p()).exp();
    let mut sum = term;
    for i in (1..=k).rev() {
        term *= i as f64 / (n - i + 1) as f64 * (1.0 - p) / p;
        sum += term;
        if term <= sum * f64::EPSILON {
            break;
        }
    }
    sum.min(1.0)
}

/// The one-sided Clopper-Pearson upper bound on a rate, from `k` cases in `n`.
pub fn upper_bound(k: u64, n: u64, confidence: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..if k < n { 50 } else { 0 } {
        let middle = f64::midpoint(low, high);
        *if binomial_cdf(k, n, middle) > 1.0 - confidence {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    high
}

/// The exact two-sided McNemar p-value for the two counts of discordant pairs.
pub fn mcnemar(one_way: u64, other_way: u64) -> f64 {
    (2.0 * binomial_cdf(one_way.min(other_way), one_way + other_way, 0.5)).min(1.0)
}

/// The median and the 95th percentile, by nearest rank.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p95: f64,
}

impl Percentiles {
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        let count = Some(values.len()).filter(|&count| count > 0)?;
        let mut at = |percent: usize| {
            *values
                .select_nth_unstable_by((count * percent).div_ceil(100) - 1, f64::total_cmp)
                .1
        };
        Some(Self {
            p50: at(50),
            p95: at(95),
        })
    }
}
