//! The hook's command line, as it stands in an agent's settings.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::HookOptions;
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::text::{self, io_error};

const PROGRAM_NAME: &str = "guard-eval";

/// The shell command that runs `program` as the hook.
pub(crate) fn write(program: &Path, options: &HookOptions) -> Result<String> {
    let mut words = vec![as_text(program)?, "hook"];
    if let Some(guard) = &options.guard {
        words.extend(["--guard", as_text(guard)?]);
    }
    if options.agent != Agent::default() {
        words.extend(["--agent", options.agent.name()]);
    }
    let pin = options
        .pin
        .as_ref()
        .map(|pin| format!("{}={}", pin.variable, pin.address));
    if let Some(pin) = &pin {
        words.extend(["--pin", pin]);
    }
    if options.shadow {
        words.push("--shadow");
    } else if options.log {
        words.push("--log");
    }
    shlex::try_join(words).map_err(Error::usage)
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Error::usage("settings can't hold a path that is not text").at(path.display())
    })
}

/// The options in a command that [`write`] could have made. Anything more is the user's own work.
pub(crate) fn read(command: &str, program: &Path) -> Option<HookOptions> {
    let mut words = shlex::split(command)?.into_iter();
    let first = PathBuf::from(words.next()?);
    let is_this_program =
        first.file_stem() == Some(OsStr::new(PROGRAM_NAME)) || text::is_same(&first, program);
    if !is_this_program || words.next()? != "hook" {
        return None;
    }
    let mut options = HookOptions::default();
    while let Some(flag) = words.next() {
        match flag.as_str() {
            "--guard" => options.guard = Some(words.next()?.into()),
            "--agent" => options.agent = words.next()?.parse().ok()?,
            "--pin" => options.pin = Some(words.next()?.parse().ok()?),
            "--log" => options.log = true,
            "--shadow" => options.shadow = true,
            _ => return None,
        }
    }
    Some(options)
}

/// Whether a command that is not ours looks like a guard of the same kind.
pub(crate) fn is_other_guard(command: &str) -> bool {
    command.contains("wity_guard.py") || command.contains("guard-eval hook")
}

/// The path that this program was started by.
///
/// Package managers put a link on `PATH` that leads to the folder of one version. The link is
/// still right after an upgrade, when that folder is gone.
pub(crate) fn this_program() -> Result<PathBuf> {
    let resolved = std::env::current_exe()
        .map_err(|cause| Error::io("cannot find this program").caused_by(cause))?;
    let typed = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let candidates = if typed.components().count() > 1 {
        vec![typed]
    } else {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&folders);
        folders.map(|folder| folder.join(&typed)).collect()
    };
    match candidates
        .iter()
        .find(|path| text::is_same(path, &resolved))
    {
        Some(path) => lasting_path(path),
        None => Ok(resolved),
    }
}

/// An absolute path that keeps its links, and does not depend on a folder that `..` leaves again.
pub(crate) fn lasting_path(path: &Path) -> Result<PathBuf> {
    let failed = |cause| io_error("find", path, cause);
    let mut lasting = PathBuf::new();
    for component in std::path::absolute(path).map_err(failed)?.components() {
        lasting.push(component);
        if component == Component::ParentDir {
            lasting = lasting.canonicalize().map_err(failed)?;
        }
    }
    Ok(lasting)
}
