//! A [`Doc`](crate::report::Doc)'s blocks as HTML.

use maud::{Markup, html};

use super::links::Links;
use crate::report::doc::{Block, Entry, Table, Tone};

/// A longer list goes on under a line that says how many more there are.
const ENTRIES_IN_SIGHT: usize = 20;
/// A phone has room for a row's name of this length beside three figures.
const NARROW_NAME_BYTES: usize = 24;

pub(super) fn render(block: &Block, links: &Links) -> Markup {
    html! {
        @match block {
            // The terminal's report ends with its verdict again, which a page does not need.
            Block::Verdict(..) => {}
            Block::Facts(facts) => dl {
                @for (name, value) in facts {
                    @if !name.is_empty() { dt { (name) } }
                    dd { (value) }
                }
            },
            Block::Heading(heading) => h2 { (heading) },
            Block::Lines(lines) => @for (tone, line) in lines { p.(class(*tone)) { (links.render(line)) } },
            Block::Table(cells) => (table(cells, links)),
            Block::Entries(entries) => {
                @let (first, rest) = entries.split_at(ENTRIES_IN_SIGHT.min(entries.len()));
                (list(first, links))
                @if !rest.is_empty() {
                    details.rest { summary { "Show " (rest.len()) " more" } (list(rest, links)) }
                }
            }
            Block::Verbatim(lines) => (verbatim(lines)),
            Block::Commands(lead, commands) => { p { (lead) } (verbatim(commands)) }
        }
    }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "plain",
        Tone::Good => "good",
        Tone::Warning => "warning",
        Tone::Bad => "bad",
    }
}

fn table(table: &Table, links: &Links) -> Markup {
    let has_long_name = table
        .rows
        .iter()
        .any(|row| row[0].len() > NARROW_NAME_BYTES);
    html! {
        table.table.wide[table.header.len() > 4 || has_long_name] {
            thead { tr { @for name in &table.header { th scope="col" { (name) } } } }
            tbody {
                @for row in &table.rows {
                    tr {
                        th scope="row" { (links.render(&row[0])) }
                        // On a phone, a wide table names each cell in place of having a header.
                        @for (cell, name) in row.iter().zip(&table.header).skip(1) { td data-name=(name) { (cell) } }
                    }
                }
            }
        }
    }
}

fn list(entries: &[Entry], links: &Links) -> Markup {
    html! {
        ul.entries {
            @for entry in entries {
                li {
                    b.(class(entry.tone)) { (links.render(&entry.head)) }
                    @for detail in &entry.details { code { (detail) } }
                }
            }
        }
    }
}

pub(super) fn verbatim(lines: &[String]) -> Markup {
    html! { pre { @for line in lines { span { (line.replace('\t', "    ")) } } } }
}
