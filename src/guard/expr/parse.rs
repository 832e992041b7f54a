//! Python's grammar, for the subset that rules use.

use std::ops::Range;

use winnow::Parser as _;
use winnow::ascii::{digit0, digit1, till_line_ending};
use winnow::combinator::{alt, opt, repeat};
use winnow::error::EmptyError;
use winnow::stream::{LocatingSlice, Location, Stream};
use winnow::token::{one_of, take_while};

use super::tree::{Arith, Comparison};
use crate::error::{Error, quoted};

pub const MAX_DEPTH: usize = 64;
pub const KEYWORDS: [&str; 9] = [
    "and", "or", "not", "in", "for", "if", "else", "True", "False",
];

/// What people type from other languages, and what it is here.
const FOREIGN: [(&str, &str); 12] = [
    ("=>", ">="),
    ("=<", "<="),
    ("<>", "!="),
    ("===", "=="),
    ("&&", "and"),
    ("||", "or"),
    ("&", "and"),
    ("|", "or"),
    ("≥", ">="),
    ("≤", "<="),
    ("AND", "and"),
    ("OR", "or"),
];

/// An error at a byte range of an expression.
pub type Mistake = (Range<usize>, Error);
type Parsed<T = Syntax> = Result<T, Mistake>;

#[derive(Debug)]
pub struct Syntax {
    pub span: Range<usize>,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Number(f64),
    Text(String),
    Name(String),
    List(Vec<Syntax>),
    Attribute(Box<Syntax>, String),
    Index(Box<Syntax>, Box<Syntax>),
    Call(String, Vec<Syntax>),
    Generator {
        item: Box<Syntax>,
        variable: String,
        over: Box<Syntax>,
        only_if: Option<Box<Syntax>>,
    },
    Negative(Box<Syntax>),
    Arithmetic(Box<Syntax>, Vec<(Arith, Syntax)>),
    Compare(Box<Syntax>, Vec<(Relation, Syntax)>),
    Not(Box<Syntax>),
    And(Vec<Syntax>),
    Or(Vec<Syntax>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Is(Comparison),
    In,
    NotIn,
}

pub fn parse(text: &str) -> Parsed {
    let mut parser = Parser {
        input: LocatingSlice::new(text),
        end: 0,
        depth: 0,
    };
    let syntax = parser.or()?;
    if parser.input.is_empty() {
        Ok(syntax)
    } else {
        Err(parser.expected("`and`, `or` or the end"))
    }
}

pub fn too_deep(span: Range<usize>) -> Mistake {
    (
        span,
        Error::input(format!(
            "the expression nests deeper than the limit of {MAX_DEPTH}"
        )),
    )
}

type Input<'a> = LocatingSlice<&'a str>;

struct Parser<'a> {
    input: Input<'a>,
    /// Where the last token ended.
    end: usize,
    depth: usize,
}

