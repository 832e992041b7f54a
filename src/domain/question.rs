//! What a guard asks the model, and the row of numbers that holds the answers.

use indexmap::IndexMap;
use serde_json::{Value, json};

/// Sums of probabilities can overshoot their range by a rounding error.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Clone)]
pub(crate) struct Question {
    pub name: String,
    pub instructions: String,
    pub kind: QuestionKind,
    /// How the hook words this question as a reason.
    pub say: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum QuestionKind {
    /// Yes or no, optionally with what each means.
    Noul(Option<(String, String)>),
    /// Option ids and their descriptions.
    Choice(IndexMap<String, String>),
    /// Levels, lowest first.
    Score(Vec<String>),
}

impl Question {
    pub(crate) fn type_name(&self) -> &'static str {
        match self.kind {
            QuestionKind::Noul(_) => "noul",
            QuestionKind::Choice(_) => "choice",
            QuestionKind::Score(_) => "score",
        }
    }

    /// The keys of the answer's `probabilities`.
    pub(crate) fn options(&self) -> Vec<String> {
        match &self.kind {
            QuestionKind::Noul(_) => Vec::new(),
            QuestionKind::Choice(options) => options.keys().cloned().collect(),
            QuestionKind::Score(levels) => {
                (0..levels.len()).map(|level| level.to_string()).collect()
            }
        }
    }

    /// The numbers that answer this question, which is at `position` among the guard's.
    fn columns(&self, position: usize) -> Vec<Column> {
        let column = |field: Field, suffix: &str, max: f64| Column {
            question: position,
            field,
            name: format!("{}{suffix}", self.name),
            max,
        };
        let main_field = match self.kind {
            QuestionKind::Noul(_) => return vec![column(Field::Noul, "", 1.0)],
            QuestionKind::Choice(_) => Field::Choice,
            QuestionKind::Score(_) => Field::Score,
        };
        let options = self.options();
        let last_option = options.len().saturating_sub(1) as f64;
        let mut columns = vec![
            column(main_field, "", last_option),
            column(Field::Confidence, ".confidence", 1.0),
        ];
        for option in options {
            let suffix = format!(".probabilities.{option}");
            columns.push(column(Field::Probability(option), &suffix, 1.0));
        }
        columns
    }
}

/// One number of an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Field {
    Noul,
    /// The position of the chosen option.
    Choice,
    Score,
    Confidence,
    Probability(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub question: usize,
    pub field: Field,
    /// As reports head it: `secrets`, `risk.confidence`, `risk.probabilities.2`.
    pub name: String,
    /// The greatest valid value. The least is 0.
    pub max: f64,
}

impl Column {
    /// Whether an answer is void without this number. The others may be absent, which is NaN.
    pub(crate) fn is_main(&self) -> bool {
        matches!(self.field, Field::Noul | Field::Choice | Field::Score)
    }

    pub(crate) fn admits(&self, value: f64) -> bool {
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
pub(crate) struct Questions {
    pub list: Vec<Question>,
    pub columns: Vec<Column>,
}

impl Questions {
    pub(crate) fn new(list: Vec<Question>) -> Self {
        let mut columns = Vec::new();
        for (index, question) in list.iter().enumerate() {
            columns.extend(question.columns(index));
        }
        Self { list, columns }
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.list.iter().position(|question| question.name == name)
    }

    pub(crate) fn column(&self, question: usize, field: &Field) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.question == question && column.field == *field)
    }

    /// Whether `numbers` is a row with a valid number for each column.
    pub(crate) fn admit(&self, numbers: &[f64]) -> bool {
        let mut pairs = self.columns.iter().zip(numbers);
        numbers.len() == self.columns.len() && pairs.all(|(column, &number)| column.admits(number))
    }

    /// One number of a row as the API spells it: an option's id for a choice, and null when absent.
    pub(crate) fn value(&self, column: usize, number: f64) -> Value {
        let column = &self.columns[column];
        match &self.list[column.question].kind {
            QuestionKind::Choice(options) if column.field == Field::Choice && !number.is_nan() => {
                json!(options.get_index(number as usize).map(|(id, _)| id))
            }
            _ => json!(number),
        }
    }
}
