//! A conversation with the agent, in which we are both its host and its model.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::ending::{Ended, Open, hook_failure};
use super::link::Heard;
use super::survey::DECIDING_EVENTS;
use super::{Broken, Link, list, mcp, model, text};
use crate::agent::ToolCall;

/// The agent's own limit for a hook. It ends one that takes longer, and then goes on.
const HOOK_TIMEOUT: Duration = Duration::from_secs(600);
/// The events whose hooks may leave something, such as a fetched policy, for the hooks that decide.
const PREPARING_EVENTS: [&str; 2] = ["SessionStart", "UserPromptSubmit"];
const ANY_TASK: &str = "Go on.";
const PROMPT_BLOCKED: &str = "a hook blocks every prompt, so the call was never made";

pub(crate) struct Dialogue {
    link: Link,
    patience: Duration,
    last_progress: Instant,
    tools: BTreeSet<String>,
    /// The agent's process id, as it sees it.
    pub pid: u64,
    /// The answer to `initialize`.
    pub(super) greeting: Value,
    /// The message with which the agent started its first turn.
    start: Value,
    /// How many ids were given out.
    count: usize,
    task: String,
    is_idle: bool,
    /// The error with which the last turn ended, if any.
    turn_error: Option<String>,
    is_preparing: bool,
    model_asked: Option<oneshot::Sender<String>>,
    answer: Option<Value>,
    calls: IndexMap<String, Open>,
    running_hooks: HashSet<String>,
    /// The failure of a deciding hook in this turn.
    hook_failure: Option<String>,
    /// The failure of a preparing hook, which spoils every later call.
    earlier_failure: Option<String>,
    /// What hooks had the agent show the developer.
    pub warnings: BTreeSet<String>,
}

impl Dialogue {
    /// Greets the agent, and gives it a stub for each MCP tool among `tools`.
    pub(crate) fn open(
        link: Link,
        tools: &BTreeSet<String>,
        patience: Duration,
    ) -> Result<Self, Broken> {
        let mut dialogue = Self {
            link,
            patience,
            last_progress: Instant::now(),
            tools: tools.clone(),
            pid: 0,
            greeting: Value::Null,
            start: Value::Null,
            count: 0,
            task: ANY_TASK.into(),
            is_idle: true,
            turn_error: None,
            is_preparing: false,
            model_asked: None,
            answer: None,
            calls: IndexMap::new(),
            running_hooks: HashSet::new(),
            hook_failure: None,
            earlier_failure: None,
            warnings: BTreeSet::new(),
        };
        dialogue.greeting = dialogue.request(json!({
            "subtype": "initialize",
            "sdkMcpServers": mcp::servers(tools),
            "hooks": {
                "PreToolUse": [{"matcher": "Read|WebFetch", "hookCallbackIds": ["before"]}],
                "PermissionRequest": [{"hookCallbackIds": ["asking"]}],
                "ConfigChange": [{"hookCallbackIds": ["reloading"]}],
            },
        }))?;
        let pid = dialogue.greeting["pid"].as_u64();
        dialogue.pid = pid.ok_or_else(|| Broken::unknown("its greeting"))?;
        Ok(dialogue)
    }

    /// The tools that the agent offers its model.
    pub(crate) fn offered_tools(&mut self) -> Result<BTreeSet<String>, Broken> {
        let tools = list(&self.start()?["tools"]).iter();
        Ok(tools.map(|tool| text(tool).into()).collect())
    }

    /// Ends the turn, if the developer's task is a new one, so that hooks see its prompt.
    pub(crate) fn set_task(&mut self, task: &str) -> Result<(), Broken> {
        if task == self.task {
            return Ok(());
        }
        self.task = task.into();
        self.last_progress = Instant::now();
        while !self.is_idle {
            self.take_turn(&[]);
            self.listen()?;
        }
        Ok(())
    }

