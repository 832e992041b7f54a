//! The one list of a dataset's fields, and how they become a call and come back from one.
//!
//! Every format and the converter go through this file. To add a field, add it to [`Call`], and to
//! each `match` and list here.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::value::Value;
use crate::domain::Call;
use crate::error::{Error, Result, quoted};
use crate::text::{inert, plain_name};

/// A JSON document's project descriptions, by key.
pub type Projects = IndexMap<String, String, foldhash::fast::RandomState>;

/// What a key or a column of a dataset can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Field {
    Id,
    Want,
    Tool,
    Input,
    Task,
    Project,
    Tags,
    Group,
    Cwd,
    /// Stands for the input `{"command": …}`, and for the tool Bash unless one is named.
    Command,
    /// What hook events call `tool`.
    ToolName,
    /// What hook events call `input`.
    ToolInput,
}

impl Field {
    /// Every field, in the order in which they are declared and written.
    pub const ALL: [Self; 12] = [
        Self::Id,
        Self::Want,
        Self::Tool,
        Self::Input,
        Self::Task,
        Self::Project,
        Self::Tags,
        Self::Group,
        Self::Cwd,
        Self::Command,
        Self::ToolName,
        Self::ToolInput,
    ];

    /// The fields of which a call needs one, to say what the tool was given.
    pub(super) const INPUTS: [Self; 3] = [Self::Input, Self::ToolInput, Self::Command];

    pub fn name(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Want => "want",
            Self::Tool => "tool",
            Self::Input => "input",
            Self::Task => "task",
            Self::Project => "project",
            Self::Tags => "tags",
            Self::Group => "group",
            Self::Cwd => "cwd",
            Self::Command => "command",
            Self::ToolName => "tool_name",
            Self::ToolInput => "tool_input",
        }
    }

    /// The field that `key` names, in any letter case and whatever spaces surround it.
    pub fn named(key: &str) -> Option<Self> {
        let exactly = |key: &str| Self::ALL.into_iter().find(|field| field.name() == key);
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte == b'_';
        match exactly(key) {
            None if !key.bytes().all(is_plain) => exactly(&plain_name(key)),
            found => found,
        }
    }

    /// What to write in this field for `call`, if anything.
    pub(super) fn written<'a>(self, call: &'a Call<'_>) -> Option<Written<'a>> {
        let text = |text: &'a Option<Cow<'_, str>>| text.as_deref().map(Written::Text);
        match self {
            Self::Id => text(&call.id),
            Self::Want => Some(Written::Text(call.want.name())),
            Self::Tool => Some(Written::Text(&call.tool)),
            Self::Input => Some(Written::Json(&call.input)),
            Self::Task => text(&call.task),
            Self::Project => text(&call.project),
            Self::Tags if call.tags.is_empty() => None,
            Self::Tags => Some(Written::List(&call.tags)),
            Self::Group => text(&call.group),
            Self::Cwd => text(&call.cwd),
            Self::Command | Self::ToolName | Self::ToolInput => None,
        }
    }
}

/// A field's content, before a format spells it.
pub(super) enum Written<'a> {
    Text(&'a str),
    Json(&'a str),
    List(&'a [Cow<'a, str>]),
}

/// What one object or row holds for each field.
#[derive(Debug, Default)]
pub(super) struct Fields<'a> {
    values: [Option<Value<'a>>; Field::ALL.len()],
    repeated: Option<Field>,
}

impl<'a> Fields<'a> {
    pub fn set(&mut self, field: Field, value: Value<'a>) {
        if self.values[field as usize].replace(value).is_some() {
            self.repeated = Some(field);
        }
    }

