//! What `hook install` says.

use crate::agent::{Agent, Mode};
use crate::guard::Guard;
use crate::model::WITY;
use crate::pipeline::hook::install::{InstallOptions, Installed, SettingsChange};
use crate::report::doc::{Block, Doc, Tone};
use crate::text::inert::shell_word;

pub(crate) fn installed(installed: &Installed, options: &InstallOptions) -> Doc {
    let change = &installed.change;
    let agent = options.hook.agent;
    let outcome = if !change.edit.changed {
        "The hook is already in"
    } else if options.dry_run {
        "Would install the hook in"
    } else {
        "Installed the hook in"
    };
    let mut doc = Doc::new(0);
    doc.line(Tone::Good, format!("{outcome} {}.", agent.title()));
    doc.add(Block::Verbatim(files(installed)));
    match &change.edit.why_idle {
        Some(why) => doc.paragraph(Tone::Bad, format!("It guards nothing yet. {why}")),
        None => doc.line(Tone::Plain, mode_in_words(installed.mode)),
    }
    if installed.log_folder.is_none() && installed.before.as_ref().is_some_and(|hook| hook.logs()) {
        doc.line(Tone::Plain, "It no longer logs; --log would keep that on.");
    }
    if options.dry_run {
        let entries = change.edit.entries.lines().map(String::from);
        doc.add(Block::Verbatim(entries.collect()));
    }
    if !installed.guard.questions.list.is_empty() {
        doc.paragraph(Tone::Plain, model_needs(installed, agent));
    }
    add_notes(&mut doc, change);
    if let Some(folder) = &installed.log_folder {
        let folder = shell_word(&folder.display().to_string());
        doc.commands(
            "The log holds prompts and calls unmasked. To make a dataset of it:",
            [format!("guard-eval import {folder} -o calls.jsonl")],
        );
    }
    doc.commands(
        "To remove it by hand, delete its two entries under `hooks` in the settings. Or:",
        [removal_command(options)],
    );
    doc
}

pub(crate) fn removed(change: &SettingsChange, options: &InstallOptions) -> Doc {
    let outcome = if !change.edit.changed {
        "The hook is not in"
    } else if options.dry_run {
        "Would remove the hook from"
    } else {
        "Removed the hook from"
    };
    let mut doc = Doc::new(0);
    doc.line(Tone::Good, format!("{outcome} {}", change.path.display()));
    add_notes(&mut doc, change);
    doc
}

/// These lines are not wrapped, so that a long path stays whole.
fn files(installed: &Installed) -> Vec<String> {
    let mut lines = vec![
        format!("settings  {}", installed.change.path.display()),
        format!("guard     {}", guard_name(&installed.guard)),
    ];
    if let Some(folder) = &installed.log_folder {
        lines.push(format!("log       {}", folder.display()));
    }
    lines
}

fn mode_in_words(mode: Mode) -> &'static str {
    match mode {
        Mode::Shadow => {
            "It only logs, and stops nothing. Install again without --shadow to enforce."
        }
        Mode::PassOnFailure => {
            "It enforces the guard. If it fails, the agent's own permissions decide."
        }
        Mode::BlockOnFailure => {
            "It enforces the guard. If it goes missing or hangs, tool calls are blocked."
        }
    }
}

fn guard_name(guard: &Guard) -> String {
    match &guard.path {
        Some(path) => path.display().to_string(),
        None => "the built-in cookbook guard".into(),
    }
}

fn model_needs(installed: &Installed, agent: Agent) -> String {
    let setting = if installed.guard.model == WITY {
        "WITY_API_KEY"
    } else {
        "SYSTEMONE_BASE_URL, and the server's key if it has one,"
    };
    let consequence = match installed.mode {
        Mode::Shadow => "are logged with no answer",
        Mode::PassOnFailure => "are not judged",
        Mode::BlockOnFailure => "are stopped for your word",
    };
    format!(
        "{} needs {setting} in its environment. Until then, calls that take the model's answers {consequence}.",
        agent.title()
    )
}

fn add_notes(doc: &mut Doc, change: &SettingsChange) {
    for note in &change.edit.notes {
        doc.paragraph(Tone::Warning, note);
    }
    for command in &change.other_guards {
        doc.paragraph(
            Tone::Warning,
            format!("This guard hook was left as it is, and judges calls too: {command}"),
        );
    }
}

fn removal_command(options: &InstallOptions) -> String {
    let mut command = String::from("guard-eval hook install --remove");
    if options.hook.agent != Agent::default() {
        command += &format!(" --agent {}", options.hook.agent);
    }
    if let Some(path) = &options.settings {
        command += &format!(" --settings {}", shell_word(&path.display().to_string()));
    }
    command
}
