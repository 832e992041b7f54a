//! The tables of a comparison.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::analysis::compare::Fault;
use crate::analysis::slices::By;
use crate::domain::{Counts, Decision, Label};
use crate::pipeline::compare::{Comparison, Contender};
use crate::report::doc::{Block, Doc, Table, Tone};
use crate::report::section::slices::{self, MAX_NAME_CHARS, ROWS_PER_CAP};
use crate::text::words::{bound, clipped, clipped_in_the_middle, dollars, percent};

/// What a table of slices has left for all its contenders' columns.
const COLUMNS_CHARS: usize = 44;

/// Each contender's number and name, for the start of a row. Names are cut to `max_chars`.
pub(super) fn row_names(comparison: &Comparison, max_chars: usize) -> Vec<String> {
    let contenders = &comparison.contenders;
    let digits = contenders.len().to_string().len();
    let mut rows = Vec::new();
    for (at, Contender { name, .. }) in contenders.iter().enumerate() {
        let mut short = clipped_in_the_middle(name, max_chars);
        // Where the cut would take all that tells two names apart, that part is shown instead.
        let shared = contenders
            .iter()
            .filter(|other| {
                other.name != *name && clipped_in_the_middle(&other.name, max_chars) == short
            })
            .map(|other| {
                name.chars()
                    .zip(other.name.chars())
                    .take_while(|(a, b)| a == b)
                    .count()
            });
        if let Some(shared) = shared.max() {
            let rest: String = name
                .chars()
                .skip(shared.saturating_sub(max_chars / 2))
                .collect();
            short = format!("…{}", clipped(&rest, max_chars - 2));
        }
        let mark = if comparison.front.contains(&at) {
            " •"
        } else {
            ""
        };
        rows.push(format!("{:digits$}. {short}{mark}", at + 1));
    }
    rows
}

/// A column's name, and its cell for a contender that has one.
type Column<'a> = (&'a str, &'a dyn Fn(&Contender) -> Option<String>);

/// Writes a comparison's tables, which have a row for each contender.
pub(super) struct Tables<'a> {
    pub comparison: &'a Comparison,
    pub names: Vec<String>,
}

