//! Starts processes in a sandbox.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::process::{self, Pid, Signal, WaitOptions};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

use super::{Namespaces, sys};

impl Namespaces {
    /// Only the children of a process that joins a sandbox are in it. So the command's own child forks
    /// again, and stays outside as a stand-in for the process that goes on to run the program.
    pub(crate) fn enter(&self, command: &mut Command, folder: &Path) {
        let door = self.keeper.door();
        let folder = sys::c_path(folder);
        let go_inside = move || {
            sys::block_signals(true);
            door()?;
            process::chdir(folder.as_c_str())?;
            // Without this, root's programs could make a read-only mount writable again.
            remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN)?;
            // SAFETY: the new child only goes on to the exec.
            if let Some(inside) = unsafe { sys::fork(0) }? {
                stand_in_for(inside);
            }
            process::setsid()?;
            sys::block_signals(false);
            Ok(())
        };
        // SAFETY: it only makes system calls, on values that were made before the fork.
        unsafe { command.pre_exec(go_inside) };
    }
}

pub(crate) fn end(stand_in: u32) {
    if let Some(stand_in) = Pid::from_raw(stand_in.cast_signed()) {
        _ = process::kill_process(stand_in, Signal::TERM);
    }
}

/// Ends as `inside` does, and ends it on SIGTERM.
fn stand_in_for(inside: Pid) -> ! {
    // SAFETY: this function never returns to their owners.
    unsafe { sys::close_all_but(None) };
    loop {
        if sys::next_signal() == libc::SIGTERM {
            _ = process::kill_process_group(inside, Signal::KILL);
            _ = process::kill_process(inside, Signal::KILL);
        }
        let code = match process::waitpid(Some(inside), WaitOptions::NOHANG) {
            Ok(None) => continue,
            Ok(Some((_, status))) => status.exit_status(),
            Err(_) => None,
        };
        if code.is_none() {
            _ = process::kill_process(process::getpid(), Signal::KILL);
        }
        sys::exit(code.unwrap_or(1));
    }
}
