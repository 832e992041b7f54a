//! Python's `json.dumps(json.loads(text), indent=1, ensure_ascii=False)`, straight from the text.
//!
//! States hold a call's input in this spelling, and recordings are filed by state, so it must never
//! change. A parser has checked the text before, so all that is left is to lay its tokens out again.

use std::ops::Range;

use indexmap::IndexMap;

use crate::error::{Error, Result};

const MAX_NESTING: usize = 128;
/// Python refuses a longer integer.
const MAX_DIGITS: usize = 4300;
/// Up to this many keys are compared pair by pair in search of a repeat.
const FEW_MEMBERS: usize = 8;

/// Appends `json`, which must be valid, to `out` as Python would print it.
pub fn write_python_json(json: &str, out: &mut String) -> Result<()> {
    out.push_str(PythonPrinter::default().print(json)?);
    Ok(())
}

/// Prints one value after another, in the same memory.
#[derive(Debug, Default)]
pub struct PythonPrinter {
    out: String,
    /// The members of the objects that are still open, outermost first.
    members: Vec<Member>,
}

/// Where one `"key": value` stands in the output.
#[derive(Debug)]
struct Member {
    key: Range<usize>,
    value: Range<usize>,
}

impl PythonPrinter {
    /// `json`, which must be valid, as Python would print it.
    pub fn print(&mut self, json: &str) -> Result<&str> {
        self.out.clear();
        self.members.clear();
        self.value(skip_separators(json), 0)?;
        Ok(&self.out)
    }

