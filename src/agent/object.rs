//! A JSON object that is read one field at a time.
//!
//! Agents add fields and change their types between versions, and JavaScript writes half surrogate
//! pairs. Here one odd field costs only that field, and the others keep their exact text.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::text::Lossy;

#[derive(Debug, Clone, Default, Serialize)]
pub(super) struct Object<'a>(IndexMap<String, Cow<'a, RawValue>>);

/// The types that a field can be required to have.
#[derive(Debug, Clone, Copy)]
pub(super) enum Shape {
    Text,
    Flag,
    Object,
    OneOf(&'static [&'static str]),
}

impl<'a> Object<'a> {
    pub(crate) fn parse(json: &'a str) -> serde_json::Result<Self> {
        let fields: IndexMap<Lossy, &RawValue> = serde_json::from_str(json)?;
        let fields = fields
            .into_iter()
            .map(|(key, value)| (key.0, Cow::Borrowed(value)));
        Ok(Self(fields.collect()))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The field's JSON text.
    pub(crate) fn raw(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.get())
    }

    /// Whether the field is there and not null.
    pub(crate) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some_and(|json| json != "null")
    }

    /// The field, if it has the type `T`.
    pub(crate) fn get<'s, T: Deserialize<'s>>(&'s self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        let json = self.raw(key).filter(|json| json.starts_with('"'))?;
        serde_json::from_str(json).ok().map(|Lossy(text)| text)
    }

    /// The field's text, or empty text.
    pub(crate) fn text_or_empty(&self, key: &str) -> String {
        self.text(key).unwrap_or_default()
    }

    pub(crate) fn is(&self, key: &str, text: &str) -> bool {
        self.text(key).is_some_and(|found| found == text)
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// The field's object, or an empty one.
    pub(crate) fn object(&self, key: &str) -> Object<'_> {
        let parsed = self.raw(key).and_then(|json| Object::parse(json).ok());
        parsed.unwrap_or_default()
    }

    /// The items of the field's list. One that is not an object comes as an empty one, so that the
    /// others keep their places.
    pub(crate) fn list(&self, key: &str) -> Vec<Object<'_>> {
        let items: Vec<&RawValue> = self.get(key).unwrap_or_default();
        items
            .into_iter()
            .map(|item| Object::parse(item.get()).unwrap_or_default())
            .collect()
    }

    pub(crate) fn into_owned(self) -> Object<'static> {
        let fields = self.0.into_iter();
        let owned = fields.map(|(key, value)| (key, Cow::Owned(value.into_owned())));
        Object(owned.collect())
    }

    /// The text of a message's content, which is a string or a list of blocks with `text`.
    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        if let Some(text) = self.text(key) {
            return vec![text];
        }
        let blocks = self.list(key);
        blocks
            .iter()
            .filter_map(|block| block.text("text"))
            .collect()
    }

    /// The fields whose values are text.
    pub(crate) fn text_fields(&self) -> Vec<(String, String)> {
        self.keys()
            .filter_map(|key| Some((key.to_owned(), self.text(key)?)))
            .collect()
    }

    pub(crate) fn set(&mut self, key: &str, value: impl Serialize) {
        let json = serde_json::value::to_raw_value(&value).expect("plain data can be written");
        self.0.insert(key.into(), Cow::Owned(json));
    }

    pub(crate) fn remove(&mut self, key: &str) {
        self.0.shift_remove(key);
    }

    /// Renames a field in its place. It replaces any field that has the new name.
    pub(crate) fn rename(&mut self, old: &str, new: &str) {
        if !self.0.contains_key(old) {
            return;
        }
        self.remove(new);
        if let Some((place, _, value)) = self.0.shift_remove_full(old) {
            self.0.shift_insert(place, new.into(), value);
        }
    }

    /// Names the first of these fields that is there in another shape. Null is another shape.
    pub(crate) fn check(&self, fields: &[(&str, Shape)]) -> Result<(), String> {
        for &(key, shape) in fields {
            let Some(json) = self.raw(key) else {
                continue;
            };
            let (fits, expected) = match shape {
                Shape::Text => (json.starts_with('"'), "text".into()),
                Shape::Flag => (json == "true" || json == "false", "true or false".into()),
                Shape::Object => (json.starts_with('{'), "an object".into()),
                Shape::OneOf(words) => {
                    let fits = words.iter().any(|word| self.is(key, word));
                    (fits, words.join(" or "))
                }
            };
            if !fits {
                let start: String = json.chars().take(30).collect();
                return Err(format!("`{key}` is {start}, and must be {expected}"));
            }
        }
        Ok(())
    }

    /// The object without its nulls, if it has only these fields and they have these shapes.
    pub(crate) fn strictly(mut self, fields: &[(&str, Shape)]) -> Result<Self, String> {
        let is_unknown = |key: &&str| fields.iter().all(|(known, _)| known != key);
        if let Some(key) = self.keys().find(is_unknown) {
            return Err(format!("`{key}` is not a known field"));
        }
        self.0.retain(|_, value| value.get() != "null");
        self.check(fields)?;
        Ok(self)
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
