//! Resolves names and checks types.

use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::parse::{Form, KEYWORDS, MAX_DEPTH, Mistake, Syntax, parse, too_deep};
use super::tree::{Arith, Expr, Kind, ParamKey};
use super::value::{Member, Typed, Value};
use crate::domain::{Field, Questions};
use crate::error::{Error, Place, Result, quoted};
use crate::guard::facts::{Fact, Text};

/// The limit on all rules together, with defines inlined and generators unrolled.
const MAX_NODES: usize = 100_000;
const CALL_PARTS: [&str; 4] = ["tool", "task", "project", "input"];

/// An expression and where it stands in the guard file.
#[derive(Debug)]
pub struct Written {
    pub text: String,
    pub place: Place,
}

impl Written {
    /// Points into the file. Escapes shift the text, and then the whole string is marked.
    fn locate(&self, (span, error): Mistake) -> Error {
        if error.has_place() {
            return error;
        }
        let mut place = self.place.clone();
        if let Place::Span { text, range, .. } = &mut place
            && let Some(offset) = text[range.start + 1..range.end].find(&self.text)
        {
            let start = range.start + 1 + offset;
            *range = start + span.start..start + span.end;
        }
        error.placed(place)
    }
}

/// Everything that a guard file gives a name to.
#[derive(Debug)]
pub struct Names<'a> {
    pub questions: &'a Questions,
    pub params: &'a [String],
    pub groups: &'a IndexMap<String, Vec<usize>>,
    pub defines: &'a IndexMap<String, Written>,
}

impl Names<'_> {
    pub fn is_reserved(name: &str) -> bool {
        CALL_PARTS.contains(&name) || KEYWORDS.contains(&name)
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        let questions = self.questions.list.iter().map(|question| &question.name);
        let named = questions
            .chain(self.params)
            .chain(self.groups.keys())
            .chain(self.defines.keys());
        named
            .map(String::as_str)
            .chain(CALL_PARTS)
            .chain(["True", "False"])
    }
}

#[derive(Debug)]
pub struct Checker<'a> {
    pub(super) names: Names<'a>,
    pub facts: IndexSet<Fact>,
    /// The number of ids given out.
    pub nodes: usize,
    spent: usize,
    depth: usize,
    /// The defines being inlined, outermost first.
    inlining: Vec<&'a str>,
}

/// The expression being checked, and its generator variables.
pub(super) struct Scope<'a> {
    text: &'a str,
    variables: Vec<(String, Typed)>,
}

impl Scope<'_> {
    fn variable(&self, name: &str) -> Option<&Typed> {
        self.variables
            .iter()
            .rev()
            .find(|(variable, _)| variable == name)
            .map(|(_, value)| value)
    }

    pub(super) fn label(&self, span: Range<usize>) -> Arc<str> {
        let is_break = |c: char| !c.is_alphanumeric() && c != '_';
        let filled = self.text[span]
            .split_inclusive(is_break)
            .take(200)
            .flat_map(|piece| {
                let word = piece.trim_end_matches(is_break);
                [
                    self.variable(word).map_or(word, |value| &*value.label),
                    &piece[word.len()..],
                ]
            });
        let filled: String = filled.flat_map(str::chars).take(400).collect();
        filled
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .into()
    }
}

impl<'a> Checker<'a> {
    pub fn new(names: Names<'a>) -> Self {
        Self {
            names,
            facts: IndexSet::new(),
            nodes: 0,
            spent: 0,
            depth: 0,
            inlining: Vec::new(),
        }
    }

    /// Checks a rule's `when`.
    pub fn rule(&mut self, written: &Written) -> Result<Expr> {
        let mut expr = self
            .whole(written)?
            .condition()
            .map_err(|mistake| written.locate(mistake))?;
        self.number(&mut expr, 0)
            .map_err(|mistake| written.locate(mistake))?;
        Ok(expr)
    }

    /// Checks a define on its own, so that an unused one can't hide a mistake.
    pub fn define(&mut self, name: &str) -> Result<()> {
        let facts = self.facts.len();
        let checked = self.name(
            name,
            0..0,
            &Scope {
                text: "",
                variables: Vec::new(),
            },
        );
        self.facts.truncate(facts);
        checked.map(drop).map_err(|(_, error)| error)
    }

    fn number(&mut self, expr: &mut Expr, depth: usize) -> Result<(), Mistake> {
        self.descend(depth, &(0..0))?;
        expr.id = self.nodes;
        self.nodes += 1;
        expr.parts
            .iter_mut()
            .try_for_each(|part| self.number(part, depth + 1))
    }

