//! The events, transcript and environment that an agent would give a hook for one call.

use std::ffi::OsString;
use std::path::Path;

use serde_json::value::RawValue;

use super::object::Object;
use super::{Agent, NativeCall, Trigger};

/// The ids and the time in made-up events. They are fixed so that runs can be compared.
pub(super) const TURN_ID: &str = "00000000-0000-4000-8000-000000000001";
pub(super) const CALL_ID: &str = "00000000-0000-4000-8000-000000000002";
pub(super) const TIME: &str = "2026-01-01T12:00:00.000Z";

/// Where a made-up session takes place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub session: &'a str,
    pub project: &'a Path,
    pub cwd: &'a Path,
    pub transcript: &'a Path,
}

impl Agent {
    pub(crate) fn prompt_event(self, scene: &Scene<'_>, task: &str) -> String {
        let mut event = self.bare_event(scene, Trigger::Prompt);
        event.set("prompt", task);
        self.dialect().complete_event(&mut event, None);
        format!("{event}\n")
    }

    pub(crate) fn tool_event(self, scene: &Scene<'_>, call: &NativeCall) -> String {
        let mut event = self.bare_event(scene, Trigger::Tool);
        event.set("tool_name", &call.tool);
        event.set(
            "tool_input",
            serde_json::from_str::<&RawValue>(&call.input).ok(),
        );
        self.dialect().complete_event(&mut event, Some(call));
        format!("{event}\n")
    }

    /// The transcript of a session in which the developer gave the task and the agent made the call.
    pub(crate) fn transcript_text(
        self,
        scene: &Scene<'_>,
        task: Option<&str>,
        call: &NativeCall,
    ) -> String {
        let rows = self.dialect().transcript(scene, task, call);
        rows.iter().map(|row| format!("{row}\n")).collect()
    }

    /// The variables that the agent sets for a hook.
    pub(crate) fn environment(self, scene: &Scene<'_>) -> Vec<(&'static str, OsString)> {
        let mut variables = self.dialect().environment(scene);
        for &name in self.facts().project_variables {
            variables.push((name, scene.project.into()));
        }
        variables
    }

    fn bare_event(self, scene: &Scene<'_>, trigger: Trigger) -> Object<'static> {
        let mut event = Object::default();
        event.set("session_id", scene.session);
        event.set("transcript_path", scene.transcript.to_string_lossy());
        event.set("cwd", scene.cwd.to_string_lossy());
        event.set("hook_event_name", self.facts().event_name(trigger));
        event
    }
}
