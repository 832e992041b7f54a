//! Writes parameter values into a guard file and leaves the rest of it as it was.

use std::path::Path;

use indexmap::IndexMap;
use toml_edit::{DocumentMut, InlineTable, Item, RawString, TableLike, Value};

use super::{Guard, Settings};
use crate::error::{Error, Result};
use crate::text::{self, Access};

/// The key of a parameter's value for the questions that have none of their own.
const DEFAULT: &str = "default";

/// One parameter's values, by question.
type ByQuestion = IndexMap<String, f64>;

impl Guard {
    /// Edits this guard's file, which is at `path`.
    pub(crate) fn write_settings(&self, path: &Path, settings: &Settings) -> Result<()> {
        let mut wanted: IndexMap<String, ByQuestion> = IndexMap::new();
        for (name, value) in self.params.named(settings) {
            let (param, question) = name.split_once('.').unwrap_or((&name, DEFAULT));
            let values = wanted.entry(param.into()).or_default();
            values.insert(question.into(), value);
        }
        text::update(path, Access::Usual, |text| {
            // Values that were fitted to other rules would be wrong for these.
            if *text != *self.text {
                let error = Error::input("the file changed while tuning").at(path.display());
                return Err(error.help("run `tune` again"));
            }
            let document: Result<DocumentMut, _> = text.parse();
            let mut document = document.map_err(|cause| Error::input(cause).at(path.display()))?;
            if let Some(params) = document.get_mut("params").and_then(Item::as_table_like_mut) {
                for (param, values) in &wanted {
                    set_param(params, param, values);
                }
            }
            *text = document.to_string();
            Ok(())
        })
    }
}

fn set_param(params: &mut dyn TableLike, param: &str, values: &ByQuestion) {
    match params.get_mut(param).and_then(Item::as_table_like_mut) {
        Some(table) => update_table(table, values),
        None if values.len() == 1 => set_number(params, param, values[DEFAULT]),
        None => {
            let table: InlineTable = values.clone().into_iter().collect();
            set(params, param, table.into());
        }
    }
}

fn update_table(table: &mut dyn TableLike, values: &ByQuestion) {
    let mut dropped: Vec<String> = table.iter().map(|(key, _)| key.into()).collect();
    dropped.retain(|key| !values.contains_key(key));
    for key in dropped {
        // Removing the key would take its comments along, and the default's value means the same.
        if has_comment(table, &key) {
            set_number(table, &key, values[DEFAULT]);
        } else {
            table.remove(&key);
        }
    }
    for (key, &value) in values {
        set_number(table, key, value);
    }
}

fn has_comment(table: &dyn TableLike, key: &str) -> bool {
    let is_comment = |decor: Option<&RawString>| {
        decor
            .and_then(RawString::as_str)
            .is_some_and(|text| text.contains('#'))
    };
    let Some((key, Item::Value(value))) = table.get_key_value(key) else {
        return false;
    };
    is_comment(key.leaf_decor().prefix()) || is_comment(value.decor().suffix())
}

/// An unchanged number keeps its spelling.
fn set_number(table: &mut dyn TableLike, key: &str, number: f64) {
    let is_unchanged = match table.get(key).and_then(Item::as_value) {
        Some(Value::Float(old)) => *old.value() == number,
        Some(Value::Integer(old)) => *old.value() as f64 == number,
        _ => false,
    };
    if !is_unchanged {
        set(table, key, number.into());
    }
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    if let Some(old) = table.get_mut(key).and_then(Item::as_value_mut) {
        // The comment after a value is part of its decor.
        *value.decor_mut() = old.decor().clone();
        *old = value;
    } else {
        table.insert(key, value.into());
    }
}
