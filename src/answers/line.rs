//! One line of a recording. Each carries its own version, so that line order never matters.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::{Request, StateDigest};
use crate::dataset::Text;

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
    pub const IMPORTED: Self = Self { imported: true, model: None, build: None, host: None };
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.imported { IMPORTED } else { self.model.as_deref().unwrap_or("unnamed model") })?;
        self.build.iter().try_for_each(|build| write!(f, " build {build}"))?;
        self.host.iter().try_for_each(|host| write!(f, " at {host}"))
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

#[derive(Debug, Serialize, Deserialize)]
pub struct Line<'a> {
    pub v: u64,
    #[serde(borrow)]
    pub model: Cow<'a, str>,
    pub digest: &'a str,
    /// A hash of the call's id, to tell a changed call from a new one.
    pub call: &'a str,
    pub answers: SmallVec<[Option<f64>; 8]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub source: Option<Text<'a>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub build: Option<Text<'a>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub host: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<u32>,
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
        let Origin { imported, model, build, host } = &answered.origin;
        let line = Line {
            v: VERSION,
            model: request.model.as_str().into(),
            digest: &format!("{:016x}-{:016x}{:016x}", request.digest, state[0], state[1]),
            call: &format!("{:08x}", id_hash(id)),
            answers: answered.values.iter().copied().map(Some).collect(),
            imported: *imported,
            source: model.as_deref().map(Text::from),
            build: build.as_deref().map(Text::from),
            host: host.as_deref().map(Text::from),
            tokens: answered.tokens,
            ms: answered.millis,
        };
        serde_json::to_writer(&mut *out, &line).expect("writing to memory does not fail");
        out.push(b'\n');
    }

    /// The line with its request digest, state digest and id hash, unless it is damaged.
    pub fn parse(text: &'a str) -> Option<(Self, u64, StateDigest, u32)> {
        // Most of a line is numbers, which sonic-rs reads faster than serde_json.
        let line: Self = sonic_rs::from_str(text).ok()?;
        let digest = line.digest.as_bytes();
        if line.v != VERSION || digest.len() != 49 || digest[16] != b'-' || line.call.len() != 8 {
            return None;
        }
        let state = [hex(&digest[17..33])?, hex(&digest[33..])?];
        let call = hex(line.call.as_bytes())? as u32;
        Some((line, hex(&digest[..16])?, state, call))
    }

    pub fn is_from(&self, origin: &Origin) -> bool {
        let same = |text: &Option<Text<'_>>, other: &Option<String>| {
            text.as_ref().map(|text| &*text.0) == other.as_deref()
        };
        self.imported == origin.imported
            && same(&self.source, &origin.model)
            && same(&self.build, &origin.build)
            && same(&self.host, &origin.host)
    }

    pub fn origin(&self) -> Origin {
        let owned = |text: &Option<Text<'_>>| text.as_ref().map(|text| text.0.to_string());
        Origin {
            imported: self.imported,
            model: owned(&self.source),
            build: owned(&self.build),
            host: owned(&self.host),
        }
    }
}

/// Branch-free, since a digest's digits defeat branch prediction.
fn hex(digits: &[u8]) -> Option<u64> {
    let valid = digits.iter().fold(true, |valid, digit| valid & digit.is_ascii_hexdigit());
    valid.then(|| {
        digits.iter().fold(0, |number, &digit| number << 4 | u64::from((digit & 0xf) + 9 * (digit >> 6)))
    })
}
