//! The system calls that rustix lacks. None of them allocates.

use std::ffi::CStr;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::{ffi::CString, io, mem, path::Path, ptr};

use rustix::fs::CWD;
use rustix::io::{Errno, Result};
use rustix::mount::{MoveMountFlags, OpenTreeFlags, move_mount, open_tree};
use rustix::process::{Pid, WaitOptions, WaitStatus, waitpid};

/// A path for a system call. One with a zero byte in it becomes empty, which names no file.
pub(super) fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_bytes()).unwrap_or_default()
}

fn checked(result: libc::c_long) -> Result<libc::c_long> {
    if result >= 0 {
        return Ok(result);
    }
    Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO))
}

/// Forks into these new namespaces. The child gets `None`.
///
/// # Safety
/// The child may not allocate, take a lock or unwind, and must end in `exit` or an exec.
pub(super) unsafe fn fork(namespaces: u32) -> Result<Option<Pid>> {
    let flags = libc::c_ulong::from(namespaces | libc::SIGCHLD.cast_unsigned());
    let none = ptr::null::<u8>();
    // SAFETY: without a stack of its own, the child has a copy of all memory, as after any fork.
    let id = checked(unsafe { libc::syscall(libc::SYS_clone, flags, none, none, none, none) })?;
    Ok(Pid::from_raw(id as i32))
}

/// Ends a fork without running anything that belongs to its parent.
pub(super) fn exit(code: i32) -> ! {
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(code) }
}

pub(super) fn wait(child: Pid) -> Result<Option<WaitStatus>> {
    let ended = rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty()))?;
    Ok(ended.map(|(_, status)| status))
}

/// Closes the descriptors that a fork inherited, since a pipe that it held would never end.
///
/// # Safety
/// No other descriptor may be used or dropped afterwards.
pub(super) unsafe fn close_all_but(kept: Option<BorrowedFd<'_>>) {
    // SAFETY: the caller uses none of them again.
    let close = |first: u32, last: u32| unsafe {
        libc::syscall(libc::SYS_close_range, first, last, 0);
    };
    let kept = kept.map(|kept| kept.as_raw_fd().cast_unsigned());
    if let Some(kept @ 1..) = kept {
        close(0, kept - 1);
    }
    close(kept.map_or(0, |kept| kept + 1), u32::MAX);
}

/// Blocks every signal or none, in this thread.
pub(super) fn block_signals(blocked: bool) {
    // SAFETY: a set of signals is plain data, and all zeros is the empty one.
    unsafe {
        let mut signals = mem::zeroed();
        if blocked {
            libc::sigfillset(&raw mut signals);
        }
        libc::sigprocmask(libc::SIG_SETMASK, &raw const signals, ptr::null_mut());
    }
}

/// Waits for one of the blocked signals.
pub(super) fn next_signal() -> i32 {
    // SAFETY: a set of signals is plain data, and the details may be left out.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigfillset(&raw mut signals);
        libc::sigwaitinfo(&raw const signals, ptr::null_mut())
    }
}

/// Has the kernel clear away this process's children when they end.
pub(super) fn disown_children() {
    // SAFETY: it installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
}

/// Shows `from`, with the mounts below it, at `to`. It is read-only before it appears there.
pub(super) fn bind_read_only(from: &CStr, to: &CStr) -> Result<()> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_RECURSIVE;
    let tree = open_tree(CWD, from, flags | OpenTreeFlags::OPEN_TREE_CLOEXEC)?;
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the pointers are to values that outlive the call, and the size is theirs.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            libc::AT_EMPTY_PATH | libc::AT_RECURSIVE,
            &raw const change,
            size_of_val(&change),
        )
    })?;
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_SYMLINKS;
    move_mount(&tree, c"", CWD, to, flags)
}

/// Brings up the loopback of the network that `socket` is in.
pub(super) fn raise_loopback(socket: impl AsFd) -> Result<()> {
    // SAFETY: the request is plain data, of the type that this call reads.
    let result = unsafe {
        let mut request: libc::ifreq = mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        let socket = socket.as_fd().as_raw_fd();
        libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &raw const request)
    };
    checked(result.into()).map(drop)
}
