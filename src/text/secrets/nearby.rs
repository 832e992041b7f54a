//! Credentials that look too much like a name or a hash to go by looks alone. The words around decide.

use std::ops::Range;

use super::bytes::{
    byte_at, byte_before, contains, has_digit, has_lower, has_upper, is_name_byte, is_quote,
    long_runs, runs,
};
use super::{names, randomness, tokens};

/// How many bytes before and after a value are read. The limits keep the scan linear.
const REACH_BEFORE: usize = 80;
const REACH_AFTER: usize = 40;

/// Parts of words that speak of a credential or of logging in.
const CREDENTIAL_WORDS: [&str; 12] = [
    "admin", "auth", "connect", "cred", "key", "log in", "login", "pass", "pwd", "secret", "token",
    "user",
];

/// Parts of words that speak of a hash, or of other hexadecimal that is no secret.
const HASH_WORDS: [&str; 17] = [
    "cache",
    "checksum",
    "commit",
    "digest",
    "etag",
    "fingerprint",
    "guid",
    "hash",
    "hex",
    "md5",
    "pubkey",
    "public",
    "sha1",
    "sha2",
    "sha3",
    "sha5",
    "uuid",
];

/// Such words that are also parts of unrelated ones, and so count only as a name's last word.
const SHORT_HASH_WORDS: [&str; 9] = [
    "container",
    "gist",
    "git",
    "rev",
    "revision",
    "sha",
    "shasum",
    "sum",
    "trace",
];

/// Services issue keys of this many hexadecimal digits, or more.
const HEX_KEY_LEN: usize = 32;
const COMMIT_LEN: usize = 40;

/// The scores from which a short word near a credential word is a password.
const MIXED_SCORE: i64 = 0;
const ONE_CASE_SCORE: i64 = 8;

/// The score from which a whole string in mixed case is one, with no such word near.
const STRING_SCORE: i64 = 8;

/// The signs that generated passwords hold, less those that end a word in a shell.
const SIGNS: &[u8] = b"!#*^";

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let belongs = |byte| tokens::is_word_byte(byte) || SIGNS.contains(&byte);
    for word in long_runs(text, randomness::MIN_LEN, belongs) {
        let start = tokens::after_host(text, &word);
        let in_piece = |byte: u8| byte.is_ascii_alphanumeric() || SIGNS.contains(&byte);
        let mut found = Vec::new();
        for piece in runs(&text[start..word.end], in_piece) {
            let piece = start + piece.start..start + piece.end;
            if is_hex_key(text, &piece) || is_short_password(text, &piece) {
                found.push(piece);
            }
        }
        if !found.is_empty() && !must_stay(text, &word) {
            secrets.extend(found);
        }
    }
    secrets
}

fn must_stay(text: &[u8], word: &Range<usize>) -> bool {
    byte_before(text, word.start) == b'$'
        || is_path(text, word)
        || tokens::is_public(text, word)
        || tokens::is_encoded_command(&text[word.clone()])
}

/// Whether the word has folders in it, and starts with no host or port as an address would.
fn is_path(text: &[u8], word: &Range<usize>) -> bool {
    let written = &text[word.clone()];
    let Some(slash) = written.iter().position(|&byte| byte == b'/') else {
        return false;
    };
    let first = &written[..slash];
    let is_host = first.contains(&b'.') && !first.starts_with(b".");
    let follows_colon = byte_before(text, word.start) == b':';
    let is_port = follows_colon && has_digit(first);
    !is_host && !is_port && !written.starts_with(b"//")
}

fn is_hex_key(text: &[u8], piece: &Range<usize>) -> bool {
    let digits = &text[piece.clone()];
    if digits.len() < HEX_KEY_LEN || !randomness::is_random_hex(digits) {
        return false;
    }
    // `md5sum` and its like print a hash, two spaces and a file's name.
    let after = &text[piece.end..];
    if after.starts_with(b"  ") && byte_at(after, 2).is_ascii_alphanumeric() {
        return false;
    }
    // People speak of tokens and keys when they name a commit, so there the word must be very near.
    let words_in_reach = if digits.len() == COMMIT_LEN { 2 } else { 5 };
    let before = before(text, piece);
    let words: Vec<Range<usize>> = runs(before, is_name_byte).collect();
    // The nearest word that tells anything decides.
    for (distance, word) in words.into_iter().rev().enumerate() {
        let name = &before[word.clone()];
        // In `Client(app_id, "…")` the id is another argument.
        let is_own_name = distance == 0 && !before[word.end..].contains(&b',');
        if speaks_of_hash(name) || is_own_name && names::ends_with_word(name, "id") {
            return false;
        }
        if distance < words_in_reach && names::kind_of(name).is_some() {
            return true;
        }
    }
    false
}

fn speaks_of_hash(name: &[u8]) -> bool {
    HASH_WORDS.iter().any(|word| contains(name, word))
        || SHORT_HASH_WORDS
            .iter()
            .any(|word| names::ends_with_word(name, word))
}

fn is_short_password(text: &[u8], piece: &Range<usize>) -> bool {
    let password = &text[piece.clone()];
    if password.len() < randomness::MIN_LEN || is_part_of_code(text, piece) {
        return false;
    }
    let is_mixed = has_upper(password) && has_lower(password);
    if !is_mixed && !has_digit(password) {
        return false;
    }
    if randomness::is_number_or_hash(password) || randomness::is_pattern(password) {
        return false;
    }
    let mut score = 0;
    for part in runs(password, |byte| byte.is_ascii_alphanumeric()) {
        score += randomness::score(&password[part]);
    }
    let needed = if is_mixed {
        MIXED_SCORE
    } else {
        ONE_CASE_SCORE
    };
    if score < needed {
        return false;
    }
    let is_string = is_quote(byte_before(text, piece.start)) && is_quote(byte_at(text, piece.end));
    let after = &text[piece.end..text.len().min(piece.end + REACH_AFTER)];
    is_string && is_mixed && score >= STRING_SCORE
        || speaks_of_credential(before(text, piece))
        || speaks_of_credential(after)
}

/// Whether it is joined to a longer name, or is used as a type, a function or a field is.
fn is_part_of_code(text: &[u8], piece: &Range<usize>) -> bool {
    let is_field = byte_at(text, piece.end) == b'.' && is_name_byte(byte_at(text, piece.end + 1));
    is_field
        || matches!(
            text[..piece.start],
            [.., b'_' | b'.' | b'<' | b'&' | b'`'] | [.., b':', b':']
        )
        || matches!(
            text[piece.end..],
            [b'_' | b'(' | b'>', ..] | [b':', b':', ..]
        )
}

fn before<'a>(text: &'a [u8], piece: &Range<usize>) -> &'a [u8] {
    &text[piece.start.saturating_sub(REACH_BEFORE)..piece.start]
}

fn speaks_of_credential(text: &[u8]) -> bool {
    CREDENTIAL_WORDS.iter().any(|word| contains(text, word))
}
