//! Keys that show by their vendor's prefix.

use std::ops::Range;

use super::bytes::{byte_before, has_digit, has_upper, is_name_byte, long_runs, runs, skip};

/// What can follow a prefix.
#[derive(Clone, Copy)]
enum Body {
    LettersAndDigits,
    /// Also `-` and `_`.
    Dashed,
    /// Also `.` between parts.
    Dotted,
}

/// Each vendor's prefix, with what follows it and the fewest characters of that.
const PREFIXES: [(&str, Body, usize); 33] = [
    ("AIza", Body::Dashed, 16),
    ("AKIA", Body::LettersAndDigits, 16),
    ("ASIA", Body::LettersAndDigits, 16),
    ("SG.", Body::Dotted, 33),
    ("dop_v1_", Body::LettersAndDigits, 16),
    ("eyJ", Body::Dotted, 18),
    ("gho_", Body::Dashed, 16),
    ("ghp_", Body::Dashed, 16),
    ("ghr_", Body::Dashed, 16),
    ("ghs_", Body::Dashed, 16),
    ("ghu_", Body::Dashed, 16),
    ("github_pat_", Body::Dashed, 16),
    ("glpat-", Body::Dashed, 16),
    ("hf_", Body::LettersAndDigits, 20),
    ("hvs.", Body::Dashed, 20),
    ("npm_", Body::LettersAndDigits, 24),
    ("pk_live_", Body::Dashed, 8),
    ("pk_test_", Body::Dashed, 8),
    ("pypi-", Body::Dashed, 32),
    ("rk_live_", Body::Dashed, 8),
    ("rk_test_", Body::Dashed, 8),
    ("shpat_", Body::LettersAndDigits, 16),
    ("sk-ant-", Body::Dashed, 16),
    ("sk-proj-", Body::Dashed, 16),
    ("sk-", Body::Dashed, 16),
    ("sk_live_", Body::Dashed, 8),
    ("sk_test_", Body::Dashed, 8),
    ("whsec_", Body::Dashed, 16),
    ("wity_", Body::Dashed, 12),
    ("xapp-", Body::Dashed, 16),
    ("xoxb-", Body::Dashed, 8),
    ("xoxp-", Body::Dashed, 8),
    ("ya29.", Body::Dotted, 16),
];

/// No prefix and its body are shorter together.
const SHORTEST: usize = 13;

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for word in long_runs(text, SHORTEST, |byte| is_name_byte(byte) || byte == b'.') {
        let mut read_to = word.start;
        for part in runs(&text[word.clone()], |byte| byte.is_ascii_alphanumeric()) {
            let start = word.start + part.start;
            if start >= read_to
                && let Some(body) = body_after_prefix(text, start)
            {
                read_to = body.end;
                // A name such as `sk-learn-for-beginners` has neither.
                if has_digit(&text[body.clone()]) || has_upper(&text[body.clone()]) {
                    secrets.push(body);
                }
            }
        }
    }
    secrets
}

/// What follows a vendor's prefix, if one starts at `start`.
pub(crate) fn body_after_prefix(text: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = &text[start..];
    let &(prefix, body, min_len) = PREFIXES.iter().find(|(prefix, ..)| {
        rest.first() == prefix.as_bytes().first() && rest.starts_with(prefix.as_bytes())
    })?;
    // A short prefix can also be a part of a longer name, as in `text-sk-2024-translation`.
    if prefix == "sk-" && is_name_byte(byte_before(text, start)) && !follows_escape(text, start) {
        return None;
    }
    let from = start + prefix.len();
    let end = skip(text, from, |byte| match body {
        Body::LettersAndDigits => byte.is_ascii_alphanumeric(),
        Body::Dashed => is_name_byte(byte),
        Body::Dotted => is_name_byte(byte) || byte == b'.',
    });
    (end - from >= min_len).then_some(from..end)
}

fn follows_escape(text: &[u8], start: usize) -> bool {
    matches!(text[..start], [.., b'\\', _] | [.., b'%', _, _])
}
