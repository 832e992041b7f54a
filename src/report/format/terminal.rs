//! A [`Doc`] in 80 columns.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, presets};

use crate::pipeline::Status;
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::words::clipped;
use crate::text::inert;

pub const WIDTH: usize = 80;
const MAX_CELL_CHARS: usize = 34;

/// Writes with colour codes, which `out` strips where they are not wanted.
pub fn write(doc: &Doc, out: &mut dyn Write) -> io::Result<()> {
    let mut after_heading = true;
    for block in &doc.blocks {
        if !std::mem::replace(&mut after_heading, matches!(block, Block::Heading(_))) {
            writeln!(out)?;
        }
        for (style, line) in lines(block) {
            writeln!(out, "{style}{}{style:#}", inert::line(&line))?;
        }
    }
    Ok(())
}

pub fn lines(block: &Block) -> Vec<(Style, String)> {
    let plain = |line: String| (Style::new(), line);
    match block {
        Block::Verdict(status, text) => {
            let tone = match status {
                Status::Pass => Tone::Good,
                Status::Unchecked => Tone::Warning,
                Status::Fail | Status::Incomplete => Tone::Bad,
            };
            wrap(
                style(tone).bold(),
                &format!("{}  ", status.name().to_uppercase()),
                text,
            )
        }
        Block::Facts(facts) => facts
            .iter()
            .flat_map(|(name, text)| wrap(Style::new(), &format!("{name:9}"), text))
            .collect(),
        Block::Heading(text) => wrap(Style::new().bold(), "", text),
        Block::Lines(lines) => lines
            .iter()
            .flat_map(|(tone, text)| wrap(style(*tone), "", text))
            .collect(),
        Block::Table(table) => tabulate(table).map(plain).collect(),
        Block::Entries(entries) => entries
            .iter()
            .flat_map(|entry| {
                let details = entry
                    .details
                    .iter()
                    .flat_map(|text| wrap(Style::new(), "      ", text));
                wrap(style(entry.tone), "  ", &entry.head)
                    .into_iter()
                    .chain(details)
            })
            .collect(),
        Block::Verbatim(lines) => lines
            .iter()
            .map(|line| plain(format!("  {line}")))
            .collect(),
        Block::Commands(lead, commands) => {
            let commands = commands
                .iter()
                .map(|command| (Style::new().bold(), format!("  {command}")));
            wrap(Style::new(), "", lead)
                .into_iter()
                .chain(commands)
                .collect()
        }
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
fn wrap(style: Style, lead: &str, text: &str) -> Vec<(Style, String)> {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(&inert::line(text), options)
        .into_iter()
        .map(|line| (style, line.into()))
        .collect()
}

fn tabulate(table: &Table) -> impl Iterator<Item = String> {
    let mut laid_out = comfy_table::Table::new();
    laid_out.load_style(presets::NOTHING);
    for row in [&table.header].into_iter().chain(&table.rows) {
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
        .map(|line| line.trim_end().into())
        .collect::<Vec<_>>()
        .into_iter()
}
