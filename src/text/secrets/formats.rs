//! Credentials that show by their own format: a private key, or a password in a URL.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::bytes::{byte_at, has_digit, has_upper, is_name_byte, is_quote, skip, starts_with};
use super::{tokens, value};

/// Addresses whose path is the credential.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];

/// The shortest line of a private key, but for its last.
const KEY_LINE_LEN: usize = 16;

/// How far past a slash a password in a URL may go on. The limit keeps the scan linear.
const MAX_PASSWORD_LEN: usize = 64;

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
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
