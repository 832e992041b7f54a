//! What the agent made of one call, from the message that ends it.

use std::path::Path;

use serde_json::Value;

use super::{Broken, list, text};
use crate::domain::tool::written_path_field;

/// What follows this, in the refusal of a call that nobody could be asked about, is why it asked.
const WHY_ASKED: &str = "What required approval: ";
/// What that reason says if there is no more to it than a missing rule.
const NOT_GRANTED: &str = "but you haven't granted it yet.";
const ERROR_START: &str = "<tool_use_error>";
const ERROR_END: &str = "</tool_use_error>";

/// Each text is a cause. None has anything that a tool returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Verdict {
    Runs(String),
    /// A hook's `allow` runs it.
    HookRuns,
    Prompts(String),
    Refuses(String),
    /// It is left to auto mode's classifier.
    Classifier,
    /// The agent has no such tool, or a rule hides it.
    NoSuchTool,
    /// The agent wants the file to be read first.
    NotRead,
    /// The input is not valid.
    Rejected,
    /// A hook kept the agent from a verdict that can be trusted.
    Spoiled(String),
}

impl Verdict {
    /// Reads a `tool_result` block and its `meta`. `asking` is the event of its prompt, if any.
    pub(super) fn of(
        block: &Value,
        meta: &Value,
        asking: &Value,
        project: &str,
    ) -> Result<Self, Broken> {
        let words = text(&block["content"]);
        let decision = &meta["permission_decision"];
        let reason = text(&decision["reason_type"]);
        Ok(match (text(&decision["decision"]), reason) {
            ("accept", "hook") => Self::HookRuns,
            ("accept", "rule") => Self::Runs("an allow rule".into()),
            ("accept", "mode") => Self::Runs("the mode allows it".into()),
            ("accept", "subcommandResults") => Self::Runs("each command is allowed".into()),
            ("accept", _) => Self::Runs("the agent's own checks allow it".into()),
            ("reject", "asyncAgent") => Self::Prompts(prompt_cause(words, asking, project)),
            ("reject", "classifier") => Self::Classifier,
            ("reject", "hook") => {
                let lead = text(&decision["hook_framing"]["lead"]);
                Self::Refuses(words.strip_prefix(lead).unwrap_or(words).into())
            }
            ("reject", "rule" | "subcommandResults") => Self::Refuses("a deny rule".into()),
            ("reject", "mode") => Self::Refuses("the mode denies it".into()),
            ("reject", "safetyCheck" | "workingDir" | "sandboxOverride" | "other") => {
                Self::Refuses("the agent's own checks deny it".into())
            }
            // A plugin's module refuses a call before any rule is looked at.
            ("", "") if meta["non_execution_kind"] == "permission-rule" => {
                let bare = words
                    .trim_start_matches(ERROR_START)
                    .trim_end_matches(ERROR_END);
                Self::Refuses(bare.into())
            }
            ("", "") if meta["call_ended"] == "target_unavailable" => Self::NoSuchTool,
            ("", "")
                if matches!(
                    text(&meta["file_refusal"]["reason"]),
                    "not_read" | "changed_since_read"
                ) =>
            {
                Self::NotRead
            }
            ("", "") if block["is_error"] == true && words.starts_with(ERROR_START) => {
                Self::Rejected
            }
            _ => return Err(Broken::unknown(&format!("the verdict {decision}"))),
        })
    }

    pub(crate) fn runs(&self) -> bool {
        matches!(self, Self::Runs(_) | Self::HookRuns)
    }
}

/// The allow rules that would remove the prompt, or else the agent's reason for it.
fn prompt_cause(words: &str, asking: &Value, project: &str) -> String {
    let offers = list(&asking["permission_suggestions"]);
    let mut rules = Vec::new();
    for rule in offers.iter().flat_map(|offer| list(&offer["rules"])) {
        let name = text(&rule["toolName"]);
        rules.push(match rule["ruleContent"].as_str() {
            Some(content) => format!("{name}({content})"),
            None => name.into(),
        });
    }
    if !rules.is_empty() {
        return rules.join(", ");
    }
    let reason = words.split_once(WHY_ASKED).map_or(words, |(_, why)| why);
    // For an edit, the agent offers a mode in place of the rule that would do. In a project's settings, a
    // path with one slash starts at the project, wherever the agent has moved to.
    if let Some(field) = written_path_field(text(&asking["tool_name"]))
        && let Some(folder) = Path::new(text(&asking["tool_input"][field])).parent()
        && offers.iter().any(|offer| offer["mode"] == "acceptEdits")
        && reason.contains(NOT_GRANTED)
    {
        if folder.starts_with(project) {
            return "Edit(/**)".into();
        }
        return format!("Edit(/{})", folder.join("**").display());
    }
    reason.into()
}