fn is_word_char(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    /// Skips blanks and comments, and returns where the next token starts.
    fn start(&mut self) -> usize {
        let blank = alt((
            take_while(1.., char::is_whitespace),
            ('#', till_line_ending).take(),
        ));
        let _: Result<(), EmptyError> = repeat(0.., blank).parse_next(&mut self.input);
        self.input.current_token_start()
    }

    fn token<T>(&mut self, token: impl winnow::Parser<Input<'a>, T, EmptyError>) -> Option<T> {
        self.start();
        let found = opt(token).parse_next(&mut self.input).ok()??;
        self.end = self.input.current_token_start();
        Some(found)
    }

    fn symbol(&mut self, symbol: &str) -> bool {
        self.token(symbol).is_some()
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.token(take_while(1.., is_word_char).verify(|word: &str| word == keyword))
            .is_some()
    }

    fn name(&mut self) -> Parsed<String> {
        let is_name = |word: &str| {
            !KEYWORDS[..7].contains(&word) && !word.starts_with(|c: char| c.is_numeric())
        };
        let name = self.token(take_while(1.., is_word_char).verify(is_name));
        name.map(str::to_owned)
            .ok_or_else(|| self.expected("a name, a number or text"))
    }

    fn close(&mut self, bracket: &str) -> Parsed<()> {
        if self.symbol(bracket) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{bracket}`")))
        }
    }

    fn expected(&mut self, what: &str) -> Mistake {
        let start = self.start();
        let rest: &str = &self.input;
        let fixes = FOREIGN.into_iter().chain([("=", "=="), ("!", "not")]);
        let fix = fixes.into_iter().find(|(typed, _)| rest.starts_with(typed));
        let word = rest
            .split(|c| !is_word_char(c))
            .next()
            .filter(|word| !word.is_empty());
        let found = fix
            .map(|(typed, _)| typed)
            .or(word)
            .unwrap_or(&rest[..rest.ceil_char_boundary(1)]);
        let shown = if found.is_empty() {
            "the end".into()
        } else {
            quoted(found)
        };
        let error = Error::input(format!("expected {what}, found {shown}"));
        let error = fix.into_iter().fold(error, |error, (_, meant)| {
            error.help(format!("did you mean `{meant}`?"))
        });
        (start..start + found.len(), error)
    }

    fn spanning(&self, start: usize, form: Form) -> Syntax {
        Syntax {
            span: start..self.end,
            form,
        }
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(too_deep(self.end..self.end))
        } else {
            Ok(())
        }
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        self.deepen()?;
        let syntax = inner(self);
        self.depth -= 1;
        syntax
    }

    fn joined(
        &mut self,
        keyword: &str,
        part: fn(&mut Self) -> Parsed,
        form: fn(Vec<Syntax>) -> Form,
    ) -> Parsed {
        let start = self.start();
        let mut parts = vec![part(self)?];
        while self.keyword(keyword) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.spanning(start, form(parts))
        })
    }

    fn or(&mut self) -> Parsed {
        self.joined(
            "or",
            |parser| parser.joined("and", Self::not, Form::And),
            Form::Or,
        )
    }

    fn not(&mut self) -> Parsed {
        let start = self.start();
        if !self.keyword("not") {
            return self.operators(Self::relation, Self::sum, Form::Compare);
        }
        let inner = self.nested(Self::not)?;
        Ok(self.spanning(start, Form::Not(inner.into())))
    }

    fn operators<Op>(
        &mut self,
        operator: fn(&mut Self) -> Option<Op>,
        operand: fn(&mut Self) -> Parsed,
        form: fn(Box<Syntax>, Vec<(Op, Syntax)>) -> Form,
    ) -> Parsed {
        let start = self.start();
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(found) = operator(self) {
            rest.push((found, operand(self)?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.spanning(start, form(first.into(), rest))
        })
    }

    fn relation(&mut self) -> Option<Relation> {
        let before = self.input.checkpoint();
        self.start();
        if FOREIGN
            .iter()
            .any(|(typed, _)| self.input.starts_with(typed))
        {
            return None;
        }
        if let Some(found) = Comparison::ALL
            .into_iter()
            .find(|comparison| self.symbol(comparison.symbol()))
        {
            return Some(Relation::Is(found));
        }
        match (self.keyword("not"), self.keyword("in")) {
            (false, true) => Some(Relation::In),
            (true, true) => Some(Relation::NotIn),
            _ => {
                self.input.reset(&before);
                None
            }
        }
    }

    fn sum(&mut self) -> Parsed {
        let operator = |parser: &mut Self| {
            parser.token(alt(('+'.value(Arith::Add), '-'.value(Arith::Subtract))))
        };
        self.operators(operator, Self::product, Form::Arithmetic)
    }

    fn product(&mut self) -> Parsed {
        let operator = |parser: &mut Self| {
            parser.token(alt(('*'.value(Arith::Multiply), '/'.value(Arith::Divide))))
        };
        self.operators(operator, Self::signed, Form::Arithmetic)
    }

    fn signed(&mut self) -> Parsed {
        let start = self.start();
        match self.token(one_of(['-', '+'])) {
            Some('-') => self
                .nested(Self::signed)
                .map(|inner| self.spanning(start, Form::Negative(inner.into()))),
            Some(_) => self.nested(Self::signed),
            None => self.postfix(),
        }
    }

    fn postfix(&mut self) -> Parsed {
        let (start, depth) = (self.start(), self.depth);
        let mut syntax = self.atom()?;
        loop {
            let form = if self.symbol(".") {
                Form::Attribute(syntax.into(), self.name()?)
            } else if self.symbol("[") {
                let index = self.nested(Self::or)?;
                self.close("]")?;
                Form::Index(syntax.into(), index.into())
            } else {
                self.depth = depth;
                return Ok(syntax);
            };
            self.deepen()?;
            syntax = self.spanning(start, form);
        }
    }

    fn atom(&mut self) -> Parsed {
        let start = self.start();
        let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
        let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
        let form = if let Some(number) = self.token((digits, exponent).take().parse_to()) {
            Form::Number(number)
        } else if let Some((raw, quote)) =
            self.token((opt(one_of(['r', 'R'])), one_of(['"', '\''])))
        {
            Form::Text(self.text(start, quote, raw.is_some())?)
        } else if self.symbol("(") {
            match self.items(")")? {
                (mut items, false) if items.len() == 1 => items.remove(0).form,
                (items, _) => Form::List(items),
            }
        } else if self.symbol("[") {
            match self.items("]")?.0 {
                mut items
                    if matches!(
                        items[..],
                        [Syntax {
                            form: Form::Generator { .. },
                            ..
                        }]
                    ) =>
                {
                    items.remove(0).form
                }
                items => Form::List(items),
            }
        } else {
            let name = self.name()?;
            if self.symbol("(") {
                Form::Call(name, self.items(")")?.0)
            } else {
                Form::Name(name)
            }
        };
        Ok(self.spanning(start, form))
    }

    /// The items up to `bracket`, and whether there was a comma.
    fn items(&mut self, bracket: &str) -> Parsed<(Vec<Syntax>, bool)> {
        let (mut items, mut comma) = (Vec::new(), false);
        while !self.symbol(bracket) {
            items.push(self.nested(Self::item)?);
            if !self.symbol(",") {
                self.close(bracket)?;
                break;
            }
            comma = true;
        }
        Ok((items, comma))
    }

    fn item(&mut self) -> Parsed {
        let start = self.start();
        let item = self.or()?;
        if !self.keyword("for") {
            return Ok(item);
        }
        let variable = self.name()?;
        if !self.keyword("in") {
            return Err(self.expected("`in`"));
        }
        let over = self.or()?.into();
        let only_if = self
            .keyword("if")
            .then(|| self.or().map(Box::new))
            .transpose()?;
        Ok(self.spanning(
            start,
            Form::Generator {
                item: item.into(),
                variable,
                over,
                only_if,
            },
        ))
    }

    /// The rest of a string literal. As in Python, an unknown escape keeps its backslash.
    fn text(&mut self, start: usize, quote: char, raw: bool) -> Parsed<String> {
        let mut text = String::new();
        while let Some(character) = self.input.next_token() {
            self.end = self.input.current_token_start();
            if character == quote {
                return Ok(text);
            }
            match (character == '\\')
                .then(|| self.input.next_token())
                .flatten()
            {
                None => text.push(character),
                Some(escaped) if raw => text.extend(['\\', escaped]),
                Some(escaped @ ('\\' | '\'' | '"')) => text.push(escaped),
                Some('n') => text.push('\n'),
                Some('r') => text.push('\r'),
                Some('t') => text.push('\t'),
                // `\b` is a backspace to Python, so a regex with it would silently never match.
                Some(escaped @ ('a' | 'b' | 'f' | 'v' | 'x' | 'u' | 'U' | 'N' | '0'..='7')) => {
                    let error = Error::input(format!(
                        "Python would read `\\{escaped}` as a special character"
                    ));
                    return Err((
                        self.end - 1..self.end + 1,
                        error.help("for a regex, write a raw string: r'…'"),
                    ));
                }
                Some(escaped) => text.extend(['\\', escaped]),
            }
        }
        Err((
            start..self.end,
            Error::input("this text has no closing quote"),
        ))
    }
}
