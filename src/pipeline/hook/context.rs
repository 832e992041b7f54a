//! The project and the task as the cookbook's hook words them.

use std::path::Path;

use crate::domain::NO_PROJECT;
use crate::error::Result;
use crate::text::Source;

pub const DESCRIPTION_FILE: &str = ".claude/wity-guard.md";
const PROMPTS_KEPT: usize = 3;
const PROMPT_CHARS: usize = 2000;

/// `cwd` and its description, which is in `cwd` or else in the project's `root`.
pub fn project(cwd: &str, root: Option<&Path>) -> Result<String> {
    let folders = [Path::new(cwd)].into_iter().chain(root);
    let Some(path) = folders
        .map(|folder| folder.join(DESCRIPTION_FILE))
        .find(|path| path.is_file())
    else {
        return Ok(format!("{cwd}: {NO_PROJECT}"));
    };
    // Python reads every kind of line end as a newline.
    let description = Source::open(&path)?
        .text()?
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    Ok(format!("{cwd}: {}", description.trim()))
}

/// The developer's last few prompts.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Recent(Vec<String>);

impl Recent {
    pub fn push(&mut self, prompt: &str) {
        self.0.push(prompt.chars().take(PROMPT_CHARS).collect());
        self.0.drain(..self.0.len().saturating_sub(PROMPTS_KEPT));
    }

    pub fn task(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(" / "))
    }
}