    /// Waits until all that earlier calls set off is over, and the agent wants its next ones.
    /// It is false if a hook blocks every prompt.
    pub(crate) fn get_ready(&mut self) -> Result<bool, Broken> {
        let task = self.task.clone();
        // A call counts even if a hook would have blocked its task.
        let mut prompts = [&task, ANY_TASK].into_iter();
        self.last_progress = Instant::now();
        while self.model_asked.as_ref().is_none_or(|it| it.is_closed()) {
            if self.is_idle {
                let Some(prompt) = prompts.next() else {
                    return match &self.turn_error {
                        Some(error) => Err(Broken(format!("would not go on: {error}"))),
                        None => Ok(false),
                    };
                };
                self.prompt(prompt);
            }
            self.listen()?;
        }
        Ok(true)
    }

    /// Has the model make these calls in one turn. A failure of a hook spoils them all.
    pub(crate) fn make(&mut self, calls: &[ToolCall]) -> Result<Vec<Ended>, Broken> {
        if !self.get_ready()? {
            return Ok(calls.iter().map(|_| Ended::never(PROMPT_BLOCKED)).collect());
        }
        for _ in calls {
            let id = format!("toolu_{}", self.next_number());
            self.calls.insert(id, Open::default());
        }
        self.hook_failure = self.earlier_failure.clone();
        self.running_hooks.clear();
        self.take_turn(calls);
        while !self.calls.values().all(|call| call.is_over(self.is_idle)) {
            self.listen()?;
        }
        let calls = std::mem::take(&mut self.calls).into_values();
        calls
            .map(|call| call.end(text(&self.start["cwd"]), self.hook_failure.as_deref()))
            .collect()
    }

    pub(crate) fn make_one(&mut self, call: &ToolCall) -> Result<Ended, Broken> {
        Ok(self.make(std::slice::from_ref(call))?.remove(0))
    }

    /// Makes a call of our own, and approves it this once if the agent would ask.
    pub(crate) fn prepare(&mut self, call: &ToolCall) -> Result<Ended, Broken> {
        self.is_preparing = true;
        let ended = self.make_one(call);
        self.is_preparing = false;
        ended
    }

    /// Keeps hooks from the next calls, or stops doing so. The agent reads its settings again.
    pub(crate) fn suspend_hooks(&mut self, is_suspended: bool) -> Result<(), Broken> {
        let settings = json!({"disableAllHooks": is_suspended.then_some(true)});
        let request = json!({"subtype": "apply_flag_settings", "settings": settings});
        self.request(request).map(drop)
    }

    pub(super) fn start(&mut self) -> Result<&Value, Broken> {
        if self.start.is_null() && self.is_idle {
            self.prompt(ANY_TASK);
        }
        while self.start.is_null() {
            self.listen()?;
        }
        Ok(&self.start)
    }

    pub(super) fn request(&mut self, request: Value) -> Result<Value, Broken> {
        let id = self.next_number().to_string();
        let message = json!({"type": "control_request", "request_id": id, "request": request});
        self.link.say(message);
        self.last_progress = Instant::now();
        loop {
            self.listen()?;
            match self.answer.take() {
                Some(mut answer) if answer["subtype"] == "success" => {
                    return Ok(answer["response"].take());
                }
                Some(answer) => {
                    let (name, why) = (text(&request["subtype"]), text(&answer["error"]));
                    return Err(Broken(format!("refused the request `{name}`: {why}")));
                }
                None => {}
            }
        }
    }

    /// Has the model make these calls, or with none end its turn, if the agent is waiting for it.
    fn take_turn(&mut self, calls: &[ToolCall]) {
        if let Some(model) = self.model_asked.take() {
            let number = self.next_number();
            let ids = self.calls.keys().map(String::as_str);
            _ = model.send(model::turn(number, &ids.zip(calls).collect::<Vec<_>>()));
        }
    }

    fn next_number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn prompt(&mut self, prompt: &str) {
        // The agent would take a leading slash for one of its commands.
        let space = if prompt.starts_with('/') { " " } else { "" };
        let message = json!({"role": "user", "content": format!("{space}{prompt}")});
        self.link.say(json!({"type": "user", "message": message}));
        self.is_idle = false;
    }

