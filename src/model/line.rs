//! One line of a recording. Each carries its own version, so that line order never matters.

use std::borrow::Cow;
use std::fmt;

use jiter::{Jiter, NumberInt, Peek};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Request, StateDigest};

pub const VERSION: u64 = 1;
/// How every line starts.
pub const LINE_START: &str = "{\"v\":";
const IMPORTED: &str = "imported";

/// Who gave an answer.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Origin {
    pub imported: bool,
    /// The reply's `model`.
    pub model: Option<String>,
    pub build: Option<String>,
    /// The server, unless it was Wity's own.
    pub host: Option<String>,
}

impl Origin {
    pub const IMPORTED: Self = Self {
        imported: true,
        model: None,
        build: None,
        host: None,
    };
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.imported {
            IMPORTED
        } else {
            self.model.as_deref().unwrap_or("unnamed model")
        })?;
        self.build
            .iter()
            .try_for_each(|build| write!(f, " build {build}"))?;
        self.host
            .iter()
            .try_for_each(|host| write!(f, " at {host}"))
    }
}

/// The answers to one request.
#[derive(Debug, Clone)]
pub struct Answered {
    /// A number for each of the questions' columns.
    pub values: Vec<f64>,
    pub origin: Origin,
    pub tokens: Option<u32>,
    pub millis: Option<u32>,
}

#[derive(Serialize)]
struct Written<'a> {
    v: u64,
    model: &'a str,
    digest: String,
    call: String,
    answers: &'a [f64],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ms: Option<u32>,
}

/// A line as it is read, less its answers.
#[derive(Debug, Default)]
pub struct Line<'a> {
    pub model: Cow<'a, str>,
    pub request: u64,
    pub state: StateDigest,
    /// A hash of the call's id, to tell a changed call from a new one.
    pub call: u32,
    imported: bool,
    source: Option<Cow<'a, str>>,
    build: Option<Cow<'a, str>>,
    host: Option<Cow<'a, str>>,
    pub tokens: Option<u32>,
    pub millis: Option<u32>,
}

pub fn id_hash(id: &str) -> u32 {
    (xxh3_64(id.as_bytes()) >> 32) as u32
}

impl<'a> Line<'a> {
    /// Appends the line for one answer, with its newline.
    pub fn write(
        out: &mut Vec<u8>,
        request: &Request<'_>,
        state: StateDigest,
        id: &str,
        answered: &Answered,
    ) {
        let Origin {
            imported,
            model,
            build,
            host,
        } = &answered.origin;
        let line = Written {
            v: VERSION,
            model: &request.model,
            digest: format!("{:016x}-{:016x}{:016x}", request.digest, state[0], state[1]),
            call: format!("{:08x}", id_hash(id)),
            answers: &answered.values,
            imported: *imported,
            source: model.as_deref(),
            build: build.as_deref(),
            host: host.as_deref(),
            tokens: answered.tokens,
            ms: answered.millis,
        };
        serde_json::to_writer(&mut *out, &line).expect("writing to memory does not fail");
        out.push(b'\n');
    }

    /// Reads a line unless it is damaged, and puts its answers in `answers`, with NaN for a null.
    /// Walking the tokens is much faster than serde.
    #[inline]
    pub fn parse(json: &'a str, answers: &mut Vec<f64>) -> Option<Self> {
        let (parser, mut line) = (&mut Jiter::new(json.as_bytes()), Self::default());
        let [mut version, mut call] = [None; 2];
        let (mut model, mut digest, mut has_answers, mut imported) = (None, None, None, None);
        let text = |parser: &mut Jiter<'_>| text(parser, json);
        let mut next_key = parser.next_object_bytes().ok()?;
        while let Some(key) = next_key {
            match key {
                b"v" => fill(&mut version, parser, count),
                b"model" => fill(&mut model, parser, text),
                b"digest" => fill(&mut digest, parser, digests),
                b"call" => fill(&mut call, parser, |parser| {
                    hex(parser.next_bytes().ok()?).map(u32::from_be_bytes)
                }),
                b"answers" => fill(&mut has_answers, parser, |parser| numbers(parser, answers)),
                b"imported" => fill(&mut imported, parser, |parser| parser.next_bool().ok()),
                b"source" => fill(&mut line.source, parser, text),
                b"build" => fill(&mut line.build, parser, text),
                b"host" => fill(&mut line.host, parser, text),
                b"tokens" => fill(&mut line.tokens, parser, count),
                b"ms" => fill(&mut line.millis, parser, count),
                _ => parser.next_skip().ok(),
            }?;
            next_key = parser.next_key_bytes().ok()?;
        }
        parser
            .finish()
            .ok()
            .and(has_answers)
            .filter(|()| version.map(u64::from) == Some(VERSION))?;
        (line.model, (line.request, line.state), line.call) = (model?, digest?, call?);
        line.imported = imported.unwrap_or(false);
        Some(line)
    }

    pub fn is_from(&self, origin: &Origin) -> bool {
        self.imported == origin.imported
            && self.source.as_deref() == origin.model.as_deref()
            && self.build.as_deref() == origin.build.as_deref()
            && self.host.as_deref() == origin.host.as_deref()
    }

    pub fn origin(&self) -> Origin {
        let [model, build, host] =
            [&self.source, &self.build, &self.host].map(|text| text.as_deref().map(String::from));
        Origin {
            imported: self.imported,
            model,
            build,
            host,
        }
    }
}

/// Reads a field, unless it is null. A field that comes twice is damage: two lines have run together.
#[inline(always)]
fn fill<T>(
    field: &mut Option<T>,
    parser: &mut Jiter<'_>,
    read: impl FnOnce(&mut Jiter<'_>) -> Option<T>,
) -> Option<()> {
    if parser.peek().ok()? == Peek::Null {
        return parser.known_null().ok();
    }
    field.replace(read(parser)?).is_none().then_some(())
}

/// A string, borrowed from `json` unless it has escapes.
fn text<'a>(parser: &mut Jiter<'_>, json: &'a str) -> Option<Cow<'a, str>> {
    let decoded = parser.next_str().ok()?;
    let start = decoded.as_ptr().addr().wrapping_sub(json.as_ptr().addr());
    let in_place = json.get(start..).and_then(|rest| rest.get(..decoded.len()));
    Some(in_place.map_or_else(|| decoded.to_owned().into(), Cow::from))
}

fn count(parser: &mut Jiter<'_>) -> Option<u32> {
    let NumberInt::Int(number) = parser.next_int().ok()?;
    number.try_into().ok()
}

fn numbers(parser: &mut Jiter<'_>, numbers: &mut Vec<f64>) -> Option<()> {
    numbers.clear();
    let mut next = parser.next_array().ok()?;
    while let Some(kind) = next {
        let number = if kind == Peek::Null {
            parser.known_null().map(|()| f64::NAN)
        } else {
            parser.known_float(kind)
        };
        numbers.push(number.ok()?);
        next = parser.array_step().ok()?;
    }
    Some(())
}

fn digests(parser: &mut Jiter<'_>) -> Option<(u64, StateDigest)> {
    let (request, state) = parser.next_bytes().ok()?.split_at_checked(16)?;
    let state = u128::from_be_bytes(hex(state.strip_prefix(b"-")?)?);
    Some((
        u64::from_be_bytes(hex(request)?),
        [(state >> 64) as u64, state as u64],
    ))
}

fn hex<const BYTES: usize>(digits: &[u8]) -> Option<[u8; BYTES]> {
    const_hex::decode_to_array(digits).ok()
}
