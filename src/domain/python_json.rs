//! Python's `json.dumps(json.loads(text), indent=1, ensure_ascii=False)`, straight from the text.

use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;

pub const MAX_NESTING: usize = 128;

/// The input nests deeper than [`MAX_NESTING`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TooDeep;

/// Appends `json`, which must be valid, to `out` as Python would print it.
pub fn write_python_json(json: &str, out: &mut String) -> Result<(), TooDeep> {
    Printer { rest: json, out }.value(0)
}

struct Printer<'a> {
    rest: &'a str,
    out: &'a mut String,
}

impl<'a> Printer<'a> {
    /// The first byte of the next token. The text is valid, so separators need no checking.
    fn peek(&mut self) -> Option<u8> {
        let is_filler = |byte: u8| matches!(byte, b' ' | b'\t' | b'\n' | b'\r' | b',' | b':');
        let start = self.rest.bytes().position(|byte| !is_filler(byte))?;
        self.rest = &self.rest[start..];
        self.rest.bytes().next()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }

    fn copy(&mut self, length: usize) {
        let taken = self.take(length);
        self.out.push_str(taken);
    }

    fn value(&mut self, depth: usize) -> Result<(), TooDeep> {
        match self.peek() {
            Some(b'{' | b'[') if depth == MAX_NESTING => return Err(TooDeep),
            Some(open @ (b'{' | b'[')) => self.container(open == b'{', depth)?,
            Some(b'"') => self.string(),
            _ => self.scalar(),
        }
        Ok(())
    }

    fn start_line(&mut self, comma: bool, depth: usize) {
        self.out.push_str(if comma { ",\n" } else { "\n" });
        self.out.extend(std::iter::repeat_n(' ', depth));
    }

    fn container(&mut self, is_object: bool, depth: usize) -> Result<(), TooDeep> {
        self.copy(1);
        let start = self.out.len();
        let mut members = Members::new();
        while !matches!(self.peek(), None | Some(b'}' | b']')) {
            self.start_line(self.out.len() > start, depth + 1);
            let key_start = self.out.len();
            if is_object {
                self.string();
                self.out.push_str(": ");
            }
            let key = key_start..self.out.len();
            self.value(depth + 1)?;
            if is_object {
                members.push(Member { key, end: self.out.len() });
            }
        }
        if self.may_repeat_a_key(&members) {
            self.merge_repeated_keys(&members, start, depth);
        }
        if self.out.len() > start {
            self.start_line(false, depth);
        }
        self.copy(1);
        Ok(())
    }

    fn may_repeat_a_key(&self, members: &[Member]) -> bool {
        let key = |index: usize| &self.out.as_bytes()[members[index].key.clone()];
        members.len() > FEW_MEMBERS || (1..members.len()).any(|a| (0..a).any(|b| key(a) == key(b)))
    }

    /// A repeated key keeps its first place and its last value.
    fn merge_repeated_keys(&mut self, members: &[Member], start: usize, depth: usize) {
        let printed = self.out.split_off(start);
        let text = |from: usize, to: usize| &printed[from - start..to - start];
        let entry =
            |member: &Member| (text(member.key.start, member.key.end), text(member.key.end, member.end));
        let merged: IndexMap<&str, &str> = members.iter().map(entry).collect();
        for (key, value) in merged {
            self.start_line(self.out.len() > start, depth + 1);
            self.out.extend([key, value]);
        }
    }

    fn string(&mut self) {
        self.copy(1);
        let mut plain = 0;
        while let Some(found) =
            self.rest.as_bytes().get(plain..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest))
        {
            plain += found;
            match self.rest.as_bytes()[plain..] {
                [b'"', ..] => return self.copy(plain + 1),
                [_, b'u' | b'/', ..] => {
                    self.copy(std::mem::take(&mut plain));
                    self.needless_escape();
                }
                _ => plain += 2,
            }
        }
    }

    /// Rewrites `\/` or `\uXXXX` the way Python spells that character.
    fn needless_escape(&mut self) {
        let unit = |at: usize| u16::from_str_radix(self.rest.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        let Some(first) = unit(0) else {
            self.take(2);
            return self.out.push('/');
        };
        let decoded = char::decode_utf16([first].into_iter().chain(unit(6))).next().and_then(Result::ok);
        self.take(6 * decoded.map_or(1, char::len_utf16));
        match decoded {
            Some('"') => self.out.push_str("\\\""),
            Some('\\') => self.out.push_str("\\\\"),
            Some('\n') => self.out.push_str("\\n"),
            Some('\r') => self.out.push_str("\\r"),
            Some('\t') => self.out.push_str("\\t"),
            Some('\x08') => self.out.push_str("\\b"),
            Some('\x0c') => self.out.push_str("\\f"),
            Some(character @ ' '..) => self.out.push(character),
            // Half a surrogate pair has no UTF-8 form, so it stays escaped like a control character.
            _ => _ = write!(self.out, "\\u{first:04x}"),
        }
    }

    fn scalar(&mut self) {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        let token = self.take(self.rest.bytes().take_while(|&byte| is_part(byte)).count().max(1));
        let is_float = token.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        match is_float.then(|| token.parse().ok()).flatten() {
            Some(float) => write_float(float, self.out),
            None => self.out.push_str(if token == "-0" { "0" } else { token }),
        }
    }
}

/// Where one `"key": value` stands in the output.
struct Member {
    key: Range<usize>,
    end: usize,
}

const FEW_MEMBERS: usize = 8;
type Members = smallvec::SmallVec<[Member; FEW_MEMBERS]>;

/// Python's `repr`: the shortest digits, with an exponent below 1e-4 and from 1e16.
fn write_float(float: f64, out: &mut String) {
    if float.is_sign_negative() {
        out.push('-');
    }
    if float.is_infinite() {
        return out.push_str("Infinity");
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format_finite(float.abs());
    if float == 0.0 || (1e-4..1e16).contains(&float.abs()) {
        return out.push_str(shortest);
    }
    let (mantissa, exponent) = match (shortest.split_once('e'), shortest.strip_prefix("0.0000")) {
        (Some((mantissa, exponent)), _) => (mantissa.to_owned(), exponent.parse().unwrap_or(0)),
        (None, Some(digits)) if digits.len() > 1 => (format!("{}.{}", &digits[..1], &digits[1..]), -5),
        (None, digits) => (digits.unwrap_or(shortest).to_owned(), -5),
    };
    _ = write!(out, "{mantissa}e{exponent:+03}");
}
