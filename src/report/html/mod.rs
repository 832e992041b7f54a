//! One self-contained page. Its script looks up what Rust decided, and evaluates no rule.

mod blocks;
mod calls;
mod data;
mod explorer;
mod plots;
mod subject;

use std::io::{self, Write};

pub use calls::listed_calls;
pub use subject::Subject;

use super::doc::{Block, Doc, Tone};
use super::format::json;
use super::section::scores;
use crate::text::inert;

/// How long the page's written lists get. Its list of calls has its own limit.
pub const LIST_CAP: usize = 100;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">"#;

pub fn write(doc: &Doc, subject: Option<Subject<'_>>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "{HEAD}\n<title>guard-eval: {}</title>",
        text(doc.verdict())
    )?;
    writeln!(
        out,
        "<style>\n{}</style>\n<main>\n<header>",
        include_str!("page.css")
    )?;
    let opening = doc
        .blocks
        .iter()
        .position(|block| matches!(block, Block::Facts(_)))
        .map_or(0, |at| at + 1);
    let (opening, rest) = doc.blocks.split_at(opening);
    for (at, block) in opening.iter().enumerate() {
        writeln!(out, "{}", blocks::render(block))?;
        if let Some(subject) = subject.as_ref().filter(|_| at == 0) {
            let figure = format!(
                "{}{}",
                subject.headline_prefix,
                scores::let_through(&subject.scored.summary)
            );
            writeln!(
                out,
                "{}",
                blocks::render(&Block::Lines(vec![(Tone::Plain, figure)]))
            )?;
        }
    }
    writeln!(out, "</header>")?;
    let rest: Vec<String> = rest
        .iter()
        .filter(|block| !matches!(block, Block::Verdict(..)))
        .map(blocks::render)
        .collect();
    if !rest.is_empty() {
        writeln!(
            out,
            "<section class=\"findings\">\n{}\n</section>",
            rest.join("\n")
        )?;
    }
    let Some(subject) = subject else {
        return writeln!(out, "</main>\n</html>");
    };
    let data = data::Data::new(&subject);
    write!(
        out,
        "{}</main>\n<script type=\"application/json\" id=\"data\">",
        explorer::render(&subject, &data)
    )?;
    json::write(&data, out)?;
    writeln!(
        out,
        "</script>\n<script type=\"module\">\n{}</script>\n</html>",
        include_str!("page.js")
    )
}

/// Users' text, for an element or a quoted attribute.
fn text(raw: &str) -> String {
    let entities = [
        ("&", "&amp;"),
        ("#", "&#35;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\"", "&quot;"),
    ];
    entities.iter().fold(
        inert::visible(raw, &[]).into(),
        |text: String, (sign, entity)| text.replace(sign, entity),
    )
}
