//! Small steps for scanning text as bytes.

use std::ops::Range;

/// Stands for the quotes around a JSON string whose escapes have been undone. UTF-8 never holds this
/// byte, so the text inside the string can't be mistaken for its end.
pub(crate) const JSON_QUOTE: u8 = 0xFF;

pub(crate) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | JSON_QUOTE)
}

pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// Whether the byte can be part of a variable's, a header's or a flag's name.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// The byte at `at`, or zero past the end.
pub(crate) fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// The byte before `at`, or zero at the start.
pub(crate) fn byte_before(text: &[u8], at: usize) -> u8 {
    text[..at].last().copied().unwrap_or(0)
}

/// The first place from `start` on whose byte does not belong.
pub(crate) fn skip(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let mut at = start;
    while at < text.len() && belongs(text[at]) {
        at += 1;
    }
    at
}

/// Each longest run of bytes that belong. A run leaves out the end of an escape that stands before it,
/// such as the `n` of `\n` or the `20` of `%20`.
pub(crate) fn runs(
    text: &[u8],
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let found = skip(text, end, |byte| !belongs(byte));
            if found == text.len() {
                return None;
            }
            let start = found + escape_len(text, found);
            end = skip(text, start, &belongs);
            if start < end {
                return Some(start..end);
            }
        }
    })
}

/// Like [`runs`], but only those of about `min_len` bytes or more. It steps over most of a text unread.
pub(crate) fn long_runs(
    text: &[u8],
    min_len: usize,
    belongs: impl Fn(u8) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let window = text.get(at..at + min_len)?;
            match window.iter().rposition(|&byte| !belongs(byte)) {
                Some(gap) => at += gap + 1,
                None => break,
            }
        }
        let start = at + escape_len(text, at);
        at = skip(text, start, &belongs);
        Some(start..at)
    })
}

/// How many bytes from `at` on complete an escape that began just before.
fn escape_len(text: &[u8], at: usize) -> usize {
    match (byte_before(text, at), &text[at..]) {
        (b'\\', [b'n' | b'r' | b't', ..]) => 1,
        (b'%', [b'2'..=b'7', second, ..]) if second.is_ascii_hexdigit() => 2,
        _ => 0,
    }
}

pub(crate) fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len())
        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

pub(crate) fn starts_with(text: &[u8], start: &str) -> bool {
    text.len() >= start.len() && text[..start.len()].eq_ignore_ascii_case(start.as_bytes())
}

pub(crate) fn ends_with(text: &[u8], end: &str) -> bool {
    text.len() >= end.len() && text[text.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
}

pub(crate) fn is_one_of(text: &[u8], words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}

pub(crate) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

pub(crate) fn has_upper(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_uppercase)
}

pub(crate) fn has_lower(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_lowercase)
}
