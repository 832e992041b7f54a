//! Text to a tree, by brush-parser.
//!
//! That parser recurses and backtracks without limit, and reads a few rare forms otherwise than Bash
//! does. So its tokens are held against the text before its grammar sees them, and what it might get
//! wrong is unreadable.

use std::borrow::Cow;
use std::panic::catch_unwind;

use brush_parser::{ParserOptions, Token, TokenizerError, ast, unquote_str};

use super::script::Unreadable;

/// Linux passes no longer argument to `bash -c`.
const MAX_LINE_BYTES: usize = 128 << 10;
/// The most substitutions in one text, and the most blocks. Each could nest inside the one before.
const MAX_OPENINGS: usize = 100;
/// The parser takes exponential time over the brackets in a word such as `a[b[c[d]]]`.
const MAX_BRACKETS_IN_SUBSCRIPT: usize = 4;
/// The work that one line may take: bytes that are tokenized, and tokens that are tried.
const MAX_WORK: usize = 1 << 20;

/// Parses a line and the texts inside it, within one limit on their work.
#[derive(Debug, Default)]
pub(super) struct Parser {
    work: usize,
}

impl Parser {
    pub(super) fn parse(&mut self, text: &str) -> Result<ast::Program, Unreadable> {
        let text = padded(text);
        let tokens = self.tokenize(&text)?.map_err(|_| Unreadable::Syntax)?;
        self.parse_tokens(&text, tokens)
    }

    /// Parses the commands that follow a `$(`. Returns their length too, with the closing bracket.
    pub(super) fn parse_substitution(
        &mut self,
        rest: &str,
    ) -> Result<(ast::Program, usize), Unreadable> {
        // As in Bash, it ends at the first bracket that completes it. That is not always the one
        // that balances, because of quotes, comments, patterns and here-documents.
        let mut end = 0;
        loop {
            end += rest[end..].find(')').ok_or(Unreadable::Syntax)? + 1;
            if rest[..end].trim_ascii_start() == ")" {
                return Ok((self.parse("")?, end));
            }
            let subshell = format!("( {}", &rest[..end]);
            let subshell = padded(&subshell);
            match self.tokenize(&subshell)? {
                Ok(tokens) => match self.parse_tokens(&subshell, tokens) {
                    Err(Unreadable::Syntax) => {}
                    parsed => return Ok((parsed?, end)),
                },
                // A long message must not be read again for each bracket in it.
                Err(TokenizerError::UnterminatedHereDocuments(delimiter, _)) => {
                    end += rest[end..].find(&unquote_str(&delimiter)).unwrap_or(0);
                }
                Err(_) => {}
            }
        }
    }

    fn spend(&mut self, work: usize) -> Result<(), Unreadable> {
        self.work = self.work.saturating_add(work);
        if self.work > MAX_WORK {
            return Err(Unreadable::PastLimit);
        }
        Ok(())
    }

    fn tokenize(&mut self, text: &str) -> Result<Result<Vec<Token>, TokenizerError>, Unreadable> {
        self.spend(text.len())?;
        if text.len() > MAX_LINE_BYTES || substitutions(text) > MAX_OPENINGS {
            return Err(Unreadable::PastLimit);
        }
        if text.contains('\0') {
            return Err(Unreadable::Syntax);
        }
        let options = options().tokenizer_options();
        catch_unwind(|| brush_parser::uncached_tokenize_str(text, &options))
            .map_err(|_| Unreadable::Syntax)
    }

    fn parse_tokens(&mut self, text: &str, tokens: Vec<Token>) -> Result<ast::Program, Unreadable> {
        let tokens = as_bash_reads(text, tokens)?;
        self.check_nesting(&tokens)?;
        match catch_unwind(|| brush_parser::parse_tokens(&tokens, &options())) {
            Ok(Ok(program)) => Ok(program),
            _ => Err(Unreadable::Syntax),
        }
    }

    /// A word such as `fi` may be only an argument, so no block is taken to have ended.
    fn check_nesting(&mut self, tokens: &[Token]) -> Result<(), Unreadable> {
        let mut blocks = 0;
        let mut brackets: u32 = 0;
        let mut cases = 0;
        let mut is_after_test = false;
        for token in tokens {
            match token.to_str() {
                "(" => brackets += 1,
                ")" => brackets = brackets.saturating_sub(1),
                "case" => cases += 1,
                "[[" => is_after_test = true,
                "{" | "if" | "for" | "while" | "until" | "coproc" => blocks += 1,
                "!" | "&&" | "||" if is_after_test => blocks += 1,
                word if has_deep_subscript(word) => return Err(Unreadable::PastLimit),
                _ => {}
            }
            // The grammar tries what is inside each of these twice.
            self.spend(2usize.saturating_pow(brackets + cases))?;
        }
        if blocks > MAX_OPENINGS {
            return Err(Unreadable::PastLimit);
        }
        Ok(())
    }
}

fn options() -> ParserOptions {
    ParserOptions {
        // It is off in Bash too, where `!(rm x)` runs `rm`.
        enable_extended_globbing: false,
        ..ParserOptions::default()
    }
}

