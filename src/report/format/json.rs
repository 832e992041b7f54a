//! JSON that is also safe in a terminal, a CI log and a `<script>` element.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use crate::pipeline::Status;
use crate::text::inert;

/// Writes a report: its version, its status and the fields of `body`.
pub(crate) fn report(status: Status, body: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        status: Status,
        #[serde(flatten)]
        body: T,
    }
    write(
        &Versioned {
            version: 1,
            status,
            body,
        },
        out,
    )?;
    writeln!(out)
}

pub(crate) fn write(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Inert))?;
    out.flush()
}

pub(crate) fn text(value: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    write(value, &mut bytes).expect("writing to memory does not fail");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// The fields of two objects as one.
#[derive(Serialize)]
pub(crate) struct Joined<A, B> {
    #[serde(flatten)]
    pub first: A,
    #[serde(flatten)]
    pub second: B,
}

/// A list that is written as it is made, and never held.
pub(crate) struct Streamed<I>(pub I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

struct Inert;

impl Formatter for Inert {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, active) in text.match_indices(|c| c == '<' || c == '#' || inert::is_invisible(c)) {
            out.write_all(&text.as_bytes()[written..at])?;
            active
                .encode_utf16()
                .try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            written = at + active.len();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
