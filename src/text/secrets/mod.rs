//! Masks credentials, and leaves readable all that a guard or a reviewer must see.
//!
//! A credential shows in one of four ways: by its format, by its place, by looking random, or by the
//! words near it. Each is a plain scan with no regex, because the hook and every error message would
//! wait for one to compile.

mod bytes;
mod escapes;
mod formats;
mod layouts;
mod names;
mod nearby;
mod places;
mod prefixes;
mod programs;
mod randomness;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

pub(crate) use escapes::mask_json;

type Finder = fn(&[u8]) -> Vec<std::ops::Range<usize>>;

/// Known formats go first, so that they keep the prefix that tells a model what they are.
const FINDERS: [Finder; 6] = [
    prefixes::find,
    formats::find,
    places::find,
    layouts::find,
    tokens::find,
    nearby::find,
];

/// Replaces each credential with a fake of the same shape and length: letters become `x` or `X`, and
/// digits `0`. Masking the result again changes nothing.
pub(crate) fn mask(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    mask_in_place(&mut bytes);
    String::from_utf8(bytes).expect("a secret starts and ends beside an ASCII character")
}

/// Whether the text holds a credential, or a fake that its format or its place shows to stand for one.
pub(crate) fn occur_in(text: &str) -> bool {
    let mut bytes = text.as_bytes().to_vec();
    FINDERS.iter().any(|find| !find(&bytes).is_empty()) || escapes::mask_nested(&mut bytes)
}

/// Returns whether anything changed.
fn mask_in_place(text: &mut [u8]) -> bool {
    let mut has_changed = false;
    // A fake can change how its neighbours are read. Going on until nothing changes keeps that from
    // showing in a later call.
    while mask_once(text) | escapes::mask_nested(text) {
        has_changed = true;
    }
    has_changed
}

fn mask_once(text: &mut [u8]) -> bool {
    let mut has_changed = false;
    for find in FINDERS {
        for secret in find(text) {
            for byte in &mut text[secret] {
                let fake = fake_of(*byte);
                has_changed |= fake != *byte;
                *byte = fake;
            }
        }
    }
    has_changed
}

fn fake_of(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => b'0',
        b'A'..=b'Z' => b'X',
        bytes::JSON_QUOTE => byte,
        b'a'..=b'z' | 0x80.. => b'x',
        punctuation => punctuation,
    }
}
