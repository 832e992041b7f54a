//! One line of a recording. Each carries its own version, so that line order never matters.

use std::fmt;

use jiter::{Jiter, NumberInt, Peek};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::{Request, StateDigest};

pub(crate) const VERSION: u32 = 1;
/// How every line that we write starts.
pub(crate) const LINE_START: &str = "{\"v\":";
pub(crate) const REPEAT_KEY: &str = "repeat";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Key {
    Version,
    Model,
    Digest,
    Call,
    Answers,
    Repeat,
    Imported,
    Source,
    Build,
    Host,
    Tokens,
    Millis,
}

/// The schema: each key's name, in the order in which they are written.
const KEYS: [(Key, &str); 12] = [
    (Key::Version, "v"),
    (Key::Model, "model"),
    (Key::Digest, "digest"),
    (Key::Call, "call"),
    (Key::Answers, "answers"),
    (Key::Repeat, REPEAT_KEY),
    (Key::Imported, "imported"),
    (Key::Source, "source"),
    (Key::Build, "build"),
    (Key::Host, "host"),
    (Key::Tokens, "tokens"),
    (Key::Millis, "ms"),
];

/// Who gave an answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub(crate) struct Origin {
    /// The answer was filed from elsewhere, and not asked for with this very state.
    pub imported: bool,
    /// The reply's `model`.
    pub model: Option<String>,
    pub build: Option<String>,
    /// The server, unless it was Wity's own.
    pub host: Option<String>,
}

impl Origin {
    pub(crate) const IMPORTED: Self = Self {
        imported: true,
        model: None,
        build: None,
        host: None,
    };
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.model {
            Some(model) if self.imported => write!(f, "imported from {model}")?,
            None if self.imported => f.write_str("imported")?,
            Some(model) => f.write_str(model)?,
            None => f.write_str("unnamed model")?,
        }
        if let Some(build) = &self.build {
            write!(f, " build {build}")?;
        }
        if let Some(host) = &self.host {
            write!(f, " at {host}")?;
        }
        Ok(())
    }
}

/// The answers in one reply.
#[derive(Debug, Clone, Default)]
pub(crate) struct Answered {
    /// A number for each of the questions' columns.
    pub values: Vec<f64>,
    pub origin: Origin,
    pub tokens: Option<u32>,
    pub millis: Option<u32>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Line {
    pub model: String,
    /// The digest of all that was sent but the state.
    pub request: u64,
    pub state: StateDigest,
    /// A hash of the call's id, to tell a changed call from a new one.
    pub call: u32,
    /// 0 for a request's first answer, 1 for its second. It tells equal answers from a copied line.
    pub repeat: u32,
    pub answered: Answered,
}

pub(crate) fn id_hash(id: &str) -> u32 {
    (xxh3_64(id.as_bytes()) >> 32) as u32
}

impl Line {
    /// The line for the first answer to a request.
    pub(crate) fn new(
        request: &Request<'_>,
        state: StateDigest,
        id: &str,
        answered: Answered,
    ) -> Self {
        Self {
            model: request.model.clone(),
            request: request.digest,
            state,
            call: id_hash(id),
            repeat: 0,
            answered,
        }
    }

    /// Overwrites this line with the one in `json`, or gives `None` if that is damaged.
    ///
    /// It walks the tokens and reuses this line's memory. With serde, a large replay takes a tenth longer.
    pub(crate) fn read(&mut self, json: &str) -> Option<()> {
        let mut parser = Jiter::new(json.as_bytes());
        let mut seen = [false; KEYS.len()];
        let mut next_name = parser.next_object_bytes().ok()?;
        while let Some(name) = next_name {
            let known = KEYS.iter().find(|(_, known)| known.as_bytes() == name);
            match known {
                Some(&(key, _)) if parser.peek().ok()? != Peek::Null => {
                    // A key that comes twice means that two lines have run together.
                    if seen[key as usize] {
                        return None;
                    }
                    seen[key as usize] = true;
                    self.read_value(key, &mut parser)?;
                }
                _ => parser.next_skip().ok()?,
            }
            next_name = parser.next_key_bytes().ok()?;
        }
        parser.finish().ok()?;
        for (key, _) in KEYS {
            if !seen[key as usize] {
                self.set_absent(key)?;
            }
        }
        Some(())
    }

