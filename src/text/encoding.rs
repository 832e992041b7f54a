//! How a file's text is stored as bytes. A byte-order mark decides, and nothing is guessed.

use std::io::{self, Write};

use crate::error::{Error, Result};

pub(super) const UTF8_MARK: &str = "\u{feff}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Encoding {
    /// The encoding of a file that begins with `start`.
    pub(crate) fn of(start: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(start) {
            None => Self::Utf8,
            Some((found, _)) if found == encoding_rs::UTF_16LE => Self::Utf16LittleEndian,
            Some((found, _)) if found == encoding_rs::UTF_16BE => Self::Utf16BigEndian,
            Some(_) => Self::Utf8WithMark,
        }
    }

    /// Writes the mark, and then the UTF-8 text from `fill` in this encoding.
    pub(crate) fn write(
        self,
        out: &mut dyn Write,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let unit_as_bytes = match self {
            Self::Utf8 => return fill(out),
            Self::Utf8WithMark => {
                out.write_all(UTF8_MARK.as_bytes())?;
                return fill(out);
            }
            Self::Utf16LittleEndian => u16::to_le_bytes,
            Self::Utf16BigEndian => u16::to_be_bytes,
        };
        let mut text = Vec::from(UTF8_MARK);
        fill(&mut text)?;
        let text = String::from_utf8(text).map_err(io::Error::other)?;
        let bytes: Vec<u8> = text.encode_utf16().flat_map(unit_as_bytes).collect();
        out.write_all(&bytes)
    }
}

/// The text of the whole file called `name`, without its mark.
pub(super) fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let first_bad = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let line = 1 + text[..first_bad].matches('\n').count();
        return Err(not_text(encoding.name()).at(format!("{name}:{line}")));
    }
    Ok(text.into_owned())
}

/// `bytes` as text. simdutf8 checks text outside ASCII several times faster than `str` does.
pub(crate) fn utf8(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| not_text("UTF-8"))
}

pub(super) fn not_text(encoding: &str) -> Error {
    Error::input(format!("this is not {encoding} text"))
        .help("save the file as UTF-8 (in Excel: CSV UTF-8)")
}