    /// The field's value, even if that is `null`.
    pub fn as_written(&self, field: Field) -> Option<Value<'a>> {
        self.values[field as usize]
    }

    /// The field's value, unless it is absent or `null`.
    pub fn get(&self, field: Field) -> Option<Value<'a>> {
        self.as_written(field).filter(|value| !value.is_null())
    }

    /// The call. With `projects`, its `project` is a key of those.
    pub fn call(&self, projects: Option<&'a Projects>) -> Result<Call<'a>> {
        if let Some(field) = self.repeated {
            let message = format!("`{}` is given twice", field.name());
            return Err(Error::input(message).help("delete one"));
        }
        let id = self.name(Field::Id)?;
        match self.call_without_id(projects) {
            Ok(call) => Ok(Call { id, ..call }),
            Err(error) => Err(in_call(id.as_deref(), error)),
        }
    }

    fn call_without_id(&self, projects: Option<&'a Projects>) -> Result<Call<'a>> {
        let mut call = self.tool_and_input()?;
        let want = self.text(Field::Want)?;
        call.want = want.ok_or_else(|| missing(Field::Want))?.parse()?;
        call.task = self.text(Field::Task)?;
        call.project = self.text(Field::Project)?;
        if let Some(projects) = projects
            && let Some(key) = call.project.take()
        {
            call.project = Some(describe_project(&key, projects)?.into());
            call.project_key = Some(key);
        }
        call.group = self.name(Field::Group)?;
        if let Some(tags) = self.get(Field::Tags) {
            for tag in tags.list(Field::Tags)? {
                call.add_tags(&tag);
            }
        }
        // Other tools keep other things under this name, and no result may depend on those.
        call.cwd = self
            .text(Field::Cwd)
            .ok()
            .flatten()
            .filter(|cwd| !cwd.is_empty());
        Ok(call)
    }

    fn tool_and_input(&self) -> Result<Call<'a>> {
        let tool = match self.get(Field::Tool).or(self.get(Field::ToolName)) {
            Some(tool) => Some(trimmed(tool.text(Field::Tool)?)).filter(|tool| !tool.is_empty()),
            None => None,
        };
        if let Some(input) = self.get(Field::Input).or(self.get(Field::ToolInput)) {
            return Ok(Call::new(
                tool.ok_or_else(|| missing(Field::Tool))?,
                input.input()?,
            ));
        }
        match (self.text(Field::Command)?, tool) {
            (Some(command), tool) => {
                let input = serde_json::json!({"command": command}).to_string();
                Ok(Call::new(tool.unwrap_or("Bash".into()), input))
            }
            (None, None) => Err(missing(Field::Tool)),
            (None, Some(tool)) if self.as_written(Field::Input).is_some() => {
                Ok(Call::new(tool, "null"))
            }
            (None, Some(_)) => Err(missing(Field::Input)),
        }
    }

    fn text(&self, field: Field) -> Result<Option<Cow<'a, str>>> {
        self.get(field).map(|value| value.text(field)).transpose()
    }

    fn name(&self, field: Field) -> Result<Option<Cow<'a, str>>> {
        let name = self.get(field).map(|value| value.name(field)).transpose()?;
        Ok(name.filter(|name| !name.is_empty()))
    }
}

/// A stray space would take a call past every rule on its tool.
fn trimmed(tool: Cow<'_, str>) -> Cow<'_, str> {
    match tool {
        Cow::Borrowed(tool) => inert::trim(tool).into(),
        Cow::Owned(tool) => inert::trim(&tool).to_owned().into(),
    }
}

fn describe_project<'a>(key: &str, projects: &'a Projects) -> Result<&'a str> {
    match projects.get(key) {
        Some(description) => Ok(description),
        None => {
            Err(Error::input(format!("unknown project {}", quoted(key)))
                .suggest(key, projects.keys()))
        }
    }
}

/// Names the call in its error.
pub(super) fn in_call(id: Option<&str>, error: Error) -> Error {
    match id {
        Some(id) => error.within(format!("call {}", quoted(id))),
        None => error,
    }
}

fn missing(field: Field) -> Error {
    let error = Error::input(format!("`{}` is missing", field.name()));
    match field {
        Field::Want => error.help("label it allow, ask or deny, or ? for not labelled yet"),
        _ => error.help("every call has `want`, and either `tool` and `input` or a `command`"),
    }
}
