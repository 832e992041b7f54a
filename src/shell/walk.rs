//! Collects the commands in a line's tree.

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem as Item, CompoundCommand, ExtendedTestExpr,
    IoFileRedirectKind as Direction, IoFileRedirectTarget as Target, IoRedirect,
};
use brush_parser::unquote_str;

use super::script::{Command, Place, Script, Unreadable, Word, is_among};
use super::syntax::Parser;
use super::word::{self, Expansion};
use super::wrappers::{self, Inner};

/// How deep blocks, substitutions, wrappers and shells may lie inside each other.
const MAX_DEPTH: usize = 32;

/// The builtins that are there to change variables.
const ASSIGNING: &str =
    "declare export getopts let local mapfile read readarray readonly typeset unset";

type Outcome<T = ()> = Result<T, Unreadable>;

/// Reads a command line as Bash would, without running anything.
pub(crate) fn read(line: &str) -> Script {
    // A word that is continued on the next line is longer there than its text.
    let may_split_word = line.matches("\\\n").count() > line.matches(" \\\n").count();
    let mut walker = Walker {
        has_places: !may_split_word,
        ..Walker::default()
    };
    match walker.parser.parse(line) {
        Ok(program) if program.complete_commands.is_empty() => walker.script.is_blank = true,
        Ok(program) => walker.program(&program),
        Err(cause) => walker.give_up(cause),
    }
    walker.script
}

#[derive(Default)]
struct Walker {
    script: Script,
    parser: Parser,
    depth: usize,
    /// Whether the tree's places are those of the line. They are not for a text inside it.
    has_places: bool,
}

impl Walker {
    fn give_up(&mut self, cause: Unreadable) {
        self.script.unreadable.get_or_insert(cause);
    }

