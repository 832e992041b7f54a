//! Checks calls to `any`, `all`, `max`, `min`, `sum`, `matches`, `runs` and `only_runs`.

use std::sync::Arc;

use super::check::Checker;
use super::mistake::{Mistake, Span};
use super::scope::Scope;
use super::syntax::Syntax;
use super::tree::{Arith, Expr, Kind};
use super::value::{Member, Typed, Value};
use crate::error::{Error, Result, quoted};
use crate::guard::facts::{Fact, Pattern, Text};

const FUNCTIONS: [&str; 8] = [
    "any",
    "all",
    "max",
    "min",
    "sum",
    "matches",
    "runs",
    "only_runs",
];

/// A regex costs much more than another term, so a generator can't ask for as many.
const TERMS_PER_REGEX: usize = 50;

/// The part of a regex that spells one of these can never match. Each comes with what to write instead.
const NOT_IN_A_PROGRAMS_NAME: [(u8, &str); 2] = [
    (
        b' ',
        r#"give each word its own regex, as in runs("git", "push")"#,
    ),
    (
        b'/',
        r#"leave out the folder: runs("deploy.sh") finds it in any"#,
    ),
];

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        function: &str,
        arguments: &[Syntax],
        span: &Span,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let kind = match function {
            "matches" => return self.matches(arguments, span, scope),
            "runs" => return self.runs(arguments, span, scope),
            "only_runs" => return self.only_runs(arguments, span, scope),
            "any" => Kind::Any,
            "all" => Kind::All,
            "max" => Kind::Fold(Arith::Max),
            "min" => Kind::Fold(Arith::Min),
            "sum" => Kind::Fold(Arith::Add),
            _ => {
                let error = Error::input(format!("unknown function {}", quoted(function)));
                return Err(Mistake::new(span, error.suggest(function, FUNCTIONS)));
            }
        };
        let mut parts = Vec::new();
        for member in self.arguments(arguments, scope)? {
            parts.push(argument(kind, member)?);
        }
        match kind {
            Kind::Fold(Arith::Add) if parts.is_empty() => Ok(Expr::leaf(Kind::Number(0.0))),
            Kind::Fold(_) if parts.is_empty() => {
                Err(Mistake::saying(span, format!("`{function}` of nothing")))
            }
            _ => Ok(Expr::new(kind, parts)),
        }
    }

    fn matches(
        &mut self,
        arguments: &[Syntax],
        span: &Span,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let [text, regex] = arguments else {
            let message = "`matches` takes two arguments: text and a regex";
            return Err(Mistake::saying(span, message));
        };
        let text = self.check(text, scope)?;
        let regex = self.check(regex, scope)?;
        let pattern = self.regex(&regex, Pattern::new)?;
        let test = |text: Text, _source: Text| Fact::Matches(text, pattern.clone());
        self.text_test(&text, &regex, &test)
    }

    /// It holds for a command that was found, and may hold for one that could not be read.
    fn runs(
        &mut self,
        arguments: &[Syntax],
        span: &Span,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let patterns = self.regexes(arguments, span, scope, Pattern::of_word)?;
        for (character, help) in NOT_IN_A_PROGRAMS_NAME {
            if patterns[0].spells(character) {
                let error = Error::input("the first regex is for the program's name alone");
                return Err(Mistake::new(&arguments[0].span, error.help(help)));
            }
        }
        let found = self.fact(Fact::Runs(patterns));
        Ok(Expr::new(Kind::Any, vec![found, self.unread()]))
    }

    /// It fails for a command that was found, and may fail for one that could not be read.
    fn only_runs(
        &mut self,
        arguments: &[Syntax],
        span: &Span,
        scope: &mut Scope<'_>,
    ) -> Result<Expr, Mistake> {
        let patterns = self.regexes(arguments, span, scope, Pattern::of_first_words)?;
        let found_pass = self.fact(Fact::OnlyRuns(patterns));
        let unread_pass = Expr::new(Kind::Not, vec![self.unread()]);
        Ok(Expr::new(Kind::All, vec![found_pass, unread_pass]))
    }

    fn unread(&mut self) -> Expr {
        Expr::leaf(Kind::Unread(self.facts.insert_full(Fact::Unreadable).0))
    }

    /// As in Python, a list that is the only argument stands for its members.
    fn arguments(
        &mut self,
        arguments: &[Syntax],
        scope: &mut Scope<'_>,
    ) -> Result<Vec<Member>, Mistake> {
        let mut members = self.list(arguments, scope)?;
        if let [only] = members.as_mut_slice()
            && let Value::List(inner) = &mut only.item.value
        {
            members = std::mem::take(inner);
        }
        Ok(members)
    }

    fn regexes(
        &mut self,
        arguments: &[Syntax],
        span: &Span,
        scope: &mut Scope<'_>,
        parse: fn(&str) -> Result<Pattern>,
    ) -> Result<Vec<Arc<Pattern>>, Mistake> {
        let mut patterns = Vec::new();
        for member in self.arguments(arguments, scope)? {
            patterns.push(self.regex(&member.certain()?, parse)?);
        }
        if patterns.is_empty() {
            return Err(Mistake::saying(span, "this takes at least one regex"));
        }
        Ok(patterns)
    }

    fn regex(
        &mut self,
        regex: &Typed,
        parse: fn(&str) -> Result<Pattern>,
    ) -> Result<Arc<Pattern>, Mistake> {
        let Value::Text(Text::Literal(source)) = &regex.value else {
            let message = "the regex must be text in quotes";
            return Err(Mistake::saying(&regex.span, message));
        };
        self.spend(TERMS_PER_REGEX, &regex.span)?;
        let pattern = parse(source).map_err(|error| Mistake::new(&regex.span, error))?;
        Ok(Arc::new(pattern))
    }
}

/// One argument of the function `kind`, with the generator's `if` folded in.
fn argument(kind: Kind, member: Member) -> Result<Expr, Mistake> {
    let item = match kind {
        Kind::Fold(Arith::Max | Arith::Min) => return member.certain()?.number(),
        Kind::Fold(_) => member.item.number()?,
        _ => member.item.condition()?,
    };
    let Some(only_if) = member.only_if else {
        return Ok(item);
    };
    let label = format!("{} if {}", item.label, only_if.label);
    let guarded = match kind {
        Kind::Any => Expr::new(Kind::All, vec![only_if, item]),
        Kind::All => Expr::new(Kind::Any, vec![Expr::new(Kind::Not, vec![only_if]), item]),
        _ => Expr::new(Kind::When, vec![only_if, item]),
    };
    Ok(guarded.labelled(label.into()))
}
