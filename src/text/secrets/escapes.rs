//! Masks credentials in text that is quoted inside other text, and leaves every escape as written.
//!
//! The text is scanned with its escapes undone, so that a value is read beside its name and its quotes.

use memchr::memmem;

use super::bytes::JSON_QUOTE;
use super::mask_in_place;

/// Stands for an escaped character outside ASCII, or for half a surrogate pair.
const OTHER_LETTER: u8 = 0x80;

/// How a shell spells a quote or a backslash inside quotes.
const SHELL_ESCAPES: [(&str, u8); 4] = [
    (r"'\''", b'\''),
    (r#"'"'"'"#, b'\''),
    (r#"\""#, b'"'),
    (r"\\", b'\\'),
];

/// How many shells may hand a command on, one to the next. The limit keeps the scan linear.
const MAX_SHELLS: usize = 4;

/// Masks what shows only once the quoting of `bash -c`, `ssh` and their like is undone.
pub(super) fn mask_nested(text: &mut [u8]) -> bool {
    mask_within_shells(text, MAX_SHELLS)
}

fn mask_within_shells(text: &mut [u8], shells: usize) -> bool {
    let is_used = |(spelling, _): &(&str, u8)| memmem::find(text, spelling.as_bytes()).is_some();
    if shells == 0 || !SHELL_ESCAPES.iter().any(is_used) {
        return false;
    }
    let mut plain = Vec::with_capacity(text.len());
    let mut at = 0;
    while at < text.len() {
        let (byte, written_len) = read_from_shell(&text[at..]);
        plain.push(byte);
        at += written_len;
    }
    let has_changed = super::mask_once(&mut plain) | mask_within_shells(&mut plain, shells - 1);
    // Only letters and digits change, and each of those spells itself.
    let mut at = 0;
    for fake in plain {
        let (byte, written_len) = read_from_shell(&text[at..]);
        if fake != byte {
            text[at] = fake;
        }
        at += written_len;
    }
    has_changed
}

/// The byte that the start of `text` stands for, and how many bytes spell it.
fn read_from_shell(text: &[u8]) -> (u8, usize) {
    for (spelling, byte) in SHELL_ESCAPES {
        if text.starts_with(spelling.as_bytes()) {
            return (byte, spelling.len());
        }
    }
    (text[0], 1)
}

/// Returns `None` if the text has an escape that JSON does not allow.
pub(crate) fn mask_json(json: &str) -> Option<String> {
    let json = json.as_bytes();
    let mut plain = Vec::with_capacity(json.len());
    let mut at = 0;
    while at < json.len() {
        let (byte, written_len) = read_from_json(&json[at..])?;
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
        let (byte, written_len) = read_from_json(&json[at..])?;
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
fn read_from_json(json: &[u8]) -> Option<(u8, usize)> {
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
