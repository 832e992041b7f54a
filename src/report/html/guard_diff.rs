//! What changed in the guard file between the sides of a `diff`.

use similar::{ChangeTag, DiffOp, TextDiff};

use super::escape;
use crate::pipeline::diff::Diff;
use crate::text::secrets;

/// Enough to show a rule's name when only its last line changed.
const CONTEXT_LINES: usize = 3;

/// A program has no file to compare, so there is no section unless both sides are rules.
pub(crate) fn render(diff: &Diff) -> String {
    let (Some(before), Some(after)) = (diff.before.outcomes.rules(), diff.after.outcomes.rules())
    else {
        return String::new();
    };
    let old: Vec<&str> = before.guard().text.lines().collect();
    let new: Vec<&str> = after.guard().text.lines().collect();
    let mut hunks = String::new();
    for hunk in TextDiff::from_slices(&old, &new).grouped_ops(CONTEXT_LINES) {
        hunks += &format!("<pre><small>line {}</small>", hunk[0].new_range().start + 1);
        for op in hunk {
            hunks += &lines(&op, &old[op.old_range()], &new[op.new_range()]);
        }
        hunks += "</pre>";
    }
    if hunks.is_empty() {
        hunks += "<p>Nothing: the guard file has the same text on both sides.</p>";
    }
    format!(
        "<section id=\"guard-diff\" class=\"card\"><h2>What changed in the guard file</h2>{hunks}</section>\n"
    )
}

fn lines(op: &DiffOp, old: &[&str], new: &[&str]) -> String {
    let mut markup = String::new();
    if let DiffOp::Equal { .. } = op {
        for line in new {
            markup += &format!("<span>  {}</span>", shown(&secrets::mask(line)));
        }
        return markup;
    }
    // Where each line has one counterpart, the words that differ from it are marked.
    let is_paired = old.len() == new.len();
    for (at, line) in old.iter().enumerate() {
        let other = if is_paired { new[at] } else { line };
        markup += &format!("<del>- {}</del>", marked(line, other));
    }
    for (at, line) in new.iter().enumerate() {
        let other = if is_paired { old[at] } else { line };
        markup += &format!("<ins>+ {}</ins>", marked(line, other));
    }
    markup
}

/// `line`, with a mark on each word that `other` lacks.
fn marked(line: &str, other: &str) -> String {
    let line = secrets::mask(line);
    let other = secrets::mask(other);
    let mut markup = String::new();
    for word in TextDiff::from_words(&line, &other).iter_all_changes() {
        match word.tag() {
            ChangeTag::Equal => markup += &shown(word.value()),
            ChangeTag::Delete => markup += &format!("<b>{}</b>", shown(word.value())),
            ChangeTag::Insert => {}
        }
    }
    markup
}

fn shown(text: &str) -> String {
    escape(&text.replace('\t', "    "))
}
