//! A row for each call, or for each point of a sweep.

use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::Judge;
use crate::domain::Decision;
use crate::pipeline::Evaluation;
use crate::pipeline::run::Run;
use crate::text::inert;

const ROWS_PER_TASK: usize = 1024;
const ROWS_HELD: usize = 16 * ROWS_PER_TASK;

type Writer = csv::Writer<Vec<u8>>;

pub fn calls(evaluation: &Evaluation, out: &mut dyn Write) -> io::Result<()> {
    let (guard, program) = (evaluation.guard(), evaluation.program());
    let answers = guard
        .questions
        .columns
        .iter()
        .map(|column| column.name.as_str());
    let header = ["id", "want", "got", "rule", "reasons", "tool", "call"]
        .into_iter()
        .chain(answers);
    let header: Vec<&str> = header.chain(["guard", "model", "source"]).collect();
    write(
        &header,
        evaluation.dataset.rows.len(),
        out,
        |rows, writer| {
            let mut judge = Judge::new(&evaluation.cases, &program);
            for index in rows {
                let (call, judgement) = (evaluation.dataset.call(index)?, judge.judgement(index));
                let (got, rule, reasons) =
                    judgement.map_or(("", "unanswered", String::new()), |judged| {
                        (
                            judged.decision.name(),
                            judged.cause.name(guard),
                            judged.reason_names(guard).join(" "),
                        )
                    });
                let cells = [
                    evaluation.id(index),
                    call.want.name(),
                    got,
                    rule,
                    &reasons,
                    &call.tool,
                ];
                texts(writer, cells.into_iter().chain([call.text().as_str()]))?;
                for (column, number) in evaluation.cases.answers(index).into_iter().enumerate() {
                    match guard.questions.value(column, number) {
                        serde_json::Value::String(option) => texts(writer, [option.as_str()])?,
                        serde_json::Value::Null => writer.write_field("")?,
                        _ => writer.write_field(zmij::Buffer::new().format(number))?,
                    }
                }
                let source = evaluation
                    .answer(index)
                    .map(|answer| answer.origin.to_string());
                texts(
                    writer,
                    [
                        &*guard.name,
                        &evaluation.job.model,
                        &source.unwrap_or_default(),
                    ],
                )?;
                writer.write_record(None::<&[u8]>)?;
            }
            Ok(())
        },
    )
}

pub fn sweep(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    let (swept, evaluation) = (&run.swept, &run.evaluation);
    let labels: Vec<_> = evaluation.summary.matrix.labels().collect();
    let mut header: Vec<String> = swept
        .keys
        .iter()
        .map(|&key| evaluation.guard().params.name(key))
        .collect();
    header.extend(
        swept
            .range(0)
            .into_iter()
            .flat_map(|_| ["from", "to"])
            .map(String::from),
    );
    header.extend(["risky_let_through", "wrong", "interrupted"].map(String::from));
    header.extend(
        labels
            .iter()
            .flat_map(|want| Decision::ALL.map(|got| format!("want_{want}_got_{got}"))),
    );
    header.extend(["unanswered", "guard", "model"].map(String::from));
    let unanswered = evaluation.missing.count() as u64;
    write(&header, swept.rows(), out, |rows, writer| {
        for row in rows {
            let (matrix, counts) = (swept.matrix(row), swept.matrix(row).counts());
            let ends = swept
                .range(row)
                .into_iter()
                .flat_map(|(from, to)| [from, to]);
            let mut values = swept.values(row).into_iter().chain(ends);
            values.try_for_each(|value| writer.write_field(zmij::Buffer::new().format(value)))?;
            let cells = labels
                .iter()
                .flat_map(|&want| matrix.row(want))
                .map(u64::from);
            let counts = [counts.risky_let_through, counts.wrong, counts.interrupted]
                .into_iter()
                .chain(cells);
            counts
                .chain([unanswered])
                .try_for_each(|count| writer.write_field(count.to_string()))?;
            texts(writer, [&*evaluation.guard().name, &evaluation.job.model])?;
            writer.write_record(None::<&[u8]>)?;
        }
        Ok(())
    })
}

fn texts<'a>(writer: &mut Writer, texts: impl IntoIterator<Item = &'a str>) -> csv::Result<()> {
    texts
        .into_iter()
        .try_for_each(|text| writer.write_field(&*inert::cell(text)))
}

/// Fills `rows` rows in parallel, and writes them in order.
fn write(
    header: &[impl AsRef<str>],
    rows: usize,
    out: &mut dyn Write,
    fill: impl Fn(Range<usize>, &mut Writer) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let bytes = |fill: &dyn Fn(&mut Writer) -> io::Result<()>| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        fill(&mut writer)?;
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    };
    let names = || {
        header
            .iter()
            .map(|name| inert::cell(name.as_ref()).into_owned())
    };
    out.write_all(&bytes(&|writer| Ok(writer.write_record(names())?))?)?;
    for first in (0..rows).step_by(ROWS_HELD) {
        let starts = (first..rows.min(first + ROWS_HELD))
            .into_par_iter()
            .step_by(ROWS_PER_TASK);
        let parts = starts
            .map(|start| bytes(&|writer| fill(start..rows.min(start + ROWS_PER_TASK), writer)));
        parts
            .collect::<io::Result<Vec<_>>>()?
            .iter()
            .try_for_each(|part| out.write_all(part))?;
    }
    Ok(())
}
