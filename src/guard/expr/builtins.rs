//! Checks calls to `any`, `all`, `max`, `min`, `sum` and `matches`.

use std::ops::Range;
use std::sync::Arc;

use super::check::{Checker, Scope};
use super::parse::{Mistake, Syntax};
use super::tree::{Arith, Expr, Kind};
use super::value::{Member, Value};
use crate::error::{Error, quoted};
use crate::guard::facts::{Fact, Pattern, Text};

const FUNCTIONS: [&str; 6] = ["any", "all", "max", "min", "sum", "matches"];

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        function: &str,
        arguments: &[Syntax],
        span: Range<usize>,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let kind = match (function, arguments) {
            ("matches", [text, pattern]) => return self.matches(text, pattern, scope),
            ("matches", _) => {
                return Err((
                    span,
                    Error::input("`matches` takes two arguments: text and a regex"),
                ));
            }
            ("any", _) => Kind::Any,
            ("all", _) => Kind::All,
            ("max", _) => Kind::Fold(Arith::Max),
            ("min", _) => Kind::Fold(Arith::Min),
            ("sum", _) => Kind::Fold(Arith::Add),
            _ => {
                let error = Error::input(format!("unknown function {}", quoted(function)));
                return Err((span, error.suggest(function, FUNCTIONS)));
            }
        };
        let mut members = self.list(arguments, scope)?;
        if let [Member { item, .. }] = &mut members[..]
            && let Value::List(inner) = &mut item.value
        {
            members = std::mem::take(inner);
        }
        let parts: Vec<Expr> = members
            .into_iter()
            .map(|member| part(kind, member))
            .collect::<Result<_, _>>()?;
        match kind {
            Kind::Fold(Arith::Add) if parts.is_empty() => Ok(Expr::leaf(Kind::Number(0.0))),
            Kind::Fold(_) if parts.is_empty() => {
                Err((span, Error::input(format!("`{function}` of nothing"))))
            }
            _ => Ok(Expr::new(kind, parts)),
        }
    }

    fn matches(
        &mut self,
        text: &Syntax,
        pattern: &Syntax,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let (text, pattern) = (self.check(text, scope)?, self.check(pattern, scope)?);
        let Value::Text(Text::Literal(source)) = &pattern.value else {
            return Err((
                pattern.span,
                Error::input("the regex must be text in quotes"),
            ));
        };
        // Compiling is slow, so a generator must not be able to ask for it without end.
        self.spend(50, &pattern.span)?;
        let regex = Arc::new(Pattern::new(source).map_err(|error| (pattern.span.clone(), error))?);
        self.text_test(&text, &pattern, &|text, _| {
            Fact::Matches(text, regex.clone())
        })
    }
}

/// One argument of the function `kind`, with the generator's `if` folded in.
fn part(kind: Kind, member: Member) -> Result<Expr, Mistake> {
    if matches!(kind, Kind::Fold(Arith::Max | Arith::Min)) {
        return member.certain()?.number();
    }
    let Member { item, only_if } = member;
    let item = if matches!(kind, Kind::Fold(_)) {
        item.number()?
    } else {
        item.condition()?
    };
    let Some(only_if) = only_if else {
        return Ok(item);
    };
    let label = format!("{} if {}", item.label, only_if.label).into();
    let guarded = match kind {
        Kind::Any => Expr::new(Kind::All, vec![only_if, item]),
        Kind::All => Expr::new(Kind::Any, vec![Expr::new(Kind::Not, vec![only_if]), item]),
        _ => Expr::new(Kind::When, vec![only_if, item]),
    };
    Ok(Expr { label, ..guarded })
}
