//! How Python spells a string and a number. Each function takes one valid token.

/// How many bytes `\uXXXX` takes.
const ESCAPE_BYTES: usize = 6;

/// Whether `json` may have an escape that Python spells otherwise. It keeps all but these two.
pub(crate) fn may_need_respelling(json: &str) -> bool {
    let Some(first_escape) = memchr::memchr(b'\\', json.as_bytes()) else {
        return false;
    };
    let rest = &json[first_escape..];
    rest.contains("\\u") || rest.contains("\\/")
}

/// Copies a string, with each `\/` and `\uXXXX` spelled as Python spells that character.
pub(crate) fn write_string(mut rest: &str, out: &mut String) {
    while let Some(backslash) = rest.find('\\') {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let mut length = 2;
        if let Some(unit) = escaped_unit(rest) {
            length = write_escaped(unit, escaped_unit(&rest[ESCAPE_BYTES..]), out);
        } else if rest.starts_with("\\/") {
            out.push('/');
        } else {
            out.push_str(&rest[..length]);
        }
        rest = &rest[length..];
    }
    out.push_str(rest);
}

/// The UTF-16 unit of the `\uXXXX` that `json` starts with, if it does.
fn escaped_unit(json: &str) -> Option<u16> {
    let digits = json.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok()
}

/// Writes the character that starts with the unit `first`, and returns how long its escapes were.
fn write_escaped(first: u16, second: Option<u16>, out: &mut String) -> usize {
    let units = [first].into_iter().chain(second);
    let character = char::decode_utf16(units).next().and_then(Result::ok);
    match character {
        Some('"') => out.push_str("\\\""),
        Some('\\') => out.push_str("\\\\"),
        Some('\n') => out.push_str("\\n"),
        Some('\r') => out.push_str("\\r"),
        Some('\t') => out.push_str("\\t"),
        Some('\x08') => out.push_str("\\b"),
        Some('\x0c') => out.push_str("\\f"),
        Some(character) if character >= ' ' => out.push(character),
        // Half a surrogate pair has no UTF-8 form, so it stays escaped like a control character.
        _ => out.push_str(&format!("\\u{first:04x}")),
    }
    ESCAPE_BYTES * character.map_or(1, char::len_utf16)
}

/// An integer keeps its digits, however many. Any other number is a float.
pub(crate) fn write_number(token: &str, out: &mut String) {
    let is_float = token.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
    if is_float && let Ok(float) = token.parse() {
        write_float(float, out);
    } else if token == "-0" {
        out.push('0');
    } else {
        out.push_str(token);
    }
}

/// Python's `repr`: the shortest digits, with an exponent below 1e-4 and from 1e16.
fn write_float(float: f64, out: &mut String) {
    if float.is_sign_negative() {
        out.push('-');
    }
    if float.is_infinite() {
        out.push_str("Infinity");
        return;
    }
    // Rust's own formatting picks other digits than Python's when two are equally short.
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(float.abs());
    if let Some((mantissa, exponent)) = shortest.split_once('e') {
        let exponent: i32 = exponent.parse().expect("an exponent is an integer");
        out.push_str(&format!("{mantissa}e{exponent:+03}"));
    } else if let Some(digits) = shortest.strip_prefix("0.0000") {
        // zmij only starts to use an exponent below 1e-5.
        let (first, others) = digits.split_at(1);
        let point = if others.is_empty() { "" } else { "." };
        out.push_str(&format!("{first}{point}{others}e-05"));
    } else {
        out.push_str(shortest);
    }
}