    /// Walks a part one level down. If it can't be read, the parts after it still are.
    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Outcome) {
        if self.depth == MAX_DEPTH {
            return self.give_up(Unreadable::PastLimit);
        }
        self.depth += 1;
        if let Err(cause) = walk(self) {
            self.give_up(cause);
        }
        self.depth -= 1;
    }

    fn program(&mut self, program: &ast::Program) {
        for list in &program.complete_commands {
            self.list(list);
        }
    }

    fn inner_program(&mut self, program: &ast::Program) {
        let had_places = std::mem::take(&mut self.has_places);
        self.program(program);
        self.has_places = had_places;
    }

    fn list(&mut self, list: &ast::CompoundList) {
        for (_, pipeline) in list.0.iter().flat_map(|item| &item.0) {
            if pipeline.timed.is_some() {
                self.add(vec![Word::literal("time")], None, None);
            }
            for command in &pipeline.seq {
                self.nested(|walker| walker.command(command));
            }
        }
    }

    fn command(&mut self, command: &ast::Command) -> Outcome {
        let redirections = match command {
            ast::Command::Simple(simple) => return self.simple(simple),
            ast::Command::Compound(compound, redirections) => {
                self.compound(compound)?;
                redirections
            }
            ast::Command::Function(function) => {
                self.script.assigns = true;
                self.compound(&function.body.0)?;
                &function.body.1
            }
            ast::Command::ExtendedTest(test, redirections) => {
                let mut words = vec![Word::literal("[[")];
                self.test(&test.expr, &mut words)?;
                self.add(words, None, None);
                redirections
            }
        };
        for redirection in redirections.iter().flat_map(|list| &list.0) {
            self.redirection(redirection, &mut None)?;
        }
        Ok(())
    }

    fn compound(&mut self, compound: &CompoundCommand) -> Outcome {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition);
                self.list(&clause.then);
                for branch in clause.elses.iter().flatten() {
                    if let Some(condition) = &branch.condition {
                        self.list(condition);
                    }
                    self.list(&branch.body);
                }
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value)?;
                for case in &clause.cases {
                    for pattern in &case.patterns {
                        self.word(pattern)?;
                    }
                    if let Some(list) = &case.cmd {
                        self.list(list);
                    }
                }
            }
            CompoundCommand::ForClause(clause) => {
                self.script.assigns = true;
                for value in clause.values.iter().flatten() {
                    self.word(value)?;
                }
                self.list(&clause.body.list);
            }
            CompoundCommand::Arithmetic(sum) => self.sum(&sum.expr.value)?,
            CompoundCommand::ArithmeticForClause(clause) => {
                let sums = [&clause.initializer, &clause.condition, &clause.updater];
                for sum in sums.into_iter().flatten() {
                    self.sum(&sum.value)?;
                }
                self.list(&clause.body.list);
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.script.assigns = true;
                if let Some(name) = &coprocess.name {
                    self.word(name)?;
                }
                self.nested(|walker| walker.command(&coprocess.body));
            }
        }
        Ok(())
    }

    fn sum(&mut self, sum: &str) -> Outcome {
        // The tokenizer may have taken a shift for a here-document.
        if sum.contains("<<") || !word::is_balanced(sum) {
            return Err(Unreadable::Syntax);
        }
        self.script.assigns |= word::sum_may_assign(sum);
        let expansion = word::of_text(sum, &mut self.parser)?;
        self.expand(expansion);
        Ok(())
    }

    /// Adds the tests of a `[[ … ]]` to `words`.
    fn test(&mut self, test: &ExtendedTestExpr, words: &mut Vec<Word>) -> Outcome {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left, words)?;
                self.test(right, words)?;
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner, words)?;
            }
            ExtendedTestExpr::UnaryTest(operator, operand) => {
                words.push(Word::literal(&operator.to_string()));
                words.push(self.word(operand)?);
            }
            ExtendedTestExpr::BinaryTest(operator, left, right) => {
                words.push(self.word(left)?);
                words.push(Word::literal(&operator.to_string()));
                // A regex may hold brackets and bars, as no other word can.
                let expansion = word::of_word(&right.value, &mut self.parser)
                    .or_else(|_| word::of_text(&right.value, &mut self.parser))?;
                if right.value.contains("<(") || right.value.contains(">(") {
                    return Err(Unreadable::Syntax);
                }
                words.push(self.expand(expansion));
            }
        }
        Ok(())
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Outcome {
        let mut words = Vec::new();
        let mut input = None;
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.script.assigns |= matches!(item, Item::AssignmentWord(..));
            self.item(item, &mut input)?;
        }
        if let Some(program) = &command.word_or_name {
            words.push(self.word(program)?);
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            let word = self.item(item, &mut input)?;
            // `ls {name}>/dev/null` puts a descriptor in that variable.
            let may_name_variable = |last: &Word| {
                last.text.starts_with('{') && last.text.ends_with('}') && last.text.len() > 2
            };
            self.script.assigns |= word.is_none() && words.last().is_some_and(may_name_variable);
            words.extend(word);
        }
        self.add(words, None, input.as_ref());
        Ok(())
    }

    /// The word that an item gives its command, unless it is a redirection.
    fn item(&mut self, item: &Item, input: &mut Option<Word>) -> Outcome<Option<Word>> {
        let word = match item {
            Item::IoRedirect(redirection) => {
                self.redirection(redirection, input)?;
                return Ok(None);
            }
            Item::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list);
                Word::unknown("<(…)")
            }
            Item::AssignmentWord(assignment, written) => {
                if let ast::AssignmentName::ArrayElementName(_, subscript) = &assignment.name {
                    self.sum(subscript)?;
                }
                let ast::AssignmentValue::Array(elements) = &assignment.value else {
                    return self.word(written).map(Some);
                };
                for (subscript, element) in elements {
                    match subscript {
                        Some(subscript) => self.sum(&subscript.value)?,
                        // Bash would read on to the closing bracket.
                        None if element.value.starts_with('[') => return Err(Unreadable::Syntax),
                        None => {}
                    }
                    self.word(element)?;
                }
                Word::unknown(&written.value)
            }
            Item::Word(written) => self.word(written)?,
        };
        Ok(Some(word))
    }

    /// Sets `input` to the text that the command now reads, if the line holds that text.
    fn redirection(&mut self, redirection: &IoRedirect, input: &mut Option<Word>) -> Outcome {
        let (descriptor, text) = match redirection {
            IoRedirect::HereString(descriptor, text) => (*descriptor, Some(self.word(text)?)),
            IoRedirect::HereDocument(descriptor, document) => {
                (*descriptor, Some(self.here_document(document)?))
            }
            IoRedirect::OutputAndError(file, _) => {
                self.script.writes |= self.word(file)?.text != "/dev/null";
                return Ok(());
            }
            IoRedirect::File(descriptor, direction, target) => {
                self.file(direction, target)?;
                let is_input = matches!(
                    direction,
                    Direction::Read | Direction::ReadAndWrite | Direction::DuplicateInput
                );
                (descriptor.or(Some(if is_input { 0 } else { 1 })), None)
            }
        };
        if descriptor.unwrap_or(0) == 0 {
            *input = text;
        }
        Ok(())
    }

    fn file(&mut self, direction: &Direction, target: &Target) -> Outcome {
        let file = match target {
            Target::Filename(file) | Target::Duplicate(file) => self.word(file)?.text,
            Target::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list);
                return Ok(());
            }
            Target::Fd(_) => return Ok(()),
        };
        let is_descriptor = !file.contains(|c: char| !c.is_ascii_digit()) || file == "-";
        self.script.writes |= match direction {
            Direction::Read => file.starts_with("/dev/tcp/") || file.starts_with("/dev/udp/"),
            Direction::DuplicateInput => false,
            Direction::DuplicateOutput if is_descriptor => false,
            _ => file != "/dev/null",
        };
        Ok(())
    }

    fn here_document(&mut self, document: &ast::IoHereDocument) -> Outcome<Word> {
        let body = &document.doc.value;
        let delimiter = word::of_word(&document.here_end.value, &mut self.parser)?.word;
        // In these cases Bash would end the document at another line than the tokenizer did.
        if delimiter.text != unquote_str(&document.here_end.value) {
            return Err(Unreadable::Syntax);
        }
        if !document.requires_expansion {
            return Ok(Word::literal(body));
        }
        let is_delimiter = |line: &str| line.replace('\t', "") == delimiter.text;
        if body.ends_with("\\\n") || body.replace("\\\n", "").lines().any(is_delimiter) {
            return Err(Unreadable::Syntax);
        }
        let expansion = word::of_text(body, &mut self.parser)?;
        Ok(self.expand(expansion))
    }

    fn word(&mut self, written: &ast::Word) -> Outcome<Word> {
        let expansion = word::of_word(&written.value, &mut self.parser)?;
        let mut word = self.expand(expansion);
        if let Some(place) = &written.loc
            && self.has_places
            && word.text == written.value
        {
            let end = place.end.index;
            word.place = Some(end.saturating_sub(word.text.chars().count())..end);
        }
        Ok(word)
    }

    fn expand(&mut self, expansion: Expansion) -> Word {
        self.script.assigns |= expansion.assigns;
        for substitution in &expansion.substitutions {
            self.inner_program(substitution);
        }
        expansion.word
    }

    /// Adds a command, and all that it runs in turn. `input` is what it reads, if the line holds that.
    fn add(&mut self, words: Vec<Word>, wrapped: Option<Place>, input: Option<&Word>) {
        let Some(program) = words.first() else {
            return;
        };
        if !program.has_known_file_name() {
            self.give_up(Unreadable::UnknownProgram);
        }
        let command = Command { words, wrapped };
        self.script.assigns |= assigns(&command);
        let inner = wrappers::inner(&command);
        let outermost = wrapped.unwrap_or(Place {
            command: self.script.commands.len(),
            word: 0,
        });
        self.script.commands.push(command);
        for inner in inner {
            self.nested(|walker| walker.inner(inner, outermost, input));
        }
    }

    fn inner(&mut self, inner: Inner, wrapper: Place, input: Option<&Word>) -> Outcome {
        match inner {
            Inner::Assignment => self.script.assigns = true,
            Inner::Command(words, start) => {
                let word = wrapper.word + start;
                self.add(words, Some(Place { word, ..wrapper }), input);
            }
            Inner::Text(text) => self.text_for_shell(&text)?,
            Inner::Input => self.text_for_shell(input.ok_or(Unreadable::UnknownText)?)?,
        }
        Ok(())
    }

    /// Text with a variable in it may hold anything, and surely holds the commands that show.
    fn text_for_shell(&mut self, text: &Word) -> Outcome {
        if !text.is_literal() {
            self.give_up(Unreadable::UnknownText);
        }
        let program = self.parser.parse(&text.text)?;
        self.inner_program(&program);
        Ok(())
    }
}

/// Evaluating a subscript or a sum counts too, since it can assign and even run a command.
fn assigns(command: &Command) -> bool {
    let mut arguments = command.arguments().iter().map(|word| word.text.as_str());
    match command.program() {
        "printf" => arguments
            .next()
            .is_some_and(|first| first.starts_with("-v")),
        "[" | "test" => arguments.any(|argument| argument == "-v"),
        "[[" => arguments.any(|argument| is_among("-v -eq -ne -lt -le -gt -ge", argument)),
        program => is_among(ASSIGNING, program),
    }
}
