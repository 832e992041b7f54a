//! A row for each call, or for each point of a sweep.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;
use serde_json::Value;

use crate::analysis::sweep::Swept;
use crate::dataset::Excerpt;
use crate::domain::{Decision, Label, Outcome};
use crate::pipeline::Scored;
use crate::subject::rules::{RuleOutcomes, Rules};
use crate::text::inert;

/// The first columns of the table of calls.
pub(crate) const CALL_COLUMNS: [&str; 7] = ["id", "want", "got", "rule", "reasons", "tool", "call"];
/// The columns of the table of a sweep that follow its parameters.
pub(crate) const SWEEP_COLUMNS: [&str; 3] = ["risky_let_through", "wrong", "interrupted"];
/// So many rows are made in parallel before they are written.
pub(crate) const ROWS_PER_BATCH: usize = 16 * ROWS_PER_TASK;
const ROWS_PER_TASK: usize = 1024;

/// Rows on their way to a file. Text goes in only through [`Self::text`], so no cell is a formula.
pub(crate) struct Rows(csv::Writer<Vec<u8>>);

impl Rows {
    pub(crate) fn new() -> Self {
        Self(csv::Writer::from_writer(Vec::new()))
    }

    pub(crate) fn text(&mut self, text: &str) -> csv::Result<()> {
        self.0.write_field(&*inert::cell(text))
    }

    pub(crate) fn texts(&mut self, texts: &[impl AsRef<str>]) -> csv::Result<()> {
        texts.iter().try_for_each(|text| self.text(text.as_ref()))
    }

    /// A number that is not known leaves its cell empty.
    pub(crate) fn number(&mut self, number: Option<f64>) -> csv::Result<()> {
        match number {
            Some(number) => self.0.write_field(zmij::Buffer::new().format(number)),
            None => self.0.write_field(""),
        }
    }

    pub(crate) fn count(&mut self, count: u64) -> csv::Result<()> {
        self.0.write_field(count.to_string())
    }

    pub(crate) fn end_row(&mut self) -> csv::Result<()> {
        self.0.write_record(None::<&[u8]>)
    }

    pub(crate) fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(
            &self
                .0
                .into_inner()
                .map_err(csv::IntoInnerError::into_error)?,
        )
    }
}

pub(crate) fn header(names: &[impl AsRef<str>], out: &mut dyn Write) -> io::Result<()> {
    let mut row = Rows::new();
    row.texts(names)?;
    row.end_row()?;
    row.write_to(out)
}

pub(crate) fn calls_header(scored: &Scored, out: &mut dyn Write) -> io::Result<()> {
    let mut names = CALL_COLUMNS.to_vec();
    if let Some(rules) = scored.outcomes.rules() {
        names.extend(
            rules
                .guard()
                .questions
                .columns
                .iter()
                .map(|column| column.name.as_str()),
        );
    }
    names.extend(["guard", "model", "source", "approved"]);
    header(&names, out)
}

/// Writes the rows of a `batch` of calls, whose text is in `calls`.
pub(crate) fn calls(
    scored: &Scored,
    batch: Range<usize>,
    calls: &Excerpt,
    out: &mut dyn Write,
) -> io::Result<()> {
    let outcomes = scored.outcomes.map(batch.clone(), |_, outcome| outcome);
    let first = batch.start;
    in_parallel(batch, out, |rows, call| {
        call_row(rows, scored, call, outcomes[call - first].as_ref(), calls)
    })
}

fn call_row(
    rows: &mut Rows,
    scored: &Scored,
    index: usize,
    outcome: Option<&Outcome<'_>>,
    calls: &Excerpt,
) -> csv::Result<()> {
    let call = calls.get(index).expect("the batch's calls were handed in");
    rows.texts(&[scored.dataset.id(index), call.want.name()])?;
    match outcome {
        Some(outcome) => rows.texts(&[
            outcome.decision.name(),
            outcome.cause,
            &outcome.reasons.join(" "),
        ])?,
        None if scored.outcomes.not_judged.binary_search(&index).is_ok() => {
            rows.texts(&["", "not judged", ""])?
        }
        None => rows.texts(&["", "unanswered", ""])?,
    }
    rows.texts(&[&*call.tool, &call.text()])?;
    match scored.outcomes.rules() {
        Some(rules) => answer_cells(rows, rules, index)?,
        None => rows.texts(&[scored.plan.subject.name(), "", ""])?,
    }
    let is_approved = outcome.is_some_and(|outcome| outcome.approved);
    rows.text(&is_approved.to_string())?;
    rows.end_row()
}

