//! The folders where the hook keeps things between its runs. Only the user can read them.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::text::io_error;

const STATE_VARIABLE: &str = "XDG_STATE_HOME";

pub(crate) fn prompts_folder() -> Result<PathBuf> {
    Ok(folder()?.join("prompts"))
}

pub(crate) fn log_folder() -> Result<PathBuf> {
    Ok(folder()?.join("log"))
}

pub(crate) fn folder() -> Result<PathBuf> {
    // A relative path would lead into whichever project the agent is working in.
    if let Some(named) = std::env::var_os(STATE_VARIABLE)
        && Path::new(&named).is_absolute()
    {
        return Ok(Path::new(&named).join("guard-eval"));
    }
    match std::env::home_dir() {
        Some(home) if home.is_absolute() => Ok(home.join(".local/state/guard-eval")),
        _ => Err(
            Error::io("there is no home folder to keep the hook's files in")
                .help(format!("set {STATE_VARIABLE}")),
        ),
    }
}

pub(crate) fn create_private(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    builder.recursive(true);
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .create(folder)
        .map_err(|cause| io_error("create", folder, cause))
}

/// The limit that `ulimit -f` sets. Writing past it would kill the hook, which blocks the call.
pub(crate) fn max_file_bytes() -> u64 {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Fsize).current {
        return limit;
    }
    u64::MAX
}
