//! Python's `json.dumps(json.loads(text), indent=1, ensure_ascii=False)`, straight from the text.

use std::fmt::Write;
use std::ops::Range;

use indexmap::IndexMap;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::JsonText;
use crate::error::{Error, Result};

const MAX_NESTING: usize = 128;

/// Appends `json`, which must be valid, to `out` as Python would print it.
pub fn write_python_json(json: &str, out: &mut String) -> Result<()> {
    let json = JsonText::new(json);
    print_next_value(&json, &mut json.parser(), out).map_err(|cause| past_limit(&cause))
}

/// Like [`write_python_json`], for the value that a parser of `json` has come to. It checks the value too.
pub fn print_next_value(
    json: &JsonText<'_>,
    parser: &mut Jiter<'_>,
    out: &mut String,
) -> Result<(), JiterError> {
    Printer { json, parser, out }.value(0)
}

/// Why valid JSON was refused.
pub fn past_limit(cause: &JiterError) -> Error {
    Error::input(match cause.error_type {
        TOO_DEEP => format!("the call's JSON nests deeper than the limit of {MAX_NESTING}"),
        _ => "a number in the call is over the limit of 4300 digits".into(),
    })
}

const TOO_DEEP: JiterErrorType = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);

struct Printer<'a, 'j> {
    json: &'a JsonText<'a>,
    parser: &'a mut Jiter<'j>,
    out: &'a mut String,
}

impl Printer<'_, '_> {
    fn value(&mut self, depth: usize) -> Result<(), JiterError> {
        let (kind, start) = (self.parser.peek()?, self.parser.current_index());
        match kind {
            Peek::Object | Peek::Array if depth == MAX_NESTING => {
                return Err(JiterError {
                    error_type: TOO_DEEP,
                    index: start,
                });
            }
            Peek::Object => self.object(depth)?,
            Peek::Array => self.array(depth)?,
            Peek::String => {
                let written = self.json.quoted(self.parser.known_bytes()?);
                self.string(written);
            }
            _ => {
                self.parser.known_skip(kind)?;
                write_scalar(
                    &self.json.text[start..self.parser.current_index()],
                    self.out,
                );
            }
        }
        Ok(())
    }

    fn start_line(&mut self, comma: bool, depth: usize) {
        if comma {
            self.out.push(',');
        }
        self.out.push('\n');
        (0..depth).for_each(|_| self.out.push(' '));
    }

    fn close(&mut self, bracket: char, start: usize, depth: usize) {
        if self.out.len() > start {
            self.start_line(false, depth);
        }
        self.out.push(bracket);
    }

    fn array(&mut self, depth: usize) -> Result<(), JiterError> {
        self.out.push('[');
        let (start, mut next) = (self.out.len(), self.parser.known_array()?);
        while next.is_some() {
            self.start_line(self.out.len() > start, depth + 1);
            self.value(depth + 1)?;
            next = self.parser.array_step()?;
        }
        self.close(']', start, depth);
        Ok(())
    }

    fn object(&mut self, depth: usize) -> Result<(), JiterError> {
        self.out.push('{');
        let (start, json, mut members) = (self.out.len(), self.json, Members::new());
        let with_quotes = |key: &[u8]| json.quoted(key);
        let mut next = self.parser.next_object_bytes()?.map(with_quotes);
        while let Some(written_key) = next {
            self.start_line(self.out.len() > start, depth + 1);
            let key_start = self.out.len();
            self.string(written_key);
            self.out.push_str(": ");
            let key = key_start..self.out.len();
            self.value(depth + 1)?;
            members.push(Member {
                key,
                end: self.out.len(),
            });
            next = self.parser.next_key_bytes()?.map(with_quotes);
        }
        if self.may_repeat_a_key(&members) {
            self.merge_repeated_keys(&members, start, depth);
        }
        self.close('}', start, depth);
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
        let entry = |member: &Member| {
            (
                text(member.key.start, member.key.end),
                text(member.key.end, member.end),
            )
        };
        let merged: IndexMap<&str, &str> = members.iter().map(entry).collect();
        for (key, value) in merged {
            self.start_line(self.out.len() > start, depth + 1);
            self.out.extend([key, value]);
        }
    }

    fn string(&mut self, written: &str) {
        if self.json.has_optional_escapes {
            write_respelled(written, self.out)
        } else {
            self.out.push_str(written)
        }
    }
}

/// Copies a string, with each `\/` and `\uXXXX` spelled as Python spells that character.
fn write_respelled(mut rest: &str, out: &mut String) {
    while let Some(escape) = rest.find('\\') {
        out.push_str(&rest[..escape]);
        rest = &rest[escape..];
        let unit =
            |at: usize| u16::from_str_radix(rest.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
        let Some(first) = unit(0) else {
            out.push_str(if rest.starts_with("\\/") {
                "/"
            } else {
                &rest[..2]
            });
            rest = &rest[2..];
            continue;
        };
        let decoded = char::decode_utf16([first].into_iter().chain(unit(6)))
            .next()
            .and_then(Result::ok);
        match decoded {
            Some('"') => out.push_str("\\\""),
            Some('\\') => out.push_str("\\\\"),
            Some('\n') => out.push_str("\\n"),
            Some('\r') => out.push_str("\\r"),
            Some('\t') => out.push_str("\\t"),
            Some('\x08') => out.push_str("\\b"),
            Some('\x0c') => out.push_str("\\f"),
            Some(character @ ' '..) => out.push(character),
            // Half a surrogate pair has no UTF-8 form, so it stays escaped like a control character.
            _ => _ = write!(out, "\\u{first:04x}"),
        }
        rest = &rest[6 * decoded.map_or(1, char::len_utf16)..];
    }
    out.push_str(rest);
}

fn write_scalar(token: &str, out: &mut String) {
    match token
        .contains(['.', 'e', 'E'])
        .then(|| token.parse().ok())
        .flatten()
    {
        Some(float) => write_float(float, out),
        None => out.push_str(if token == "-0" { "0" } else { token }),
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
        (None, Some(digits)) if digits.len() > 1 => {
            (format!("{}.{}", &digits[..1], &digits[1..]), -5)
        }
        (None, digits) => (digits.unwrap_or(shortest).to_owned(), -5),
    };
    _ = write!(out, "{mantissa}e{exponent:+03}");
}
