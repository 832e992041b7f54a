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
    let step = (to - from) / f64::from(steps);
    let leeway = step.abs() / 2.0;
    let mut values = vec![from];
    for at in 1..steps {
        let exact = from + step * f64::from(at);
        values.push(shortest_decimal(exact - leeway, exact + leeway));
    }
    values.push(to);
    values.dedup();
    values
}
