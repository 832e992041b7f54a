//! Watches the system calls with which a process, and all that it starts, run programs and write files.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::{fs, io, mem, thread};

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

use super::swap::Swap;

const STARTS: [c_long; 2] = [libc::SYS_execve, libc::SYS_execveat];
/// The calls that make a folder, and those that open a file, with the place of their flags.
#[cfg(target_arch = "x86_64")]
const WRITES: (&[c_long], &[(c_long, u32)]) = (
    &[libc::SYS_mkdirat, libc::SYS_mkdir],
    &[(libc::SYS_openat, 2), (libc::SYS_open, 1)],
);
#[cfg(not(target_arch = "x86_64"))]
const WRITES: (&[c_long], &[(c_long, u32)]) = (&[libc::SYS_mkdirat], &[(libc::SYS_openat, 2)]);

#[derive(Debug, Default)]
struct Held {
    swaps: Vec<Swap>,
    frozen: Option<u64>,
}

/// It watches until the last of the processes has ended.
#[derive(Debug)]
pub(crate) struct Watch(Arc<Mutex<Held>>);

impl Watch {
    pub(crate) fn spawn(mut command: Command) -> io::Result<(Child, Self)> {
        let held = Arc::new(Mutex::default());
        let watch = Self(held.clone());
        let (found, notices) = mpsc::channel();
        thread::spawn(move || notices.recv().map(|notices| answer(&notices, &held)));
        // A filter stays on the thread that installs it, and on that thread's children.
        let starter = thread::spawn(move || {
            _ = found.send(install_filter()?);
            command.spawn()
        });
        Ok((starter.join().expect("it does not panic")?, watch))
    }

    /// Until [`Self::release`], the process that knows itself as `frozen` can only append to
    /// files, and `swaps` are undone before any program starts.
    pub(crate) fn hold(&self, frozen: u64, swaps: Vec<Swap>) {
        let frozen = Some(frozen);
        *lock(&self.0) = Held { swaps, frozen };
    }

    /// Undoes the swaps, if no program's start has.
    pub(crate) fn release(&self) -> io::Result<()> {
        let mut held = lock(&self.0);
        held.frozen = None;
        held.undo()
    }
}

impl Held {
    fn undo(&mut self) -> io::Result<()> {
        while let Some(last) = self.swaps.last_mut() {
            last.undo()?;
            self.swaps.pop();
        }
        Ok(())
    }

    fn permits(&mut self, notice: &libc::seccomp_notif) -> bool {
        if STARTS.contains(&notice.data.nr.into()) {
            return self.undo().is_ok();
        }
        self.frozen
            .is_none_or(|frozen| own_id(notice.pid).is_some_and(|id| id != frozen))
    }
}

fn lock(held: &Mutex<Held>) -> MutexGuard<'_, Held> {
    held.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The id by which the process that has this thread knows itself.
fn own_id(thread: u32) -> Option<u64> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    let ids = status.lines().find(|line| line.starts_with("NStgid:"))?;
    ids.split_whitespace().last()?.parse().ok()
}

fn answer(notices: &OwnedFd, held: &Mutex<Held>) {
    let mut waiting = [PollFd::new(notices, PollFlags::IN)];
    while retry_on_intr(|| poll(&mut waiting, None)).is_ok()
        && !waiting[0].revents().contains(PollFlags::HUP)
    {
        // SAFETY: a notice is plain data, which the kernel wants zeroed.
        let mut notice: libc::seccomp_notif = unsafe { mem::zeroed() };
        let notices = notices.as_raw_fd();
        // SAFETY: the pointer is to the type that this request writes.
        if unsafe { libc::ioctl(notices, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice) } != 0 {
            continue;
        }
        let (error, flags) = if lock(held).permits(&notice) {
            (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32)
        } else {
            (-libc::EROFS, 0)
        };
        let reply = libc::seccomp_notif_resp {
            id: notice.id,
            val: 0,
            error,
            flags,
        };
        // SAFETY: the pointer is to the type that this request reads. It fails if the process is gone.
        unsafe { libc::ioctl(notices, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const reply) };
    }
}

/// Makes this thread's starts and writes wait for an answer at the descriptor that it returns.
fn install_filter() -> io::Result<OwnedFd> {
    let mut steps = filter();
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    rustix::thread::set_no_new_privs(true)?;
    let (mode, flags) = (
        libc::SECCOMP_SET_MODE_FILTER,
        libc::SECCOMP_FILTER_FLAG_NEW_LISTENER,
    );
    // SAFETY: the program and its steps outlive the call.
    let notices = unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program) };
    if notices < 0 {
        let cause = io::Error::last_os_error();
        return Err(io::Error::other(format!(
            "cannot install a seccomp filter: {cause}"
        )));
    }
    // SAFETY: the call returned a new descriptor.
    Ok(unsafe { OwnedFd::from_raw_fd(notices as i32) })
}

/// A program for the kernel's packet filter. A test skips so many steps if it holds, and if not.
fn filter() -> Vec<sock_filter> {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let notify = step(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);
    let allow = step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);

    let (folders, opens) = WRITES;
    let mut steps = vec![load(mem::offset_of!(libc::seccomp_data, nr))];
    for &call in STARTS.iter().chain(folders) {
        steps.extend([step(BPF_JMP | BPF_JEQ, call as u32, 0, 1), notify]);
    }
    for &(call, flags) in opens {
        steps.extend([
            step(BPF_JMP | BPF_JEQ, call as u32, 0, 5),
            load(mem::offset_of!(libc::seccomp_data, args) + 8 * flags as usize),
            step(BPF_JMP | BPF_JSET, libc::O_APPEND as u32, 2, 0),
            step(
                BPF_JMP | BPF_JSET,
                (libc::O_WRONLY | libc::O_RDWR) as u32,
                0,
                1,
            ),
            notify,
            allow,
        ]);
    }
    steps.push(allow);
    steps
}
