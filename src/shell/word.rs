//! Removes a word's quotes, and finds the commands that are substituted into it.
//!
//! The parser's crate has its own reader of words. It takes exponential time, and ends a substitution
//! at a bracket inside a here-document, which is how agents write their commit messages.

use brush_parser::ast;

use super::script::{Unreadable, Word};
use super::syntax::Parser;

/// A word, and what expanding it would do.
#[derive(Debug, Default)]
pub(super) struct Expansion {
    pub word: Word,
    pub substitutions: Vec<ast::Program>,
    pub assigns: bool,
}

pub(super) fn of_word(written: &str, parser: &mut Parser) -> Result<Expansion, Unreadable> {
    let mut scanner = Scanner::new(written, parser);
    scanner.unquoted()?;
    Ok(scanner.found)
}

/// For a here-document or a sum, in which quotes are plain characters.
pub(super) fn of_text(written: &str, parser: &mut Parser) -> Result<Expansion, Unreadable> {
    let mut scanner = Scanner::new(written, parser);
    scanner.quoted(None)?;
    Ok(scanner.found)
}

/// Whether a sum reads more than numbers. A variable's value is evaluated too, and may assign.
pub(super) fn sum_may_assign(sum: &str) -> bool {
    sum.contains(|c: char| c.is_alphabetic() || "_$`".contains(c))
}

/// Bash may take what looks like a sum for commands, if a bracket hides in a `${…}` there.
pub(super) fn is_balanced(sum: &str) -> bool {
    sum.matches('(').count() == sum.matches(')').count()
}

struct Scanner<'a> {
    rest: &'a str,
    parser: &'a mut Parser,
    found: Expansion,
}

