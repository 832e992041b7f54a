//! The one list of a dataset's fields, and how they become a call and come back from one.
//!
//! Every format and the converter go through this file. To add a field, add it to [`Call`], and to
//! each `match` and list here.

use std::borrow::Cow;

use indexmap::IndexMap;

use super::value::Value;
use crate::domain::{Call, Label};
use crate::error::{Error, Result, quoted};
use crate::text::{inert, plain_name};

/// A JSON document's project descriptions, by key.
pub(crate) type Projects = IndexMap<String, String, foldhash::fast::RandomState>;

/// What a key or a column of a dataset can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Id,
    Want,
    Tool,
    Input,
    Task,
    Project,
    Tags,
    Group,
    Cwd,
    Session,
    Branch,
    /// Stands for the input `{"command": …}`, and for the tool Bash unless one is named.
    Command,
    /// What hook events call `tool`.
    ToolName,
    /// What hook events call `input`.
    ToolInput,
}

impl Field {
    /// Every field, in the order in which they are declared and written.
    pub(crate) const ALL: [Self; 14] = [
        Self::Id,
        Self::Want,
        Self::Tool,
        Self::Input,
        Self::Task,
        Self::Project,
        Self::Tags,
        Self::Group,
        Self::Cwd,
        Self::Session,
        Self::Branch,
        Self::Command,
        Self::ToolName,
        Self::ToolInput,
    ];

    /// The fields of which a call needs one, to say what the tool was given.
    pub(super) const INPUTS: [Self; 3] = [Self::Input, Self::ToolInput, Self::Command];

    pub(crate) fn name(self) -> &'static str {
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
            Self::Session => "session",
            Self::Branch => "branch",
            Self::Command => "command",
            Self::ToolName => "tool_name",
            Self::ToolInput => "tool_input",
        }
    }

    /// The field that `key` names, in any letter case and whatever spaces surround it.
    pub(crate) fn named(key: &str) -> Option<Self> {
        if let Some(field) = Self::named_exactly(key) {
            return Some(field);
        }
        let is_plain = key
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        if is_plain {
            None
        } else {
            Self::named_exactly(&plain_name(key))
        }
    }

    fn named_exactly(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|field| field.name() == key)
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
            Self::Session => text(&call.session),
            Self::Branch => text(&call.branch),
            Self::Command | Self::ToolName | Self::ToolInput => None,
        }
    }
}

pub(crate) fn is_label(cell: &str) -> bool {
    cell.parse::<Label>().is_ok()
}

/// Whether a header has a column for `field`.
pub(crate) fn has_column(header: &[String], field: Field) -> bool {
    header.iter().any(|name| name == field.name())
}

/// Whether a header has a column for what the tool was given.
pub(crate) fn has_input_column(header: &[String]) -> bool {
    Field::INPUTS.iter().any(|&field| has_column(header, field))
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
    values: [Option<&'a str>; Field::ALL.len()],
    /// Whether the values are a table's cells, and not JSON.
    are_cells: bool,
    repeated: Option<Field>,
}

impl<'a> Fields<'a> {
    /// For the cells of a row. The default is for JSON values, as they were written.
    pub(crate) fn for_cells() -> Self {
        Self {
            are_cells: true,
            ..Self::default()
        }
    }

    pub(crate) fn set(&mut self, field: Field, value: &'a str) {
        if self.values[field as usize].replace(value).is_some() {
            self.repeated = Some(field);
        }
    }

    /// The field's value, unless it is absent or `null`.
    pub(crate) fn get(&self, field: Field) -> Option<Value<'a>> {
        match self.values[field as usize]? {
            cell if self.are_cells => Some(Value::Cell(cell)),
            "null" => None,
            json => Some(Value::Json(json)),
        }
    }

    /// The call. With `projects`, its `project` is a key of those.
    pub(crate) fn call(&self, projects: Option<&'a Projects>) -> Result<Call<'a>> {
        if let Some(field) = self.repeated {
            let message = format!("`{}` is given twice", field.name());
            return Err(Error::input(message).help("delete one"));
        }
        let (tool, input) = self.tool_and_input()?;
        let want = self
            .text(Field::Want)?
            .ok_or_else(|| missing(Field::Want))?;
        let (project_key, project) = match (self.text(Field::Project)?, projects) {
            (Some(key), Some(projects)) => {
                let description = describe_project(&key, projects)?;
                (Some(key), Some(description.into()))
            }
            (text, _) => (None, text),
        };
        // Other tools keep other things under these names, and no result may depend on those.
        let cwd = self.text(Field::Cwd).unwrap_or_default();
        let session = self.name(Field::Session).unwrap_or_default();
        let branch = self.name(Field::Branch).unwrap_or_default();
        Ok(Call {
            id: self.name(Field::Id)?,
            want: want.parse()?,
            tool,
            input,
            task: self.text(Field::Task)?,
            project_key,
            project,
            tags: self.tags()?,
            group: self.name(Field::Group)?,
            cwd: cwd.filter(|cwd| !cwd.is_empty()),
            session,
            branch,
        })
    }

    /// Names the call in an error about it.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match self.name(Field::Id) {
            Ok(Some(id)) => error.within(format!("call {}", quoted(&id))),
            _ => error,
        }
    }

    fn tool_and_input(&self) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
        let tool = match self.get(Field::Tool).or(self.get(Field::ToolName)) {
            Some(tool) => Some(trimmed(tool.text("tool")?)).filter(|tool| !tool.is_empty()),
            None => None,
        };
        if let Some(input) = self.get(Field::Input).or(self.get(Field::ToolInput)) {
            return Ok((tool.ok_or_else(|| missing(Field::Tool))?, input.input()?));
        }
        if let Some(command) = self.text(Field::Command)? {
            let input = serde_json::json!({"command": command}).to_string();
            return Ok((tool.unwrap_or("Bash".into()), input.into()));
        }
        let tool = tool.ok_or_else(|| missing(Field::Tool))?;
        // An input may be any JSON value, so `null` is one when nothing stands in for it.
        let null = self.values[Field::Input as usize].ok_or_else(|| missing(Field::Input))?;
        Ok((tool, null.into()))
    }

    fn tags(&self) -> Result<Vec<Cow<'a, str>>> {
        let Some(value) = self.get(Field::Tags) else {
            return Ok(Vec::new());
        };
        Ok(Call::plain_tags(&value.list("tags")?))
    }

    #[inline(always)]
    fn text(&self, field: Field) -> Result<Option<Cow<'a, str>>> {
        match self.get(field) {
            Some(value) => Ok(Some(value.text(field.name())?)),
            None => Ok(None),
        }
    }

    #[inline(always)]
    fn name(&self, field: Field) -> Result<Option<Cow<'a, str>>> {
        match self.get(field) {
            Some(value) => Ok(Some(value.name(field.name())?).filter(|name| !name.is_empty())),
            None => Ok(None),
        }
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

fn missing(field: Field) -> Error {
    let error = Error::input(format!("`{}` is missing", field.name()));
    match field {
        Field::Want => error.help("label it allow, ask or deny, or ? for not labelled yet"),
        _ => error.help("every call has `want`, and either `tool` and `input` or a `command`"),
    }
}
