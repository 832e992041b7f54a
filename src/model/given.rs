//! Answers got elsewhere, by call id: JSON Lines, or a table with a column for each question.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::wire;
use crate::dataset::{Format, parse_id};
use crate::domain::{Column, Field, Questions};
use crate::error::{Error, Result, quoted};
use crate::text::{LineErrors, Row, Source, Span, Table, json_error, json_member, json_members};

/// A file of answers, checked against the guard's questions.
#[derive(Debug)]
pub(crate) struct Given {
    pub source: Source,
    /// Several may have one id.
    pub rows: Vec<GivenRow>,
}

#[derive(Debug)]
pub(crate) struct GivenRow {
    /// Where the row starts in the file.
    pub offset: u64,
    pub id: String,
    /// A number for each of the questions' columns.
    pub values: Vec<f64>,
}

impl Given {
    pub(crate) fn read(path: &Path, questions: &Questions) -> Result<Self> {
        let source = Source::open(path)?;
        source.refuse_binary_and_html()?;
        let mut rows = Vec::new();
        let errors = match Format::of(path) {
            Ok(Format::Table) => read_table(&source, questions, &mut rows)?,
            _ => read_lines(&source, questions, &mut rows)?,
        };
        errors.check(&source)?;
        if rows.is_empty() {
            return Err(Error::input("the file has no answers").at(&source.name));
        }
        Ok(Self { source, rows })
    }
}

impl GivenRow {
    fn new(
        span: Span,
        id: &str,
        answers: &Map<String, Value>,
        questions: &Questions,
    ) -> Result<Self> {
        let values = wire::read_answers(questions, answers, |_| true)
            .map_err(|error| error.within(format!("call {}", quoted(id))))?;
        Ok(Self {
            offset: span.start,
            id: id.into(),
            values,
        })
    }
}

fn read_lines(
    source: &Source,
    questions: &Questions,
    rows: &mut Vec<GivenRow>,
) -> Result<LineErrors> {
    let add_line = |batch: &mut Vec<GivenRow>, span: Span, line: &str| {
        if !line.trim_ascii_start().starts_with('{') {
            return Err(Error::input("the line is no JSON object").help(LINE_SHAPE));
        }
        let members = json_members(line).map_err(|cause| json_error(&cause))?;
        let id = parse_id(member(&members, "id")?)?;
        let answers = serde_json::from_str(member(&members, "answers")?)
            .map_err(|_| Error::input("`answers` must be an object").help(LINE_SHAPE))?;
        batch.push(GivenRow::new(span, &id, &answers, questions)?);
        Ok(())
    };
    source.try_fold_lines(add_line, |batch| rows.extend(batch))
}

const LINE_SHAPE: &str = "each line is {\"id\": …, \"answers\": {\"QUESTION\": …}}";

fn member<'a>(members: &[(String, &'a str)], name: &str) -> Result<&'a str> {
    json_member(members, name)?
        .ok_or_else(|| Error::input(format!("`{name}` is missing")).help(LINE_SHAPE))
}

fn read_table(
    source: &Source,
    questions: &Questions,
    rows: &mut Vec<GivenRow>,
) -> Result<LineErrors> {
    let is_header = |names: &[String]| names.len() > 1 && names.iter().any(|name| name == "id");
    let is_answer = |cell: &str| number(cell).is_some_and(|number| number <= 1.0);
    let Some(table) = Table::find(source, is_header, is_answer)? else {
        return Err(Error::input("no header row with an `id` column")
            .at(&source.name)
            .help("separate columns with commas, semicolons or tabs"));
    };
    let sheet = AnswerSheet::new(&table, questions).map_err(|error| error.at(&source.name))?;
    let add_row = |batch: &mut Vec<GivenRow>, span: Span, row: &Row| {
        let id = row
            .cell(sheet.id)
            .map(str::trim)
            .filter(|id| !id.is_empty());
        let id = id.ok_or_else(|| Error::input("`id` is missing"))?;
        if table.delimiter == b',' {
            sheet.check_no_number_is_split(row)?;
        }
        batch.push(GivenRow::new(span, id, &sheet.as_reply(row), questions)?);
        Ok(())
    };
    table.fold_rows(add_row, |batch| rows.extend(batch))
}

