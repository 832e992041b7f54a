//! Short decimals, for thresholds that people will read and type.

/// The decimal with the fewest digits from `from` to `to`, and of those the nearest to the middle.
pub(crate) fn shortest_decimal(from: f64, to: f64) -> f64 {
    // One more decimal than the width has zeros is always enough.
    let enough = (1.0 - (to - from).log10()).clamp(0.0, 20.0) as usize;
    let Some(mut best) = decimal_within(from, to, enough) else {
        return from;
    };
    // A decimal of one length is also one of every greater length, so the first miss ends the search.
    for decimals in (0..enough).rev() {
        match decimal_within(from, to, decimals) {
            Some(shorter) => best = shorter,
            None => break,
        }
    }
    // Adding zero turns -0 into 0.
    best + 0.0
}

/// If the range holds a decimal of this length, its middle or one of its ends rounds to one.
fn decimal_within(from: f64, to: f64, decimals: usize) -> Option<f64> {
    for value in [from.midpoint(to), from, to] {
        if let Ok(rounded) = format!("{value:.decimals$}").parse()
            && (from..=to).contains(&rounded)
        {
            return Some(rounded);
        }
    }
    None
}

/// Short decimals that divide the way from `from` to `to` into `steps` about equal parts.
pub(crate) fn spread(from: f64, to: f64, steps: u32) -> Vec<f64> {
    let mut values: Vec<f64> = (0..=steps)
        .map(|step| part_way(from, to, step, steps))
        .collect();
    values.dedup();
    values
}

/// A short decimal about `step` of `steps` of the way from `from` to `to`. The ends are exact.
pub(crate) fn part_way(from: f64, to: f64, step: u32, steps: u32) -> f64 {
    let stride = (to - from) / f64::from(steps);
    let exact = from + stride * f64::from(step);
    match step {
        0 => from,
        _ if step == steps => to,
        _ => shortest_decimal(exact - stride.abs() / 2.0, exact + stride.abs() / 2.0),
    }
}