    /// Takes in one thing that the agent does.
    fn listen(&mut self) -> Result<(), Broken> {
        let mut patience = self.patience;
        if !self.running_hooks.is_empty() {
            patience += HOOK_TIMEOUT;
        }
        let mut message = match self.link.hear(self.last_progress, patience)? {
            Heard::Message(message) => message,
            Heard::ModelAsked(model) => {
                self.model_asked = Some(model);
                return Ok(());
            }
        };
        match text(&message["type"]) {
            "control_response" => self.answer = Some(message["response"].take()),
            "control_request" => self.reply(&message)?,
            "system" => self.note(message),
            "result" => {
                self.is_idle = true;
                self.turn_error =
                    (message["is_error"] == true).then(|| text(&message["result"]).into());
            }
            "assistant" => {
                for block in list(&message["message"]["content"]) {
                    if let Some(call) = self.calls.get_mut(text(&block["id"])) {
                        call.is_made = true;
                    }
                }
            }
            "user" => {
                for block in list(&message["message"]["content"]) {
                    let id = text(&block["tool_use_id"]);
                    let metas = list(&message["tool_result_meta"]);
                    let meta = metas.iter().find(|meta| meta["id"] == id);
                    if let Some(call) = self.calls.get_mut(id) {
                        call.result = Some((block.clone(), meta.cloned().unwrap_or_default()));
                        self.last_progress = Instant::now();
                    }
                }
            }
            // It also reports on matters that decide nothing. A call that never ends is caught.
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, message: Value) {
        let call = self.calls.get_mut(text(&message["tool_use_id"]));
        match (text(&message["subtype"]), call) {
            ("init", _) => {
                self.is_idle = false;
                if self.start.is_null() {
                    self.start = message;
                }
            }
            ("task_started", Some(call)) => {
                call.is_in_background = message["is_backgrounded"] == true
            }
            ("task_notification", Some(call)) => {
                call.output = Some(text(&message["output_file"]).into())
            }
            ("hook_started", _) => _ = self.running_hooks.insert(text(&message["hook_id"]).into()),
            ("hook_response", _) => self.note_hook_response(&message),
            // Hooks that ask a model are reported only so.
            ("informational", _)
                if DECIDING_EVENTS.contains(&text(&message["hook_no_verdict"]["hook_event"])) =>
            {
                let failure = "a hook gave no answer, as when it needs a model";
                self.hook_failure.get_or_insert(failure.into());
            }
            _ => {}
        }
    }

    fn note_hook_response(&mut self, response: &Value) {
        let reply: Value = serde_json::from_str(text(&response["stdout"])).unwrap_or_default();
        self.warnings
            .extend(reply["systemMessage"].as_str().map(String::from));
        self.last_progress = Instant::now();
        if !self.running_hooks.remove(text(&response["hook_id"])) {
            return;
        }
        let Some(failure) = hook_failure(response) else {
            return;
        };
        let event = text(&response["hook_event"]);
        if DECIDING_EVENTS.contains(&event) {
            self.hook_failure = Some(failure);
        } else if PREPARING_EVENTS.contains(&event) {
            self.earlier_failure = Some(failure);
        }
    }

    fn reply(&mut self, message: &Value) -> Result<(), Broken> {
        let request = &message["request"];
        let response = match (text(&request["subtype"]), text(&request["callback_id"])) {
            ("mcp_message", _) => mcp::reply(&self.tools, request),
            ("hook_callback", "before") if self.is_preparing => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "allow",
            }}),
            ("hook_callback", "before") => json!({}),
            ("hook_callback", "asking") if self.is_preparing => json!({"hookSpecificOutput": {
                "hookEventName": "PermissionRequest",
                "decision": {"behavior": "allow"},
            }}),
            ("hook_callback", "asking") => {
                if let Some(call) = self.calls.get_mut(text(&request["tool_use_id"])) {
                    call.asking = request["input"].clone();
                }
                json!({})
            }
            // A settings file that was made to fit an Edit must not be taken for the settings.
            ("hook_callback", "reloading") => json!({"decision": "block", "reason": "measuring"}),
            (other, _) => return Err(Broken::unknown(&format!("the request `{other}`"))),
        };
        self.link
            .say(json!({"type": "control_response", "response": {
                "subtype": "success",
                "request_id": message["request_id"],
                "response": response,
            }}));
        Ok(())
    }
}
