//! One self-contained page. Its script looks up what Rust decided, and evaluates no rule.
//!
//! A [`Page`] says what can be explored. `data/` turns that into what the script looks up, and the
//! other files write the markup, which is whole before any script runs.

mod blocks;
mod data;
mod explorer;
mod frame;
mod guard_diff;
mod links;
mod page;
mod plot;

use std::io::{self, Write};

pub(crate) use page::{compared_calls, listed_calls};

use super::doc::Doc;
use crate::dataset::Excerpt;
use crate::pipeline::compare::Comparison;
use crate::pipeline::diff::Diff;
use crate::pipeline::run::Run;
use crate::pipeline::tune::Tuning;
use crate::text::inert;
use data::Data;
use frame::Frame;
use links::Links;
use page::Page;

/// How long the page's written lists get. Its list of calls has its own limit.
pub(crate) const LIST_CAP: usize = 100;

/// A page of the report's words alone.
pub(crate) fn write_words(doc: &Doc, out: &mut dyn Write) -> io::Result<()> {
    let frame = Frame::new(doc, &Links::default());
    frame.write(&[&frame.findings], None, out)
}

/// `doc` leaves out the figures, the fragile calls and the slices, because those follow the slider.
pub(crate) fn write_run(
    doc: &Doc,
    run: &Run,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_explorer(doc, &Page::of_run(run, calls), "", out)
}

pub(crate) fn write_diff(
    doc: &Doc,
    diff: &Diff,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    let guard_changes = guard_diff::render(diff);
    write_explorer(doc, &Page::of_diff(diff, calls), &guard_changes, out)
}

pub(crate) fn write_tuning(
    doc: &Doc,
    tuning: &Tuning,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    write_explorer(doc, &Page::of_tuning(tuning, calls), "", out)
}

/// `calls` holds those of [`compared_calls`].
pub(crate) fn write_comparison(
    doc: &Doc,
    comparison: &Comparison,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    let page = Page::of_comparison(comparison, calls);
    let data = Data::of(&page);
    let frame = Frame::with_notes_on_top(doc, &Links::to(&page));
    let sections: [&str; 3] = [
        &plot::contenders(&page, &comparison.front),
        &frame.findings,
        &explorer::call_list(&page, &data),
    ];
    frame.write(&sections, Some(&data), out)
}

fn write_explorer(
    doc: &Doc,
    page: &Page<'_>,
    guard_changes: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let data = Data::of(page);
    let links = Links::to(page);
    let frame = Frame::new(doc, &links);
    let sections: [&str; 7] = [
        &explorer::controls(page),
        &explorer::figures(page, &data, &links),
        guard_changes,
        &frame.findings,
        &explorer::slice_tables(page, &links),
        &plot::answers(page),
        &explorer::call_list(page, &data),
    ];
    frame.write(&sections, Some(&data), out)
}

/// Users' text, for an element or a quoted attribute.
fn escape(raw: &str) -> String {
    let mut escaped = String::new();
    for character in inert::visible(raw, &[]).chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            // A page that is printed to a CI log must not hold `##[`, which runners obey.
            '#' => escaped += "&#35;",
            _ => escaped.push(character),
        }
    }
    escaped
}

/// The attributes of an element that belongs to one view. The page opens on the first.
fn only_in_view(view: usize) -> String {
    let hidden = if view == 0 { "" } else { " hidden" };
    format!("data-view=\"{view}\"{hidden}")
}
