//! Python's `json.dumps(json.loads(text), indent=1, ensure_ascii=False)`, straight from the text.
//!
//! States hold a call's input in this spelling, and recordings are filed by state, so it must never
//! change. serde_json can't give it: it loses long integers and refuses half a surrogate pair.

#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use indexmap::IndexMap;
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use crate::error::{Error, Result};

const MAX_NESTING: usize = 128;
const TOO_DEEP: JiterErrorType = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
const TOO_LONG: JiterErrorType = JiterErrorType::JsonError(JsonErrorType::NumberOutOfRange);
/// Up to this many keys are compared pair by pair in search of a repeat.
const FEW_MEMBERS: usize = 8;

/// Appends `json` to `out` as Python would print it.
pub(crate) fn write_python_json(json: &str, out: &mut String) -> Result<()> {
    out.push_str(PythonPrinter::default().print(json)?);
    Ok(())
}

/// Prints one value after another, in the same memory.
#[derive(Debug, Default)]
pub(crate) struct PythonPrinter {
    out: String,
    /// The members of the objects that are still open, outermost first.
    members: Vec<Member>,
    respells_strings: bool,
}

/// Where one `"key": value` stands in the output.
#[derive(Debug)]
struct Member {
    key: Range<usize>,
    value: Range<usize>,
}

impl PythonPrinter {
    /// `json` as Python would print it.
    pub(crate) fn print(&mut self, json: &str) -> Result<&str> {
        if self
            .print_next(json, &mut Jiter::new(json.as_bytes()))
            .is_err()
        {
            // Python reads half a surrogate pair, and transcripts hold some. The parser does not, so
            // it is shown other escapes in their place. What is printed still comes from `json`.
            let stand_in = json.replace("\\ud", "\\ue").replace("\\uD", "\\ue");
            self.print_next(json, &mut Jiter::new(stand_in.as_bytes()))
                .map_err(refusal)?;
        }
        Ok(&self.out)
    }

    /// Checks and prints the value that `parser` has come to in `json`.
    pub(super) fn print_next(
        &mut self,
        json: &str,
        parser: &mut Jiter<'_>,
    ) -> Result<(), JiterError> {
        self.out.clear();
        self.members.clear();
        self.respells_strings = tokens::may_need_respelling(&json[parser.current_index()..]);
        self.value(json, parser, 0)
    }

    /// What was printed last.
    pub(crate) fn printed(&self) -> &str {
        &self.out
    }

    fn value(
        &mut self,
        json: &str,
        parser: &mut Jiter<'_>,
        depth: usize,
    ) -> Result<(), JiterError> {
        let kind = parser.peek()?;
        let start = parser.current_index();
        match kind {
            Peek::Object | Peek::Array if depth == MAX_NESTING => {
                return Err(JiterError {
                    error_type: TOO_DEEP,
                    index: start,
                });
            }
            Peek::Object => self.object(json, parser, depth)?,
            Peek::Array => self.array(json, parser, depth)?,
            Peek::String => {
                parser.known_bytes()?;
                self.string(&json[start..parser.current_index()]);
            }
            Peek::True | Peek::False | Peek::Null => {
                parser.known_skip(kind)?;
                self.out.push_str(&json[start..parser.current_index()]);
            }
            _ => {
                parser.known_skip(kind)?;
                tokens::write_number(&json[start..parser.current_index()], &mut self.out);
            }
        }
        Ok(())
    }

    fn array(
        &mut self,
        json: &str,
        parser: &mut Jiter<'_>,
        depth: usize,
    ) -> Result<(), JiterError> {
        self.out.push('[');
        let content_start = self.out.len();
        let mut next_item = parser.known_array()?;
        while next_item.is_some() {
            self.start_item(content_start, depth + 1);
            self.value(json, parser, depth + 1)?;
            next_item = parser.array_step()?;
        }
        self.close(']', content_start, depth);
        Ok(())
    }

    fn object(
        &mut self,
        json: &str,
        parser: &mut Jiter<'_>,
        depth: usize,
    ) -> Result<(), JiterError> {
        self.out.push('{');
        let content_start = self.out.len();
        let first_member = self.members.len();
        let mut next_key = parser.next_object_bytes()?.map(<[u8]>::len);
        while let Some(key_length) = next_key {
            self.start_item(content_start, depth + 1);
            let key_start = self.out.len();
            self.string(last_key(json, parser, key_length));
            self.out.push_str(": ");
            let value_start = self.out.len();
            self.value(json, parser, depth + 1)?;
            self.members.push(Member {
                key: key_start..value_start,
                value: value_start..self.out.len(),
            });
            next_key = parser.next_key_bytes()?.map(<[u8]>::len);
        }
        if self.may_repeat_a_key(first_member) {
            self.merge_repeated_keys(first_member, content_start, depth);
        }
        self.members.truncate(first_member);
        self.close('}', content_start, depth);
        Ok(())
    }

    fn string(&mut self, written: &str) {
        if self.respells_strings {
            tokens::write_string(written, &mut self.out);
        } else {
            self.out.push_str(written);
        }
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

/// The key that `parser` has just read from `json`, with its quotes. Between those it is `length` long.
fn last_key<'a>(json: &'a str, parser: &Jiter<'_>, length: usize) -> &'a str {
    let before_colon = json[..parser.current_index() - 1].trim_ascii_end();
    &before_colon[before_colon.len() - length - 2..]
}

fn refusal(cause: JiterError) -> Error {
    Error::input(match cause.error_type {
        TOO_DEEP => format!("the call's JSON nests deeper than the limit of {MAX_NESTING}"),
        TOO_LONG => "a number in the call is over the limit of 4300 digits".into(),
        _ => "the call's input is not valid JSON".into(),
    })
}
