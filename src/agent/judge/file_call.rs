//! Calls that write a file. The agent checks them against the file before any rule or hook sees them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::text;
use crate::agent::ToolCall;
use crate::agent::object::Object;
use crate::domain::tool::{absolute_path, written_path_field};

#[derive(Debug)]
pub(crate) struct FileCall<'a> {
    pub call: &'a ToolCall,
    input: Value,
    pub path: PathBuf,
}

impl<'a> FileCall<'a> {
    /// `None` for a call of a tool that writes no file.
    pub(crate) fn of(call: &'a ToolCall, cwd: &Path, home: &Path) -> Option<Self> {
        let field = written_path_field(&call.tool)?;
        let input = super::parse(call.input.as_bytes()).unwrap_or_default();
        let written = text(&input[field]).trim();
        let path = match written.strip_prefix("~/") {
            Some(below) => absolute_path(&format!("./{below}"), &home.to_string_lossy()),
            None if written.starts_with('/') => absolute_path(written, "/"),
            None => absolute_path(&format!("./{written}"), &cwd.to_string_lossy()),
        };
        let path = path.into();
        Some(Self { call, input, path })
    }

    /// What the file must hold for the agent to take the call, if `now` won't do.
    pub(crate) fn needs(&self, now: Option<&[u8]>) -> Option<String> {
        match &*self.call.tool {
            "Edit" => {
                let old = text(&self.input["old_string"]);
                let fits = match now.map(String::from_utf8_lossy) {
                    None => old.is_empty(),
                    Some(now) => !old.is_empty() && now.matches(old).count() == 1,
                };
                (!fits).then(|| old.into())
            }
            "NotebookEdit" => {
                let id = &self.input["cell_id"];
                let cell = json!({"cell_type": "markdown", "id": id, "metadata": {}, "source": ""});
                let book =
                    json!({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5});
                Some(book.to_string())
            }
            _ => None,
        }
    }

    /// The same edit of a file that can't be changed to fit it: it replaces all that is there `now`.
    pub(crate) fn fitted_to(&self, now: Option<&[u8]>) -> ToolCall {
        let mut call = self.call.clone();
        if call.tool == "Edit"
            && let Ok(mut input) = Object::parse(&self.call.input)
        {
            input.set(
                "old_string",
                String::from_utf8_lossy(now.unwrap_or_default()),
            );
            call.input = input.to_string();
        }
        call
    }

    /// A call after which the file counts as read.
    pub(crate) fn read(&self) -> ToolCall {
        ToolCall::new(
            "Read",
            json!({"file_path": self.path.to_string_lossy(), "limit": 1}),
        )
    }
}