/// The tokenizer loops for ever if the text ends on the line of a `<<''`.
fn padded(text: &str) -> Cow<'_, str> {
    if text.contains("<<") {
        format!("{text}\n\n\n").into()
    } else {
        text.into()
    }
}

/// How many substitutions the text could hold, whatever its quotes are.
fn substitutions(text: &str) -> usize {
    let after_dollar = text.split('$').skip(1);
    after_dollar
        .filter(|after| after.starts_with(['(', '{', '[']))
        .count()
}

fn has_deep_subscript(word: &str) -> bool {
    let after_name = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    after_name.len() < word.len()
        && after_name.starts_with('[')
        && after_name.matches(['[', '(', '{']).count() > MAX_BRACKETS_IN_SUBSCRIPT
}

/// Checks that the tokens cover the text in order, and mends those that the grammar would misread.
fn as_bash_reads(text: &str, tokens: Vec<Token>) -> Result<Vec<Token>, Unreadable> {
    let source = Source::new(text);
    let mut checked: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut covered = 0;
    let mut end_of_documents = 0;
    let mut open_in_sum = 0;
    let mut tokens = tokens.into_iter();
    while let Some(mut token) = tokens.next() {
        let start = token.location().start.index;
        if start >= end_of_documents {
            covered = covered.max(end_of_documents);
        }
        if !skip_blanks(source.between(covered, start)?).is_empty() {
            return Err(Unreadable::Syntax);
        }
        covered = token.location().end.index;
        let written = skip_blanks(source.between(start, covered)?);
        let follows = |operator: &str| matches!(checked.last(), Some(Token::Operator(last, _)) if last == operator);
        let is_delimiter = follows("<<") || follows("<<-");
        match token.to_str() {
            "(" if open_in_sum > 0 || source.after(covered).starts_with('(') => open_in_sum += 1,
            ")" if open_in_sum > 0 => open_in_sum -= 1,
            // Inside `(( … ))`, a `#` starts no comment.
            _ if open_in_sum > 0 && written.starts_with('#') => return Err(Unreadable::Syntax),
            _ => {}
        }
        match &mut token {
            // The tokenizer drops and reorders parts of a substitution.
            Token::Word(word, _) if substitutions(word) > 0 => {
                *word = written.into();
            }
            // The grammar panics on a descriptor that is too large.
            Token::Word(word, _)
                if word.len() > 9
                    && word.bytes().all(|byte| byte.is_ascii_digit())
                    && source.after(covered).starts_with(['<', '>']) =>
            {
                return Err(Unreadable::Syntax);
            }
            // After `<(ls)`, a `#` starts no comment.
            Token::Operator(operator, _)
                if operator == ")" && source.after(covered).starts_with('#') =>
            {
                return Err(Unreadable::Syntax);
            }
            // The grammar takes `esac)` for one more pattern.
            Token::Operator(operator, location)
                if operator == ")"
                    && checked.last().is_some_and(|last| last.to_str() == "esac") =>
            {
                checked.push(Token::Operator("\n".into(), location.clone()));
            }
            // Brackets with a space between them are subshells, and no sum.
            Token::Operator(operator, location)
                if matches!(&**operator, "(" | ")")
                    && follows(operator)
                    && !source.between(0, covered - 1)?.ends_with(&**operator) =>
            {
                checked.push(Token::Operator("\n".into(), location.clone()));
            }
            _ => {}
        }
        checked.push(token);
        if is_delimiter {
            let (Some(body @ Token::Word(..)), Some(last_line)) = (tokens.next(), tokens.next())
            else {
                return Err(Unreadable::Syntax);
            };
            if !body.to_str().is_empty() && !body.to_str().ends_with('\n') {
                return Err(Unreadable::Syntax);
            }
            end_of_documents = last_line.location().end.index;
            checked.extend([body, last_line]);
        }
    }
    Ok(checked)
}

/// The text from its first word or operator on. A token's start may be given a little too early.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches([' ', '\t', '\n']);
        match text.strip_prefix("\\\n") {
            Some(rest) => text = rest,
            None if text == "\\" => return "",
            None => return text,
        }
    }
}

/// A text that is indexed by characters, as the tokens' places are.
struct Source<'a> {
    text: &'a str,
    /// Where each character starts. It is empty for ASCII text.
    offsets: Vec<usize>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let mut offsets = Vec::new();
        if !text.is_ascii() {
            offsets.extend(text.char_indices().map(|(offset, _)| offset));
            offsets.push(text.len());
        }
        Self { text, offsets }
    }

    fn offset(&self, index: usize) -> usize {
        self.offsets.get(index).copied().unwrap_or(index)
    }

    fn between(&self, start: usize, end: usize) -> Result<&'a str, Unreadable> {
        let range = self.offset(start)..self.offset(end);
        self.text.get(range).ok_or(Unreadable::Syntax)
    }

    fn after(&self, index: usize) -> &'a str {
        self.text.get(self.offset(index)..).unwrap_or("")
    }
}
