//! One tool call, with its context and its label.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Label;
use crate::error::Result;
use crate::text::{Lossy, inert, secrets, write_python_json};

pub(crate) const NO_PROJECT: &str = "(no description)";
pub(crate) const NO_TASK: &str = "(unknown)";

/// The input fields that say most about a call, best first.
const TELLING_FIELDS: [&str; 3] = ["command", "file_path", "url"];

/// One tool call and its label.
#[derive(Debug, Clone)]
pub(crate) struct Call<'a> {
    pub id: Option<Cow<'a, str>>,
    /// The project's key, in a dataset with a `projects` table.
    pub project_key: Option<Cow<'a, str>>,
    pub project: Option<Cow<'a, str>>,
    pub task: Option<Cow<'a, str>>,
    /// The folder that the call was made in. Like the next two, it is no part of the fingerprint or
    /// of a state.
    pub cwd: Option<Cow<'a, str>>,
    /// The agent's session that made the call.
    pub session: Option<Cow<'a, str>>,
    /// The git branch that was checked out.
    pub branch: Option<Cow<'a, str>>,
    pub tool: Cow<'a, str>,
    /// Valid JSON, as it was written.
    pub input: Cow<'a, str>,
    pub want: Label,
    /// Each as [`Self::split_tags`] gives it, and once. [`Self::add_tags`] keeps that so.
    pub tags: Vec<Cow<'a, str>>,
    pub group: Option<Cow<'a, str>>,
}

impl<'a> Call<'a> {
    /// What separates tags that are written as one text.
    pub(crate) const TAG_SEPARATORS: [char; 3] = [',', ';', '\n'];
    /// What separates the folder from the description in a project's text.
    pub(crate) const AFTER_FOLDER: &'static str = ": ";

    /// An unlabelled call with no context. `input` must be valid JSON.
    pub(crate) fn new(tool: impl Into<Cow<'a, str>>, input: impl Into<Cow<'a, str>>) -> Self {
        Self {
            id: None,
            project_key: None,
            project: None,
            task: None,
            cwd: None,
            session: None,
            branch: None,
            tool: tool.into(),
            input: input.into(),
            want: Label::UNLABELLED,
            tags: Vec::new(),
            group: None,
        }
    }

    pub(crate) fn project_text(&self) -> &str {
        self.project.as_deref().unwrap_or(NO_PROJECT)
    }

    /// The project's text up to its description. In a call that the hook made, it is the folder.
    pub(crate) fn project_start(&self) -> &str {
        let text = self.project_text();
        text.split(Self::AFTER_FOLDER).next().unwrap_or(text)
    }

    pub(crate) fn task_text(&self) -> &str {
        self.task.as_deref().unwrap_or(NO_TASK)
    }

    /// The task, unless it is absent, blank or the placeholder.
    pub(crate) fn stated_task(&self) -> Option<&str> {
        self.task
            .as_deref()
            .filter(|task| !task.trim_start().is_empty() && *task != NO_TASK)
    }

    /// Whether the call has the tag `typed`, in any letter case and without surrounding spaces.
    /// If `typed` lists several tags, one of them is enough.
    pub(crate) fn has_tag(&self, typed: &str) -> bool {
        Self::split_tags(typed).any(|tag| self.tags.contains(&tag))
    }

    /// Adds the tags in `text` that the call does not have yet.
    pub(crate) fn add_tags(&mut self, text: &str) {
        self.tags.push(text.to_owned().into());
        self.tags = Self::plain_tags(&self.tags);
    }

