//! The snapshot file: a line with its version and maker, then a tab-separated line for each condition
//! and each call.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;
use std::path::Path;

use foldhash::HashSet;

use super::{Conditions, Standing};
use crate::domain::Decision;
use crate::error::{Error, Result, quoted};
use crate::subject::Kind;
use crate::text::{CONFLICT_MARKERS, LineErrors, Source, inert};

const VERSION_PREFIX: &str = "# guard-eval golden v";
/// Version 2 adds the maker to the first line. Version 3 adds the conditions, and the column `approval`.
const VERSION: u32 = 3;
const MAKER_PREFIX: &str = ", made by ";
const COLUMNS: &str = "id, want, got, rule, reasons, digest, preview";
/// How the lines of the two kinds of condition start. An id never starts so, since its `#` is escaped.
const CHECKED: &str = "# checked\t";
const NOTED: &str = "# noted\t";
/// The words for an allowed call's approval. It is unknown in a line that an older version left.
const APPROVALS: [(Option<bool>, &str); 3] = [
    (Some(true), "approved"),
    (Some(false), "not approved"),
    (None, "unknown"),
];
const DIGEST_DIGITS: usize = 12;
const RESTORE: &str = "restore the file from version control, or delete it and `accept` again";
pub(crate) const PREVIEW_CHARS: usize = 80;

/// One call's accepted outcome.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Accepted<'a> {
    pub id: Cow<'a, str>,
    pub standing: Standing,
    pub cause: Cow<'a, str>,
    /// Separated by spaces.
    pub reasons: Cow<'a, str>,
    pub preview: Cow<'a, str>,
}

/// A snapshot's text, with its first line checked.
#[derive(Debug)]
pub(crate) struct Snapshot {
    source: Source,
    text: String,
    /// A version 1 file does not say.
    pub maker: Option<Kind>,
    /// A file before version 3 has none.
    pub conditions: Option<Conditions>,
}

impl Snapshot {
    /// The snapshot at `path`, if there is a file.
    pub(crate) fn open_if_there(path: &Path) -> Result<Option<Self>> {
        // A link that leads nowhere is an error to report, not a snapshot that was never made.
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        Self::read(Source::open(path)?).map(Some)
    }

    pub(crate) fn read(source: Source) -> Result<Self> {
        let text = source.text()?.into_owned();
        let is_marker = |line: &str| {
            CONFLICT_MARKERS
                .iter()
                .any(|marker| line.starts_with(marker))
        };
        if let Some((offset, _)) = lines(&text).find(|(_, line)| is_marker(line)) {
            return Err(Error::input("the snapshot has a merge conflict")
                .at(source.place(offset))
                .help("take one side (git checkout --ours or --theirs), then `run` to review and `accept`"));
        }
        let first_line = lines(&text).next().map_or("", |(_, line)| line);
        let (version, maker) =
            read_first_line(first_line).map_err(|error| error.at(source.place(0)))?;
        let conditions = (version >= 3).then(|| read_conditions(&text));
        Ok(Self {
            source,
            text,
            maker,
            conditions,
        })
    }

    /// Refuses a snapshot of another kind of guard. It would pass or fail for the wrong one.
    pub(crate) fn require_maker(&self, kind: Kind) -> Result<()> {
        let Some(maker) = self.maker.filter(|&maker| maker != kind) else {
            return Ok(());
        };
        let name_the_maker = match maker {
            Kind::GuardFile => "name that file with --guard",
            Kind::Program => "name that program with --program or --settings",
            Kind::Setup => "name that setup with --setup",
            Kind::BuiltIn => "run it where no guard.toml is found",
        };
        let message = format!(
            "this snapshot was made by {}, and this run measures {}",
            maker.name(),
            kind.name()
        );
        let help = format!(
            "{name_the_maker}. To measure {} instead, name another snapshot with --golden, or delete this one and `accept`",
            kind.name()
        );
        Err(Error::usage(message).at(&self.source.name).help(help))
    }

    /// Like [`Self::require_maker`], for writing. Only rules made version 1 files.
    pub(crate) fn require_replaceable_by(&self, kind: Kind) -> Result<()> {
        if self.maker.is_none() && !matches!(kind, Kind::BuiltIn | Kind::GuardFile) {
            return Err(Error::usage(format!(
                "this snapshot was made by a guard file or the built-in guard, and this run measures {}",
                kind.name()
            ))
            .at(&self.source.name)
            .help("name another snapshot with --golden, or delete this one and `accept`"));
        }
        self.require_maker(kind)
    }

    pub(crate) fn entries(&self) -> Result<Vec<Accepted<'_>>> {
        let mut entries = Vec::new();
        let mut ids = HashSet::default();
        let mut errors = LineErrors::default();
        let has_approvals = self.conditions.is_some();
        for (offset, line) in lines(&self.text).skip(1) {
            if has_approvals
                && [CHECKED, NOTED]
                    .iter()
                    .any(|lead| parse_term(line, lead).is_some())
            {
                continue;
            }
            match parse_entry(line, has_approvals) {
                Some(entry) if ids.insert(entry.id.clone()) => entries.push(entry),
                Some(entry) => errors.add(
                    offset,
                    Error::input(format!("duplicate id {}", quoted(&entry.id))).help(RESTORE),
                ),
                None => errors.add(
                    offset,
                    Error::input("this line of the snapshot is damaged").help(RESTORE),
                ),
            }
        }
        errors.check(&self.source)?;
        Ok(entries)
    }
}

