//! Which tools a guard judges. `run` and the hook both ask here.

use regex::Regex;

use crate::domain::tool;
use crate::error::{Error, Result, quoted};

/// `matcher` under `[hook]`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Matcher {
    text: String,
    form: Form,
}

#[derive(Debug, Clone, Default)]
enum Form {
    /// Every tool but those that only talk to the developer or keep notes, so that a new tool is judged.
    #[default]
    Acting,
    Everything,
    Names(Vec<String>),
    Pattern(Regex),
}

impl Matcher {
    pub(crate) fn new(text: &str) -> Result<Self> {
        let is_list = text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_- ,|".contains(c));
        let form = if matches!(text.trim(), "" | "*") {
            Form::Everything
        } else if is_list {
            let names = text.split([',', '|']).map(str::trim);
            let names = names.filter(|name| !name.is_empty());
            Form::Names(names.map(String::from).collect())
        } else {
            let regex = Regex::new(text).map_err(|cause| {
                Error::input("the matcher is not a valid regex").caused_by(cause)
            })?;
            Form::Pattern(regex)
        };
        let matcher = Self {
            text: text.into(),
            form,
        };
        match tool::known().find(|known| matcher.misses_by_letter_case(known)) {
            Some(missed) => Err(wrong_letter_case(
                &format!("the matcher {}", quoted(text)),
                missed,
            )),
            None => Ok(matcher),
        }
    }

    /// Its text, unless the file has no matcher.
    pub(crate) fn written(&self) -> Option<&str> {
        (!matches!(self.form, Form::Acting)).then_some(&self.text)
    }

    pub(crate) fn matches(&self, tool: &str) -> bool {
        match &self.form {
            Form::Acting => !tool::is_conversational(tool),
            Form::Everything => true,
            Form::Names(names) => names.iter().any(|name| name == tool),
            Form::Pattern(regex) => regex.is_match(tool),
        }
    }

    /// Whether the guard's own list or regex fails to take this tool.
    pub(crate) fn leaves_out(&self, tool: &str) -> bool {
        !matches!(self.form, Form::Acting) && !self.matches(tool)
    }

    /// Refuses a matcher that would keep real tools from the hook by a slip of spelling.
    pub(crate) fn check_names(&self) -> Result<()> {
        match &self.form {
            Form::Names(names) => self.check_list(names),
            _ => Ok(()),
        }
    }

    fn misses_by_letter_case(&self, tool: &str) -> bool {
        let is_meant = match &self.form {
            Form::Names(names) => names.iter().any(|name| name.eq_ignore_ascii_case(tool)),
            Form::Pattern(regex) => is_whole_match(regex, &tool.to_lowercase()),
            Form::Acting | Form::Everything => false,
        };
        is_meant && !self.matches(tool)
    }

    /// Unknown names may stand beside a known one, since agents gain tools, but not near misses.
    fn check_list(&self, names: &[String]) -> Result<()> {
        for name in names.iter().filter(|name| !is_known(name)) {
            let is_meant = |known: &str| {
                strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase()) <= 1
            };
            if tool::known().any(is_meant) {
                let message = format!("the matcher's {} is not a known tool", quoted(name));
                return Err(Error::input(message).suggest(name, tool::known()));
            }
        }
        if names.iter().any(|name| is_known(name)) {
            return Ok(());
        }
        let first = names.first().map_or("", String::as_str);
        Err(Error::input(format!(
            "the matcher {} names no known tool, so the hook would judge nothing",
            quoted(&self.text)
        ))
        .help(
            "separate whole names with `|`, as in Bash|Write, or write a regex such as ^mcp__db__",
        )
        .suggest(first, tool::known()))
    }
}

/// The error that `part` of a guard was meant for `tool`, and never takes it.
pub(super) fn wrong_letter_case(part: &str, tool: &str) -> Error {
    let tool = quoted(tool);
    Error::input(format!("{part} misses {tool}")).help(format!(
        "letter case matters in a tool's name: did you mean {tool}?"
    ))
}

fn is_known(name: &str) -> bool {
    // An MCP tool is `mcp__SERVER__TOOL`. The server's name alone matches none of its tools.
    let is_mcp_tool =
        tool::is_mcp(name) && name.split("__").filter(|part| !part.is_empty()).count() >= 3;
    is_mcp_tool || tool::known().any(|known| known == name)
}

fn is_whole_match(regex: &Regex, text: &str) -> bool {
    regex
        .find(text)
        .is_some_and(|found| found.len() == text.len())
}
