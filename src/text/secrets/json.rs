//! Masks credentials inside JSON, and leaves every other byte as it was written.
//!
//! The document is scanned whole, with its escapes undone, so that a value is read beside its key and
//! an argument beside its flag.

use super::bytes::JSON_QUOTE;
use super::mask_in_place;

/// Stands for an escaped character outside ASCII, or for half a surrogate pair.
const OTHER_LETTER: u8 = 0x80;

/// Returns `None` if the text has an escape that JSON does not allow.
pub(crate) fn mask_json(json: &str) -> Option<String> {
    let json = json.as_bytes();
    let mut plain = Vec::with_capacity(json.len());
    let mut at = 0;
    while at < json.len() {
        let (byte, written_len) = read_one(&json[at..])?;
        plain.push(byte);
        at += written_len;
    }
    if !mask_in_place(&mut plain) {
        return String::from_utf8(json.to_vec()).ok();
    }

    let mut masked = Vec::with_capacity(json.len());
    let mut is_in_string = false;
    let mut at = 0;
    for fake in plain {
        let (byte, written_len) = read_one(&json[at..])?;
        if byte == JSON_QUOTE {
            is_in_string = !is_in_string;
        }
        if is_in_string && fake != byte {
            masked.push(fake);
        } else if fake != byte && byte.is_ascii_digit() {
            // A number can't start with zeros.
            masked.push(b'1');
        } else {
            masked.extend(&json[at..at + written_len]);
        }
        at += written_len;
    }
    String::from_utf8(masked).ok()
}

/// The byte that the start of `json` stands for, and how many bytes spell it.
fn read_one(json: &[u8]) -> Option<(u8, usize)> {
    match json {
        [b'"', ..] => Some((JSON_QUOTE, 1)),
        [b'\\', b'u', rest @ ..] => {
            let digits = str::from_utf8(rest.get(..4)?).ok()?;
            let code = u16::from_str_radix(digits, 16).ok()?;
            let ascii = u8::try_from(code).ok().filter(u8::is_ascii);
            Some((ascii.unwrap_or(OTHER_LETTER), 6))
        }
        [b'\\', letter, ..] => {
            let byte = match letter {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'b' => 0x08,
                b'f' => 0x0C,
                b'"' | b'\\' | b'/' => *letter,
                _ => return None,
            };
            Some((byte, 2))
        }
        [b'\\'] | [] => None,
        [byte, ..] => Some((*byte, 1)),
    }
}
