//! The events, transcript and environment that an agent would give a hook for one call.

use std::ffi::OsString;
use std::path::Path;

use serde_json::value::RawValue;

use super::object::Object;
use super::{Agent, NativeCall, Trigger};

/// The time in made-up events. It is fixed so that runs can be compared.
pub(super) const TIME: &str = "2026-01-01T12:00:00.000Z";

/// Where a made-up session takes place.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub session: &'a str,
    pub project: &'a Path,
    pub cwd: &'a Path,
    pub home: &'a Path,
    pub transcript: &'a Path,
    /// The session's permission mode.
    pub mode: &'a str,
    /// The numbers of the present task and call in the session, from 1.
    pub turn: usize,
    pub call: usize,
}

impl Scene<'_> {
    pub(super) fn turn_id(&self) -> String {
        format!("00000001-0000-4000-8000-{:012x}", self.turn)
    }

    pub(super) fn call_id(&self) -> String {
        format!("00000002-0000-4000-8000-{:012x}", self.call)
    }
}

impl Agent {
    pub(crate) fn start_event(self, scene: &Scene<'_>) -> String {
        let mut event = self.bare_event(scene, Trigger::Start);
        event.set("source", "startup");
        self.dialect().complete_event(&mut event, scene, None);
        format!("{event}\n")
    }

    pub(crate) fn prompt_event(self, scene: &Scene<'_>, task: &str) -> String {
        let mut event = self.bare_event(scene, Trigger::Prompt);
        event.set("prompt", task);
        self.dialect().complete_event(&mut event, scene, None);
        format!("{event}\n")
    }

    pub(crate) fn tool_event(self, scene: &Scene<'_>, call: &NativeCall) -> String {
        let mut event = self.bare_event(scene, Trigger::Tool);
        event.set("tool_name", &call.tool);
        event.set(
            "tool_input",
            serde_json::from_str::<&RawValue>(&call.input).ok(),
        );
        self.dialect().complete_event(&mut event, scene, Some(call));
        format!("{event}\n")
    }

    /// What a transcript gains when the developer gives the task and the agent makes the call.
    pub(crate) fn transcript_text(
        self,
        scene: &Scene<'_>,
        task: Option<&str>,
        call: &NativeCall,
    ) -> String {
        let rows = self.dialect().transcript(scene, task, call);
        rows.iter().map(|row| format!("{row}\n")).collect()
    }

    /// The variables that the agent sets for a hook. A plugin may keep its state in `data`.
    pub(crate) fn environment(
        self,
        scene: &Scene<'_>,
        plugin: Option<&Path>,
        data: &Path,
    ) -> Vec<(&'static str, OsString)> {
        let facts = self.facts();
        let mut variables = self.dialect().environment(scene);
        for (names, folder) in [
            (facts.project_variables, Some(scene.project)),
            (facts.plugin_variables, plugin),
            (facts.plugin_state_variables, Some(data)),
        ] {
            for &name in names {
                variables.extend(folder.map(|folder| (name, folder.into())));
            }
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
