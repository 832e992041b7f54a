//! Python's grammar, for the subset that rules use. The methods go from the loosest binding to the tightest.

use super::mistake::{MAX_DEPTH, Mistake};
use super::scanner::Scanner;
use super::syntax::{Form, Generator, Relation, Syntax};
use super::tree::{Arith, Comparison};

type Parsed<T = Syntax> = Result<T, Mistake>;

pub(crate) fn parse(text: &str) -> Parsed {
    let mut parser = Parser {
        tokens: Scanner::new(text),
        depth: 0,
    };
    let syntax = parser.or()?;
    if !parser.tokens.is_at_end() {
        return Err(parser.tokens.expected("`and`, `or` or the end"));
    }
    Ok(syntax)
}

struct Parser<'a> {
    tokens: Scanner<'a>,
    depth: usize,
}

/// What stands between a pair of brackets.
struct Items {
    list: Vec<Syntax>,
    has_comma: bool,
}

impl Parser<'_> {
    fn or(&mut self) -> Parsed {
        self.joined("or", Self::and, Form::Or)
    }

    fn and(&mut self) -> Parsed {
        self.joined("and", Self::not, Form::And)
    }

    fn not(&mut self) -> Parsed {
        let start = self.tokens.start();
        if !self.tokens.keyword("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::not)?;
        Ok(self.spanning(start, Form::Not(Box::new(inner))))
    }

    fn comparison(&mut self) -> Parsed {
        let start = self.tokens.start();
        let first = self.sum()?;
        let mut rest = Vec::new();
        while let Some(relation) = self.relation() {
            rest.push((relation, self.sum()?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.spanning(start, Form::Compare(Box::new(first), rest)))
    }

    fn relation(&mut self) -> Option<Relation> {
        // `<>` would otherwise be read as `<`, and the error would not name it.
        if self.tokens.is_at_foreign_operator() {
            return None;
        }
        for comparison in Comparison::ALL {
            if self.tokens.symbol(comparison.symbol()) {
                return Some(Relation::Is(comparison));
            }
        }
        if self.tokens.keyword("in") {
            return Some(Relation::In);
        }
        let mut ahead = self.tokens;
        if ahead.keyword("not") && ahead.keyword("in") {
            self.tokens = ahead;
            return Some(Relation::NotIn);
        }
        None
    }

    fn sum(&mut self) -> Parsed {
        self.arithmetic([("+", Arith::Add), ("-", Arith::Subtract)], Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.arithmetic([("*", Arith::Multiply), ("/", Arith::Divide)], Self::signed)
    }

    fn signed(&mut self) -> Parsed {
        let start = self.tokens.start();
        if self.tokens.symbol("-") {
            let inner = self.nested(Self::signed)?;
            Ok(self.spanning(start, Form::Negative(Box::new(inner))))
        } else if self.tokens.symbol("+") {
            self.nested(Self::signed)
        } else {
            self.postfix()
        }
    }

    /// An atom with any `.name` and `[key]` after it.
    fn postfix(&mut self) -> Parsed {
        let start = self.tokens.start();
        let outer_depth = self.depth;
        let mut syntax = self.atom()?;
        loop {
            let form = if self.tokens.symbol(".") {
                Form::Attribute(Box::new(syntax), self.tokens.name()?)
            } else if self.tokens.symbol("[") {
                let key = self.nested(Self::or)?;
                self.tokens.close("]")?;
                Form::Index(Box::new(syntax), Box::new(key))
            } else {
                self.depth = outer_depth;
                return Ok(syntax);
            };
            self.deepen()?;
            syntax = self.spanning(start, form);
        }
    }

    fn atom(&mut self) -> Parsed {
        let start = self.tokens.start();
        let form = if let Some(number) = self.tokens.number() {
            Form::Number(number)
        } else if let Some(text) = self.tokens.string()? {
            Form::Text(text)
        } else if self.tokens.symbol("(") {
            self.in_parentheses()?
        } else if self.tokens.symbol("[") {
            self.in_square_brackets()?
        } else {
            self.name_or_call()?
        };
        Ok(self.spanning(start, form))
    }

    /// `(a)` is just `a`, and `(a,)` is a list.
    fn in_parentheses(&mut self) -> Parsed<Form> {
        let mut items = self.items(")")?;
        if items.list.len() == 1 && !items.has_comma {
            return Ok(items.list.remove(0).form);
        }
        Ok(Form::List(items.list))
    }

    /// `[q for q in G]` is the generator's own list, not a list that holds it.
    fn in_square_brackets(&mut self) -> Parsed<Form> {
        let mut list = self.items("]")?.list;
        if list.len() == 1 && matches!(list[0].form, Form::Generator(_)) {
            return Ok(list.remove(0).form);
        }
        Ok(Form::List(list))
    }

    fn name_or_call(&mut self) -> Parsed<Form> {
        let name = self.tokens.name()?;
        if self.tokens.symbol("(") {
            return Ok(Form::Call(name, self.items(")")?.list));
        }
        Ok(Form::Name(name))
    }

    fn items(&mut self, closing: &str) -> Parsed<Items> {
        let mut items = Items {
            list: Vec::new(),
            has_comma: false,
        };
        while !self.tokens.symbol(closing) {
            items.list.push(self.nested(Self::item)?);
            if !self.tokens.symbol(",") {
                self.tokens.close(closing)?;
                break;
            }
            items.has_comma = true;
        }
        Ok(items)
    }

    /// An expression, or a generator.
    fn item(&mut self) -> Parsed {
        let start = self.tokens.start();
        let item = self.or()?;
        if !self.tokens.keyword("for") {
            return Ok(item);
        }
        let variable = self.tokens.name()?;
        if !self.tokens.keyword("in") {
            return Err(self.tokens.expected("`in`"));
        }
        let mut generator = Generator {
            item,
            variable,
            over: self.or()?,
            only_if: None,
        };
        if self.tokens.keyword("if") {
            generator.only_if = Some(self.or()?);
        }
        Ok(self.spanning(start, Form::Generator(Box::new(generator))))
    }

    /// One or more of `part`, with `keyword` between them.
    fn joined(
        &mut self,
        keyword: &str,
        part: fn(&mut Self) -> Parsed,
        form: fn(Vec<Syntax>) -> Form,
    ) -> Parsed {
        let start = self.tokens.start();
        let mut parts = vec![part(self)?];
        while self.tokens.keyword(keyword) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        Ok(self.spanning(start, form(parts)))
    }

    /// One or more of `operand`, with one of `operators` between each two.
    fn arithmetic(
        &mut self,
        operators: [(&str, Arith); 2],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let start = self.tokens.start();
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(arith) = self.operator(operators) {
            rest.push((arith, operand(self)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.spanning(start, Form::Arithmetic(Box::new(first), rest)))
    }

    fn operator(&mut self, operators: [(&str, Arith); 2]) -> Option<Arith> {
        for (symbol, arith) in operators {
            if self.tokens.symbol(symbol) {
                return Some(arith);
            }
        }
        None
    }

    /// `form`, from `start` to the end of the last token.
    fn spanning(&self, start: usize, form: Form) -> Syntax {
        Syntax {
            span: start..self.tokens.end,
            form,
        }
    }

    fn nested(&mut self, inner: fn(&mut Self) -> Parsed) -> Parsed {
        self.deepen()?;
        let syntax = inner(self);
        self.depth -= 1;
        syntax
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Mistake::too_deep(&(self.tokens.end..self.tokens.end)));
        }
        Ok(())
    }
}
