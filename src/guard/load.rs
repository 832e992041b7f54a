//! Turns a guard file into a [`Guard`], collecting each mistake with its place.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use toml::{Spanned, Value};

use super::eval::{Cause, TextRules};
use super::expr::{Checker, Names, ParamKey, Written};
use super::facts::Facts;
use super::file::{GuardFile, Named, QuestionTable, RuleTable};
use super::tool_names::check_letter_case;
use super::{Axis, Guard, Matcher, Params, REASONING_MODES, Rule, Settings, Sweep, Template};
use crate::domain::Questions;
use crate::error::{Error, Place, Result, quoted};
use crate::text::Source;

const MAX_FILE_BYTES: u64 = 1 << 20;
const DEFAULT_MAX_STATE_CHARS: usize = 32_000;

impl Guard {
    pub(crate) fn parse(source: &Source) -> Result<Self> {
        if source.size() > MAX_FILE_BYTES {
            return Err(Error::input("a guard file is limited to 1 MiB").at(&source.name));
        }
        // A CRLF checkout must ask the same questions, also in multi-line strings.
        let text = source.text()?.replace("\r\n", "\n").into();
        let mut loader = Loader {
            name: &source.name,
            text,
            errors: Vec::new(),
        };
        let file: GuardFile =
            toml::from_str(&loader.text).map_err(|cause| loader.toml_error(cause))?;

        loader.check_names(&file);
        let questions = loader.questions(file.questions);
        loader.stop_on_errors()?;
        let groups = loader.groups(&file.groups, &questions);
        let defines: IndexMap<String, Written> = file
            .define
            .iter()
            .map(|(name, text)| (name.to_string(), loader.written(text)))
            .collect();
        let names: Vec<String> = file.params.keys().map(Spanned::to_string).collect();
        let mut checker = Checker::new(Names {
            questions: &questions,
            params: &names,
            groups: &groups,
            defines: &defines,
        });
        for (name, written) in &defines {
            // One broken define breaks all that use it, so only the first is shown.
            if let Err(error) = checker.define(name, written) {
                loader.errors.push(error);
                break;
            }
        }
        loader.stop_on_errors()?;
        let rules = loader.rules(&file.rules, &mut checker);
        loader.stop_on_errors()?;
        let nodes = checker.nodes;
        let facts = Facts::new(checker.facts.into_iter().collect())?;

        let params = Params::new(names, &questions, &rules);
        let settings = loader.settings(&file.params, &params);
        let sweep = loader.sweep(&file.sweep, &params);
        let template = loader.optional(file.state, Template::parse);
        let matcher = loader.optional(file.hook.matcher, Matcher::new);
        let reasoning = loader.optional(file.reasoning, check_reasoning);
        loader.stop_on_errors()?;

        Ok(Self {
            name: source.name.clone(),
            path: None,
            text: loader.text,
            text_rules: TextRules::new(&rules, file.otherwise),
            model: file.model.unwrap_or_else(|| "wity".into()),
            reasoning: reasoning.unwrap_or_else(|| "off".into()),
            questions,
            rules,
            otherwise: file.otherwise,
            params,
            settings,
            sweep,
            template: template.unwrap_or_default(),
            max_state_chars: file.max_state_chars.unwrap_or(DEFAULT_MAX_STATE_CHARS),
            matcher: matcher.unwrap_or_default(),
            on_error: file.hook.on_error,
            on_allow: file.hook.on_allow,
            eval: file.eval,
            facts,
            nodes,
        })
    }
}

fn check_reasoning(text: &str) -> Result<String> {
    if !REASONING_MODES.contains(&text) {
        let error = Error::input(format!("unknown reasoning mode {}", quoted(text)));
        return Err(error.suggest(text, REASONING_MODES));
    }
    Ok(text.into())
}

struct Loader<'a> {
    name: &'a str,
    text: Arc<str>,
    errors: Vec<Error>,
}

