//! Puts the hook into Claude Code's settings, or takes it out, and leaves the rest as it was.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::TIMEOUT;
use super::event::{PROMPT_EVENT, TOOL_EVENT};
use crate::dataset::json_error;
use crate::error::{Error, Result};
use crate::guard::{DEFAULT_MATCHER, Guard};
use crate::text::{Source, io_error, secrets};

/// The settings as they should be. Nothing is written yet.
#[derive(Debug)]
pub struct Edit {
    pub text: String,
    pub changed: bool,
    /// The entries that were merged in. There are none in a removal.
    pub entries: Map<String, Value>,
    /// Commands that look like another guard hook, and were left alone.
    pub other_hooks: Vec<String>,
    pub all_hooks_disabled: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Action<'a> {
    /// With this guard, or else the one that is installed, or else the built-in one.
    Install(Option<&'a Path>),
    Remove,
}

pub fn user_settings() -> Result<PathBuf> {
    let named = std::env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    let folder = named.or_else(|| Some(std::env::home_dir()?.join(".claude")));
    Ok(folder
        .ok_or_else(|| {
            Error::input("there is no home folder").help("name the file with --settings")
        })?
        .join("settings.json"))
}

/// The two entries that run `program` as the hook.
fn entries(program: &Path, guard: Option<&Path>) -> Result<Map<String, Value>> {
    let matcher = guard
        .map(Guard::open)
        .transpose()?
        .and_then(|guard| guard.matcher);
    // The hook runs in the project that it guards, where a relative path would be the project's file.
    let guard = guard
        .map(|path| std::path::absolute(path).map_err(|cause| io_error("find", path, cause)))
        .transpose()?;
    let words = [program, Path::new("hook")]
        .into_iter()
        .chain(guard.iter().flat_map(|path| [Path::new("--guard"), path]));
    let words: Option<Vec<&str>> = words.map(Path::to_str).collect();
    let command = words.and_then(|words| shlex::try_join(words).ok());
    let command = command
        .ok_or_else(|| Error::input("the path of the program or the guard is not valid text"))?;
    let hooks = json!([{"type": "command", "command": command, "timeout": TIMEOUT.as_secs()}]);
    let matcher = matcher
        .as_ref()
        .map_or(DEFAULT_MATCHER, |matcher| &matcher.text);
    Ok(Map::from_iter([
        (PROMPT_EVENT.into(), json!({"hooks": hooks})),
        (
            TOOL_EVENT.into(),
            json!({"matcher": matcher, "hooks": hooks}),
        ),
    ]))
}

/// Takes out the entries that run `program` as the hook, and to install, puts in new ones.
pub fn edit(path: &Path, program: &Path, action: Action<'_>) -> Result<Edit> {
    let text = if path.symlink_metadata().is_ok() {
        Source::open(path)?.text()?.into_owned()
    } else {
        String::new()
    };
    let old: Value = serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
        .map_err(|cause| json_error(&cause).at(format!("{}:{}", path.display(), cause.line())))?;
    let misshapen = |what: &str| {
        Error::input(what)
            .at(path.display())
            .help("fix the file; it was left as it is")
    };

    let tool_hooks = || {
        old["hooks"][TOOL_EVENT]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|group| group["hooks"].as_array())
            .flatten()
    };
    let installed = tool_hooks()
        .find_map(|hook| own_guard(hook, program))
        .flatten();
    let entries = match action {
        Action::Install(guard) => entries(program, guard.or(installed.as_deref()))?,
        Action::Remove => Map::new(),
    };
    let others = tool_hooks()
        .filter(|hook| own_guard(hook, program).is_none())
        .filter_map(|hook| hook["command"].as_str());
    let others = others
        .filter(|command| command.contains("wity_guard.py") || command.contains("guard-eval hook"));

    let mut new = old.clone();
    let settings = new
        .as_object_mut()
        .ok_or_else(|| misshapen("the settings are not a JSON object"))?;
    let events = settings
        .entry("hooks")
        .or_insert(json!({}))
        .as_object_mut()
        .ok_or_else(|| misshapen("`hooks` is not an object"))?;
    let mut removed = false;
    for event in [PROMPT_EVENT, TOOL_EVENT] {
        let groups = events.entry(event).or_insert(json!([])).as_array_mut();
        let groups = groups.ok_or_else(|| misshapen(&format!("`hooks.{event}` is not a list")))?;
        let place = groups
            .iter()
            .position(|group| Some(group) == entries.get(event));
        groups.retain_mut(|group| {
            let Some(hooks) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
                return true;
            };
            let held_ours = hooks
                .extract_if(.., |hook| own_guard(hook, program).is_some())
                .count()
                > 0;
            removed |= held_ours;
            !(held_ours && hooks.is_empty())
        });
        let place = place.unwrap_or(usize::MAX).min(groups.len());
        groups.splice(place..place, entries.get(event).cloned());
        if groups.is_empty() {
            events.shift_remove(event);
        }
    }
    if events.is_empty() {
        settings.shift_remove("hooks");
    }
    let changed = new != old && (removed || !entries.is_empty());
    Ok(Edit {
        text: format!("{new:#}\n"),
        changed,
        entries,
        other_hooks: others.map(secrets::mask).collect(),
        all_hooks_disabled: old["disableAllHooks"] == true,
    })
}

/// If `hook` is exactly what installing writes, the guard that it names. Anything more is the user's own work.
fn own_guard(hook: &Value, program: &Path) -> Option<Option<PathBuf>> {
    let words = shlex::split(hook["command"].as_str()?)?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (first, guard) = match words[..] {
        [first, "hook"] => (Path::new(first), None),
        [first, "hook", "--guard", guard] => (Path::new(first), Some(guard.into())),
        _ => return None,
    };
    (first == program || first.file_stem()? == "guard-eval").then_some(guard)
}