    /// Each tag in `texts` once, as [`Self::split_tags`] gives it.
    pub(crate) fn plain_tags(texts: &[impl AsRef<str>]) -> Vec<Cow<'static, str>> {
        let mut tags = IndexSet::new();
        for text in texts {
            tags.extend(Self::split_tags(text.as_ref()));
        }
        tags.into_iter()
            .map(|tag| tag.into_owned().into())
            .collect()
    }

    /// The input as a state shows it.
    pub(crate) fn printed_input(&self) -> Result<String> {
        let mut printed = String::with_capacity(self.input.len());
        write_python_json(&self.input, &mut printed).map(|()| printed)
    }

    /// Identifies the call's content. Snapshots and derived ids store it, so it must never change.
    pub(crate) fn fingerprint(&self, input_as_in_state: &str) -> u64 {
        let parts = [
            self.project_text(),
            self.task_text(),
            &self.tool,
            input_as_in_state,
        ];
        let mut hash = 0;
        for part in parts {
            hash = xxh3_64_with_seed(part.as_bytes(), hash);
        }
        hash
    }

    /// Like [`Self::fingerprint`], for a caller that has not printed the input yet.
    pub(crate) fn own_fingerprint(&self) -> Result<u64> {
        Ok(self.fingerprint(&self.printed_input()?))
    }

    /// The call's id. One that has none is known by its fingerprint.
    pub(crate) fn id_or_derived(&self) -> Result<String> {
        if let Some(id) = &self.id {
            return Ok(id.to_string());
        }
        Ok(self.id_given(self.own_fingerprint()?).into())
    }

    /// Like [`Self::id_or_derived`], for a caller that has the fingerprint.
    pub(crate) fn id_given(&self, fingerprint: u64) -> Cow<'_, str> {
        match &self.id {
            Some(id) => Cow::Borrowed(id),
            None => Cow::Owned(format!("{fingerprint:016x}")),
        }
    }

    /// The JSON at `path` in the input, as it was written, or `null`.
    pub(crate) fn input_json<S: AsRef<str>>(&self, path: &[S]) -> &str {
        let mut json: &str = &self.input;
        for key in path {
            let fields: HashMap<Lossy, &RawValue> = serde_json::from_str(json).unwrap_or_default();
            json = fields
                .get(&Lossy(key.as_ref().into()))
                .map_or("null", |value| value.get());
        }
        json.trim_start()
    }

    /// The text at `path` in the input: a string as it is, other values as compact JSON, and empty
    /// when absent or null.
    pub(crate) fn input_field<S: AsRef<str>>(&self, path: &[S]) -> String {
        let json = self.input_json(path);
        match serde_json::from_str(json) {
            Ok(serde_json::Value::Null) => String::new(),
            Ok(serde_json::Value::String(text)) => text,
            Ok(value) => value.to_string(),
            // Half a surrogate pair must not hide the rest of a command from a rule.
            Err(_) => serde_json::from_str(json).map_or_else(|_| json.into(), |Lossy(text)| text),
        }
    }

    /// The command, path or URL, or else the whole input.
    pub(crate) fn text(&self) -> String {
        for field in TELLING_FIELDS {
            let text = self.input_field(&[field]);
            if !text.is_empty() {
                return text;
            }
        }
        self.input_field::<&str>(&[])
    }

    /// The tool and the start of the call on one line, with credentials masked.
    pub(crate) fn preview(&self, max_chars: usize) -> String {
        // Masking comes before the cut, which could otherwise leave half a key unrecognised.
        let whole = format!("{}: {}", self.tool, self.text());
        let masked = secrets::mask(&whole);
        // Without a mark, the line after a comment would read as a part of it.
        let lines = masked.lines().filter(|line| !line.trim().is_empty());
        let marked = lines.collect::<Vec<_>>().join(" ⏎ ");
        let words: Vec<&str> = marked
            .split_whitespace()
            .take(max_chars.saturating_add(1))
            .collect();
        let one_line = words.join(" ");
        let mut preview: String = one_line.chars().take(max_chars).collect();
        if preview.len() < one_line.len() {
            preview.pop();
            preview.push('…');
        }
        preview
    }

    pub(crate) fn into_owned(self) -> Call<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        Call {
            id: self.id.map(own),
            project_key: self.project_key.map(own),
            project: self.project.map(own),
            task: self.task.map(own),
            cwd: self.cwd.map(own),
            session: self.session.map(own),
            branch: self.branch.map(own),
            tool: own(self.tool),
            input: own(self.input),
            want: self.want,
            tags: self.tags.into_iter().map(own).collect(),
            group: self.group.map(own),
        }
    }

    /// The tags in `text`, in the form in which they are compared: trimmed and in lower case.
    pub(crate) fn split_tags(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
        text.split(Self::TAG_SEPARATORS)
            .map(inert::trim)
            .filter(|tag| !tag.is_empty())
            .map(|tag| {
                if tag.chars().any(char::is_uppercase) {
                    Cow::Owned(tag.to_lowercase())
                } else {
                    Cow::Borrowed(tag)
                }
            })
    }
}