    fn read_value(&mut self, key: Key, parser: &mut Jiter<'_>) -> Option<()> {
        let answered = &mut self.answered;
        let origin = &mut answered.origin;
        match key {
            Key::Version => {
                if read_count(parser)? != VERSION {
                    return None;
                }
            }
            Key::Model => read_text(parser, &mut self.model)?,
            Key::Digest => (self.request, self.state) = read_digest(parser)?,
            Key::Call => self.call = u32::from_be_bytes(from_hex(parser.next_bytes().ok()?)?),
            Key::Answers => read_numbers(parser, &mut answered.values)?,
            Key::Repeat => self.repeat = read_count(parser)?,
            Key::Imported => origin.imported = parser.next_bool().ok()?,
            Key::Source => read_text(parser, origin.model.get_or_insert_default())?,
            Key::Build => read_text(parser, origin.build.get_or_insert_default())?,
            Key::Host => read_text(parser, origin.host.get_or_insert_default())?,
            Key::Tokens => answered.tokens = Some(read_count(parser)?),
            Key::Millis => answered.millis = Some(read_count(parser)?),
        }
        Some(())
    }

    /// Clears what an earlier line left under `key`, or gives `None` if every line must have it.
    fn set_absent(&mut self, key: Key) -> Option<()> {
        let answered = &mut self.answered;
        match key {
            Key::Version | Key::Model | Key::Digest | Key::Call | Key::Answers => return None,
            Key::Repeat => self.repeat = 0,
            Key::Imported => answered.origin.imported = false,
            Key::Source => answered.origin.model = None,
            Key::Build => answered.origin.build = None,
            Key::Host => answered.origin.host = None,
            Key::Tokens => answered.tokens = None,
            Key::Millis => answered.millis = None,
        }
        Some(())
    }
}

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let answered = &self.answered;
        let origin = &answered.origin;
        let mut map = serializer.serialize_map(None)?;
        for (key, name) in KEYS {
            match key {
                Key::Version => map.serialize_entry(name, &VERSION)?,
                Key::Model => map.serialize_entry(name, &self.model)?,
                Key::Digest => {
                    map.serialize_entry(name, &write_digest(self.request, self.state))?
                }
                Key::Call => map.serialize_entry(name, &format!("{:08x}", self.call))?,
                Key::Answers => map.serialize_entry(name, &answered.values)?,
                Key::Repeat if self.repeat > 0 => map.serialize_entry(name, &self.repeat)?,
                Key::Imported if origin.imported => map.serialize_entry(name, &true)?,
                Key::Repeat | Key::Imported => {}
                Key::Source => write_if_present(&mut map, name, origin.model.as_ref())?,
                Key::Build => write_if_present(&mut map, name, origin.build.as_ref())?,
                Key::Host => write_if_present(&mut map, name, origin.host.as_ref())?,
                Key::Tokens => write_if_present(&mut map, name, answered.tokens)?,
                Key::Millis => write_if_present(&mut map, name, answered.millis)?,
            }
        }
        map.end()
    }
}

/// The format version that a line states, whatever else is in it.
pub(crate) fn stated_version(json: &str) -> Option<u64> {
    let line: serde_json::Value = serde_json::from_str(json).ok()?;
    let (_, name) = KEYS.iter().find(|(key, _)| *key == Key::Version)?;
    line[name].as_u64()
}

fn write_if_present<M: SerializeMap>(
    map: &mut M,
    name: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    match value {
        Some(value) => map.serialize_entry(name, &value),
        None => Ok(()),
    }
}

fn read_text(parser: &mut Jiter<'_>, text: &mut String) -> Option<()> {
    text.clear();
    text.push_str(parser.next_str().ok()?);
    Some(())
}

fn read_count(parser: &mut Jiter<'_>) -> Option<u32> {
    let NumberInt::Int(number) = parser.next_int().ok()?;
    number.try_into().ok()
}

/// A null stands for an absent number, which is NaN.
fn read_numbers(parser: &mut Jiter<'_>, numbers: &mut Vec<f64>) -> Option<()> {
    numbers.clear();
    let mut next = parser.next_array().ok()?;
    while let Some(kind) = next {
        if kind == Peek::Null {
            parser.known_null().ok()?;
            numbers.push(f64::NAN);
        } else {
            numbers.push(parser.known_float(kind).ok()?);
        }
        next = parser.array_step().ok()?;
    }
    Some(())
}

fn write_digest(request: u64, state: StateDigest) -> String {
    format!("{request:016x}-{:016x}{:016x}", state[0], state[1])
}

fn read_digest(parser: &mut Jiter<'_>) -> Option<(u64, StateDigest)> {
    let (request, rest) = parser.next_bytes().ok()?.split_at_checked(16)?;
    let request = u64::from_be_bytes(from_hex(request)?);
    let state = u128::from_be_bytes(from_hex(rest.strip_prefix(b"-")?)?);
    Some((request, [(state >> 64) as u64, state as u64]))
}

fn from_hex<const BYTES: usize>(digits: &[u8]) -> Option<[u8; BYTES]> {
    const_hex::decode_to_array(digits).ok()
}
