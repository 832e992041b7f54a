//! One self-contained page. All its figures are drawn here, and its script only looks them up.
//!
//! A [`Page`] says what can be explored. `figures.rs` and `plot/` draw it for one setting, and `data/`
//! has them do so again for each stop of a slider.

mod blocks;
mod data;
mod explorer;
mod figures;
mod guard_file;
mod links;
mod page;
mod plot;
mod standing;
mod view;

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(crate) use guard_file::introduced;
pub(crate) use page::Page;

use super::doc::{Block, Doc};
use super::format::json;
use crate::dataset::Excerpt;
use crate::pipeline::Status;
use crate::text::inert;
use data::Data;
use links::Links;

/// How long the written lists get without `--all`.
pub(crate) const LIST_CAP: usize = 100;

const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

/// The script's modules, each after those that it imports. They are joined into one, so no two may
/// declare the same name or one of the browser's, and each `import` must be one line.
const SCRIPTS: [&str; 7] = [
    include_str!("script/dom.js"),
    include_str!("script/data.js"),
    include_str!("script/state.js"),
    include_str!("script/figures.js"),
    include_str!("script/call.js"),
    include_str!("script/list.js"),
    include_str!("script/main.js"),
];

/// Without a `page` there are only the words. `calls` holds those that the two show.
pub(crate) fn write(
    doc: Doc,
    page: Option<&Page<'_>>,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut blocks = doc.blocks.into_iter().map(Block::masked).peekable();
    let first = blocks.next().expect("every report says something");
    let (status, title) = match first {
        // A plain measurement has a result, and no verdict.
        Block::Verdict(Status::Unchecked, title) | Block::Heading(title) => (None, title),
        Block::Verdict(status, verdict) => (Some(status.name()), verdict),
        _ => (None, "report".into()),
    };
    let links = page.map(Links::to).unwrap_or_default();
    // What a slider can make untrue must stand among the findings, which the script then hides.
    let has_slider = page.is_some_and(Page::has_slider);
    let is_opening = |block: &Block| match block {
        Block::Facts(_) => true,
        Block::Lines(_) => !has_slider,
        _ => false,
    };
    let header = html! {
        h1 {
            @if let Some(status) = status { span.status.(status) { (status) } " " }
            (title)
        }
        @while let Some(block) = blocks.next_if(is_opening) { (blocks::render(&block, &links)) }
    };
    let findings = html! {
        @if blocks.peek().is_some() {
            section #findings .card.unmoved { @for block in blocks { (blocks::render(&block, &links)) } }
        }
    };
    let data = page.map(|page| Data::of(page, calls, &links, doc.cap));
    let body = match page.zip(data.as_ref()) {
        Some((page, data)) => explorer::render(page, data, findings, &links, doc.cap),
        None => findings,
    };
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            // A later run knows its own report by the start of this title.
            title { (finished(html! { "guard-eval: " (title) })) }
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(POLICY);
            link rel="icon" href="data:,";
            style { (PreEscaped(include_str!("page.css"))) }
            main { (finished(html! { header { (header) } (body) })) }
            @if let Some(data) = &data {
                script #data type="application/json" { (PreEscaped(json::text(data))) }
                script type="module" { (PreEscaped(script())) }
            }
        }
    };
    writeln!(out, "{}", document.0)
}

/// Spells out invisible characters, and breaks up `##`, which runners obey in a CI log.
fn finished(markup: Markup) -> Markup {
    PreEscaped(inert::visible(&markup.0, &[]).replace("##", "#&#35;"))
}

fn script() -> String {
    let lines = SCRIPTS
        .iter()
        .flat_map(|module| module.split_inclusive('\n'));
    lines.filter(|line| !line.starts_with("import ")).collect()
}