/// Without a `maker`, the text is that of version 1.
pub(crate) fn render(
    maker: Option<Kind>,
    conditions: &Conditions,
    mut entries: Vec<Accepted<'_>>,
) -> String {
    entries.sort_by(|left, right| id_order(&left.id, &right.id));
    let mut text = match maker {
        Some(maker) => head(maker, conditions),
        None => format!("{VERSION_PREFIX}1: {COLUMNS}\n"),
    };
    for entry in &entries {
        let Standing {
            want,
            got,
            approved,
            digest,
        } = entry.standing;
        _ = write!(
            text,
            "{}\t{want}\t{}\t{}\t{}\t{digest:0DIGEST_DIGITS$x}\t{}",
            escape(&entry.id),
            got.map_or("", Decision::name),
            escape(&entry.cause),
            escape(&entry.reasons),
            inert::cell(&entry.preview),
        );
        if maker.is_some() && got == Some(Decision::Allow) {
            let word = APPROVALS.iter().find(|(meaning, _)| *meaning == approved);
            text.push('\t');
            text.extend(word.map(|(_, word)| *word));
        }
        text.push('\n');
    }
    text
}

fn head(maker: Kind, conditions: &Conditions) -> String {
    let maker = maker.name();
    let mut text = format!("{VERSION_PREFIX}{VERSION}{MAKER_PREFIX}{maker}: {COLUMNS}, approval\n");
    for (lead, terms) in [(CHECKED, &conditions.checked), (NOTED, &conditions.noted)] {
        for (name, value) in terms {
            _ = writeln!(text, "{lead}{name}\t{}", escape(value));
        }
    }
    text
}

fn read_conditions(text: &str) -> Conditions {
    let mut conditions = Conditions::default();
    for (_, line) in lines(text) {
        conditions.checked.extend(parse_term(line, CHECKED));
        conditions.noted.extend(parse_term(line, NOTED));
    }
    conditions
}

fn parse_term(line: &str, lead: &str) -> Option<(String, String)> {
    let term = line.strip_prefix(lead)?;
    // An editor may have trimmed the tab before an empty value.
    let (name, value) = term.split_once('\t').unwrap_or((term, ""));
    Some((name.into(), unescape(value.trim_end_matches('\t'))?.into()))
}

/// Whole numbers by value, then other ids by their text.
fn id_order(left: &str, right: &str) -> Ordering {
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

/// The lines that are not blank, each with its offset.
fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    let mut next_offset = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let offset = next_offset;
        next_offset += line.len() as u64;
        let line = line.trim_end_matches(['\r', '\n']);
        (!line.trim_start().is_empty()).then_some((offset, line))
    })
}

/// The version, and the maker if the line names one.
fn read_first_line(line: &str) -> Result<(u32, Option<Kind>)> {
    let not_a_snapshot = || {
        Error::input(format!(
            "not a snapshot: it does not start with `{VERSION_PREFIX}{VERSION}`"
        ))
        .help(RESTORE)
    };
    let versioned = line
        .strip_prefix(VERSION_PREFIX)
        .ok_or_else(not_a_snapshot)?;
    let rest = versioned.trim_start_matches(|c: char| c.is_ascii_digit());
    let version: u32 = versioned[..versioned.len() - rest.len()]
        .parse()
        .map_err(|_| not_a_snapshot())?;
    // With other line ends the whole file is one line, and would read as a snapshot of no calls.
    if line.contains('\r') {
        return Err(Error::input("the lines must end in LF or CRLF").help(RESTORE));
    }
    match version {
        0 => Err(not_a_snapshot()),
        1 => Ok((version, None)),
        2..=VERSION => {
            let named = rest.strip_prefix(MAKER_PREFIX).unwrap_or_default();
            let maker = Kind::ALL
                .into_iter()
                .find(|kind| named.starts_with(kind.name()));
            let unnamed =
                || Error::input("the first line does not say what made the snapshot").help(RESTORE);
            Ok((version, Some(maker.ok_or_else(unnamed)?)))
        }
        _ => Err(Error::input(format!(
            "the snapshot has format version {version}, from a newer guard-eval"
        ))
        .help("upgrade guard-eval")),
    }
}

fn parse_entry(line: &str, has_approvals: bool) -> Option<Accepted<'_>> {
    let mut cells = line.split('\t');
    let id = unescape(cells.next()?)?;
    let want = cells.next()?.parse().ok()?;
    let got = match cells.next()? {
        "" if has_approvals => None,
        cell => Some(Decision::parse(cell)?),
    };
    let cause = unescape(cells.next()?)?;
    let reasons = unescape(cells.next()?)?;
    let digest = parse_digest(cells.next()?)?;
    let preview = cells.next().unwrap_or_default().into();
    let approved = if got != Some(Decision::Allow) {
        Some(false)
    } else if has_approvals {
        let cell = cells.next()?.trim();
        APPROVALS.iter().find(|(_, word)| *word == cell)?.0
    } else {
        None
    };
    Some(Accepted {
        id,
        standing: Standing {
            want,
            got,
            approved,
            digest,
        },
        cause,
        reasons,
        preview,
    })
}

fn parse_digest(cell: &str) -> Option<u64> {
    if cell.len() != DIGEST_DIGITS {
        return None;
    }
    u64::from_str_radix(cell, 16).ok()
}

/// Whether a terminal, a spreadsheet or this format would act on the character at `offset` of a cell.
fn is_active(offset: usize, character: char) -> bool {
    character == '\\'
        || inert::is_invisible(character)
        || (offset == 0 && !character.is_alphanumeric())
}

/// Spells each active character as `\u{…}`.
fn escape(text: &str) -> Cow<'_, str> {
    if !text
        .char_indices()
        .any(|(offset, character)| is_active(offset, character))
    {
        return text.into();
    }
    let mut escaped = String::new();
    for (offset, character) in text.char_indices() {
        if is_active(offset, character) {
            escaped.extend(character.escape_unicode());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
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
