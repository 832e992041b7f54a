//! Numbers as people read them.

use crate::text::secrets;

/// `1 call`, `2 calls`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Smaller numbers are written with an exponent.
const LEAST_PLAIN: f64 = 1e-5;
/// A difference past this many decimals is the rounding of arithmetic.
const MOST_DECIMALS: usize = 12;

/// Three decimals, or more where three would make 0.6999 look like a threshold of 0.7.
pub(crate) fn decimal(number: f64) -> String {
    rounded(number, 3)
}

/// Every digit, for a value that the user may type back.
pub(crate) fn unrounded(number: f64) -> String {
    if number != 0.0 && number.abs() < LEAST_PLAIN {
        format!("{number:e}")
    } else {
        number.to_string()
    }
}

/// Like [`decimal`] for each number, with as many more digits as keep each on its side of the next.
pub(crate) fn decimals_in_order(numbers: &[f64]) -> Vec<String> {
    let order = |numbers: &[f64]| -> Vec<_> {
        numbers
            .windows(2)
            .map(|pair| pair[0].partial_cmp(&pair[1]))
            .collect()
    };
    for decimals in 3..=MOST_DECIMALS {
        let texts: Vec<String> = numbers
            .iter()
            .map(|&number| rounded(number, decimals))
            .collect();
        let shown: Vec<f64> = texts.iter().flat_map(|text| text.parse()).collect();
        if order(&shown) == order(numbers) {
            return texts;
        }
    }
    numbers.iter().map(|&number| unrounded(number)).collect()
}

/// Like [`decimal`], with more digits where rounding would carry the number onto or across `limit`.
pub(crate) fn decimal_apart_from(number: f64, limit: f64) -> String {
    let is_apart = |text: &String| {
        text.parse::<f64>()
            .is_ok_and(|shown| shown.partial_cmp(&limit) == number.partial_cmp(&limit))
    };
    let mut texts = (3..=MOST_DECIMALS).map(|decimals| rounded(number, decimals));
    texts.find(is_apart).unwrap_or_else(|| unrounded(number))
}

fn rounded(number: f64, least_decimals: usize) -> String {
    if number != 0.0 && number.abs() < LEAST_PLAIN {
        return format!("{number:.*e}", least_decimals - 2);
    }
    let mut texts = (least_decimals..=MOST_DECIMALS).map(|decimals| format!("{number:.decimals$}"));
    texts.find(|text| !text.ends_with('0')).unwrap_or_else(|| {
        let text = format!("{number:.MOST_DECIMALS$}");
        text.trim_end_matches('0').trim_end_matches('.').into()
    })
}

pub(crate) fn p_value(p: f64) -> String {
    if p < 0.001 {
        format!("{p:.1e}")
    } else {
        ((p * 1e4).round() / 1e4).to_string()
    }
}

pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A share that the user typed, as in `5%` or `99.9%`.
pub(crate) fn typed_percent(share: f64) -> String {
    format!("{}%", (share * 1e8).round() / 1e6)
}

/// An upper bound is rounded up, so that it stays one.
pub(crate) fn bound(rate: f64) -> String {
    let decimals = if rate < 0.01 { 3 } else { 1 };
    let scale = 10_f64.powi(decimals);
    format!(
        "{:.*}%",
        decimals as usize,
        (rate * 100.0 * scale).ceil() / scale
    )
}

pub(crate) fn dollars(cost: f64) -> String {
    if cost == 0.0 {
        "$0".into()
    } else if cost < 0.00005 {
        "under $0.0001".into()
    } else {
        format!("${cost:.4}")
    }
}

/// The first `max_chars` characters, with `…` where some were dropped.
pub(crate) fn clipped(text: &str, max_chars: usize) -> String {
    text.char_indices()
        .nth(max_chars)
        .map_or(text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// At most `max_chars` characters, with `…` in place of the middle where some were dropped.
pub(crate) fn clipped_in_the_middle(text: &str, max_chars: usize) -> String {
    let characters: Vec<char> = text.chars().collect();
    if characters.len() <= max_chars {
        return text.into();
    }
    let start = max_chars / 3;
    let end = characters.len() - (max_chars - start - 1);
    format!(
        "{}…{}",
        String::from_iter(&characters[..start]),
        String::from_iter(&characters[end..])
    )
}

/// A report's sentence with its credentials masked. A call's name is spared, since an id can look as
/// random as a key does, and the reader needs it to find the call.
pub(crate) fn masked(text: &str) -> String {
    // Masking changes no space, so the words of the two texts pair up.
    let whole = secrets::mask(text);
    let mut words = Vec::new();
    for (word, masked) in text.split(' ').zip(whole.split(' ')) {
        let is_name = word.trim_start_matches('(').starts_with('#') && !word.contains(['\n', '=']);
        words.push(if is_name { word } else { masked });
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_never_prints_as_the_threshold() {
        let shown = [0.7, 0.6999, 0.123456, 1.0 - 0.7, 1.0, 0.70001, 1.4e-23].map(decimal);
        assert_eq!(
            shown,
            ["0.7", "0.6999", "0.123", "0.3", "1", "0.70001", "1.4e-23"]
        );
    }

    #[test]
    fn a_figure_stays_on_its_side_of_the_limit() {
        assert_eq!(decimal_apart_from(0.10112, 0.101), "0.1011");
        assert_eq!(decimal_apart_from(0.10088, 0.1009), "0.10088");
        assert_eq!(decimal_apart_from(0.10112, 0.05), "0.101");
    }

    #[test]
    fn the_last_bit_shows_only_where_it_decides() {
        assert_eq!(
            decimals_in_order(&[1.0 - 0.7, 0.33, 0.7]),
            ["0.3", "0.33", "0.7"]
        );
        assert_eq!(
            decimals_in_order(&[1.0 - 0.7, 0.3]),
            ["0.30000000000000004", "0.3"]
        );
        assert_eq!(decimals_in_order(&[0.54592, 0.5459]), ["0.54592", "0.5459"]);
    }

    #[test]
    fn bounds_round_up() {
        assert_eq!([0.06101, 0.0000301].map(bound), ["6.2%", "0.004%"]);
    }
}