/// Where a table has the ids and the answers.
struct AnswerSheet<'a> {
    questions: &'a Questions,
    id: Option<usize>,
    /// The numbers of an answer that the table has, and in which of its columns.
    answers: Vec<(&'a Column, usize)>,
    /// The table's other columns, in order.
    unread: Vec<usize>,
}

impl<'a> AnswerSheet<'a> {
    fn new(table: &Table, questions: &'a Questions) -> Result<Self> {
        let id = table.column("id")?;
        let mut answers = Vec::new();
        for column in &questions.columns {
            match table.column(&column.name)? {
                Some(position) => answers.push((column, position)),
                None if column.is_main() => {
                    let message = format!("no column for the question `{}`", column.name);
                    return Err(Error::input(message));
                }
                None => {}
            }
        }
        let is_read = |position: usize| {
            id == Some(position) || answers.iter().any(|&(_, other)| other == position)
        };
        let unread = (0..table.header.len())
            .filter(|&position| !is_read(position))
            .collect();
        Ok(Self {
            questions,
            id,
            answers,
            unread,
        })
    }

    /// A decimal comma without quotes makes two cells of `0,9`, and moves the rest to the right.
    /// Mostly the row is then too long. It is not if a column that is not read, such as one for
    /// notes, takes up the last number, and the answer would be read as 0.
    fn check_no_number_is_split(&self, row: &Row) -> Result<()> {
        let cell = |position: usize| row.cell(Some(position)).unwrap_or_default().trim();
        let is_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        for &(column, position) in &self.answers {
            let whole = cell(position);
            let decimals = cell(position + 1);
            if column.field == Field::Choice
                || !is_digits(whole)
                || !is_digits(decimals.trim_end_matches('%').trim_end())
            {
                continue;
            }
            let Some(&spare) = self.unread.iter().find(|&&unread| unread > position) else {
                continue;
            };
            let joined = number(&format!("{whole}.{decimals}"));
            let changes_nothing = joined == number(whole) && spare == position + 1;
            if joined.is_some_and(|joined| column.admits(joined))
                && number(cell(spare)).is_some()
                && !changes_nothing
            {
                let name = &column.name;
                let message = format!(
                    "`{name}` could be {whole}, or {whole},{decimals} with a decimal comma"
                );
                return Err(Error::input(message).help(format!(
                    "write {whole}.{decimals} or {whole}.0, or delete the columns that hold no answers"
                )));
            }
        }
        Ok(())
    }

    /// A row's answers as the API would have sent them.
    fn as_reply(&self, row: &Row) -> Map<String, Value> {
        let mut answers = Map::new();
        for &(column, position) in &self.answers {
            let Some(cell) = row.cell(Some(position)).map(str::trim) else {
                continue;
            };
            let question = &self.questions.list[column.question];
            let answer = answers.entry(&question.name).or_insert_with(|| json!({}));
            if column.is_main()
                && let Ok(whole_answer) = serde_json::from_str::<Map<String, Value>>(cell)
            {
                *answer = whole_answer.into();
                continue;
            }
            // What is no number stays text, so that the error can show it.
            let value = number(cell).map_or_else(|| cell.into(), Value::from);
            match &column.field {
                Field::Choice => answer["choice"] = cell.into(),
                Field::Noul | Field::Score => answer[question.type_name()] = value,
                Field::Confidence => answer["confidence"] = value,
                Field::Probability(option) => {
                    if !answer["probabilities"].is_object() {
                        answer["probabilities"] = json!({});
                    }
                    answer["probabilities"][option] = value;
                }
            }
        }
        answers
    }
}

/// A number as a spreadsheet shows it. No answer reaches 1,000, so a comma can only be a decimal one.
fn number(cell: &str) -> Option<f64> {
    let mut decimal = cell.replace(',', ".");
    if let Some(percent) = decimal.strip_suffix('%') {
        // Dividing by 100 would round a second time.
        decimal = format!("{}e-2", percent.trim_end());
    }
    decimal
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}
