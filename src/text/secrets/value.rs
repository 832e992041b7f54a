//! Reads the value that stands in a credential's place, and judges whether it is one.

use std::ops::Range;

use super::bytes::{
    JSON_QUOTE, byte_at, contains, ends_with, has_digit, has_lower, has_upper, is_name_byte,
    is_one_of, is_quote, runs,
};
use super::names::Kind;
use super::{prefixes, randomness, tokens};

/// A longer value is left to the search for random tokens. The limit keeps the scan linear.
const MAX_LEN: usize = 1024;

/// Parts of what people write where a secret is yet to go.
const PLACEHOLDERS: [&str; 10] = [
    "your",
    "example",
    "placeholder",
    "changeme",
    "change-me",
    "change_me",
    "replace",
    "redacted",
    "...",
    "***",
];

/// Types and settings that follow `password:` in code and in schemas.
const KEYWORDS: [&str; 18] = [
    "string",
    "text",
    "bytes",
    "boolean",
    "number",
    "object",
    "unknown",
    "undefined",
    "null",
    "none",
    "true",
    "false",
    "required",
    "optional",
    "include",
    "inherit",
    "hidden",
    "missing",
];

/// A value in the text, without its quotes.
#[derive(Debug, Clone)]
pub(crate) struct Value {
    pub range: Range<usize>,
    pub quote: Option<u8>,
}

/// How sure it is that a value is data and not a name in a program or a word in a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    /// A shell's variable or flag, or a field of a tool's input. It can be several words.
    Argument,
    /// A string in code, or a word alone in a configuration file.
    Literal,
    /// It could be either.
    Unclear,
    /// A name would stand here in code, as in `f(token, 1)`.
    Expression,
}

/// The value that starts at `start`, quoted or not.
pub(crate) fn read(text: &[u8], start: usize) -> Option<Value> {
    let opening = start + usize::from(byte_at(text, start) == b'\\');
    let quote = byte_at(text, opening);
    if is_quote(quote) {
        let range = read_quoted(text, opening + 1, quote)?;
        let quote = Some(quote);
        return Some(Value { range, quote });
    }
    let range = read_bare(text, start)?;
    Some(Value { range, quote: None })
}

fn read_quoted(text: &[u8], start: usize, quote: u8) -> Option<Range<usize>> {
    // In `echo "password: " && reboot` the quote closes a string, and what follows is no value.
    if b" ;|&,)]}>+:.".contains(&byte_at(text, start)) {
        return None;
    }
    let ends = |&byte: &u8| byte == quote || byte == b'\n' || byte == JSON_QUOTE;
    let end = start + text[start..].iter().take(MAX_LEN).position(ends)?;
    let is_escaped = text[start..end].ends_with(b"\\");
    (text[end] == quote).then_some(start..end - usize::from(is_escaped))
}

fn read_bare(text: &[u8], start: usize) -> Option<Range<usize>> {
    let mut end = start;
    while end - start < MAX_LEN {
        let byte = byte_at(text, end);
        let next = byte_at(text, end + 1);
        if byte == b'\\' && next.is_ascii_punctuation() && !is_quote(next) {
            end += 2;
        } else if byte <= b' ' || is_quote(byte) || b"`\\&|;,<>(){}[]".contains(&byte) {
            return Some(start..end);
        } else {
            end += 1;
        }
    }
    None
}

pub(crate) fn is_secret(value: &[u8], kind: Kind, setting: Setting) -> bool {
    if value.len() < 4 || is_computed(value) || is_placeholder(value) {
        return false;
    }
    if value.contains(&b' ') {
        return kind == Kind::Password && setting == Setting::Argument && is_phrase(value);
    }
    if contains(value, "://") {
        return false;
    }
    if is_hexadecimal(value) {
        return true;
    }
    let is_random = tokens::holds_random(value) || randomness::is_jumbled(value);
    if is_location(value) {
        // The search for random tokens takes the random part, and leaves the rest of a path.
        return is_random && value.starts_with(b"/") && !value.contains(&b'.');
    }
    match (kind, setting) {
        _ if is_random => true,
        (Kind::Key, _) | (_, Setting::Expression) => false,
        (Kind::Password, Setting::Argument | Setting::Literal) => !is_name_of_secret(value),
        (Kind::Token, Setting::Argument | Setting::Literal) => {
            value.len() >= 6 && is_more_than_words(value)
        }
        (_, Setting::Unclear) => {
            value.len() >= 6 && is_more_than_words(value) && !is_name_of_secret(value)
        }
    }
}

