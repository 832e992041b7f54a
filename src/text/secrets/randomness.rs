//! Tells letters and digits that were drawn at random from those that a person wrote.

use super::bytes::{has_digit, has_lower, has_upper};

/// For each letter from a to z, the letters that often follow it. These pairs make up about 94% of
/// those in the names and comments of a sample of Rust, Python and JavaScript.
const OFTEN_FOLLOWED_BY: [&str; 26] = [
    "bcdfgiklmnprstuvy",    // a
    "aceilorsu",            // b
    "acehiklorstu",         // c
    "adefilorsu",           // d
    "abcdefgilmnpqrstvwxy", // e
    "aefiloru",             // f
    "aeghinorsu",           // g
    "aeiort",               // h
    "abcdefglmnoprstvz",    // i
    "so",                   // j
    "eis",                  // k
    "adeilostuy",           // l
    "abeimopsu",            // m
    "acdefgiklnostuv",      // n
    "abcdfgiklmnoprstuvw",  // o
    "aehiloprstuy",         // p
    "u",                    // q
    "acdegiklmnorstuvy",    // r
    "acehilopstuy",         // s
    "acehilorstuy",         // t
    "abcegilmnprst",        // u
    "aei",                  // v
    "aehinor",              // w
    "ept",                  // x
    "nps",                  // y
    "e",                    // z
];

/// Shorter text can't be told from a name.
pub(crate) const MIN_LEN: usize = 12;

/// The evidence that letters and digits are random: above zero for, below zero against.
pub(crate) fn score(piece: &[u8]) -> i64 {
    piece
        .windows(2)
        .map(|pair| score_pair(pair[0], pair[1]))
        .sum()
}

/// Each figure is roughly how many times, in powers of two, the pair is likelier in a random token than
/// in a name. Those for digits and capitals are lowered, to spare names such as `SHA256withRSA`.
fn score_pair(first: u8, second: u8) -> i64 {
    let is_fake = |byte: u8| matches!(byte, b'x' | b'X' | b'0');
    if is_fake(first) && is_fake(second) {
        return -2;
    }
    if first.is_ascii_digit() || second.is_ascii_digit() {
        let are_both = first.is_ascii_digit() && second.is_ascii_digit();
        return if are_both { 0 } else { 3 };
    }
    if first.is_ascii_lowercase() && second.is_ascii_uppercase() {
        return 1;
    }
    let followers = OFTEN_FOLLOWED_BY[usize::from(first.to_ascii_lowercase() - b'a')];
    let is_common = followers.as_bytes().contains(&second.to_ascii_lowercase());
    match (is_common, first.is_ascii_uppercase()) {
        (true, false) => -3,
        (true, true) => -1,
        (false, true) if second.is_ascii_lowercase() => 3,
        (false, _) => 2,
    }
}

/// Whether one run of letters and digits is a random token, with nothing else to go by.
pub(crate) fn is_random(piece: &[u8]) -> bool {
    if piece.len() < MIN_LEN || is_number_or_hash(piece) || is_pattern(piece) {
        return false;
    }
    let kinds = [has_upper(piece), has_lower(piece), has_digit(piece)];
    let needed = match (kinds.iter().filter(|&&has| has).count(), piece.len()) {
        (3, 16..) => 4,
        (3, _) => 14,
        (2, 24..) => 6,
        (2, 16..) => 10,
        (1, 20..) => 20,
        _ => return false,
    };
    score(piece) >= needed
}

/// Whether it is too jumbled for a name in camel case. This lower bar is for a value in a secret's place.
pub(crate) fn is_jumbled(value: &[u8]) -> bool {
    let is_one_piece = value.iter().all(u8::is_ascii_alphanumeric);
    if value.len() < 16 || !is_one_piece || !has_upper(value) || !has_lower(value) {
        return false;
    }
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase());
    capitals.count() * 3 > value.len() || score(value) >= -(value.len() as i64)
}

/// Whether it is hexadecimal, but for a few letters such as those of `0x`, `u64` or a timestamp.
pub(crate) fn is_number_or_hash(piece: &[u8]) -> bool {
    let others = piece.iter().filter(|byte| !byte.is_ascii_hexdigit());
    others.count() <= (piece.len() / 4).min(3)
}

/// Whether it is hexadecimal in one case that could have been drawn at random.
pub(crate) fn is_random_hex(piece: &[u8]) -> bool {
    let has_one_case = has_lower(piece) != has_upper(piece);
    let is_hex = piece.iter().all(u8::is_ascii_hexdigit);
    is_hex && has_one_case && has_digit(piece) && !is_pattern(piece)
}

/// Whether it is mostly a stretch of the alphabet or repeated characters, as tables and test data are.
pub(crate) fn is_pattern(piece: &[u8]) -> bool {
    let steps = piece
        .windows(2)
        .filter(|pair| pair[0].abs_diff(pair[1]) <= 1);
    steps.count() * 2 > piece.len()
}
