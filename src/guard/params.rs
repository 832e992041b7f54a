//! Parameters: their names, and the values that they take in one evaluation.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::Rule;
use super::expr::{Kind, ParamKey};
use crate::domain::Questions;
use crate::error::{Error, Result, quoted};
use crate::text::words::unrounded;

/// A guard's parameters, and where its rules read them.
#[derive(Debug, Clone)]
pub(crate) struct Params {
    names: Vec<String>,
    questions: Vec<String>,
    used: BTreeSet<ParamKey>,
}

impl Params {
    pub(super) fn new(names: Vec<String>, questions: &Questions, rules: &[Rule]) -> Self {
        let mut used = BTreeSet::new();
        for node in rules.iter().flat_map(|rule| rule.when.walk()) {
            if let Kind::Param(key) = node.kind {
                used.insert(key);
            }
        }
        let questions = questions.list.iter().map(|question| question.name.clone());
        Self {
            names,
            questions: questions.collect(),
            used,
        }
    }

    /// Resolves `SURE` or `SURE.secrets`.
    pub(crate) fn key(&self, text: &str) -> Result<ParamKey> {
        let Some((name, question)) = text.split_once('.') else {
            return Ok(ParamKey {
                param: find("parameter", &self.names, text)?,
                question: None,
            });
        };
        let key = ParamKey {
            param: find("parameter", &self.names, name)?,
            question: Some(find("question", &self.questions, question)?),
        };
        if !self.used.contains(&key) {
            let help = format!(
                "it applies where a comparison reads {name}, `{question}` and no other question"
            );
            return Err(Error::input(format!("no comparison would use `{text}`")).help(help));
        }
        Ok(key)
    }

    pub(crate) fn name(&self, key: ParamKey) -> String {
        match key.question {
            Some(question) => format!("{}.{}", self.names[key.param], self.questions[question]),
            None => self.names[key.param].clone(),
        }
    }

    /// Each form in which the rules read `param`: per question, and bare where they read several.
    pub(crate) fn uses(&self, param: usize) -> impl Iterator<Item = ParamKey> {
        self.used
            .iter()
            .copied()
            .filter(move |key| key.param == param)
    }

    /// Every value, under the name that `--set` takes.
    pub(crate) fn named(&self, settings: &Settings) -> IndexMap<String, f64> {
        settings
            .iter()
            .map(|(key, value)| (self.name(key), value))
            .collect()
    }

    /// `SURE=0.7` for each value.
    pub(crate) fn assignments(&self, settings: &Settings) -> Vec<String> {
        settings
            .iter()
            .map(|(key, value)| format!("{}={}", self.name(key), unrounded(value)))
            .collect()
    }
}

fn find(what: &str, known: &[String], typed: &str) -> Result<usize> {
    match known.iter().position(|name| name == typed) {
        Some(position) => Ok(position),
        None => {
            Err(Error::input(format!("unknown {what} {}", quoted(typed))).suggest(typed, known))
        }
    }
}

/// A value for every parameter.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Settings {
    values: BTreeMap<ParamKey, f64>,
    /// Per-question values that still are the file's. Setting the bare name drops them.
    from_file: BTreeSet<ParamKey>,
}

impl Settings {
    pub(super) fn declare(&mut self, key: ParamKey, value: f64) {
        self.values.insert(key, value);
        if key.question.is_some() {
            self.from_file.insert(key);
        }
    }

    pub(crate) fn set(&mut self, key: ParamKey, value: f64) {
        for replaced in self.replaced_by(key) {
            self.values.remove(&replaced);
            self.from_file.remove(&replaced);
        }
        self.values.insert(key, value);
        self.from_file.remove(&key);
    }

    pub(crate) fn with(&self, values: impl IntoIterator<Item = (ParamKey, f64)>) -> Self {
        let mut settings = self.clone();
        for (key, value) in values {
            settings.set(key, value);
        }
        settings
    }

    /// The file's per-question values that setting `key` would drop.
    pub(crate) fn replaced_by(&self, key: ParamKey) -> Vec<ParamKey> {
        self.from_file
            .iter()
            .copied()
            .filter(|specific| specific.bare() == key)
            .collect()
    }

    /// The key whose value applies where a rule reads `key`.
    pub(crate) fn resolve(&self, key: ParamKey) -> ParamKey {
        if self.values.contains_key(&key) {
            key
        } else {
            key.bare()
        }
    }

    pub(crate) fn get(&self, key: ParamKey) -> f64 {
        self.values[&self.resolve(key)]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ParamKey, f64)> {
        self.values.iter().map(|(&key, &value)| (key, value))
    }
}
