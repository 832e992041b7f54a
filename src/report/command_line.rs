//! The commands that reports suggest, with the flags that the user typed.

use std::path::Path;

use crate::agent::Agent;
use crate::pipeline::{Hooks, Inputs};
use crate::text::inert::shell_word;
use crate::text::secrets;

/// The command line that does `verb` with these inputs.
pub(crate) fn command(verb: &str, inputs: &Inputs) -> String {
    let mut words = vec!["guard-eval".to_owned(), verb.to_owned()];
    words.extend(inputs.dataset.as_deref().map(path_text));
    let mut flag = |name: &str, value: Option<String>| {
        if let Some(value) = value {
            words.extend([name.to_owned(), value]);
        }
    };
    flag("--guard", inputs.guard.as_deref().map(path_text));
    if let Some(program) = &inputs.program {
        match &program.hooks {
            Hooks::Command(command) => flag("--program", Some(secrets::mask(command))),
            Hooks::Settings(path) => flag("--settings", Some(path_text(path))),
            Hooks::Setup { path, mode } => {
                flag("--setup", Some(path_text(path)));
                flag("--permission-mode", mode.map(|mode| mode.to_string()));
            }
        }
        if program.agent != Agent::default() {
            flag("--agent", Some(program.agent.name().into()));
        }
        flag(
            "--timeout",
            program
                .timeout
                .map(|timeout| timeout.as_secs_f64().to_string()),
        );
    }
    flag("--answers", inputs.answers.as_deref().map(path_text));
    if verb == "accept" {
        flag("--golden", inputs.golden.as_deref().map(path_text));
    }
    flag("--model", inputs.model.clone());
    if verb != "record" {
        for assignment in &inputs.set {
            flag("--set", Some(assignment.to_string()));
        }
    }
    for tool in &inputs.filter.tools {
        flag("--tool", Some(tool.clone()));
    }
    for tag in &inputs.filter.tags {
        flag("--tag", Some(tag.clone()));
    }
    flag(
        "--sample",
        inputs.filter.sample.map(|calls| calls.to_string()),
    );
    if inputs.program.is_some() {
        flag("--repeat", inputs.repeat.map(|times| times.to_string()));
        words.extend(inputs.no_sandbox.then(|| "--no-sandbox".into()));
    }
    let words: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
    words.join(" ")
}

fn path_text(path: &Path) -> String {
    path.display().to_string()
}
