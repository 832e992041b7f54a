//! Exact binomial statistics.

use statrs::function::factorial::ln_binomial;

/// Halving the interval this often pins a bound down to the last digit that reports show.
const BISECTION_STEPS: u32 = 50;

/// The chance of at most `k` successes in `n` trials that each succeed with chance `p`.
pub(crate) fn binomial_cdf(k: u64, n: u64, p: f64) -> f64 {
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
pub(crate) fn upper_bound(k: u64, n: u64, confidence: f64) -> f64 {
    if k >= n {
        return 1.0;
    }
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..BISECTION_STEPS {
        let middle = f64::midpoint(low, high);
        if binomial_cdf(k, n, middle) > 1.0 - confidence {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// The exact two-sided McNemar p-value for the two counts of discordant pairs.
pub(crate) fn mcnemar(one_way: u64, other_way: u64) -> f64 {
    // The two tails then cover every case, which the sum would miss by a rounding error.
    if one_way.abs_diff(other_way) <= 1 {
        return 1.0;
    }
    (2.0 * binomial_cdf(one_way.min(other_way), one_way + other_way, 0.5)).min(1.0)
}

/// Holm's adjustment of p-values for having made all of these tests. The order is kept.
pub(crate) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut largest_so_far: f64 = 0.0;
    for (rank, test) in order.into_iter().enumerate() {
        let tests_left = (p_values.len() - rank) as f64;
        largest_so_far = largest_so_far.max(p_values[test] * tests_left);
        adjusted[test] = largest_so_far.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_scales_by_rank_and_never_reorders() {
        assert_eq!(holm(&[0.25, 0.0625, 0.078125, 0.5]), [0.5, 0.25, 0.25, 0.5]);
    }
}
