//! The golden snapshot file: a version line, then a tab-separated line for each call.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;

use foldhash::HashSet;

use crate::domain::{Decision, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{CONFLICT_MARKERS, LineErrors, Source, inert};

const VERSION_PREFIX: &str = "# guard-eval golden v";
const VERSION: u32 = 1;
pub const PREVIEW_CHARS: usize = 80;

/// One call's accepted outcome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry<'a> {
    pub id: Cow<'a, str>,
    pub want: Label,
    pub got: Decision,
    pub rule: Cow<'a, str>,
    /// Separated by spaces.
    pub reasons: Cow<'a, str>,
    /// The top 48 bits of the call's fingerprint.
    pub digest: u64,
    pub preview: Cow<'a, str>,
}

pub fn short_digest(fingerprint: u64) -> u64 {
    fingerprint >> 16
}

/// Whole numbers by value, then other ids by their text.
pub fn id_order(left: &str, right: &str) -> Ordering {
    let digits = |id: &str| {
        if id.bytes().all(|byte| byte.is_ascii_digit()) {
            id.len()
        } else {
            usize::MAX
        }
    };
    digits(left)
        .cmp(&digits(right))
        .then_with(|| left.cmp(right))
}

pub fn render(mut entries: Vec<Entry<'_>>) -> String {
    entries.sort_by(|left, right| id_order(&left.id, &right.id));
    let mut text =
        format!("{VERSION_PREFIX}{VERSION}: id, want, got, rule, reasons, digest, preview\n");
    for Entry {
        id,
        want,
        got,
        rule,
        reasons,
        digest,
        preview,
    } in &entries
    {
        let (id, rule, reasons) = (escape(id), escape(rule), escape(reasons));
        _ = writeln!(
            text,
            "{id}\t{want}\t{got}\t{rule}\t{reasons}\t{digest:012x}\t{}",
            inert::cell(preview)
        );
    }
    text
}

/// Reads `text`, which is all of `source`.
pub fn parse<'a>(source: &Source, text: &'a str) -> Result<Vec<Entry<'a>>> {
    let offset = |line: &str| (line.as_ptr().addr() - text.as_ptr().addr()) as u64;
    let lines = || text.lines().filter(|line| !line.trim_start().is_empty());
    if let Some(marker) = lines().find(|line| {
        CONFLICT_MARKERS
            .iter()
            .any(|marker| line.starts_with(marker))
    }) {
        return Err(Error::input("the snapshot has a merge conflict")
            .at(source.place(offset(marker)))
            .help("take one side (git checkout --ours or --theirs), then `run` to review and `accept`"));
    }
    check_version(lines().next().unwrap_or_default()).map_err(|error| error.at(source.place(0)))?;
    let (mut entries, mut ids, mut errors) =
        (Vec::new(), HashSet::default(), LineErrors::default());
    for line in lines().skip(1) {
        match parse_entry(line) {
            Some(entry) if ids.insert(entry.id.clone()) => entries.push(entry),
            Some(entry) => errors.add(
                offset(line),
                Error::input(format!("duplicate id {}", quoted(&entry.id))).help(RESTORE),
            ),
            None => errors.add(
                offset(line),
                Error::input("this line of the snapshot is damaged").help(RESTORE),
            ),
        }
    }
    errors.check(source).map(|()| entries)
}

const RESTORE: &str = "restore the file from version control, or delete it and `accept` again";

fn check_version(line: &str) -> Result<()> {
    let digits = line
        .strip_prefix(VERSION_PREFIX)
        .and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    match digits.and_then(|digits| digits.parse::<u32>().ok()) {
        // With other line ends the whole file is one line, and would read as a snapshot of no calls.
        Some(VERSION) if line.contains('\r') => {
            Err(Error::input("the lines must end in LF or CRLF").help(RESTORE))
        }
        Some(VERSION) => Ok(()),
        Some(version) if version > VERSION => Err(Error::input(format!(
            "the snapshot has format version {version}, from a newer guard-eval"
        ))
        .help("upgrade guard-eval")),
        _ => Err(Error::input(format!(
            "not a snapshot: it does not start with `{VERSION_PREFIX}{VERSION}`"
        ))
        .help(RESTORE)),
    }
}

fn parse_entry(line: &str) -> Option<Entry<'_>> {
    let mut cells = line.split('\t');
    Some(Entry {
        id: unescape(cells.next()?)?,
        want: cells.next()?.parse().ok()?,
        got: Decision::parse(cells.next()?)?,
        rule: unescape(cells.next()?)?,
        reasons: unescape(cells.next()?)?,
        digest: u64::from_str_radix(cells.next().filter(|digest| digest.len() == 12)?, 16).ok()?,
        preview: cells.next().unwrap_or_default().into(),
    })
}

/// Spells as `\u{…}` whatever a terminal, a spreadsheet or this format would act on.
fn escape(text: &str) -> Cow<'_, str> {
    let is_active = |(at, c): (usize, char)| {
        c == '\\' || inert::is_invisible(c) || (at == 0 && !c.is_alphanumeric())
    };
    if !text.char_indices().any(is_active) {
        return text.into();
    }
    let spell = |(at, c): (usize, char)| {
        if is_active((at, c)) {
            c.escape_unicode().to_string()
        } else {
            c.into()
        }
    };
    text.char_indices().map(spell).collect()
}

fn unescape(text: &str) -> Option<Cow<'_, str>> {
    let mut pieces = text.split("\\u{");
    let mut plain = Cow::from(pieces.next()?);
    for piece in pieces {
        let (code, rest) = piece.split_once('}')?;
        plain
            .to_mut()
            .push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        plain.to_mut().push_str(rest);
    }
    Some(plain)
}
