//! Finds a call's fields in its JSON, in one pass.

use jiter::{JiterError, Peek};
use serde::de::IgnoredAny;

use super::json::json_error;
use crate::error::{Error, Result};
use crate::text::{JsonText, past_limit, print_next_value};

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
    /// Also appends the input to `printed_input`, as a state shows it.
    pub fn of(json: &'a str, printed_input: &mut String) -> Result<Self> {
        let mut fields = Self::default();
        match fields.find(&JsonText::new(json), printed_input) {
            Ok(None) => Ok(fields),
            Ok(Some(name)) => {
                Err(Error::input(format!("`{name}` is given twice")).help("delete one"))
            }
            Err(cause) => Err(syntax_error(json, &cause)),
        }
    }

    /// Returns a field that is repeated, if there is one.
    fn find(
        &mut self,
        json: &JsonText<'a>,
        printed_input: &mut String,
    ) -> Result<Option<&'static str>, JiterError> {
        let (mut parser, mut repeated) = (json.parser(), None);
        let mut next_key = parser.next_object()?;
        while let Some(key) = next_key {
            let (field, kind) = (self.named(key), parser.peek()?);
            let start = parser.current_index();
            match (&field, kind) {
                (Some(("input", _)), _) => print_next_value(json, &mut parser, printed_input)?,
                (_, Peek::String) => _ = parser.known_bytes()?,
                _ => parser.known_skip(kind)?,
            }
            if let Some((name, value)) = field
                && value
                    .replace(&json.text[start..parser.current_index()])
                    .is_some()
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
    serde_json::from_str::<IgnoredAny>(json)
        .map_or_else(|cause| json_error(&cause), |_| past_limit(cause))
}
