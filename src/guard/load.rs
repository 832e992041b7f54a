//! Turns a guard file into a [`Guard`], collecting each mistake with its place.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use toml::{Spanned, Value};

use super::eval::Cause;
use super::expr::{Checker, Names, Written};
use super::file::{GuardFile, Named, QuestionTable, RuleTable};
use super::{Axis, Guard, Matcher, Params, Rule, Settings, Sweep, Template};
use crate::domain::Questions;
use crate::error::{Error, Place, Result, quoted};
use crate::text::Source;

const MAX_FILE_BYTES: u64 = 1 << 20;
const REASONING: [&str; 3] = ["off", "auto", "always"];

impl Guard {
    pub fn parse(source: &Source) -> Result<Self> {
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
            toml::from_str(&loader.text).map_err(|cause| loader.toml_error(&cause))?;

        loader.check_names(&file);
        let questions = loader.questions(file.questions);
        loader.stop_on_errors()?;
        let groups = loader.groups(&file.groups, &questions);
        let defines = file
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
        // One broken define breaks all that use it, so only the first is shown.
        loader
            .errors
            .extend(defines.keys().find_map(|name| checker.define(name).err()));
        loader.stop_on_errors()?;
        let rules = loader.rules(&file.rules, &mut checker);
        let Checker { facts, nodes, .. } = checker;
        loader.stop_on_errors()?;

        let params = Params::new(names, &questions, &rules);
        let settings = loader.settings(&file.params, &params);
        let sweep = loader.sweep(&file.sweep, &params);
        let template = file
            .state
            .and_then(|text| loader.keep(text.span(), Template::parse(text.get_ref())));
        let matcher = file
            .hook
            .matcher
            .and_then(|text| loader.keep(text.span(), Matcher::new(text.get_ref())));
        let reasoning = file
            .reasoning
            .and_then(|text| loader.keep(text.span(), check_reasoning(text.get_ref())));
        loader.stop_on_errors()?;

        Ok(Self {
            name: source.name.clone(),
            path: None,
            model: file.model.unwrap_or_else(|| "wity".into()),
            reasoning: reasoning.unwrap_or_else(|| "off".into()),
            questions,
            rules,
            otherwise: file.otherwise,
            params,
            settings,
            sweep,
            template: template.unwrap_or_default(),
            max_state_chars: file.max_state_chars.unwrap_or(32_000),
            matcher,
            on_error: file.hook.on_error,
            eval: file.eval,
            facts,
            nodes,
        })
    }
}

