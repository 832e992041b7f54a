//! Which tools a guard judges. `run` and the hook both ask here.

use regex::Regex;

use crate::domain::tool;
use crate::error::{Error, Result, quoted};

/// `matcher` under `[hook]`.
#[derive(Debug, Clone, Default)]
pub struct Matcher {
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
    pub fn new(text: &str) -> Result<Self> {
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
        Ok(Self {
            text: text.into(),
            form,
        })
    }

    pub fn matches(&self, tool: &str) -> bool {
        match &self.form {
            Form::Acting => !tool::is_conversational(tool),
            Form::Everything => true,
            Form::Names(names) => names.iter().any(|name| name == tool),
            Form::Pattern(regex) => regex.is_match(tool),
        }
    }

    /// Refuses a list that names no known tool, or one in the wrong letter case.
    ///
    /// Other unknown names may stand beside a known one, since agents gain tools.
    pub fn check_names(&self) -> Result<()> {
        let Form::Names(names) = &self.form else {
            return Ok(());
        };
        for name in names {
            let is_miscased = |known: &str| known != name && known.eq_ignore_ascii_case(name);
            if tool::known().any(is_miscased) {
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

fn is_known(name: &str) -> bool {
    // An MCP tool is `mcp__SERVER__TOOL`. The server's name alone matches none of its tools.
    let is_mcp_tool =
        tool::is_mcp(name) && name.split("__").filter(|part| !part.is_empty()).count() >= 3;
    is_mcp_tool || tool::known().any(|known| known == name)
}