/// Whether a shell or a template fills it in. A guard must see what is read or run.
pub(crate) fn is_computed(value: &[u8]) -> bool {
    let is_reference = match value {
        [b'$', next, ..] => !next.is_ascii_digit() || value.len() == 2,
        [b'%' | b'<' | b'{' | b'[' | b'(' | b'-' | b'*', ..] => !tokens::holds_random(value),
        _ => false,
    };
    let marks = ["$(", "${", "`", "{{", "#{", "<("];
    is_reference || marks.iter().any(|mark| contains(value, mark))
}

fn is_placeholder(value: &[u8]) -> bool {
    let is_described = PLACEHOLDERS.iter().any(|part| contains(value, part));
    is_one_of(value, &KEYWORDS) || is_described && !tokens::holds_random(value)
}

/// Whether it is several words, of which none is a flag, a path or a host.
fn is_phrase(value: &[u8]) -> bool {
    let mut words = value.split(|&byte| byte == b' ');
    words.all(|word| !is_computed(word) && !is_location(word))
}

/// A hash or a UUID is no secret by itself, but it is one in a secret's place.
fn is_hexadecimal(value: &[u8]) -> bool {
    let digits = value.strip_prefix(b"0x").unwrap_or(value);
    let belongs = |byte: &u8| byte.is_ascii_hexdigit() || *byte == b'-';
    digits.len() >= 20 && digits.iter().all(belongs)
}

pub(crate) fn is_uuid(value: &[u8]) -> bool {
    let parts = value.split(|&byte| byte == b'-');
    is_hexadecimal(value) && parts.map(<[u8]>::len).eq([8, 4, 4, 4, 12])
}

/// Whether it names a file, a host or a field, as `~/.ssh/id`, `example.com` and `form.password` do.
fn is_location(value: &[u8]) -> bool {
    let is_plain = |byte: &u8| is_name_byte(*byte) || b"/.~:=@,*+".contains(byte);
    if !value.iter().all(is_plain) {
        return false;
    }
    if value.contains(&b'/') {
        let is_base64 = !value.starts_with(b"/") && !value.contains(&b'.') && has_upper(value);
        return !(is_base64 && tokens::holds_random(value));
    }
    let Some(dot) = value.iter().rposition(|&byte| byte == b'.') else {
        return value == b"~";
    };
    let last = &value[dot + 1..];
    let is_address_or_number = !has_lower(value) && !has_upper(value);
    is_address_or_number || !last.is_empty() && !has_digit(last) && !tokens::holds_random(value)
}

/// Whether it is a name for a secret, such as `new_password` or `API_KEY`, and not the secret.
fn is_name_of_secret(value: &[u8]) -> bool {
    let names = ["password", "passwd", "secret", "token", "key"];
    let is_joined = value.contains(&b'_') || value.contains(&b'-') || has_upper(value);
    let ends_in_name = names.iter().any(|name| ends_with(value, name));
    let is_name = value.iter().all(|&byte| is_name_byte(byte));
    let unnumbered = value.strip_suffix(b"2").unwrap_or(value);
    is_one_of(unnumbered, &names) || is_name && is_joined && ends_in_name
}

/// Whether it has both cases and a digit, or some part mixes letters with digits or signs. `utf-8` and
/// `read_write` do neither.
fn is_more_than_words(value: &[u8]) -> bool {
    if has_upper(value) && has_lower(value) && has_digit(value) {
        return true;
    }
    let mut parts = value.split(|byte| b"-_:.".contains(byte));
    parts.any(|part| {
        let has_letter = has_lower(part) || has_upper(part);
        let has_sign = part.iter().any(|byte| b"!@#$%^&*+".contains(byte));
        part.len() >= 5 && has_letter && (has_digit(part) || has_sign)
    })
}

/// Adds the parts of a secret value that are to be masked.
pub(crate) fn hide(text: &[u8], value: Range<usize>, secrets: &mut Vec<Range<usize>>) {
    let start = match prefixes::body_after_prefix(text, value.start) {
        Some(body) => body.start.min(value.end),
        None => value.start,
    };
    let value = &text[start..value.end];
    for part in runs(value, |byte| !b"$;|&".contains(&byte)) {
        // Quotes can be misread. What might be a variable or a second command therefore stays.
        let may_be_code = part.start > 0 && is_code(&value[part.clone()]);
        if !may_be_code {
            secrets.push(start + part.start..start + part.end);
        }
    }
}

fn is_code(part: &[u8]) -> bool {
    let is_variable = has_upper(part) && !has_lower(part);
    let is_command = !has_upper(part) && (!has_digit(part) || part.contains(&b' '));
    (is_variable || is_command) && !tokens::holds_random(part)
}
