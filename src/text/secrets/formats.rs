//! Credentials that show by their own format: a vendor's prefix, a private key, a password in a URL.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::bytes::{
    byte_at, byte_before, has_digit, has_upper, is_name_byte, is_quote, long_runs, runs, skip,
    starts_with,
};
use super::{tokens, value};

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

/// Addresses whose path is the credential.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];

/// The shortest line of a private key, but for its last.
const KEY_LINE_LEN: usize = 16;

/// How far past a slash a password in a URL may go on. The limit keeps the scan linear.
const MAX_PASSWORD_LEN: usize = 64;

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    find_prefixed(text, &mut secrets);
    for colon in memchr_iter(b':', text) {
        if text[colon..].starts_with(b"://") {
            find_in_url(text, colon + 3, &mut secrets);
        }
    }
    for header in ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"] {
        for start in memmem::find_iter(text, header) {
            find_key_lines(text, start + header.len(), &mut secrets);
        }
    }
    secrets
}

fn find_prefixed(text: &[u8], secrets: &mut Vec<Range<usize>>) {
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

/// `start` is just after the `://`.
fn find_in_url(text: &[u8], start: usize, secrets: &mut Vec<Range<usize>>) {
    for webhook in WEBHOOKS {
        if starts_with(&text[start..], webhook) {
            let path = start + webhook.len();
            secrets.push(path..skip(text, path, |byte| is_name_byte(byte) || byte == b'/'));
        }
    }
    let Some(login_len) = login_len(&text[start..]) else {
        return;
    };
    let login = start..start + login_len;
    let user_end = skip(text, start, |byte| !b":@?#;&|".contains(&byte));
    let user = &text[start..user_end];
    let is_long = user.len() >= 20 && has_digit(user);
    if (is_long || tokens::holds_random(user)) && !user.contains(&b'.') {
        value::hide(text, start..user_end, secrets);
    }
    if text[user_end] == b':' {
        // In `host:8080?to=a@b` the `@` belongs to the query.
        let after_port = skip(text, user_end + 1, |byte| byte.is_ascii_digit());
        let is_port = after_port > user_end + 1 && matches!(text[after_port], b'?' | b',');
        let password = user_end + 1..login.end;
        if !is_port && !value::is_computed(&text[password.clone()]) {
            value::hide(text, password, secrets);
        }
    }
}

/// The length of the `user:password` that starts `address`, if one does.
fn login_len(address: &[u8]) -> Option<usize> {
    let is_in_url = |byte: u8| !byte.is_ascii_whitespace() && !is_quote(byte);
    let slash = skip(address, 0, |byte| byte != b'/' && is_in_url(byte));
    if let Some(len) = address[..slash].iter().rposition(|&byte| byte == b'@') {
        return Some(len);
    }
    // What follows a host's colon is a port. If it starts with a letter, it is a password with a slash.
    let colon = skip(address, 0, is_name_byte);
    if byte_at(address, colon) != b':' || !byte_at(address, colon + 1).is_ascii_alphabetic() {
        return None;
    }
    let near = &address[..address.len().min(slash + MAX_PASSWORD_LEN)];
    let end = skip(near, slash, |byte| {
        byte != b'@' && is_in_url(byte) && !b";|&".contains(&byte)
    });
    (byte_at(near, end) == b'@').then_some(end)
}

/// `start` is just after a private key's first line. Only lines of base64 are taken, so that a command
/// can't be hidden by putting a key's first and last lines around it.
fn find_key_lines(text: &[u8], start: usize, secrets: &mut Vec<Range<usize>>) {
    let mut at = skip_line_break(text, start);
    let mut lines = 0;
    loop {
        let end = skip(text, at, |byte| {
            byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
        });
        let next = skip_line_break(text, end);
        let is_full = end - at >= KEY_LINE_LEN && has_upper(&text[at..end]);
        let is_last =
            lines > 0 && (end - at).is_multiple_of(4) && text[next..].starts_with(b"-----END");
        if at == end || !(is_full || is_last) {
            return;
        }
        secrets.push(at..end);
        lines += 1;
        at = next;
    }
}

/// Skips white space, and line breaks that are written as `\n`.
fn skip_line_break(text: &[u8], start: usize) -> usize {
    let mut at = start;
    loop {
        at = skip(text, at, |byte| byte.is_ascii_whitespace());
        if !matches!(text[at..], [b'\\', b'n' | b'r', ..]) {
            return at;
        }
        at += 2;
    }
}
