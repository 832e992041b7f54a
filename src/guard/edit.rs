//! Writes parameter values into a guard file and leaves the rest of it as it was.

use std::path::Path;

use indexmap::IndexMap;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use super::{Guard, Settings};
use crate::error::{Error, Result};
use crate::text::{self, Source};

impl Guard {
    pub fn write_settings(&self, path: &Path, settings: &Settings) -> Result<()> {
        let text = Source::open(path)?.text()?.into_owned();
        let changed = || Error::input("the file changed while tuning").at(path.display());
        let mut document: DocumentMut =
            text.replace("\r\n", "\n").parse().map_err(|_| changed())?;
        let params = document
            .get_mut("params")
            .and_then(Item::as_table_like_mut)
            .ok_or_else(changed)?;

        let mut wanted: IndexMap<String, IndexMap<String, f64>> = IndexMap::new();
        for (name, value) in self.params.named(settings) {
            let (param, question) = name.split_once('.').unwrap_or((&name, "default"));
            wanted
                .entry(param.into())
                .or_default()
                .insert(question.into(), value);
        }
        for (param, values) in wanted {
            match params
                .get_mut(&param)
                .ok_or_else(changed)?
                .as_table_like_mut()
            {
                Some(table) => update_table(table, &values),
                None if values.len() == 1 => set_number(params, &param, values[0]),
                None => set(
                    params,
                    &param,
                    values.into_iter().collect::<InlineTable>().into(),
                ),
            }
        }
        let edited = document.to_string();
        text::replace(
            path,
            &if text.contains("\r\n") {
                edited.replace('\n', "\r\n")
            } else {
                edited
            },
        )
    }
}

fn update_table(table: &mut dyn TableLike, values: &IndexMap<String, f64>) {
    let dropped: Vec<String> = table
        .iter()
        .map(|(key, _)| key.into())
        .filter(|key| !values.contains_key(key))
        .collect();
    for key in dropped {
        let above = table.key(&key).and_then(|key| key.leaf_decor().prefix());
        let beside = table
            .get(&key)
            .and_then(Item::as_value)
            .and_then(|value| value.decor().suffix());
        // Removing the key would take its comments along, and the default's value means the same.
        if above
            .into_iter()
            .chain(beside)
            .filter_map(|text| text.as_str())
            .any(|text| text.contains('#'))
        {
            set_number(table, &key, values["default"]);
        } else {
            table.remove(&key);
        }
    }
    values
        .iter()
        .for_each(|(key, &value)| set_number(table, key, value));
}

/// An unchanged number keeps its spelling.
fn set_number(table: &mut dyn TableLike, key: &str, number: f64) {
    let old = table.get(key).and_then(|old| {
        old.as_float()
            .or(old.as_integer().map(|whole| whole as f64))
    });
    if old != Some(number) {
        set(table, key, number.into());
    }
}

fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            // The comment after a value is part of its decor.
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(key, value.into()),
    }
}
