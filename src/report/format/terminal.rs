//! A [`Doc`] in 80 columns.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, presets};

use crate::pipeline::Status;
use crate::report::doc::{Block, Doc, Entry, Table, Tone};
use crate::text::inert;
use crate::text::words::clipped;

const WIDTH: usize = 80;
const MAX_CELL_CHARS: usize = 34;

type Line = (Style, String);

/// Writes with colour codes, which `out` strips where they are not wanted.
pub(crate) fn write(doc: &Doc, out: &mut dyn Write) -> io::Result<()> {
    let mut needs_gap = false;
    for block in &doc.blocks {
        if needs_gap {
            writeln!(out)?;
        }
        needs_gap = !matches!(block, Block::Heading(_));
        for (style, line) in lines(block) {
            writeln!(out, "{style}{}{style:#}", inert::line(&line))?;
        }
    }
    Ok(())
}

/// A block's lines without their colours, for formats that embed them.
pub(crate) fn plain_lines(block: &Block) -> Vec<String> {
    lines(block).into_iter().map(|(_, line)| line).collect()
}

fn lines(block: &Block) -> Vec<Line> {
    let plain = Style::new();
    match block {
        // A plain measurement has a result, and no verdict.
        Block::Verdict(Status::Unchecked, text) => wrap(plain.bold(), "", text),
        Block::Verdict(status, text) => {
            let lead = format!("{}  ", status.name().to_uppercase());
            wrap(style(tone_of(*status)).bold(), &lead, text)
        }
        Block::Facts(facts) => facts
            .iter()
            .flat_map(|(name, text)| wrap(plain, &format!("{name:9}"), text))
            .collect(),
        Block::Heading(text) => wrap(plain.bold(), "", text),
        Block::Lines(lines) => lines
            .iter()
            .flat_map(|(tone, text)| wrap(style(*tone), "", text))
            .collect(),
        Block::Table(table) => tabulate(table),
        Block::Entries(entries) => entries.iter().flat_map(entry_lines).collect(),
        Block::Verbatim(lines) => lines
            .iter()
            .map(|line| (plain, format!("  {line}")))
            .collect(),
        Block::Commands(lead, commands) => {
            let mut lines = wrap(plain, "", lead);
            lines.extend(
                commands
                    .iter()
                    .map(|command| (plain.bold(), format!("  {command}"))),
            );
            lines
        }
    }
}

fn entry_lines(entry: &Entry) -> Vec<Line> {
    let mut lines = wrap(style(entry.tone), "  ", &entry.head);
    for detail in &entry.details {
        lines.extend(wrap(Style::new(), "      ", detail));
    }
    lines
}

fn tone_of(status: Status) -> Tone {
    match status {
        Status::Pass => Tone::Good,
        Status::Unchecked => Tone::Warning,
        Status::Fail | Status::Incomplete => Tone::Bad,
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
    }
}

/// Wraps `text` after `lead`, with later lines indented as far.
fn wrap(style: Style, lead: &str, text: &str) -> Vec<Line> {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let text = inert::line(text);
    textwrap::wrap(&text, options)
        .into_iter()
        .map(|line| (style, line.into()))
        .collect()
}

fn tabulate(table: &Table) -> Vec<Line> {
    let mut laid_out = comfy_table::Table::new();
    laid_out.load_style(presets::NOTHING);
    for row in std::iter::once(&table.header).chain(&table.rows) {
        laid_out.add_row(
            row.iter()
                .map(|cell| clipped(&inert::line(cell), MAX_CELL_CHARS)),
        );
    }
    for (at, column) in laid_out.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if at == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    laid_out
        .lines()
        .map(|line| (Style::new(), line.trim_end().into()))
        .collect()
}
