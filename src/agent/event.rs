//! Reads the event that an agent sends a hook.

use super::object::Object;
use super::{Agent, NativeCall, ToolCall, task};
use crate::error::{Error, Result, json_cause};

/// In `auto`, `dontAsk` and `plan`, an approval would skip a classifier or overrule a refusal. A
/// mode that is not known here might do the same.
const MODES_THAT_TAKE_APPROVAL: [&str; 3] = ["default", "acceptEdits", "bypassPermissions"];

/// An event, and the agent that must be answered.
#[derive(Debug)]
pub(crate) struct Received {
    pub agent: Agent,
    pub event: Event,
}

#[derive(Debug)]
pub(crate) enum Event {
    /// What a hook prints for a prompt reaches the model, so even a broken one must get silence.
    Prompt(Result<Prompt>),
    /// Input that can't be read at all counts as a broken tool event, which is the safe guess.
    Tool(Result<ToolUse>),
    Other,
}

#[derive(Debug)]
pub(crate) struct Prompt {
    pub session: String,
    /// What the developer typed. `None` when the agent wrote the whole prompt.
    pub typed: Option<String>,
}

#[derive(Debug)]
pub(crate) struct ToolUse {
    pub session: String,
    pub cwd: String,
    /// Whether the session's mode is one in which a hook's approval only replaces a prompt.
    pub takes_approval: bool,
    /// At least one. A tool that touches several files gives a call for each.
    pub calls: Vec<ToolCall>,
}

impl Agent {
    /// Reads an event as this agent's, unless it is plainly another's.
    pub(crate) fn read_event(self, bytes: &[u8]) -> Received {
        let parsed = std::str::from_utf8(bytes)
            .map_err(|_| bad_event("it is not UTF-8 text"))
            .and_then(|text| {
                let json = text.trim_start_matches('\u{feff}');
                Object::parse(json).map_err(|cause| bad_event(&json_cause(&cause)))
            });
        let event = match parsed {
            Ok(event) => event,
            Err(error) => return self.broken_event(bytes, error),
        };
        let name = match required(&event, "hook_event_name") {
            Ok(name) => name,
            Err(error) => return self.broken_event(bytes, error),
        };
        let agent = self.sender(|known| known == name, |field| event.has(field));
        let event = if name == agent.facts().prompt_event {
            Event::Prompt(agent.prompt(&event))
        } else if name == agent.facts().tool_event {
            Event::Tool(agent.tool_use(&event))
        } else {
            Event::Other
        };
        Received { agent, event }
    }

    /// Guesses the sender and the kind of an event from the event names in its bytes.
    fn broken_event(self, bytes: &[u8], error: Error) -> Received {
        let is_named = |name: &str| {
            let quoted = format!("\"{name}\"");
            memchr::memmem::find(bytes, quoted.as_bytes()).is_some()
        };
        let agent = self.sender(is_named, is_named);
        let facts = agent.facts();
        let event = if is_named(facts.prompt_event) && !is_named(facts.tool_event) {
            Event::Prompt(Err(error))
        } else {
            Event::Tool(Err(error))
        };
        Received { agent, event }
    }

    /// Of the agents that have an event of this name: the one whose fields it has, else this one,
    /// else the first.
    fn sender(self, is_named: impl Fn(&str) -> bool, has_field: impl Fn(&str) -> bool) -> Self {
        let candidates: Vec<Self> = [self]
            .into_iter()
            .chain(Self::ALL)
            .filter(|agent| {
                let facts = agent.facts();
                is_named(facts.prompt_event) || is_named(facts.tool_event)
            })
            .collect();
        let signer = candidates.iter().find(|agent| {
            agent
                .facts()
                .telltale_fields
                .iter()
                .any(|field| has_field(field))
        });
        signer.or(candidates.first()).copied().unwrap_or(self)
    }

    fn prompt(self, event: &Object<'_>) -> Result<Prompt> {
        let session = required(event, "session_id")?;
        let prompt = required(event, "prompt")?;
        // A subagent's prompt is written by the agent that started it.
        let typed = if event.has("agent_id") {
            None
        } else {
            task::typed(self, &prompt)
        };
        Ok(Prompt { session, typed })
    }

    fn tool_use(self, event: &Object<'_>) -> Result<ToolUse> {
        let tool = required(event, "tool_name")?;
        let input = event
            .raw("tool_input")
            .filter(|&json| json != "null")
            .ok_or_else(|| bad_event("it has no `tool_input`"))?;
        let cwd = required(event, "cwd")?;
        let call = NativeCall::new(&tool, input);
        Ok(ToolUse {
            session: required(event, "session_id")?,
            calls: self.dialect().calls(call, &cwd, event),
            cwd,
            takes_approval: event
                .text("permission_mode")
                .is_none_or(|mode| MODES_THAT_TAKE_APPROVAL.contains(&mode.as_str())),
        })
    }
}

fn required(event: &Object<'_>, field: &str) -> Result<String> {
    match event.text(field) {
        Some(text) => Ok(text),
        None if event.has(field) => Err(bad_event(&format!("its `{field}` is not text"))),
        None => Err(bad_event(&format!("it has no `{field}`"))),
    }
}

fn bad_event(cause: &str) -> Error {
    Error::input(format!("bad event: {cause}"))
}