    fn whole(&mut self, written: &Written) -> Result<Typed> {
        let mut scope = Scope {
            text: &written.text,
            variables: Vec::new(),
        };
        let checked = parse(&written.text).and_then(|syntax| self.check(&syntax, &mut scope));
        checked.map_err(|mistake| written.locate(mistake))
    }

    pub(super) fn spend(&mut self, nodes: usize, span: &Range<usize>) -> Result<(), Mistake> {
        self.spent += nodes;
        if self.spent > MAX_NODES {
            return Err((
                span.clone(),
                Error::input(format!(
                    "the rules expand past the limit of {MAX_NODES} terms"
                )),
            ));
        }
        Ok(())
    }

    fn descend(&mut self, levels: usize, span: &Range<usize>) -> Result<(), Mistake> {
        if self.depth + levels > 2 * MAX_DEPTH {
            return Err(too_deep(span.clone()));
        }
        Ok(())
    }

    pub(super) fn check(
        &mut self,
        syntax: &Syntax,
        scope: &mut Scope<'_>,
    ) -> Result<Typed, Mistake> {
        self.descend(1, &syntax.span)?;
        self.spend(1, &syntax.span)?;
        self.depth += 1;
        let value = self.value(syntax, scope);
        self.depth -= 1;
        Ok(Typed {
            value: value?,
            label: scope.label(syntax.span.clone()),
            span: syntax.span.clone(),
        })
    }

    fn value(&mut self, syntax: &Syntax, scope: &mut Scope<'_>) -> Result<Value, Mistake> {
        let span = syntax.span.clone();
        let node = |kind: Kind, parts: Vec<Expr>| Value::Expr(Expr::new(kind, parts));
        Ok(match &syntax.form {
            Form::Number(number) if number.is_finite() => node(Kind::Number(*number), Vec::new()),
            Form::Number(_) => return Err((span, Error::input("this number is too large"))),
            Form::Text(text) => Value::Text(Text::Literal(text.clone())),
            Form::Name(name) => self.name(name, span, scope)?,
            Form::List(items) => Value::List(self.list(items, scope)?),
            Form::Attribute(owner, field) => self
                .check(owner, scope)
                .and_then(|owner| self.field(owner, field, span))?,
            Form::Index(owner, key) => self.index(owner, key, scope)?,
            Form::Call(function, arguments) => {
                Value::Expr(self.call(function, arguments, span, scope)?)
            }
            Form::Generator {
                item,
                variable,
                over,
                only_if,
            } => Value::List(self.generate(item, variable, over, only_if.as_deref(), scope)?),
            Form::Negative(inner) => {
                let parts = vec![
                    Expr::leaf(Kind::Number(-1.0)),
                    self.check(inner, scope)?.number()?,
                ];
                node(Kind::Fold(Arith::Multiply), parts)
            }
            Form::Arithmetic(first, rest) => Value::Expr(self.arithmetic(first, rest, scope)?),
            Form::Compare(first, rest) => Value::Expr(self.chain(first, rest, scope)?),
            Form::Not(inner) => node(Kind::Not, vec![self.check(inner, scope)?.condition()?]),
            Form::And(parts) => node(Kind::All, self.conditions(parts, scope)?),
            Form::Or(parts) => node(Kind::Any, self.conditions(parts, scope)?),
        })
    }