impl Loader<'_> {
    fn place(&self, range: Range<usize>) -> Place {
        Place::Span {
            path: self.name.into(),
            text: self.text.clone(),
            range,
        }
    }

    fn written(&self, text: &Spanned<String>) -> Written {
        Written {
            text: text.to_string(),
            place: self.place(text.span()),
        }
    }

    fn fail(&mut self, range: Range<usize>, error: Error) {
        self.errors.push(error.placed(self.place(range)));
    }

    /// The value, or else `None` after noting the error at `range`.
    fn keep<T>(&mut self, range: Range<usize>, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.fail(range, error);
                None
            }
        }
    }

    /// Parses the text of a key that may be left out.
    fn optional<T>(
        &mut self,
        text: Option<Spanned<String>>,
        parse: fn(&str) -> Result<T>,
    ) -> Option<T> {
        let text = text?;
        self.keep(text.span(), parse(text.get_ref()))
    }

    fn stop_on_errors(&mut self) -> Result<()> {
        Error::gather(self.errors.drain(..), 0)
    }

    /// serde tells what was wrong only in words, as in "unknown field `x`, expected `a` or `b`".
    fn toml_error(&self, cause: toml::de::Error) -> Error {
        let message = cause.message();
        let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        let error = match names.as_slice() {
            [typed, known @ ..] if message.starts_with("unknown field") => {
                Error::input(format!("unknown key {}", quoted(typed))).suggest(typed, known)
            }
            [typed, known @ ..] if message.starts_with("unknown variant") => {
                Error::input(format!("unknown value {}", quoted(typed))).suggest(typed, known)
            }
            ["otherwise", ..] => {
                Error::input(message).help("put `otherwise = \"allow\"` above the first table")
            }
            _ => Error::input(message),
        };
        let place = self.place(cause.span().unwrap_or_default());
        error.placed(place).caused_by(cause)
    }

    fn check_names(&mut self, file: &GuardFile) {
        let names = file
            .questions
            .keys()
            .chain(file.params.keys())
            .chain(file.groups.keys())
            .chain(file.define.keys());
        let mut seen = HashSet::new();
        for name in names {
            let text = name.get_ref().as_str();
            let is_plain = text
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '-');
            if !is_plain || !(1..=64).contains(&text.chars().count()) {
                let error = Error::input("a name is 1 to 64 letters, digits, `_` and `-`");
                self.fail(name.span(), error);
            } else if Names::is_reserved(text) || !seen.insert(text) {
                let error = Error::input(format!("the name `{text}` is taken"));
                self.fail(name.span(), error.help("choose another"));
            }
        }
    }

    fn questions(&mut self, tables: IndexMap<Spanned<String>, QuestionTable>) -> Questions {
        let mut list = Vec::new();
        for (name, table) in tables {
            list.extend(self.keep(name.span(), table.into_question(name.get_ref())));
        }
        Questions::new(list)
    }

    fn groups(
        &mut self,
        tables: &Named<Vec<Spanned<String>>>,
        questions: &Questions,
    ) -> IndexMap<String, Vec<usize>> {
        let mut groups = IndexMap::new();
        for (name, members) in tables {
            let mut positions = Vec::new();
            for member in members.get_ref() {
                let position = find_question(questions, member.get_ref());
                positions.extend(self.keep(member.span(), position));
            }
            groups.insert(name.to_string(), positions);
        }
        groups
    }

    fn rules(&mut self, tables: &[RuleTable], checker: &mut Checker<'_>) -> Vec<Rule> {
        let mut taken: HashSet<&str> = Cause::BUILT_IN_NAMES.into();
        let mut rules = Vec::new();
        for table in tables {
            let name = table.name.get_ref();
            if name.trim().is_empty() || !taken.insert(name) {
                let error = Error::input("each rule needs a name of its own");
                self.fail(table.name.span(), error.help("choose another"));
            }
            match checker.rule(&self.written(&table.when)) {
                Ok(when) if let Err(error) = check_letter_case(&when, &checker.facts) => {
                    self.fail(table.when.span(), error);
                }
                Ok(when) => rules.push(Rule {
                    name: name.clone(),
                    when,
                    when_text: table.when.get_ref().trim().into(),
                    then: table.then,
                }),
                Err(error) => self.errors.push(error),
            }
        }
        rules
    }

    fn settings(&mut self, table: &Named<Value>, params: &Params) -> Settings {
        let mut settings = Settings::default();
        for (name, value) in table {
            if let Value::Table(values) = value.get_ref()
                && !values.contains_key("default")
            {
                let error = Error::input("values per question need a `default`");
                self.fail(name.span(), error.help("add `default = …`"));
            }
            for (full_name, value) in flatten(name.get_ref(), value.get_ref()) {
                match setting(params, &full_name, value) {
                    Ok((key, number)) => settings.declare(key, number),
                    Err(error) => self.fail(name.span(), error),
                }
            }
        }
        settings
    }

    fn sweep(&mut self, table: &Named<Value>, params: &Params) -> Sweep {
        let mut sweep = Sweep::default();
        for (name, value) in table {
            for (full_name, value) in flatten(name.get_ref(), value.get_ref()) {
                let added = axis(params, &full_name, value).and_then(|axis| sweep.add(axis));
                if let Err(error) = added {
                    self.fail(name.span(), error);
                }
            }
        }
        sweep
    }
}

fn find_question(questions: &Questions, name: &str) -> Result<usize> {
    questions.position(name).ok_or_else(|| {
        let known = questions.list.iter().map(|question| &question.name);
        Error::input(format!("unknown question {}", quoted(name))).suggest(name, known)
    })
}

fn setting(params: &Params, name: &str, value: &Value) -> Result<(ParamKey, f64)> {
    let key = params.key(name)?;
    match *value {
        Value::Integer(whole) => Ok((key, whole as f64)),
        Value::Float(number) if number.is_finite() => Ok((key, number)),
        _ => Err(Error::input(format!("`{name}` must be a number"))),
    }
}

fn axis(params: &Params, name: &str, value: &Value) -> Result<Axis> {
    let values = match value {
        Value::String(text) => text.parse()?,
        // A number or an array of numbers is a list, once its brackets are gone.
        other => other.to_string().trim_matches(['[', ']']).parse()?,
    };
    Axis::new(params, name, &values)
}

/// `SURE = { default = a, secrets = b }` as `SURE` and `SURE.secrets`.
fn flatten<'a>(name: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let Value::Table(values) = value else {
        return vec![(name.into(), value)];
    };
    let mut flat = Vec::new();
    for (question, value) in values {
        if question == "default" {
            flat.push((name.into(), value));
        } else {
            flat.push((format!("{name}.{question}"), value));
        }
    }
    flat
}