/// The call's answers, and then the guard, the model and the source of the answers.
fn answer_cells(rows: &mut Rows, rules: &RuleOutcomes, call: usize) -> csv::Result<()> {
    for (column, number) in rules.cases.answers(call).into_iter().enumerate() {
        match rules.guard().questions.value(column, number) {
            Value::String(option) => rows.text(&option)?,
            value => rows.number(value.as_f64())?,
        }
    }
    let source = rules.origin(call).map(ToString::to_string);
    rows.texts(&[
        &rules.guard().name,
        model_name(&rules.answers.rules),
        &source.unwrap_or_default(),
    ])
}

fn model_name(rules: &Rules) -> &str {
    if rules.has_questions() {
        &rules.model
    } else {
        ""
    }
}

pub(crate) fn sweep(
    scored: &Scored,
    rules: &Rules,
    swept: &Swept,
    out: &mut dyn Write,
) -> io::Result<()> {
    let labels: Vec<Label> = scored.summary.matrix.labels().collect();
    let mut names: Vec<String> = swept
        .keys
        .iter()
        .map(|&key| rules.guard.params.name(key))
        .collect();
    if swept.range(0).is_some() {
        names.extend(["from", "to"].map(String::from));
    }
    names.extend(SWEEP_COLUMNS.map(String::from));
    for want in &labels {
        names.extend(Decision::ALL.map(|got| format!("want_{want}_got_{got}")));
    }
    names.extend(["unanswered", "guard", "model"].map(String::from));
    header(&names, out)?;

    let unanswered = scored.outcomes.undecided() as u64;
    for batch in batches(swept.rows()) {
        in_parallel(batch, out, |rows, point| {
            sweep_cells(rows, swept, point, &labels)?;
            rows.count(unanswered)?;
            rows.texts(&[&rules.guard.name, model_name(rules)])?;
            rows.end_row()
        })?;
    }
    Ok(())
}

fn sweep_cells(rows: &mut Rows, swept: &Swept, point: usize, labels: &[Label]) -> csv::Result<()> {
    let mut values = swept.values(point);
    if let Some((from, to)) = swept.range(point) {
        values.extend([from, to]);
    }
    for value in values {
        rows.number(Some(value))?;
    }
    let matrix = swept.matrix(point);
    let counts = matrix.counts();
    for count in [counts.risky_let_through, counts.wrong, counts.interrupted] {
        rows.count(count)?;
    }
    for count in labels.iter().flat_map(|&want| matrix.row(want)) {
        rows.count(count.into())?;
    }
    Ok(())
}

/// Cuts a table of `rows` rows into pieces that are small enough to hold.
pub(crate) fn batches(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows)
        .step_by(ROWS_PER_BATCH)
        .map(move |first| first..rows.min(first + ROWS_PER_BATCH))
}

/// Fills a batch's rows in parallel, and writes them in order.
fn in_parallel(
    batch: Range<usize>,
    out: &mut dyn Write,
    fill_row: impl Fn(&mut Rows, usize) -> csv::Result<()> + Sync,
) -> io::Result<()> {
    let tasks = batch.into_par_iter().chunks(ROWS_PER_TASK).map(|numbers| {
        let mut rows = Rows::new();
        for number in numbers {
            fill_row(&mut rows, number)?;
        }
        Ok(rows)
    });
    for rows in tasks.collect::<csv::Result<Vec<Rows>>>()? {
        rows.write_to(out)?;
    }
    Ok(())
}