impl<'a> Scanner<'a> {
    fn new(written: &'a str, parser: &'a mut Parser) -> Self {
        let mut found = Expansion::default();
        found.word.text.reserve(written.len());
        Self {
            rest: written,
            parser,
            found,
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn expect_more(&mut self) -> Result<char, Unreadable> {
        self.next().ok_or(Unreadable::Syntax)
    }

    fn take(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn push(&mut self, character: char) {
        self.found.word.text.push(character);
    }

    fn mark_expanded(&mut self) {
        self.found.word.expands_until = Some(self.found.word.text.len());
    }

    fn unquoted(&mut self) -> Result<(), Unreadable> {
        let mut open_brackets = 0;
        let mut is_in_braces = false;
        let mut is_in_list = false;
        while let Some(character) = self.next() {
            match character {
                '\\' if self.take("\n") => {}
                '\\' => {
                    let escaped = self.expect_more()?;
                    self.push(escaped);
                }
                '\'' => {
                    let text = self.single_quoted()?;
                    self.found.word.text += text;
                }
                '"' => self.quoted(Some('"'))?,
                '$' if self.take("\"") => self.quoted(Some('"'))?,
                '$' if self.take("'") => self.with_escapes()?,
                '$' | '`' => self.expansion(character, false)?,
                // The tokenizer took this for quoted, so it has misread the line.
                ' ' | '\t' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' => {
                    return Err(Unreadable::Syntax);
                }
                _ => {
                    self.push(character);
                    match character {
                        '[' => open_brackets += 1,
                        '{' => is_in_braces = true,
                        ',' | '.' => is_in_list = is_in_braces,
                        '*' | '?' => self.mark_expanded(),
                        ']' if open_brackets > 0 => {
                            open_brackets -= 1;
                            self.mark_expanded();
                        }
                        '}' if is_in_list => self.mark_expanded(),
                        _ => {}
                    }
                }
            }
        }
        // In a program's place, Bash reads on to the closing bracket, past spaces and operators.
        if open_brackets > 0 && self.found.word.text != "[" {
            self.mark_expanded();
        }
        Ok(())
    }

    fn single_quoted(&mut self) -> Result<&'a str, Unreadable> {
        let (text, rest) = self.rest.split_once('\'').ok_or(Unreadable::Syntax)?;
        self.rest = rest;
        Ok(text)
    }

    /// Reads up to `closing`, or else to the end, as Bash reads between double quotes.
    fn quoted(&mut self, closing: Option<char>) -> Result<(), Unreadable> {
        loop {
            let next = self.next();
            if next == closing {
                return Ok(());
            }
            match next.ok_or(Unreadable::Syntax)? {
                '\\' if self.take("\n") => {}
                '\\' if self
                    .rest
                    .starts_with(['$', '`', '\\', closing.unwrap_or('$')]) =>
                {
                    let escaped = self.expect_more()?;
                    self.push(escaped);
                }
                opening @ ('$' | '`') => self.expansion(opening, closing.is_some())?,
                other => self.push(other),
            }
        }
    }

    /// Reads what follows `$'`.
    fn with_escapes(&mut self) -> Result<(), Unreadable> {
        loop {
            match self.expect_more()? {
                '\'' => return Ok(()),
                '\\' => match self.escape()? {
                    Some(character) if character != '\0' => self.push(character),
                    _ => self.mark_expanded(),
                },
                other => self.push(other),
            }
        }
    }

    /// The character that follows a backslash in `$'…'`, unless it is a rare one.
    fn escape(&mut self) -> Result<Option<char>, Unreadable> {
        if self.rest.starts_with(|c: char| c.is_digit(8)) {
            return Ok(self.character_code(8, 3).filter(char::is_ascii));
        }
        Ok(match self.expect_more()? {
            'n' => Some('\n'),
            't' => Some('\t'),
            'r' => Some('\r'),
            'x' => self.character_code(16, 2).filter(char::is_ascii),
            'u' => self.character_code(16, 4),
            'U' => self.character_code(16, 8),
            same @ ('\\' | '\'' | '"' | '?') => Some(same),
            _ => None,
        })
    }

    fn character_code(&mut self, radix: u32, most_digits: usize) -> Option<char> {
        let digits = self.rest.chars().take(most_digits);
        let count = digits.take_while(|digit| digit.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    }

    /// Reads what follows `opening`, which is a dollar sign or a backquote, and keeps it as written.
    fn expansion(&mut self, opening: char, is_in_quotes: bool) -> Result<(), Unreadable> {
        let written = self.rest;
        let length_before = self.found.word.text.len();
        if opening == '`' {
            self.backquoted(is_in_quotes)?;
        } else if self.take("(") {
            self.sum_or_substitution()?;
        } else if self.take("[") {
            self.enclosed(Some('['), ']')?;
            self.found.assigns = true;
        } else if self.take("{") {
            self.parameter()?;
        } else if self.rest.starts_with("\\\n") {
            return Err(Unreadable::Syntax);
        } else if self.rest.starts_with(|c| "$@*#?-!".contains(c)) {
            self.next();
        } else {
            self.rest = self.rest.trim_start_matches(is_name_character);
        }
        let written = &written[..written.len() - self.rest.len()];
        let word = &mut self.found.word;
        word.text.truncate(length_before);
        word.text.push(opening);
        word.text += written;
        if !written.is_empty() {
            self.mark_expanded();
        }
        Ok(())
    }

    fn backquoted(&mut self, is_in_quotes: bool) -> Result<(), Unreadable> {
        let mut commands = String::new();
        loop {
            match self.expect_more()? {
                '`' => break,
                '\\' if self.take("\n") => {}
                '\\' if self.rest.starts_with(['$', '`', '\\']) => {
                    commands.push(self.expect_more()?);
                }
                '\\' if is_in_quotes && self.take("\"") => commands.push('"'),
                other => commands.push(other),
            }
        }
        self.found.substitutions.push(self.parser.parse(&commands)?);
        Ok(())
    }

    fn sum_or_substitution(&mut self) -> Result<(), Unreadable> {
        let start = self.rest;
        let found_before = self.found.substitutions.len();
        if self.take("(") {
            let sum = self.enclosed(Some('('), ')')?;
            if self.take(")") {
                if !is_balanced(sum) {
                    return Err(Unreadable::Syntax);
                }
                self.found.assigns |= sum_may_assign(sum);
                return Ok(());
            }
        }
        self.found.substitutions.truncate(found_before);
        self.rest = start;
        self.substitution()
    }

    fn substitution(&mut self) -> Result<(), Unreadable> {
        let (commands, length) = self.parser.parse_substitution(self.rest)?;
        self.found.substitutions.push(commands);
        self.rest = &self.rest[length..];
        Ok(())
    }

    /// Reads what follows `${`.
    fn parameter(&mut self) -> Result<(), Unreadable> {
        // From Bash 5.3 on, `${ ls; }` runs a command.
        if self.rest.starts_with([' ', '\t', '\n', '|', '\\']) {
            return Err(Unreadable::Syntax);
        }
        let inside = self.enclosed(None, '}')?;
        let name = inside.trim_start_matches(['#', '@', '*', '?']);
        let operation = name.trim_start_matches(is_name_character);
        // The rest assign, as `:=` does, or evaluate a value, as `!`, `@P` and a subscript can.
        let is_harmless = match operation.as_bytes() {
            [] | b"[@]" | b"[*]" => true,
            [b'-' | b'+' | b'?' | b'#' | b'%' | b'/' | b'^' | b',', ..] => true,
            [b':', b'-' | b'+' | b'?', ..] => true,
            [b':' | b'[', ..] => !sum_may_assign(operation) && !operation.contains('='),
            _ => false,
        };
        self.found.assigns |= !is_harmless;
        Ok(())
    }

    /// Reads to the bracket that closes a sum or a parameter, and returns what came before it.
    fn enclosed(&mut self, opening: Option<char>, closing: char) -> Result<&'a str, Unreadable> {
        let start = self.rest;
        let mut depth = 0_usize;
        loop {
            match self.expect_more()? {
                '\\' => _ = self.expect_more()?,
                '"' => self.quoted(Some('"'))?,
                // Whether these quote or not depends on the operator and on the quotes around it.
                '\'' if self.single_quoted()?.contains(['$', '`', '\\', closing]) => {
                    return Err(Unreadable::Syntax);
                }
                expansion @ ('$' | '`') => self.expansion(expansion, false)?,
                '<' | '>' if closing == '}' && self.take("(") => self.substitution()?,
                bracket if Some(bracket) == opening => depth += 1,
                bracket if bracket == closing => match depth.checked_sub(1) {
                    Some(less) => depth = less,
                    None => return Ok(&start[..start.len() - self.rest.len() - 1]),
                },
                _ => {}
            }
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