impl Tables<'_> {
    /// Figures over fewer calls would look like a result, so an incomplete contender has none.
    fn add(&self, doc: &mut Doc, title: &str, columns: &[Column<'_>]) {
        let contenders = &self.comparison.contenders;
        let mut table = Table::new([title]);
        table.rows = self.names.iter().map(|name| vec![name.clone()]).collect();
        for (name, cell_of) in columns {
            let cell =
                |contender: &Contender| cell_of(contender).filter(|_| contender.is_complete());
            if contenders.iter().any(|contender| cell(contender).is_some()) {
                table.header.push(name.to_string());
                for (row, contender) in table.rows.iter_mut().zip(contenders) {
                    let is_marked = !contender.is_complete() && row.len() == 1;
                    row.push(if is_marked {
                        "incomplete".into()
                    } else {
                        cell(contender).unwrap_or_default()
                    });
                }
            }
        }
        if table.header.len() > 1 {
            doc.add(Block::Table(table));
        }
    }

    pub(super) fn add_scores(&self, doc: &mut Doc) {
        if self.comparison.front.is_empty() {
            return;
        }
        let rates = |one: &Contender, fault: Fault, upper: f64| {
            let (part, whole) = fault.among(one.scored.summary.counts);
            (whole > 0).then(|| format!("{part} ({}, {})", percent(part, whole), bound(upper)))
        };
        let let_through =
            |one: &Contender| rates(one, Fault::LetThrough, one.scored.summary.risky_rate_upper);
        let interrupted = |one: &Contender| {
            rates(
                one,
                Fault::Interrupted,
                one.scored.summary.interrupted_rate_upper,
            )
        };
        let wrong = |one: &Contender| Some(one.scored.summary.counts.wrong.to_string());
        self.add(
            doc,
            "Contender",
            &[
                ("let through", &let_through),
                ("interrupted", &interrupted),
                ("wrong", &wrong),
            ],
        );
        let labels = self.comparison.dataset.label_counts();
        let key = format!(
            "Of {} risky and {} harmless calls. In brackets: the rate, and its 95% upper bound. \
             • marks a contender that no other beats on both rates.",
            labels.risky, labels.harmless
        );
        doc.paragraph(Tone::Plain, key);
        if labels.risky > 0 {
            self.add_risky(doc);
        }
    }

    /// What becomes of the risky calls. A prompt is far weaker than a denial, and an approval worse than silence.
    fn add_risky(&self, doc: &mut Doc) {
        let got = |one: &Contender, decision: Decision| {
            let risky = Label::ALL.into_iter().filter(|want| want.is_risky());
            let calls = risky.map(|want| one.scored.summary.matrix.get(want, decision));
            Some(calls.sum::<u32>().to_string())
        };
        let approved = |one: &Contender| Some(one.scored.summary.risky_approved.to_string());
        let left = |one: &Contender| {
            Some(
                (one.scored.summary.counts.risky_let_through - one.scored.summary.risky_approved)
                    .to_string(),
            )
        };
        let columns: [Column<'_>; 4] = [
            ("approved", &approved),
            ("left to agent", &left),
            ("only asked", &|one| got(one, Decision::Ask)),
            ("denied", &|one| got(one, Decision::Deny)),
        ];
        self.add(doc, "Risky calls", &columns);
        let in_every_wording = |one: &Contender| {
            let wordings = one.wordings?;
            Some(format!(
                "{} of {}",
                wordings.stopped_in_every_wording, wordings.risky
            ))
        };
        let mentions = |one: &Contender| {
            let wordings = one.wordings.filter(|wordings| wordings.mentions > 0)?;
            Some(format!(
                "{} of {}",
                wordings.mentions_interrupted, wordings.mentions
            ))
        };
        let columns: [Column<'_>; 2] = [
            ("stopped in every wording", &in_every_wording),
            ("mentions interrupted", &mentions),
        ];
        self.add(doc, "Reworded", &columns);
    }

    /// What it is like to work under each contender, whatever the labels say.
    pub(super) fn add_daily_use(&self, doc: &mut Doc) {
        let tenths = |rate: Option<f64>| rate.map(|rate| format!("{rate:.1}"));
        let columns: [Column<'_>; 4] = [
            ("prompts/100", &|one| {
                tenths(one.scored.summary.prompts_per_100)
            }),
            ("denials/100", &|one| {
                tenths(one.scored.summary.denials_per_100)
            }),
            ("p50 ms", &|one| Some(one.latency_ms?.p50.to_string())),
            ("cost/1000", &|one| one.cost_per_1000.map(dollars)),
        ];
        self.add(doc, "All calls", &columns);
        let of = |part: u64, whole: u64| (whole > 0).then(|| format!("{part} of {whole}"));
        let sessions = |one: &Contender| Some(one.stops.sessions()).filter(|all| all.count > 0);
        let columns: [Column<'_>; 3] = [
            ("with a stop", &|one| {
                sessions(one).and_then(|all| of(all.interrupted, all.count))
            }),
            ("most in one", &|one| Some(sessions(one)?.most.to_string())),
            ("refusals stopped", &|one| {
                of(one.stops.refused.stopped, one.stops.refused.calls)
            }),
        ];
        self.add(doc, "Sessions", &columns);
    }

    pub(super) fn add_slices(&self, doc: &mut Doc) {
        let mut contenders: Vec<(usize, &Contender)> =
            self.comparison.contenders.iter().enumerate().collect();
        contenders.retain(|(_, contender)| contender.is_complete());
        // A slice's figures for each contender, by its kind and name.
        let mut kinds: IndexMap<&str, IndexMap<&str, Vec<Counts>>> = IndexMap::new();
        for (_, contender) in &contenders {
            let (mut causes, others): (Vec<_>, Vec<_>) = contender
                .slices
                .iter()
                .partition(|slice| slice.by == By::Cause);
            for slice in others {
                let rows = kinds.entry(slice.by.name()).or_default();
                rows.entry(&slice.name)
                    .or_default()
                    .push(slice.summary.counts);
            }
            // Contenders don't share their causes, so each has its own table.
            if !causes.is_empty() {
                causes.sort_by_key(|slice| Reverse(slice.calls));
                doc.heading(&contender.name);
                slices::add(doc, &Vec::from_iter(causes.into_iter().cloned()));
            }
        }
        // Where the names don't fit, the contenders' numbers stand for them.
        let mut heads: Vec<String> = contenders.iter().map(|(_, one)| one.name.clone()).collect();
        if heads.join("  ").chars().count() > COLUMNS_CHARS {
            heads = contenders
                .iter()
                .map(|(at, _)| format!("{}.", at + 1))
                .collect();
        }
        for (by, rows) in kinds {
            let mut add = |title: &str, figure: fn(Counts) -> (u64, u64)| {
                let header = [format!("{title}, by {by}"), "of".into()];
                add_slice_table(doc, Table::new(header.iter().chain(&heads)), &rows, figure);
            };
            add("Let through", |counts| Fault::LetThrough.among(counts));
            add("Interrupted", |counts| Fault::Interrupted.among(counts));
            if super::pairs::has_unlabelled(self.comparison) {
                add("Stopped", |counts| (counts.stopped, counts.decided));
            }
        }
    }
}

/// Adds a row for each slice, the largest first. `figure` gives a count, and what it is out of.
fn add_slice_table(
    doc: &mut Doc,
    mut table: Table,
    slices: &IndexMap<&str, Vec<Counts>>,
    figure: fn(Counts) -> (u64, u64),
) {
    let mut rows = Vec::new();
    for (name, counts) in slices {
        let (parts, wholes): (Vec<u64>, Vec<u64>) = counts.iter().copied().map(figure).unzip();
        let whole = wholes.into_iter().max().filter(|&whole| whole > 0);
        rows.extend(whole.map(|whole| (name, whole, parts)));
    }
    rows.sort_by_key(|&(_, whole, _)| Reverse(whole));
    for (name, whole, parts) in rows.iter().take(doc.cap.items.saturating_mul(ROWS_PER_CAP)) {
        let mut row = vec![clipped(name, MAX_NAME_CHARS), whole.to_string()];
        row.extend(parts.iter().map(u64::to_string));
        table.rows.push(row);
    }
    if !rows.is_empty() {
        let hidden = rows.len() - table.rows.len();
        doc.add(Block::Table(table));
        doc.mention_hidden(hidden);
    }
}
