//! Answers got elsewhere, by call id: JSON Lines, or a table with a column for each question.

use std::path::Path;

use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::dataset::{Format, json_error, json_name};
use crate::domain::{Field, Questions};
use crate::error::{Error, Result, quoted};
use crate::text::{LineErrors, Row, Source, Span, Strings, Table};

#[derive(Debug)]
pub struct Given {
    pub source: Source,
    width: usize,
    parts: Vec<Part>,
}

#[derive(Debug, Default)]
struct Part {
    ids: Strings,
    offsets: Vec<u64>,
    values: Vec<f64>,
}

#[derive(serde::Deserialize)]
#[serde(expecting = "{\"id\": …, \"answers\": {…}}")]
struct GivenLine<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    answers: Map<String, Value>,
}

impl Given {
    pub fn read(path: &Path, questions: &Questions) -> Result<Self> {
        let source = Source::open(path)?;
        source.refuse_binary_and_html()?;
        let add_line = |part: &mut Part, span: Span, line: &str| {
            let GivenLine { id, answers } =
                serde_json::from_str(line).map_err(|cause| json_error(&cause))?;
            part.add(span.start, &json_name(id.get(), "id")?, &answers, questions)
        };
        let mut parts = Vec::new();
        let errors = match Format::of(path) {
            Ok(Format::Table) => read_table(&source, questions, &mut parts)?,
            _ => source.try_fold_lines(add_line, |part| parts.push(part))?,
        };
        errors.check(&source)?;
        Ok(Self {
            source,
            width: questions.columns.len(),
            parts,
        })
    }

    /// Each row's offset in the file, id and numbers.
    pub fn rows(&self) -> impl Iterator<Item = (u64, &str, &[f64])> {
        self.parts.iter().flat_map(move |part| {
            let row = move |(row, &offset): (usize, &u64)| {
                (
                    offset,
                    part.ids.get(row),
                    &part.values[row * self.width..][..self.width],
                )
            };
            part.offsets.iter().enumerate().map(row)
        })
    }
}

impl Part {
    fn add(
        &mut self,
        offset: u64,
        id: &str,
        answers: &Map<String, Value>,
        questions: &Questions,
    ) -> Result<()> {
        let values = questions
            .read_answers(answers)
            .map_err(|cause| Error::input(format!("call {}: {cause}", quoted(id))))?;
        self.values.extend(values);
        self.ids.push(id);
        self.offsets.push(offset);
        Ok(())
    }
}

fn read_table(source: &Source, questions: &Questions, parts: &mut Vec<Part>) -> Result<LineErrors> {
    let table = Table::open(source, "id", |cell| {
        number(cell.trim())
            .as_f64()
            .is_some_and(|number| number <= 1.0)
    })?;
    let find = |name: &str, required: bool| match table.column(name) {
        Ok(None) if required => {
            Err(Error::input(format!("no column for the question `{name}`")).at(&source.name))
        }
        found => found.map_err(|error| error.at(&source.name)),
    };
    let id = find("id", true)?;
    let positions: Vec<_> = questions
        .columns
        .iter()
        .map(|column| find(&column.name, column.is_main()))
        .collect::<Result<_>>()?;
    let add_row = |part: &mut Part, span: Span, row: Row<'_>| {
        let cells = positions
            .iter()
            .map(|&position| row.cell(position).map(str::trim));
        let id = row
            .cell(id)
            .map(str::trim)
            .ok_or_else(|| Error::input("`id` is missing"))?;
        part.add(span.start, id, &as_reply(questions, cells), questions)
    };
    table.fold_rows(add_row, |part| parts.push(part))
}

/// A row's cells, one for each column, as the API would have sent them.
fn as_reply<'a>(
    questions: &Questions,
    cells: impl Iterator<Item = Option<&'a str>>,
) -> Map<String, Value> {
    let mut answers = Map::new();
    for (column, cell) in questions.columns.iter().zip(cells) {
        let (Some(cell), question) = (cell, &questions.list[column.question]) else {
            continue;
        };
        let answer = answers.entry(&question.name).or_insert_with(|| json!({}));
        match (
            &column.field,
            serde_json::from_str::<Map<String, Value>>(cell),
        ) {
            (Field::Noul | Field::Choice | Field::Score, Ok(object)) => *answer = object.into(),
            (Field::Choice, _) => answer["choice"] = cell.into(),
            (Field::Noul | Field::Score, _) => answer[question.type_name()] = number(cell),
            (Field::Confidence, _) => answer["confidence"] = number(cell),
            (Field::Probability(option), _) => {
                if !answer["probabilities"].is_object() {
                    answer["probabilities"] = json!({});
                }
                answer["probabilities"][option] = number(cell);
            }
        }
    }
    answers
}

/// No answer reaches 1,000, so a comma can only be a decimal one. What is no number stays text.
fn number(cell: &str) -> Value {
    let decimal = cell.replace(',', ".");
    let decimal = decimal
        .strip_suffix('%')
        .map_or(decimal.clone(), |percent| {
            format!("{}e-2", percent.trim_end())
        });
    decimal
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .map_or_else(|| cell.into(), Value::from)
}
