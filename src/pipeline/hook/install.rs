//! Puts the hook into an agent's settings, or takes it out, and leaves the rest as it was.

use std::fs;
use std::path::{Path, PathBuf};

use super::{HookOptions, command, state};
use crate::agent::{Agent, Edit, HOOK_TIMEOUT, Install, Mode, Settings};
use crate::error::{Error, Result};
use crate::guard::{Guard, OnError};
use crate::model::Pin;
use crate::pipeline::{Status, find_guard};
use crate::text::{self, Access, io_error, secrets};

pub(crate) use command::this_program;

/// What to install, and where.
#[derive(Debug, Clone)]
pub(crate) struct InstallOptions {
    /// How the installed hook runs. Without a guard, the one that is installed stays.
    pub hook: HookOptions,
    /// The guard-eval that the agent is to run.
    pub program: PathBuf,
    /// The default is the agent's settings for this user.
    pub settings: Option<PathBuf>,
    /// Writes nothing.
    pub dry_run: bool,
}

/// What became of the settings file.
#[derive(Debug)]
pub(crate) struct SettingsChange {
    pub path: PathBuf,
    pub edit: Edit,
    /// Commands that look like another guard hook, and were left alone.
    pub other_guards: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Installed {
    pub change: SettingsChange,
    pub guard: Guard,
    pub mode: Mode,
    pub pin: Pin,
    pub log_folder: Option<PathBuf>,
    /// How the hook ran before, if it was installed.
    pub before: Option<HookOptions>,
}

impl Installed {
    /// A hook that the agent would not run is not a finished install.
    pub(crate) fn status(&self) -> Status {
        Status::of(self.change.edit.why_idle.is_none(), true)
    }
}

pub(crate) fn install(options: &InstallOptions) -> Result<Installed> {
    let path = settings_path(options)?;
    check_owner(&path, options.hook.agent)?;
    let settings = Settings::open_or_empty(options.hook.agent, &path)?;
    let commands = settings.commands();
    let before = commands
        .iter()
        .find_map(|found| command::read(found, &options.program));

    let mut hook = options.hook.clone();
    hook.guard = choose_guard(hook.guard.as_deref(), before.as_ref())?;
    let guard = open_guard(hook.guard.as_deref(), hook.agent)?;
    // A guard with no questions is pinned too, since an edit that adds one takes effect at once.
    let pinned = before.as_ref().and_then(|before| before.pin.as_ref());
    let pin = Pin::of(&guard.model, hook.pin.as_ref().or(pinned))?;
    hook.pin = Some(pin.clone());
    let mode = if hook.shadow {
        Mode::Shadow
    } else if guard.on_error == OnError::Pass {
        Mode::PassOnFailure
    } else {
        Mode::BlockOnFailure
    };
    let log_folder = hook.logs().then(state::log_folder).transpose()?;
    if let Some(folder) = &log_folder
        && !options.dry_run
    {
        // The hook can't report a log that it fails to write, so find that out now.
        state::create_private(folder)?;
    }
    let entry = Install {
        command: command::write(&options.program, &hook)?,
        timeout: HOOK_TIMEOUT,
        mode,
    };
    Ok(Installed {
        change: change_settings(path, options, Some(&entry))?,
        guard,
        mode,
        pin,
        log_folder,
        before,
    })
}

pub(crate) fn remove(options: &InstallOptions) -> Result<SettingsChange> {
    change_settings(settings_path(options)?, options, None)
}

fn settings_path(options: &InstallOptions) -> Result<PathBuf> {
    match &options.settings {
        Some(path) => Ok(path.clone()),
        None => options.hook.agent.user_settings(),
    }
}

/// Entries in one agent's form do nothing, or guard wrongly, in another's settings.
fn check_owner(settings: &Path, agent: Agent) -> Result<()> {
    match Agent::owning(settings) {
        Some(owner) if owner != agent => Err(Error::usage(format!(
            "these are {}'s settings, and the hook would be set up for {}",
            owner.title(),
            agent.title()
        ))
        .at(settings.display())
        .help(format!("pass --agent {owner}"))),
        _ => Ok(()),
    }
}

/// The guard that was named, or else the one that is installed. `None` is the built-in one.
fn choose_guard(named: Option<&Path>, before: Option<&HookOptions>) -> Result<Option<PathBuf>> {
    let installed = before.and_then(|hook| hook.guard.as_deref());
    if let Some(path) = named.or(installed) {
        // The hook runs in the project that it guards, where a relative path would be the project's file.
        return command::lasting_path(path).map(Some);
    }
    let Some(found) = find_guard(Path::new("."))? else {
        return Ok(None);
    };
    Err(
        Error::usage("`run` measures this guard here, but the hook would use the built-in one")
            .at(found.display())
            .help("name it with --guard, or install from another folder to get the built-in guard"),
    )
}

fn open_guard(path: Option<&Path>, agent: Agent) -> Result<Guard> {
    let Some(path) = path else {
        return Ok(Guard::built_in());
    };
    if path.exists() && !path.is_file() {
        return Err(
            Error::usage("the hook needs a guard that is a regular file").at(path.display()),
        );
    }
    let guard = Guard::open(path)?;
    guard.check_for_install(&agent.renamed_tools())?;
    Ok(guard)
}

/// Takes out the entries that run this program as the hook, and puts in `entry` if there is one.
fn change_settings(
    path: PathBuf,
    options: &InstallOptions,
    entry: Option<&Install>,
) -> Result<SettingsChange> {
    let agent = options.hook.agent;
    let is_ours = |found: &str| command::read(found, &options.program).is_some();
    let settings = Settings::open_or_empty(agent, &path)?;
    let mut edit = settings.edit(&is_ours, entry)?;
    if edit.changed && !options.dry_run {
        refuse_read_only(&path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder).map_err(|cause| io_error("create", folder, cause))?;
        // The agent saves its settings too, so the edit is made again on what the file holds now.
        edit = text::update(&path, Access::Usual, |text| {
            let edit = Settings::parse(agent, &path, text.clone())?.edit(&is_ours, entry)?;
            text.clone_from(&edit.text);
            Ok(edit)
        })?;
    }
    let mut other_guards = Vec::new();
    for found in settings.commands() {
        if command::is_other_guard(&found) && !is_ours(&found) {
            other_guards.push(secrets::mask(&found));
        }
    }
    Ok(SettingsChange {
        path,
        edit,
        other_guards,
    })
}

/// Saving puts a new file in the old one's place, which the old one's permissions don't prevent.
fn refuse_read_only(path: &Path) -> Result<()> {
    let Ok(metadata) = path.metadata() else {
        return Ok(());
    };
    if metadata.permissions().readonly() || fs::File::options().append(true).open(path).is_err() {
        return Err(io_error("write", path, "it is read-only")
            .help("make it writable, or edit it yourself: --dry-run shows the entries"));
    }
    Ok(())
}
