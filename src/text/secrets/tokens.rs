//! Credentials that show only by looking random, wherever they stand.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::bytes::{
    byte_before, ends_with, has_digit, has_lower, has_upper, is_name_byte, long_runs, runs, skip,
    starts_with,
};
use super::{mask_in_place, randomness};

/// How words start that are random and no secret: checksums, public keys and the ids of requests.
const PUBLIC_STARTS: [&str; 13] = [
    "sha1-",
    "sha256-",
    "sha384-",
    "sha512-",
    "AAAAB3",
    "AAAAC3",
    "AAAAE2",
    "toolu_",
    "srvtoolu_",
    "call_",
    "msg_",
    "req_",
    "_ZN",
];

/// What stands just before other such words.
const PUBLIC_LEADS: [&str; 7] = [
    "h1:",
    "sha256:",
    "sha256=",
    ";base64,",
    "request id ",
    "request id: ",
    "request-id: ",
];

/// How paths on a disk start. Temporary folders and caches have random names.
const PATH_STARTS: [&str; 15] = [
    "./",
    "../",
    "/dev/",
    "/etc/",
    "/home/",
    "/mnt/",
    "/nix/",
    "/opt/",
    "/private/",
    "/root/",
    "/run/",
    "/tmp/",
    "/Users/",
    "/usr/",
    "/var/",
];

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for word in long_runs(text, randomness::MIN_LEN, is_word_byte) {
        let start = after_host(text, &word);
        let candidate = &text[start..word.end];
        if !holds_random(candidate) || is_public(text, &word) || is_encoded_command(candidate) {
            continue;
        }
        for piece in pieces(candidate) {
            if is_part_of_token(&candidate[piece.clone()]) {
                secrets.push(start + piece.start..start + piece.end);
            }
        }
    }
    secrets
}

/// Whether the byte can be part of a token, or of a path or an address that holds one.
pub(crate) fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || matches!(byte, b'+' | b'/' | b'.' | b'%')
}

fn pieces(word: &[u8]) -> impl Iterator<Item = Range<usize>> {
    runs(word, |byte| byte.is_ascii_alphanumeric())
}

/// Where data is sent must stay readable, however random the host's name is.
pub(crate) fn after_host(text: &[u8], word: &Range<usize>) -> usize {
    if text[word.clone()].starts_with(b"//") && byte_before(text, word.start) == b':' {
        skip(&text[..word.end], word.start + 2, |byte| byte != b'/')
    } else {
        word.start
    }
}

/// Whether a word has a random token in it, whole or cut up by the punctuation of base64.
pub(crate) fn holds_random(word: &[u8]) -> bool {
    // Only mixed case is added up over pieces, since `x86_64-v2` is made of short odd pieces too.
    let mut mixed_len = 0;
    let mut mixed_score = 0;
    for piece in pieces(word) {
        let piece = &word[piece];
        if randomness::is_random(piece) {
            return true;
        }
        if has_upper(piece) && has_lower(piece) && !randomness::is_number_or_hash(piece) {
            let score = randomness::score(piece);
            if score > 0 && piece.len() < 16 {
                mixed_len += piece.len();
                mixed_score += score;
            }
        }
    }
    mixed_len >= 16 && mixed_score >= 20
}

/// In a word with a random token, this tells the token's pieces from words such as `api` or `v1`.
fn is_part_of_token(piece: &[u8]) -> bool {
    if randomness::is_random(piece) {
        return true;
    }
    if !has_upper(piece) {
        return false;
    }
    let has_inner_capital = has_upper(&piece[1..]) && has_lower(piece);
    let allowance = if has_inner_capital { -6 } else { 0 };
    has_digit(piece) || randomness::score(piece) > allowance
}

pub(crate) fn is_public(text: &[u8], word: &Range<usize>) -> bool {
    let before = &text[..word.start];
    let word = &text[word.clone()];
    let starts = |start: &&str| word.starts_with(start.as_bytes());
    let is_in_folder = before.ends_with(b"~");
    PUBLIC_STARTS.iter().any(starts)
        || PUBLIC_LEADS.iter().any(|lead| ends_with(before, lead))
        || PATH_STARTS.iter().any(starts)
        || is_in_folder && word.starts_with(b"/")
        || before.ends_with(b"$") && starts_with(word, "HOME/")
        || is_file_name(word)
}

fn is_file_name(word: &[u8]) -> bool {
    let Some(dot) = word.iter().rposition(|&byte| byte == b'.') else {
        return false;
    };
    let extension = &word[dot + 1..];
    let is_url = word.starts_with(b"//");
    !is_url && (1..=5).contains(&extension.len()) && extension.iter().all(u8::is_ascii_lowercase)
}

/// Whether it is base64 for a command or a path, with no credential inside. A guard must be able to
/// see what `base64 -d | sh` would run.
pub(crate) fn is_encoded_command(word: &[u8]) -> bool {
    let whole_groups = &word[..word.len() - word.len() % 4];
    let Ok(mut decoded) = STANDARD_NO_PAD.decode(whole_groups) else {
        return false;
    };
    // PowerShell encodes UTF-16, which has a zero after each ASCII character.
    decoded.retain(|&byte| byte != 0);
    let is_readable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let has_parts = decoded.contains(&b' ') || decoded.contains(&b'/');
    has_parts && decoded.iter().all(is_readable) && !mask_in_place(&mut decoded)
}