    fn conditions(
        &mut self,
        parts: &[Syntax],
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Expr>, Mistake> {
        parts
            .iter()
            .map(|part| self.check(part, scope)?.condition())
            .collect()
    }

    pub(super) fn list(
        &mut self,
        items: &[Syntax],
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Member>, Mistake> {
        items
            .iter()
            .map(|item| self.check(item, scope).map(Member::always))
            .collect()
    }

    fn arithmetic(
        &mut self,
        first: &Syntax,
        rest: &[(Arith, Syntax)],
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let mut result = self.check(first, scope)?.number()?;
        for (level, run) in rest.chunk_by(|a, b| a.0 == b.0).enumerate() {
            self.descend(level, &first.span)?;
            let mut parts = vec![result];
            for (_, operand) in run {
                parts.push(self.check(operand, scope)?.number()?);
            }
            let label = scope.label(first.span.start..run[run.len() - 1].1.span.end);
            result = Expr {
                label,
                ..Expr::new(Kind::Fold(run[0].0), parts)
            };
        }
        Ok(result)
    }

    fn generate(
        &mut self,
        item: &Syntax,
        variable: &str,
        over: &Syntax,
        only_if: Option<&Syntax>,
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Member>, Mistake> {
        let members = self.check(over, scope)?.members()?;
        let generate = |member: Member| {
            scope
                .variables
                .push((variable.to_owned(), member.certain()?));
            let only_if = only_if
                .map(|condition| self.check(condition, scope)?.condition())
                .transpose()?;
            let item = self.check(item, scope)?;
            scope.variables.pop();
            Ok(Member { item, only_if })
        };
        members.into_iter().map(generate).collect()
    }

    fn name(
        &mut self,
        name: &str,
        span: Range<usize>,
        scope: &Scope<'_>,
    ) -> Result<Value, Mistake> {
        let Names {
            questions,
            params,
            groups,
            defines,
        } = self.names;
        if let Some(variable) = scope.variable(name) {
            self.spend(variable.size(), &span)?;
            return Ok(variable.value.clone());
        }
        if let Some((name, written)) = defines.get_key_value(name) {
            let mut inlined = self
                .inline(name, written)
                .map_err(|error| (span.clone(), error))?;
            inlined.move_to(&span);
            return Ok(inlined.value);
        }
        if let Some(members) = groups.get(name) {
            self.spend(members.len(), &span)?;
            let member = |&question: &usize| {
                let label = questions.list[question].name.as_str().into();
                Member::always(Typed {
                    value: self.question(question),
                    label,
                    span: span.clone(),
                })
            };
            return Ok(Value::List(members.iter().map(member).collect()));
        }
        if let Some(param) = params.iter().position(|param| param == name) {
            return Ok(Value::Expr(Expr::leaf(Kind::Param(ParamKey {
                param,
                question: None,
            }))));
        }
        Ok(match (name, questions.position(name)) {
            (_, Some(question)) => self.question(question),
            ("True" | "False", _) => Value::Expr(Expr::leaf(Kind::Truth(name == "True"))),
            ("tool", _) => Value::Text(Text::Tool),
            ("task", _) => Value::Text(Text::Task),
            ("project", _) => Value::Text(Text::Project),
            ("input", _) => Value::Text(Text::Input(Vec::new())),
            _ => {
                return Err((
                    span,
                    Error::input(format!("unknown name {}", quoted(name)))
                        .suggest(name, self.names.all()),
                ));
            }
        })
    }

    fn inline(&mut self, name: &'a str, written: &Written) -> Result<Typed> {
        if let Some(first) = self.inlining.iter().position(|outer| *outer == name) {
            let cycle = self.inlining[first..].join(" -> ");
            return Err(
                Error::input(format!("these defines form a cycle: {cycle} -> {name}"))
                    .help("write one of them without the others"),
            );
        }
        self.inlining.push(name);
        let checked = self.whole(written);
        self.inlining.pop();
        checked
    }

    fn question(&self, question: usize) -> Value {
        self.answer(question, &Field::Noul)
            .unwrap_or(Value::Question(question))
    }

    fn answer(&self, question: usize, field: &Field) -> Option<Value> {
        self.names
            .questions
            .column(question, field)
            .map(|column| Value::Expr(Expr::leaf(Kind::Answer(column))))
    }

    fn index(
        &mut self,
        owner: &Syntax,
        key: &Syntax,
        scope: &mut Scope<'_>,
    ) -> Result<Value, Mistake> {
        let (owner, key) = (self.check(owner, scope)?, self.check(key, scope)?);
        match &key.value {
            Value::Text(Text::Literal(field)) => self.field(owner, field, key.span.clone()),
            _ => Err(key.mismatch("an id in quotes")),
        }
    }

    fn field(&self, owner: Typed, field: &str, span: Range<usize>) -> Result<Value, Mistake> {
        let unknown = Error::input(format!("{} has no {}", quoted(&owner.label), quoted(field)));
        let found = match owner.value {
            Value::Text(Text::Input(path)) => Ok(Value::Text(Text::Input(
                [path, vec![field.into()]].concat(),
            ))),
            Value::Probabilities(question) => self
                .answer(question, &Field::Probability(field.into()))
                .ok_or_else(|| {
                    unknown.suggest(field, self.names.questions.list[question].options())
                }),
            Value::Question(question) => {
                let main = self.names.questions.list[question].type_name();
                let value = match field {
                    "choice" if main == field => Some(Value::Choice(question)),
                    "score" => self.answer(question, &Field::Score),
                    "confidence" => self.answer(question, &Field::Confidence),
                    "probabilities" => Some(Value::Probabilities(question)),
                    _ => None,
                };
                value.ok_or_else(|| unknown.suggest(field, [main, "confidence", "probabilities"]))
            }
            Value::Expr(Expr {
                kind: Kind::Param(_),
                ..
            }) => {
                Err(unknown
                    .help("write the bare name: a comparison picks the value for its question"))
            }
            Value::Expr(Expr {
                kind: Kind::Answer(_),
                ..
            }) => Err(unknown.help("it is already a number")),
            _ => Err(unknown),
        };
        found.map_err(|error| (span, error))
    }
}
