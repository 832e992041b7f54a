//! The guard file, which has the questions' wording and the definitions, and what changed in it.

use maud::{Markup, html};
use similar::{ChangeTag, DiffOp, TextDiff};

use super::blocks::verbatim;
use crate::guard::Guard;
use crate::report::doc::{Block, Doc, Tone};
use crate::text::secrets;

/// Enough to show a rule's name when only its last line changed.
const CONTEXT_LINES: usize = 3;

/// The words of a report on `guard`, with what a reader needs who did not type its command.
pub(crate) fn introduced(words: Doc, title: String, about: &str, guard: &Guard) -> Doc {
    let mut doc = Doc::new(words.cap);
    doc.heading(title);
    doc.paragraph(Tone::Plain, about);
    doc.blocks.extend(words.blocks);
    doc.heading("The guard file");
    doc.add(Block::Verbatim(masked_lines(guard)));
    doc
}

fn masked_lines(guard: &Guard) -> Vec<String> {
    let text = secrets::mask(&guard.text).replace('\t', "    ");
    text.lines().map(String::from).collect()
}

pub(super) fn whole(guard: &Guard) -> Markup {
    html! {
        details.card.rest.guard-file {
            summary { "The guard file, with its questions and definitions: " (guard.name) }
            (verbatim(&masked_lines(guard)))
        }
    }
}

pub(super) fn changes(before: &Guard, after: &Guard) -> Markup {
    let (old, new) = (masked_lines(before), masked_lines(after));
    let old: Vec<&str> = old.iter().map(String::as_str).collect();
    let new: Vec<&str> = new.iter().map(String::as_str).collect();
    let hunks = TextDiff::from_slices(&old, &new).grouped_ops(CONTEXT_LINES);
    html! {
        section #guard-diff .card {
            h2 { "What changed in the guard file" }
            @if before.text == after.text {
                p { "Nothing: the guard file has the same text on both sides." }
            } @else if hunks.is_empty() {
                p { "Only text that is masked here." }
            }
            @for hunk in hunks {
                pre {
                    small { "line " (hunk[0].new_range().start + 1) }
                    @for op in hunk { (lines(&op, &old[op.old_range()], &new[op.new_range()])) }
                }
            }
        }
    }
}

fn lines(op: &DiffOp, old: &[&str], new: &[&str]) -> Markup {
    // Where each line has one counterpart, the words that differ from it are marked.
    let (against_old, against_new) = if old.len() == new.len() {
        (new, old)
    } else {
        (old, new)
    };
    html! {
        @if let DiffOp::Equal { .. } = op {
            @for line in new { span { "  " (line) } }
        } @else {
            @for (line, other) in old.iter().zip(against_old) { del { "- " (marked(line, other)) } }
            @for (line, other) in new.iter().zip(against_new) { ins { "+ " (marked(line, other)) } }
        }
    }
}

/// `line`, with a mark on each word that `other` lacks.
fn marked(line: &str, other: &str) -> Markup {
    html! {
        @for word in TextDiff::from_words(line, other).iter_all_changes() {
            @match word.tag() {
                ChangeTag::Equal => (word.value()),
                ChangeTag::Delete => b { (word.value()) },
                ChangeTag::Insert => {}
            }
        }
    }
}
