use regex::Regex;

use crate::error::{Error, Result};

/// The cookbook's matcher, plus the other tools that run commands or change files.
pub const DEFAULT_MATCHER: &str =
    "^(Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|WebFetch|mcp__.*)$";

/// Which tools Claude Code shows to a hook.
#[derive(Debug, Clone)]
pub struct Matcher {
    pub text: String,
    form: Form,
}

#[derive(Debug, Clone)]
enum Form {
    Everything,
    Names,
    Pattern(Regex),
}

impl Matcher {
    pub fn new(text: &str) -> Result<Self> {
        let form = match text {
            "" | "*" => Form::Everything,
            _ if text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_- ,|".contains(c)) =>
            {
                Form::Names
            }
            _ => Form::Pattern(
                Regex::new(text).map_err(|_| Error::input("the matcher is not a valid regex"))?,
            ),
        };
        Ok(Self {
            text: text.into(),
            form,
        })
    }

    pub fn matches(&self, tool: &str) -> bool {
        match &self.form {
            Form::Everything => true,
            Form::Names => self.text.split([',', '|']).any(|name| name.trim() == tool),
            Form::Pattern(regex) => regex.is_match(tool),
        }
    }
}

impl Default for Matcher {
    fn default() -> Self {
        Self::new(DEFAULT_MATCHER).expect("the default matcher is valid")
    }
}
