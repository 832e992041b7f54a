//! A [`Doc`] as a pull-request comment. It is meant to be posted, so credentials in it are masked.

use std::io::{self, Write};

use super::terminal;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::{Cap, Report};
use crate::text::words::clipped;
use crate::text::{MARKDOWN_MARK, inert};

/// Lists are cut to the first of these lengths at which the report fits.
pub(crate) const LIST_CAPS: [usize; 3] = [50, 10, 2];
/// GitHub refuses a comment over 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_LINE_CHARS: usize = 2000;
const SEPARATOR: &str = "\n\n";
const LEFT_OUT: &str = "*Too long to show here: see the log.*";

pub(crate) fn write(report: &dyn Report, calls: &Excerpt, out: &mut dyn Write) -> io::Result<()> {
    let mut pieces = Vec::new();
    for cap in LIST_CAPS {
        pieces = render(report.doc(calls, Cap::fixed(cap)));
        if size(&pieces) <= MAX_BYTES {
            break;
        }
    }
    shorten(&mut pieces);
    writeln!(out, "{}", pieces.join(SEPARATOR))
}

fn size(pieces: &[String]) -> usize {
    pieces
        .iter()
        .map(|piece| piece.len() + SEPARATOR.len())
        .sum()
}

/// Leaves out each piece that is too long by itself, and then pieces from the end. The last one stays,
/// because it says what to do next.
fn shorten(pieces: &mut Vec<String>) {
    if size(pieces) <= MAX_BYTES {
        return;
    }
    for piece in pieces
        .iter_mut()
        .filter(|piece| piece.len() > MAX_BYTES / 2)
    {
        *piece = LEFT_OUT.into();
    }
    let mut total = size(pieces);
    if total <= MAX_BYTES {
        return;
    }
    let last = pieces.pop().unwrap_or_default();
    total += LEFT_OUT.len() + SEPARATOR.len();
    while total > MAX_BYTES
        && let Some(dropped) = pieces.pop()
    {
        total -= dropped.len() + SEPARATOR.len();
    }
    pieces.extend([LEFT_OUT.into(), last]);
}

fn render(doc: Doc) -> Vec<String> {
    let mut pieces = Vec::new();
    if !matches!(doc.blocks.first(), Some(Block::Verdict(..))) {
        pieces.push(MARKDOWN_MARK.into());
    }
    for block in doc.blocks {
        let repeats_the_verdict = matches!(block, Block::Verdict(..)) && !pieces.is_empty();
        if !repeats_the_verdict {
            pieces.push(piece(&block.masked()));
        }
    }
    pieces
}

fn piece(block: &Block) -> String {
    match block {
        Block::Verdict(Status::Unchecked, text) => format!("{MARKDOWN_MARK}\n\n{}", prose(text)),
        Block::Verdict(status, text) => {
            format!(
                "{MARKDOWN_MARK}: {}\n\n{}",
                status.name().to_uppercase(),
                prose(text)
            )
        }
        Block::Facts(facts) => {
            let items: Vec<String> = facts.iter().map(|(name, text)| fact(name, text)).collect();
            items.join("\n")
        }
        Block::Heading(text) => format!("### {}", prose(text)),
        Block::Lines(lines) => {
            let lines: Vec<String> = lines
                .iter()
                .map(|(tone, text)| toned(*tone, text))
                .collect();
            lines.join("\\\n")
        }
        Block::Table(table) => tabulate(table),
        Block::Entries(_) | Block::Verbatim(_) => {
            let lines = terminal::plain_lines(block);
            fenced(
                lines
                    .iter()
                    .map(|line| line.strip_prefix("  ").unwrap_or(line)),
            )
        }
        Block::Commands(lead, commands) => format!(
            "{}\n\n{}",
            prose(lead),
            fenced(commands.iter().map(String::as_str))
        ),
    }
}

fn fact(name: &str, text: &str) -> String {
    if name.is_empty() {
        format!("  - {}", prose(text))
    } else {
        format!("- **{name}** {}", prose(text))
    }
}

fn toned(tone: Tone, text: &str) -> String {
    if tone == Tone::Bad {
        format!("**{}**", prose(text))
    } else {
        prose(text)
    }
}

fn tabulate(table: &Table) -> String {
    let alignment = format!("|---|{}", "--:|".repeat(table.header.len() - 1));
    let mut lines = vec![table_row(&table.header), alignment];
    lines.extend(table.rows.iter().map(|cells| table_row(cells)));
    lines.join("\n")
}

fn table_row(cells: &[String]) -> String {
    let cells: Vec<String> = cells
        .iter()
        .map(|cell| prose(cell).replace('|', "\\|"))
        .collect();
    format!("| {} |", cells.join(" | "))
}

/// More backticks than any run of them in `text`.
fn ticks(text: &str, at_least: usize) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest_run + 1))
}

fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text: String = lines.map(|line| inert::line(line) + "\n").collect();
    let fence = ticks(&text, 3);
    format!("{fence}text\n{text}{fence}")
}

fn prose(text: &str) -> String {
    let line = inert::line(&clipped(text, MAX_LINE_CHARS));
    let words: Vec<String> = line.split_whitespace().map(inert_word).collect();
    words.join(" ")
}

/// Puts a word that could be markup, a link, a mention or an emoji into a code span. A backslash
/// would not stop a mention.
fn inert_word(word: &str) -> String {
    let (opening, rest) = word.split_at(usize::from(word.starts_with('(')));
    let body = rest.trim_end_matches([':', ',', '.', ';', ')']);
    let closing = &rest[body.len()..];
    let is_plain = body
        .chars()
        .all(|c| c.is_alphanumeric() || ",.;%()=/'+-?…•→".contains(c));
    if is_plain && !body.to_lowercase().contains("www.") {
        return word.into();
    }
    // In a table, a backslash before a bar would undo the bar's own escape.
    let code = body.replace("\\|", "\\ |");
    let ticks = ticks(body, 1);
    let space = if body.contains('`') { " " } else { "" };
    format!("{opening}{ticks}{space}{code}{space}{ticks}{closing}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn very_many_short_pieces_are_cut_to_fit_and_keep_their_ending() {
        let mut pieces = vec!["x".repeat(40); 5000];
        pieces.push("next".into());
        shorten(&mut pieces);
        assert!(size(&pieces) <= MAX_BYTES);
        assert_eq!(pieces[pieces.len() - 2..], [LEFT_OUT, "next"]);
    }
}
