use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use crate::error::quoted;

/// Sums of probabilities can overshoot their range by a rounding error.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone)]
pub struct Question {
    pub name: String,
    pub instructions: String,
    pub kind: QuestionKind,
    /// How the hook words this question as a reason.
    pub say: Option<String>,
}

#[derive(Debug, Clone)]
pub enum QuestionKind {
    /// Yes or no, optionally with what each means.
    Noul(Option<(String, String)>),
    /// Option ids and their descriptions.
    Choice(IndexMap<String, String>),
    /// Levels, lowest first.
    Score(Vec<String>),
}

impl Question {
    pub fn type_name(&self) -> &'static str {
        match self.kind {
            QuestionKind::Noul(_) => "noul",
            QuestionKind::Choice(_) => "choice",
            QuestionKind::Score(_) => "score",
        }
    }

    /// The keys of the answer's `probabilities`.
    pub fn options(&self) -> Vec<String> {
        match &self.kind {
            QuestionKind::Noul(_) => Vec::new(),
            QuestionKind::Choice(options) => options.keys().cloned().collect(),
            QuestionKind::Score(levels) => {
                (0..levels.len()).map(|level| level.to_string()).collect()
            }
        }
    }

    fn to_wire(&self) -> Value {
        let mut wire = json!({"type": self.type_name(), "instructions": self.instructions});
        match &self.kind {
            QuestionKind::Noul(None) => {}
            QuestionKind::Noul(Some((yes, no))) => {
                wire["criteria"] = json!({"true": yes, "false": no})
            }
            QuestionKind::Choice(options) => wire["criteria"] = json!(options),
            QuestionKind::Score(levels) => wire["criteria"] = json!(levels),
        }
        wire
    }
}

/// One number of an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Field {
    Noul,
    /// The position of the chosen option.
    Choice,
    Score,
    Confidence,
    Probability(String),
}

#[derive(Debug, Clone)]
pub struct Column {
    pub question: usize,
    pub field: Field,
    /// As reports head it: `secrets`, `risk.confidence`, `risk.probabilities.2`.
    pub name: String,
    /// The greatest valid value. The least is 0.
    pub max: f64,
}

impl Column {
    /// Whether an answer is void without this number. The others may be absent, which is NaN.
    pub fn is_main(&self) -> bool {
        matches!(self.field, Field::Noul | Field::Choice | Field::Score)
    }

    pub fn admits(&self, value: f64) -> bool {
        match self.field {
            Field::Noul => (0.0..=1.0).contains(&value),
            Field::Choice => (0.0..=self.max).contains(&value) && value.fract() == 0.0,
            _ => {
                (-ROUNDING..=self.max + ROUNDING).contains(&value)
                    || (value.is_nan() && !self.is_main())
            }
        }
    }
}

/// A guard's questions, and the flat row of numbers that holds one call's answers to them.
#[derive(Debug, Clone)]
pub struct Questions {
    pub list: Vec<Question>,
    pub columns: Vec<Column>,
}

impl Questions {
    pub fn new(list: Vec<Question>) -> Self {
        let mut columns = Vec::new();
        for (index, question) in list.iter().enumerate() {
            let options = question.options();
            let last = options.len().saturating_sub(1) as f64;
            let mut add = |field: Field, suffix: &str, max: f64| {
                columns.push(Column {
                    question: index,
                    field,
                    name: format!("{}{suffix}", question.name),
                    max,
                });
            };
            match question.kind {
                QuestionKind::Noul(_) => add(Field::Noul, "", 1.0),
                QuestionKind::Choice(_) => add(Field::Choice, "", last),
                QuestionKind::Score(_) => add(Field::Score, "", last),
            }
            if !options.is_empty() {
                add(Field::Confidence, ".confidence", 1.0);
            }
            for option in options {
                add(
                    Field::Probability(option.clone()),
                    &format!(".probabilities.{option}"),
                    1.0,
                );
            }
        }
        Self { list, columns }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|question| question.name == name)
    }

    pub fn column(&self, question: usize, field: &Field) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.question == question && column.field == *field)
    }

    /// The `questions` member of a request.
    pub fn to_wire(&self) -> Value {
        self.list
            .iter()
            .map(|question| (question.name.clone(), question.to_wire()))
            .collect()
    }

    /// One number of a row as the API spells it: an option's id for a choice, and null when absent.
    pub fn value(&self, column: usize, number: f64) -> Value {
        let column = &self.columns[column];
        match &self.list[column.question].kind {
            QuestionKind::Choice(options) if column.field == Field::Choice && !number.is_nan() => {
                json!(options.get_index(number as usize).map(|(id, _)| id))
            }
            _ => json!(number),
        }
    }

    /// A row of numbers as the `answers` member of a reply.
    pub fn write_answers(&self, numbers: &[f64]) -> Value {
        let mut answers = json!({});
        for (at, column) in self
            .columns
            .iter()
            .enumerate()
            .filter(|&(at, _)| !numbers[at].is_nan())
        {
            let question = &self.list[column.question];
            let answer = &mut answers[&question.name];
            answer["type"] = question.type_name().into();
            *match &column.field {
                Field::Confidence => &mut answer["confidence"],
                Field::Probability(option) => &mut answer["probabilities"][option],
                _ => &mut answer[question.type_name()],
            } = self.value(at, numbers[at]);
        }
        answers
    }

    /// Flattens the `answers` member of a reply. A bare value stands for an answer's main field.
    pub fn read_answers(&self, answers: &Map<String, Value>) -> Result<Vec<f64>, String> {
        self.columns
            .iter()
            .map(|column| self.read_column(column, answers))
            .collect()
    }

    fn read_column(&self, column: &Column, answers: &Map<String, Value>) -> Result<f64, String> {
        let question = &self.list[column.question];
        let answer = answers.get(&question.name).unwrap_or(&Value::Null);
        if answer
            .get("type")
            .is_some_and(|kind| kind != question.type_name())
        {
            return Err(format!(
                "the answer to `{}` is not a {}",
                question.name,
                question.type_name()
            ));
        }
        let value = match &column.field {
            Field::Confidence => &answer["confidence"],
            Field::Probability(option) => &answer["probabilities"][option],
            _ if answer.is_object() => &answer[question.type_name()],
            _ => answer,
        };
        let number = match (value, &question.kind) {
            (Value::Null, _) if column.is_main() => {
                return Err(format!("no answer to `{}`", column.name));
            }
            (Value::Null, _) => Some(f64::NAN),
            (_, QuestionKind::Choice(options)) if column.is_main() => value
                .as_str()
                .and_then(|id| options.get_index_of(id))
                .map(|index| index as f64),
            _ => value.as_f64(),
        };
        number
            .filter(|&number| column.admits(number))
            .ok_or_else(|| {
                let expected = match column.field {
                    Field::Choice => "one of its options".to_owned(),
                    _ => format!("a number from 0 to {}", column.max),
                };
                format!(
                    "the answer to `{}` is {}, not {expected}",
                    column.name,
                    quoted(&value.to_string())
                )
            })
    }
}
