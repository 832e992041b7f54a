//! Checks comparisons: of numbers, of text, and membership.

use super::check::{Checker, Scope};
use super::parse::{Mistake, Relation, Syntax};
use super::tree::{Comparison, Expr, Kind};
use super::value::{Typed, Value};
use crate::domain::Field;
use crate::error::{Error, quoted};
use crate::guard::facts::{Fact, Text};

impl Checker<'_> {
    pub(super) fn chain(
        &mut self,
        first: &Syntax,
        rest: &[(Relation, Syntax)],
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let (mut left, mut links) = (first, Vec::new());
        for (relation, right) in rest {
            let sides = (self.check(left, scope)?, self.check(right, scope)?);
            let link = match relation {
                Relation::Is(comparison) => self.compare(*comparison, sides.0, sides.1)?,
                Relation::In => self.contains(sides.0, sides.1)?,
                Relation::NotIn => Expr::new(Kind::Unlike, vec![self.contains(sides.0, sides.1)?]),
            };
            links.push(Expr {
                label: scope.label(left.span.start..right.span.end),
                ..link
            });
            left = right;
        }
        Ok(if links.len() == 1 {
            links.remove(0)
        } else {
            Expr::new(Kind::Chain, links)
        })
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: Typed,
        right: Typed,
    ) -> Result<Expr, Mistake> {
        if left.is_text() && matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            self.check_option(&left, &right)?;
            self.check_option(&right, &left)?;
            let equal = self.text_test(&left, &right, &Fact::Equal)?;
            return Ok(if comparison == Comparison::Equal {
                equal
            } else {
                Expr::new(Kind::Unlike, vec![equal])
            });
        }
        let mut compare = Expr::new(
            Kind::Compare(comparison),
            vec![left.number()?, right.number()?],
        );
        let mut read: Vec<usize> = compare
            .columns()
            .map(|at| self.names.questions.columns[at].question)
            .collect();
        read.dedup();
        if let [question] = read[..] {
            compare
                .parts
                .iter_mut()
                .for_each(|side| bind_params(side, question));
        }
        Ok(compare)
    }

    fn contains(&mut self, part: Typed, whole: Typed) -> Result<Expr, Mistake> {
        if whole.is_text() {
            return self.text_test(&part, &whole, &Fact::Within);
        }
        let mut options = Vec::new();
        for member in whole.members()? {
            let item = member.certain()?;
            self.spend(part.size(), &part.span)?;
            let label = format!("{} == {}", part.label, item.label).into();
            options.push(Expr {
                label,
                ..self.compare(Comparison::Equal, part.clone(), item)?
            });
        }
        Ok(Expr::new(Kind::Any, options))
    }

    /// A misspelt option would make a rule that never fires.
    fn check_option(&self, choice: &Typed, other: &Typed) -> Result<(), Mistake> {
        if let (Value::Choice(question), Value::Text(Text::Literal(typed))) =
            (&choice.value, &other.value)
        {
            let question = &self.names.questions.list[*question];
            if !question.options().contains(typed) {
                let error = Error::input(format!(
                    "`{}` has no option {}",
                    question.name,
                    quoted(typed)
                ));
                return Err((other.span.clone(), error.suggest(typed, question.options())));
            }
        }
        Ok(())
    }

    /// Applies `test` to two texts. A choice is one of a few known texts, so each is tried now.
    pub(super) fn text_test(
        &mut self,
        left: &Typed,
        right: &Typed,
        test: &dyn Fn(Text, Text) -> Fact,
    ) -> Result<Expr, Mistake> {
        self.spend(1, &left.span)?;
        let question = match (&left.value, &right.value) {
            (Value::Text(left), Value::Text(right)) => {
                return Ok(self.fact(test(left.clone(), right.clone())));
            }
            (Value::Choice(question), _) | (Value::Text(_), Value::Choice(question)) => *question,
            (Value::Text(_), _) => return Err(right.mismatch("text")),
            _ => return Err(left.mismatch("text")),
        };
        let questions = self.names.questions;
        let column = questions
            .column(question, &Field::Choice)
            .expect("a choice question has that column");
        let mut cases = Vec::new();
        for (position, option) in questions.list[question].options().into_iter().enumerate() {
            let settle = |side: &Typed| match side.value {
                Value::Choice(of) if of == question => Typed {
                    value: Value::Text(Text::Literal(option.clone())),
                    ..side.clone()
                },
                _ => side.clone(),
            };
            let sides = vec![
                Expr::leaf(Kind::Answer(column)),
                Expr::leaf(Kind::Number(position as f64)),
            ];
            let chosen = Expr::new(Kind::Compare(Comparison::Equal), sides);
            let holds = self.text_test(&settle(left), &settle(right), test)?;
            match holds.kind {
                Kind::Truth(false) => {}
                Kind::Truth(true) => cases.push(chosen),
                _ => cases.push(Expr::new(Kind::All, vec![chosen, holds])),
            }
        }
        Ok(Expr::new(Kind::Any, cases))
    }

    fn fact(&mut self, fact: Fact) -> Expr {
        match fact.constant() {
            Some(holds) => Expr::leaf(Kind::Truth(holds)),
            None => Expr::leaf(Kind::Fact(self.facts.insert_full(fact).0)),
        }
    }
}

/// Makes the parameters of a comparison that reads one question take that question's values.
fn bind_params(expr: &mut Expr, question: usize) {
    match &mut expr.kind {
        Kind::Param(key) => key.question = Some(question),
        Kind::Compare(_) => {}
        _ => expr
            .parts
            .iter_mut()
            .for_each(|part| bind_params(part, question)),
    }
}
