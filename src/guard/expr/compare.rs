//! Checks comparisons: of numbers, of text, and membership.

use super::check::Checker;
use super::mistake::Mistake;
use super::scope::Scope;
use super::syntax::{Relation, Syntax};
use super::tree::{Comparison, Expr, Kind};
use super::value::{Typed, Value};
use crate::domain::Field;
use crate::error::{Error, quoted};
use crate::guard::facts::{Fact, Text};

/// Makes the fact that two texts pass some test.
type TextTest<'a> = &'a dyn Fn(Text, Text) -> Fact;

impl Checker<'_> {
    /// `a < b`, or `a < b < c`, which means `a < b and b < c`.
    pub(super) fn chain(
        &mut self,
        first: &Syntax,
        rest: &[(Relation, Syntax)],
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let mut links = Vec::new();
        let mut previous = first;
        for (relation, next) in rest {
            let left = self.check(previous, scope)?;
            let right = self.check(next, scope)?;
            let label = scope.label(&(left.span.start..right.span.end));
            let link = match relation {
                Relation::Is(comparison) => self.compare(*comparison, left, right)?,
                Relation::In => self.contains(left, right)?,
                Relation::NotIn => Expr::new(Kind::Unlike, vec![self.contains(left, right)?]),
            };
            links.push(link.labelled(label));
            previous = next;
        }
        if links.len() == 1 {
            return Ok(links.remove(0));
        }
        Ok(Expr::new(Kind::Chain, links))
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: Typed,
        right: Typed,
    ) -> Result<Expr, Mistake> {
        match comparison {
            Comparison::Equal if left.is_text() => self.equal_texts(&left, &right),
            Comparison::NotEqual if left.is_text() => {
                let equal = self.equal_texts(&left, &right)?;
                Ok(Expr::new(Kind::Unlike, vec![equal]))
            }
            _ => Ok(self.compare_numbers(comparison, left.number()?, right.number()?)),
        }
    }

    fn compare_numbers(&self, comparison: Comparison, left: Expr, right: Expr) -> Expr {
        let mut compared = Expr::new(Kind::Compare(comparison), vec![left, right]);
        let mut questions: Vec<usize> = compared
            .columns()
            .map(|column| self.names.questions.columns[column].question)
            .collect();
        questions.dedup();
        if let [only] = questions[..] {
            for side in &mut compared.parts {
                bind_params(side, only);
            }
        }
        compared
    }

    fn equal_texts(&mut self, left: &Typed, right: &Typed) -> Result<Expr, Mistake> {
        self.check_option(left, right)?;
        self.check_option(right, left)?;
        self.text_test(left, right, &Fact::Equal)
    }

    fn contains(&mut self, part: Typed, whole: Typed) -> Result<Expr, Mistake> {
        if whole.is_text() {
            return self.text_test(&part, &whole, &Fact::Within);
        }
        let mut options = Vec::new();
        for member in whole.members()? {
            let item = member.certain()?;
            self.spend(part.size(), &part.span)?;
            let label = format!("{} == {}", part.label, item.label);
            let equal = self.compare(Comparison::Equal, part.clone(), item)?;
            options.push(equal.labelled(label.into()));
        }
        Ok(Expr::new(Kind::Any, options))
    }

    /// A misspelt option would make a rule that never fires.
    fn check_option(&self, choice: &Typed, other: &Typed) -> Result<(), Mistake> {
        let (Value::Choice(question), Value::Text(Text::Literal(typed))) =
            (&choice.value, &other.value)
        else {
            return Ok(());
        };
        let question = &self.names.questions.list[*question];
        let options = question.options();
        if options.contains(typed) {
            return Ok(());
        }
        let message = format!("`{}` has no option {}", question.name, quoted(typed));
        let error = Error::input(message).suggest(typed, options);
        Err(Mistake::new(&other.span, error))
    }

    /// Applies `test` to two texts, either of which may be a choice.
    pub(super) fn text_test(
        &mut self,
        left: &Typed,
        right: &Typed,
        test: TextTest<'_>,
    ) -> Result<Expr, Mistake> {
        self.spend(1, &left.span)?;
        match (&left.value, &right.value) {
            (Value::Text(left), Value::Text(right)) => {
                Ok(self.fact(test(left.clone(), right.clone())))
            }
            (Value::Choice(question), _) | (Value::Text(_), Value::Choice(question)) => {
                self.test_each_option(*question, left, right, test)
            }
            (Value::Text(_), _) => Err(right.mismatch("text")),
            _ => Err(left.mismatch("text")),
        }
    }

    /// A choice is one of a few known texts, so each is tried now. What is left compares numbers.
    fn test_each_option(
        &mut self,
        question: usize,
        left: &Typed,
        right: &Typed,
        test: TextTest<'_>,
    ) -> Result<Expr, Mistake> {
        let questions = self.names.questions;
        let column = questions
            .column(question, &Field::Choice)
            .expect("a choice question has that column");
        let mut cases = Vec::new();
        for (position, option) in questions.list[question].options().iter().enumerate() {
            let sides = vec![
                Expr::leaf(Kind::Answer(column)),
                Expr::leaf(Kind::Number(position as f64)),
            ];
            let is_chosen = Expr::new(Kind::Compare(Comparison::Equal), sides);
            let left = with_option(left, question, option);
            let right = with_option(right, question, option);
            let passes = self.text_test(&left, &right, test)?;
            match passes.kind {
                Kind::Truth(false) => {}
                Kind::Truth(true) => cases.push(is_chosen),
                _ => cases.push(Expr::new(Kind::All, vec![is_chosen, passes])),
            }
        }
        Ok(Expr::new(Kind::Any, cases))
    }

    pub(super) fn fact(&mut self, fact: Fact) -> Expr {
        match fact.constant() {
            Some(holds) => Expr::leaf(Kind::Truth(holds)),
            None => {
                let (position, _) = self.facts.insert_full(fact);
                Expr::leaf(Kind::Fact(position))
            }
        }
    }
}

/// `side`, if `option` is the answer to `question`.
fn with_option(side: &Typed, question: usize, option: &str) -> Typed {
    let mut side = side.clone();
    if matches!(side.value, Value::Choice(own) if own == question) {
        side.value = Value::Text(Text::Literal(option.into()));
    }
    side
}

/// Makes the parameters of a comparison that reads one question take that question's values.
fn bind_params(expr: &mut Expr, question: usize) {
    match &mut expr.kind {
        Kind::Param(key) => key.question = Some(question),
        // A comparison inside this one has bound its own.
        Kind::Compare(_) => {}
        _ => {
            for part in &mut expr.parts {
                bind_params(part, question);
            }
        }
    }
}
