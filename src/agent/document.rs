//! Adds and removes values in a JSON file's text. Everything else stays as it was, to the byte:
//! numbers of any size, escapes, layout and comments.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Debug, Clone)]
pub(super) struct Document {
    pub text: String,
    /// The text with spaces for its comments, so that a place in one is a place in the other.
    pub json: String,
    has_comments: bool,
}

/// One step of the way from the top of a document to a value.
#[derive(Debug, Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A member of an object or an item of a list.
struct Child {
    key: Option<String>,
    /// Where its key starts, or else its value.
    start: usize,
    value: Range<usize>,
}

impl Document {
    pub(crate) fn new(text: String, has_comments: bool) -> Self {
        let json = if has_comments {
            blank_comments(&text)
        } else {
            text.clone()
        };
        Self {
            text,
            json,
            has_comments,
        }
    }

    /// The JSON text at `path`.
    pub(crate) fn get(&self, path: &[Step<'_>]) -> Option<&str> {
        self.find(path).map(|range| &self.json[range])
    }

    /// How often the object at `path` has this key.
    pub(crate) fn count_key(&self, path: &[Step<'_>], key: &str) -> usize {
        let children = self.find(path).map(|range| self.children(&range));
        let children = children.unwrap_or_default().into_iter();
        children
            .filter(|child| child.key.as_deref() == Some(key))
            .count()
    }

    /// Whether there is an object or a list at `path`, with nothing in it, not even a comment.
    pub(crate) fn is_empty(&self, path: &[Step<'_>]) -> bool {
        self.find(path).is_some_and(|range| {
            let inside = self.text[range].strip_prefix(['{', '[']);
            inside.is_some_and(|inside| inside.trim_start().len() == 1)
        })
    }

    /// Adds a value at the end of the list at `path`, or with a key, of the object there.
    pub(crate) fn append(&mut self, path: &[Step<'_>], key: Option<&str>, value: &Value) {
        let Some(container) = self.find(path) else {
            return;
        };
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let unit = self.indent_unit();
        let new_line = |depth: usize| format!("{line_end}{}", unit.repeat(depth));

        let label = key.map(|key| format!("{}: ", Value::from(key)));
        let mut added = String::new();
        for line in format!("{}{value:#}", label.unwrap_or_default()).lines() {
            // serde_json indents by two spaces.
            let depth = (line.len() - line.trim_start().len()) / 2;
            added += &new_line(path.len() + 1 + depth);
            added += line.trim_start();
        }

        let closing = container.end - 1;
        let content_end = self.text[..closing].trim_end().len();
        match self.children(&container).last() {
            Some(last) => {
                self.splice(content_end..content_end, &added);
                self.splice(last.value.end..last.value.end, ",");
            }
            None => self.splice(content_end..closing, &(added + &new_line(path.len()))),
        }
    }

    /// Removes the value at `path`, with its key and its comma.
    pub(crate) fn remove(&mut self, path: &[Step<'_>]) {
        let Some((&last, parent_path)) = path.split_last() else {
            return;
        };
        let Some(parent) = self.find(parent_path) else {
            return;
        };
        let children = self.children(&parent);
        let Some(place) = position(&children, last) else {
            return;
        };
        let child = &children[place];
        let gap_start = self.text[..child.start].trim_end().len();
        let follows_comment = gap_start != self.json[..child.start].trim_end().len();
        let ends_line = self.text[child.value.end..].starts_with(['\r', '\n']);
        // A `//` comment needs its line end, or it would swallow what comes next.
        let start = if follows_comment && !ends_line {
            child.start
        } else {
            gap_start
        };

        // The later piece goes first, so that the earlier one's place still holds.
        if place > 0 {
            let comma = self.comma_after(children[place - 1].value.end);
            self.splice(start..child.value.end, "");
            self.splice(comma, "");
        } else {
            if children.len() > 1 {
                self.splice(self.comma_after(child.value.end), "");
            }
            self.splice(start..child.value.end, "");
        }
        if let Some(emptied) = self
            .find(parent_path)
            .filter(|_| self.is_empty(parent_path))
        {
            self.splice(emptied.start + 1..emptied.end - 1, "");
        }
    }

    fn comma_after(&self, end_of_value: usize) -> Range<usize> {
        let comma = self.json.len() - self.json[end_of_value..].trim_start().len();
        comma..comma + 1
    }

    fn splice(&mut self, range: Range<usize>, new: &str) {
        let mut text = std::mem::take(&mut self.text);
        text.replace_range(range, new);
        *self = Self::new(text, self.has_comments);
    }

    /// The indentation of the first indented key.
    fn indent_unit(&self) -> String {
        let indented = self.json.lines().find_map(|line| {
            let (indent, _) = line.split_once('"')?;
            (!indent.is_empty() && indent.trim().is_empty()).then_some(indent)
        });
        indented.unwrap_or("  ").into()
    }

    fn find(&self, path: &[Step<'_>]) -> Option<Range<usize>> {
        let mut range = self.range_of(self.json.trim());
        for &step in path {
            let children = self.children(&range);
            range = children[position(&children, step)?].value.clone();
        }
        Some(range)
    }

    fn children(&self, container: &Range<usize>) -> Vec<Child> {
        let mut parser = serde_json::Deserializer::from_str(&self.json[container.clone()]);
        let pairs = parser.deserialize_any(Pairs).unwrap_or_default();
        let children = pairs.into_iter().map(|(key, value)| Child {
            key: key.and_then(|key| serde_json::from_str(key.get()).ok()),
            start: self.range_of(key.unwrap_or(value).get()).start,
            value: self.range_of(value.get()),
        });
        children.collect()
    }

    /// Where a slice of `self.json` stands in it.
    fn range_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr() - self.json.as_ptr().addr();
        start..start + slice.len()
    }
}

fn position(children: &[Child], step: Step<'_>) -> Option<usize> {
    match step {
        Step::Key(key) => children
            .iter()
            .rposition(|child| child.key.as_deref() == Some(key)),
        Step::Index(index) => (index < children.len()).then_some(index),
    }
}

/// Collects an object's keys and values, or a list's items, as slices of the text.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(Option<&'de RawValue>, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some((key, value)) = map.next_entry()? {
            pairs.push((Some(key), value));
        }
        Ok(pairs)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some(item) = list.next_element()? {
            pairs.push((None, item));
        }
        Ok(pairs)
    }
}

/// Puts a space for each byte of a `//` or `/* */` comment, and keeps line ends.
fn blank_comments(text: &str) -> String {
    // Strings are matched too, so that a `//` inside one is passed over.
    let pattern = regex::Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*.*?\*/"#)
        .expect("the pattern is valid");
    let blanked = pattern.replace_all(text, |found: &regex::Captures<'_>| {
        if found[0].starts_with('"') {
            return found[0].to_owned();
        }
        let blanks = found[0]
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        blanks.collect()
    });
    blanked.into_owned()
}
