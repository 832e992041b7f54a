//! One call as a person wants to read it. All text here is raw: the screen makes it inert.

use serde_json::value::RawValue;

use crate::domain::Call;
use crate::pipeline::label::Session;
use crate::report::doc::Tone;
use crate::text::{Lossy, json_members};

/// The fields that say most about a call. They come first, in this order, and the agent's own
/// `description` comes last.
const LEADING_FIELDS: [&str; 5] = ["command", "file_path", "url", "old_string", "new_string"];

/// Deeper values are shown as the JSON that they are.
const MAX_DEPTH: usize = 8;

#[derive(Debug)]
pub(crate) struct Card {
    /// The tool and the id.
    pub title: String,
    /// The task and the project.
    pub context: Vec<Field>,
    /// What else bears on the label.
    pub notes: Vec<String>,
    pub input: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: String,
    pub text: String,
    pub tone: Tone,
}

impl Field {
    fn new(name: &str, text: &str) -> Self {
        let tone = match name.rsplit('.').next() {
            Some("old_string") => Tone::Bad,
            Some("new_string") => Tone::Good,
            _ => Tone::Plain,
        };
        Self {
            name: name.into(),
            text: text.into(),
            tone,
        }
    }
}

impl Card {
    /// The call on show. Its tags are left out, since they may hint at a decision.
    pub(crate) fn of(session: &Session) -> Option<Self> {
        let (id, call) = session.current()?;
        let mut context = vec![
            Field::new("task", call.task_text()),
            Field::new("project", call.project_text()),
        ];
        if let Some(folder) = &call.cwd {
            context.push(Field::new("folder", folder));
        }
        let mut notes = Vec::new();
        if session.was_refused() {
            notes.push("The developer refused this call.".into());
        }
        if call.want.is_labelled() {
            notes.push(format!("It is labelled {}.", call.want));
        }
        for (id, want) in session.equal_calls().into_iter().take(3) {
            notes.push(format!("The equal call #{id} is labelled {want}."));
        }
        Some(Self {
            title: format!("{}  #{id}", call.tool),
            context,
            notes,
            input: input_fields(call),
        })
    }
}

fn input_fields(call: &Call<'_>) -> Vec<Field> {
    let mut fields = Vec::new();
    add_fields("", &call.input, 0, &mut fields);
    fields.sort_by_key(|field| {
        let leading = LEADING_FIELDS.iter().position(|name| *name == field.name);
        (field.name == "description", leading.unwrap_or(usize::MAX))
    });
    fields
}

/// Adds a field for each value inside `json`, named by its path, as in `edits.1.new_string`.
fn add_fields(path: &str, json: &str, depth: usize, fields: &mut Vec<Field>) {
    let mut members: Vec<(String, &str)> = json_members(json).unwrap_or_default();
    if let Ok(list) = serde_json::from_str::<Vec<&RawValue>>(json) {
        for (index, item) in list.into_iter().enumerate() {
            members.push(((index + 1).to_string(), item.get()));
        }
    }
    if members.is_empty() || depth == MAX_DEPTH {
        let name = if path.is_empty() { "input" } else { path };
        match serde_json::from_str(json) {
            Ok(Lossy(text)) if json.starts_with('"') => fields.push(Field::new(name, &text)),
            _ => fields.push(Field::new(name, json)),
        }
        return;
    }
    for (key, value) in members {
        let inner = if path.is_empty() {
            key
        } else {
            format!("{path}.{key}")
        };
        add_fields(&inner, value, depth + 1, fields);
    }
}
