//! A hook's `if`: a permission rule, such as `Bash(git push *)`, that narrows when it fires.

use regex::Regex;

use super::NativeCall;
use super::object::Object;
use crate::error::{Error, Result, quoted};

/// Commands that run the rest of their line, and are looked through.
const WRAPPERS: [&str; 5] = ["timeout", "time", "nice", "nohup", "stdbuf"];

#[derive(Debug, Clone)]
pub(super) struct Condition {
    tool: String,
    /// What one of a shell line's simple commands must match.
    command: Option<Regex>,
}

impl Condition {
    pub(crate) fn parse(rule: &str) -> Result<Self> {
        let with_pattern = rule.strip_suffix(')').and_then(|rule| rule.split_once('('));
        let (tool, pattern) = with_pattern.unwrap_or((rule, "*"));
        let unsupported = || {
            Error::input(format!(
                "its `if`, {}, can't be reproduced here",
                quoted(rule)
            ))
            .help("only a tool's name and Bash(PATTERN) can; measure a copy without it")
        };
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let is_whole_server = tool.starts_with("mcp__") && tool.matches("__").count() < 2;
        if !tool.chars().all(is_name) || is_whole_server {
            return Err(unsupported());
        }
        let command = match (tool, pattern) {
            (_, "*") => None,
            ("Bash", _) => Some(wildcard_regex(pattern).map_err(|_| unsupported())?),
            _ => return Err(unsupported()),
        };
        Ok(Self {
            tool: tool.into(),
            command,
        })
    }

    /// Whether it rests on our reading of shell syntax, which is simpler than the agent's.
    pub(crate) fn is_approximate(&self) -> bool {
        self.command.is_some()
    }

    pub(crate) fn holds(&self, call: &NativeCall) -> bool {
        if call.tool != self.tool {
            return false;
        }
        let Some(pattern) = &self.command else {
            return true;
        };
        let input = Object::parse(&call.input).unwrap_or_default();
        let line = input.text_or_empty("command");
        // The agent can't tell what a substitution will run, so it fires the hook.
        line.contains("$(")
            || simple_commands(&line)
                .iter()
                .any(|command| pattern.is_match(without_wrappers(command)))
    }
}

/// `*` is any text. A final ` *` or `:*` also matches the command with no arguments.
fn wildcard_regex(pattern: &str) -> Result<Regex, regex::Error> {
    let prefix = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"));
    let arguments = if prefix.is_some() { "( .*)?" } else { "" };
    let body = regex::escape(prefix.unwrap_or(pattern)).replace(r"\*", ".*");
    Regex::new(&format!("(?s)^{body}{arguments}$"))
}

/// Splits a line at the operators and parentheses outside quotes.
fn simple_commands(line: &str) -> Vec<&str> {
    let mut quote = None;
    let mut is_escaped = false;
    let commands = line.split(|c: char| {
        match (c, quote) {
            _ if is_escaped => is_escaped = false,
            ('\\', None | Some('"')) => is_escaped = true,
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (';' | '&' | '|' | '(' | ')' | '\n', None) => return true,
            _ => {}
        }
        false
    });
    commands.map(str::trim).collect()
}

/// The command without the assignments, wrappers and wrappers' options that lead it.
fn without_wrappers(mut command: &str) -> &str {
    while let Some((word, rest)) = command.split_once(' ') {
        let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if !(word.contains('=') || is_option || WRAPPERS.contains(&word)) {
            break;
        }
        command = rest.trim_start();
    }
    command
}