    /// Prints the value that `json` starts with. Like the next methods, it returns the text after it.
    fn value<'a>(&mut self, json: &'a str, depth: usize) -> Result<&'a str> {
        match json.as_bytes().first() {
            Some(b'"') => self.string(json),
            Some(b'{' | b'[') if depth == MAX_NESTING => Err(Error::input(format!(
                "the call's JSON nests deeper than the limit of {MAX_NESTING}"
            ))),
            Some(b'{') => self.object(json, depth),
            Some(b'[') => self.array(json, depth),
            _ => self.scalar(json),
        }
    }

    fn array<'a>(&mut self, json: &'a str, depth: usize) -> Result<&'a str> {
        self.out.push('[');
        let content_start = self.out.len();
        let mut rest = skip_separators(&json[1..]);
        while !rest.starts_with(']') {
            self.start_item(content_start, depth + 1);
            rest = skip_separators(self.value(rest, depth + 1)?);
        }
        self.close(']', content_start, depth);
        Ok(&rest[1..])
    }

    fn object<'a>(&mut self, json: &'a str, depth: usize) -> Result<&'a str> {
        self.out.push('{');
        let content_start = self.out.len();
        let first_member = self.members.len();
        let mut rest = skip_separators(&json[1..]);
        while !rest.starts_with('}') {
            self.start_item(content_start, depth + 1);
            let key_start = self.out.len();
            rest = skip_separators(self.string(rest)?);
            self.out.push_str(": ");
            let value_start = self.out.len();
            rest = skip_separators(self.value(rest, depth + 1)?);
            self.members.push(Member {
                key: key_start..value_start,
                value: value_start..self.out.len(),
            });
        }
        if self.may_repeat_a_key(first_member) {
            self.merge_repeated_keys(first_member, content_start, depth);
        }
        self.members.truncate(first_member);
        self.close('}', content_start, depth);
        Ok(&rest[1..])
    }

    /// Copies a string. Of its escapes, Python spells only `\/` and `\uXXXX` otherwise.
    fn string<'a>(&mut self, json: &'a str) -> Result<&'a str> {
        if !json.starts_with('"') {
            return Err(not_json());
        }
        let bytes = json.as_bytes();
        let mut copied = 0;
        let mut position = 1;
        loop {
            position += memchr::memchr2(b'"', b'\\', &bytes[position..]).ok_or_else(not_json)?;
            match bytes[position..] {
                [b'"', ..] => break,
                [b'\\', b'u' | b'/', ..] => {
                    self.out.push_str(&json[copied..position]);
                    position += respell_escape(&json[position..], &mut self.out)?;
                    copied = position;
                }
                [b'\\', _, ..] => position += 2,
                _ => return Err(not_json()),
            }
        }
        self.out.push_str(&json[copied..=position]);
        Ok(&json[position + 1..])
    }

    /// A number, `true`, `false` or `null`.
    fn scalar<'a>(&mut self, json: &'a str) -> Result<&'a str> {
        let is_part =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.');
        let (token, rest) = json.split_at(json.bytes().take_while(is_part).count());
        let digits = token.strip_prefix('-').unwrap_or(token);
        match token {
            "" => return Err(not_json()),
            "true" | "false" | "null" => self.out.push_str(token),
            "-0" => self.out.push('0'),
            _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                write_float(token.parse().map_err(|_| not_json())?, &mut self.out);
            }
            _ if digits.len() > MAX_DIGITS => {
                return Err(Error::input(format!(
                    "a number in the call is over the limit of {MAX_DIGITS} digits"
                )));
            }
            _ => self.out.push_str(token),
        }
        Ok(rest)
    }

    fn start_item(&mut self, content_start: usize, depth: usize) {
        if self.out.len() > content_start {
            self.out.push(',');
        }
        self.start_line(depth);
    }

    fn close(&mut self, bracket: char, content_start: usize, depth: usize) {
        if self.out.len() > content_start {
            self.start_line(depth);
        }
        self.out.push(bracket);
    }

    fn start_line(&mut self, depth: usize) {
        self.out.push('\n');
        for _ in 0..depth {
            self.out.push(' ');
        }
    }

    fn may_repeat_a_key(&self, first_member: usize) -> bool {
        let members = &self.members[first_member..];
        if members.len() > FEW_MEMBERS {
            return true;
        }
        let key = |member: &Member| &self.out.as_bytes()[member.key.clone()];
        for (index, member) in members.iter().enumerate() {
            if members[..index]
                .iter()
                .any(|earlier| key(earlier) == key(member))
            {
                return true;
            }
        }
        false
    }

    /// Prints an object's content again. A repeated key keeps its first place and its last value.
    fn merge_repeated_keys(&mut self, first_member: usize, content_start: usize, depth: usize) {
        let content = self.out.split_off(content_start);
        let text =
            |range: &Range<usize>| &content[range.start - content_start..range.end - content_start];
        let mut merged = IndexMap::new();
        for member in &self.members[first_member..] {
            merged.insert(text(&member.key), text(&member.value));
        }
        for (key, value) in merged {
            self.start_item(content_start, depth + 1);
            self.out.push_str(key);
            self.out.push_str(value);
        }
    }
}

/// In valid JSON, commas and colons say nothing that the brackets don't.
fn skip_separators(json: &str) -> &str {
    let is_separator = |byte: &u8| matches!(byte, b' ' | b',' | b':' | b'\n' | b'\r' | b'\t');
    &json[json.bytes().take_while(is_separator).count()..]
}

fn not_json() -> Error {
    Error::input("the call's input is not valid JSON")
}

/// Prints the `\/` or `\uXXXX` that `json` starts with, and returns how many bytes that took.
fn respell_escape(json: &str, out: &mut String) -> Result<usize> {
    const ESCAPE_BYTES: usize = "\\uXXXX".len();

    if json.starts_with("\\/") {
        out.push('/');
        return Ok(2);
    }
    let first = escaped_unit(json).ok_or_else(not_json)?;
    let second = escaped_unit(&json[ESCAPE_BYTES..]);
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
    Ok(ESCAPE_BYTES * character.map_or(1, char::len_utf16))
}

/// The UTF-16 unit of the `\uXXXX` that `json` starts with, if it does.
fn escaped_unit(json: &str) -> Option<u16> {
    let digits = json.strip_prefix("\\u")?.get(..4)?;
    u16::from_str_radix(digits, 16).ok()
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

#[cfg(test)]
mod tests;
