//! Finds a call's fields in its JSON. This is most of the time that a replay takes, hence jiter.

use jiter::{Jiter, JiterError, Peek};
use serde::de::IgnoredAny;

use super::json::json_error;
use crate::domain::{past_limit, without_surrogates};
use crate::error::{Error, Result};

/// Each field's value, as it was written.
#[derive(Debug, Default)]
pub struct Fields<'a> {
    pub id: Option<&'a str>,
    pub project: Option<&'a str>,
    pub task: Option<&'a str>,
    pub tool: Option<&'a str>,
    pub input: Option<&'a str>,
    pub want: Option<&'a str>,
    pub tags: Option<&'a str>,
    pub group: Option<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn of(json: &'a str) -> Result<Self> {
        let mut fields = Self::default();
        let repeated = fields.find(json, json).or_else(|_| {
            fields = Self::default();
            fields.find(json, &without_surrogates(json))
        });
        match repeated {
            Ok(None) => Ok(fields),
            Ok(Some(name)) => Err(Error::new(format!("`{name}` is given twice")).help("delete one")),
            Err(cause) => Err(syntax_error(json, &cause)),
        }
    }

    /// Takes from `json` the values at the places that they have in `twin`. Returns a field that is repeated.
    fn find(&mut self, json: &'a str, twin: &str) -> Result<Option<&'static str>, JiterError> {
        let (mut parser, mut repeated) = (Jiter::new(twin.as_bytes()), None);
        let mut next_key = parser.next_object()?;
        while let Some(key) = next_key {
            let (field, kind) = (self.named(key), parser.peek()?);
            let start = parser.current_index();
            if kind == Peek::String { parser.known_bytes().map(drop) } else { parser.known_skip(kind) }?;
            if let Some((name, value)) = field
                && value.replace(&json[start..parser.current_index()]).is_some()
            {
                repeated = Some(name);
            }
            next_key = parser.next_key()?;
        }
        parser.finish().map(|()| repeated)
    }

    /// The capitals are how PowerShell and .NET spell fields.
    fn named(&mut self, key: &str) -> Option<(&'static str, &mut Option<&'a str>)> {
        Some(match key {
            "id" | "Id" | "ID" => ("id", &mut self.id),
            "project" | "Project" => ("project", &mut self.project),
            "task" | "Task" => ("task", &mut self.task),
            "tool" | "Tool" => ("tool", &mut self.tool),
            "input" | "Input" => ("input", &mut self.input),
            "want" | "Want" => ("want", &mut self.want),
            "tags" | "Tags" => ("tags", &mut self.tags),
            "group" | "Group" => ("group", &mut self.group),
            _ => return None,
        })
    }
}

/// Words a mistake as it is worded in every other JSON file.
fn syntax_error(json: &str, cause: &JiterError) -> Error {
    serde_json::from_str::<IgnoredAny>(json).map_or_else(|cause| json_error(&cause), |_| past_limit(cause))
}
