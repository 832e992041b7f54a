//! A [`Doc`] as a pull-request comment.

use std::io::{self, Write};

use super::terminal;
use crate::report::Report;
use crate::report::doc::{Block, Doc, Tone};
use crate::report::words::clipped;
use crate::text::inert;

/// GitHub refuses a comment over 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_LINE_CHARS: usize = 2000;

pub fn write(report: &dyn Report, out: &mut dyn Write) -> io::Result<()> {
    let mut pieces = Vec::new();
    for cap in [50, 10, 2] {
        pieces = render(&report.doc(cap)?);
        if size(&pieces) <= MAX_BYTES {
            break;
        }
    }
    while size(&pieces) > MAX_BYTES {
        let largest = pieces
            .iter_mut()
            .max_by_key(|piece| piece.len())
            .expect("the size is above 0");
        *largest = "*Too long to show here: see the log.*".into();
    }
    writeln!(out, "{}", pieces.join("\n\n"))
}

fn size(pieces: &[String]) -> usize {
    pieces.iter().map(|piece| piece.len() + 2).sum()
}

fn render(doc: &Doc) -> Vec<String> {
    let is_repeat = |&(at, block): &(usize, &Block)| at > 0 && matches!(block, Block::Verdict(..));
    doc.blocks
        .iter()
        .enumerate()
        .filter(|block| !is_repeat(block))
        .map(|(_, block)| piece(block))
        .collect()
}

fn piece(block: &Block) -> String {
    let row = |cells: &[String]| {
        let cells: Vec<String> = cells
            .iter()
            .map(|cell| prose(cell).replace('|', "\\|"))
            .collect();
        format!("| {} |", cells.join(" | "))
    };
    match block {
        Block::Verdict(status, text) => {
            format!(
                "## guard-eval: {}\n\n{}",
                status.name().to_uppercase(),
                prose(text)
            )
        }
        Block::Facts(facts) => {
            let item = |(name, text): &(&str, String)| match *name {
                "" => format!("  - {}", prose(text)),
                name => format!("- **{name}** {}", prose(text)),
            };
            facts.iter().map(item).collect::<Vec<_>>().join("\n")
        }
        Block::Heading(text) => format!("### {}", prose(text)),
        Block::Lines(lines) => {
            let line = |(tone, text): &(Tone, String)| match tone {
                Tone::Bad => format!("**{}**", prose(text)),
                _ => prose(text),
            };
            lines.iter().map(line).collect::<Vec<_>>().join("\\\n")
        }
        Block::Table(table) => {
            let rule = format!("|---|{}", "--:|".repeat(table.header.len() - 1));
            let rows = table.rows.iter().map(|cells| row(cells));
            [row(&table.header), rule]
                .into_iter()
                .chain(rows)
                .collect::<Vec<_>>()
                .join("\n")
        }
        Block::Entries(_) | Block::Verbatim(_) => fenced(
            terminal::lines(block)
                .iter()
                .map(|(_, line)| line.strip_prefix("  ").unwrap_or(line)),
        ),
        Block::Commands(lead, commands) => {
            format!(
                "{}\n\n{}",
                prose(lead),
                fenced(commands.iter().map(String::as_str))
            )
        }
    }
}

/// More backticks than any run of them in `text`.
fn ticks(text: &str, at_least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(at_least, usize::max),
    )
}

fn fenced<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text: String = lines.map(|line| inert::line(line) + "\n").collect();
    format!("{0}text\n{text}{0}", ticks(&text, 3))
}

/// Puts each word that could be markup, a link, a mention or an emoji into a code span. A backslash
/// would not stop a mention.
fn prose(text: &str) -> String {
    let word = |word: &str| {
        let (lead, word) = word.split_at(usize::from(word.starts_with('(')));
        let body = word.trim_end_matches([':', ',', '.', ';', ')']);
        let is_plain = body
            .chars()
            .all(|c| c.is_alphanumeric() || ",.;%()=/'+-?…".contains(c));
        if is_plain && !body.to_lowercase().contains("www.") {
            return format!("{lead}{word}");
        }
        // In a table, a backslash before a bar would undo the bar's own escape.
        let (ticks, code) = (ticks(body, 1), body.replace("\\|", "\\ |"));
        let space = if body.contains('`') { " " } else { "" };
        format!(
            "{lead}{ticks}{space}{code}{space}{ticks}{}",
            &word[body.len()..]
        )
    };
    inert::line(&clipped(text, MAX_LINE_CHARS))
        .split_whitespace()
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}