fn check_reasoning(text: &str) -> Result<String> {
    let unknown = || {
        Error::input(format!("unknown reasoning mode {}", quoted(text))).suggest(text, REASONING)
    };
    REASONING
        .contains(&text)
        .then(|| text.into())
        .ok_or_else(unknown)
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

    fn keep<T>(&mut self, range: Range<usize>, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.fail(range, error)).ok()
    }

    fn stop_on_errors(&mut self) -> Result<()> {
        Error::gather(self.errors.drain(..), 0)
    }

    fn toml_error(&self, cause: &toml::de::Error) -> Error {
        let message = cause.message();
        let mut names = message.split('`').skip(1).step_by(2);
        let error = match (message.split_once(", expected "), names.next()) {
            (Some((unknown, _)), Some(typed)) if unknown.starts_with("unknown") => Error::input(
                unknown
                    .replacen("field", "key", 1)
                    .replacen("variant", "value", 1),
            )
            .suggest(typed, names),
            (_, Some("otherwise")) => {
                Error::input(message).help("put `otherwise = \"allow\"` above the first table")
            }
            _ => Error::input(message),
        };
        error.placed(self.place(cause.span().unwrap_or_default()))
    }

    fn check_names(&mut self, file: &GuardFile) {
        let mut seen = HashSet::new();
        for name in file
            .questions
            .keys()
            .chain(file.params.keys())
            .chain(file.groups.keys())
            .chain(file.define.keys())
        {
            let text = name.get_ref().as_str();
            let is_plain = text
                .chars()
                .all(|c| c.is_alphanumeric() || c == '_' || c == '-');
            if !is_plain || !(1..=64).contains(&text.chars().count()) {
                self.fail(
                    name.span(),
                    Error::input("a name is 1 to 64 letters, digits, `_` and `-`"),
                );
            } else if Names::is_reserved(text) || !seen.insert(text) {
                self.fail(
                    name.span(),
                    Error::input(format!("the name `{text}` is taken")).help("choose another"),
                );
            }
        }
    }

    fn questions(&mut self, tables: IndexMap<Spanned<String>, QuestionTable>) -> Questions {
        let checked = tables.into_iter().filter_map(|(name, table)| {
            self.keep(name.span(), table.into_question(name.get_ref()))
        });
        Questions::new(checked.collect())
    }

    fn groups(
        &mut self,
        groups: &Named<Vec<Spanned<String>>>,
        questions: &Questions,
    ) -> IndexMap<String, Vec<usize>> {
        let mut find = |member: &Spanned<String>| {
            let known = questions.list.iter().map(|question| &question.name);
            let unknown = || {
                Error::input(format!("unknown question {}", quoted(member.get_ref())))
                    .suggest(member.get_ref(), known)
            };
            self.keep(
                member.span(),
                questions.position(member.get_ref()).ok_or_else(unknown),
            )
        };
        groups
            .iter()
            .map(|(name, members)| {
                (
                    name.to_string(),
                    members.get_ref().iter().filter_map(&mut find).collect(),
                )
            })
            .collect()
    }

    fn rules(&mut self, tables: &[RuleTable], checker: &mut Checker<'_>) -> Vec<Rule> {
        let mut taken: HashSet<&str> = Cause::BUILT_IN_NAMES.into();
        let mut rules = Vec::new();
        for RuleTable { name, when, then } in tables {
            if name.get_ref().trim().is_empty() || !taken.insert(name.get_ref()) {
                self.fail(
                    name.span(),
                    Error::input("each rule needs a name of its own").help("choose another"),
                );
            }
            match checker.rule(&self.written(when)) {
                Ok(when) => rules.push(Rule {
                    name: name.to_string(),
                    when,
                    then: *then,
                }),
                Err(error) => self.errors.push(error),
            }
        }
        rules
    }

    fn settings(&mut self, table: &Named<Value>, params: &Params) -> Settings {
        let mut settings = Settings::default();
        for (name, value) in table {
            if value
                .get_ref()
                .as_table()
                .is_some_and(|values| !values.contains_key("default"))
            {
                self.fail(
                    name.span(),
                    Error::input("values per question need a `default`").help("add `default = …`"),
                );
            }
            for (key, value) in flatten(name.get_ref(), value.get_ref()) {
                let number = value
                    .as_float()
                    .or(value.as_integer().map(|whole| whole as f64))
                    .filter(|n| n.is_finite());
                let number =
                    number.ok_or_else(|| Error::input(format!("`{key}` must be a number")));
                if let Some((key, number)) = self.keep(
                    name.span(),
                    params.key(&key).and_then(|key| Ok((key, number?))),
                ) {
                    settings.declare(key, number);
                }
            }
        }
        settings
    }

    fn sweep(&mut self, table: &Named<Value>, params: &Params) -> Sweep {
        let mut sweep = Sweep::default();
        for (name, value) in table {
            for (key, value) in flatten(name.get_ref(), value.get_ref()) {
                let spec = match value {
                    Value::String(spec) => spec.clone(),
                    other => other.to_string().trim_matches(['[', ']']).into(),
                };
                let added = Axis::parse(params, &key, &spec).and_then(|axis| sweep.add(axis));
                self.keep(name.span(), added);
            }
        }
        sweep
    }
}

/// `SURE = { default = a, secrets = b }` as `SURE` and `SURE.secrets`.
fn flatten<'a>(name: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let key = |question: &str| {
        if question == "default" {
            name.into()
        } else {
            format!("{name}.{question}")
        }
    };
    match value.as_table() {
        Some(values) => values
            .iter()
            .map(|(question, value)| (key(question), value))
            .collect(),
        None => vec![(name.into(), value)],
    }
}
