//! What `hook install` says.

use crate::agent::{Agent, Mode};
use crate::guard::{Guard, OnAllow};
use crate::pipeline::hook::install::{InstallOptions, Installed, SettingsChange};
use crate::report::doc::{Block, Cap, Doc, Tone};
use crate::text::inert::shell_word;
use crate::text::secrets;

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
    let mut doc = Doc::new(Cap::at(0));
    doc.line(Tone::Good, format!("{outcome} {}.", agent.title()));
    doc.add(Block::Verbatim(files(installed)));
    match &change.edit.why_idle {
        Some(why) => doc.paragraph(Tone::Bad, format!("It guards nothing yet. {why}")),
        None => doc.line(Tone::Plain, mode_in_words(installed.mode)),
    }
    if installed.mode != Mode::Shadow && change.edit.why_idle.is_none() {
        add_approval(&mut doc, &installed.guard, agent);
    }
    if installed.log_folder.is_none() && installed.before.as_ref().is_some_and(|hook| hook.logs()) {
        doc.line(Tone::Plain, "It no longer logs; --log would keep that on.");
    }
    if options.dry_run {
        let entries = change.edit.entries.lines().map(String::from);
        doc.add(Block::Verbatim(entries.collect()));
    }
    if !installed.guard.questions.list.is_empty() {
        add_model(&mut doc, installed, agent);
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
    let mut doc = Doc::new(Cap::at(0));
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
        Mode::Shadow => "It logs, and stops nothing. Install again without --shadow to enforce.",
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

fn add_approval(doc: &mut Doc, guard: &Guard, agent: Agent) {
    let agent_name = agent.title();
    if guard.on_allow == OnAllow::Allow && agent.heeds_approval() {
        let words = format!(
            "It also approves calls: one that the guard allows skips {agent_name}'s own prompt. \
             For a guard that only adds protection, set on_allow = \"pass\" under [hook] in a guard file."
        );
        doc.paragraph(Tone::Warning, words);
    } else {
        let words = format!("A call that it allows is left to {agent_name}'s own permissions.");
        doc.line(Tone::Plain, words);
    }
}

fn add_model(doc: &mut Doc, installed: &Installed, agent: Agent) {
    let pin = &installed.pin;
    let consequence = match installed.mode {
        Mode::Shadow => "are logged with no answer",
        Mode::PassOnFailure => "are not judged",
        Mode::BlockOnFailure => "get `ask`",
    };
    let until = format!("calls that take the model's answers {consequence}");
    if pin.address.is_empty() {
        let variable = &pin.variable;
        let words = format!(
            "The model has no address, so nothing is sent. Set {variable} and install again. Until then, {until}."
        );
        doc.paragraph(Tone::Warning, words);
        return;
    }
    doc.paragraph(
        Tone::Warning,
        "In every project that these settings apply to, each call that no text rule settles is \
         sent, unmasked and with your last prompts, to:",
    );
    doc.add(Block::Verbatim(vec![pin.address.clone()]));
    let words = format!(
        "{} needs {} in its environment, if that server takes a key. Without it, {until}.",
        agent.title(),
        pin.variable.replacen("BASE_URL", "API_KEY", 1)
    );
    doc.paragraph(Tone::Plain, words);
}

fn add_notes(doc: &mut Doc, change: &SettingsChange) {
    if !change.edit.hand_written.is_empty() && change.edit.changed {
        let lead = "This takes out entries that were written by hand or by an older release:";
        doc.paragraph(Tone::Warning, lead);
        let entries = change.edit.hand_written.iter();
        doc.add(Block::Verbatim(
            entries.map(|entry| secrets::mask(entry)).collect(),
        ));
    }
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
