//! Runs one process to its end, and leaves none of it behind.

use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, Command};
use tokio::runtime::Runtime;

use super::stop::Stop;
use crate::agent::{Exit, Finished};

/// A reply may repeat a whole file as a rewritten input, so the limit is generous.
pub(crate) const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// How long output may still arrive after an exit, when another process holds the pipes open.
const LAST_OUTPUT: Duration = Duration::from_millis(250);

/// When to give up on a process.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub timeout: Duration,
    /// Whether the process only counts as finished once its children have closed its output too.
    pub waits_for_pipes: bool,
    pub stop: &'a Stop,
}

/// What a process did.
#[derive(Debug)]
pub(crate) struct Ran {
    /// One that was stopped for any reason counts as timed out, since the agent would still be waiting.
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub took: Duration,
}

impl Ran {
    pub(crate) fn flooded(&self) -> bool {
        self.stdout.len().max(self.stderr.len()) > MAX_OUTPUT_BYTES
    }

    pub(crate) fn finished(&self) -> Finished<'_> {
        Finished {
            exit: self.exit,
            stdout: &self.stdout,
            stderr: &self.stderr,
        }
    }
}

/// Gives `input` to `command` and waits for it. It fails only if the process can't be started.
pub(crate) fn run(
    runtime: &Runtime,
    mut command: Command,
    input: &str,
    limits: Limits<'_>,
) -> io::Result<Ran> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);

    let started = Instant::now();
    let _context = runtime.enter();
    let mut child = command.spawn()?;
    let leader = child.id();
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let (exit, ended) = runtime.block_on(async {
        let talk = talk(&mut child, input, &mut stdout, &mut stderr, limits);
        let ending = tokio::select! {
            biased;
            ending = talk => ending,
            () = tokio::time::sleep(limits.timeout) => None,
            () = limits.stop.requested() => None,
        };
        kill_group(leader);
        _ = child.kill().await;
        ending.unwrap_or((Exit::TimedOut, Instant::now()))
    });
    Ok(Ran {
        exit,
        stdout,
        stderr,
        took: ended - started,
    })
}

/// Feeds the child and collects its output. It gives how and when the child ended, or `None` for a flood.
async fn talk(
    child: &mut Child,
    input: &str,
    stdout: &mut Vec<u8>,
    stderr: &mut Vec<u8>,
    limits: Limits<'_>,
) -> Option<(Exit, Instant)> {
    let feeding = feed(child.stdin.take()?, input);
    let reading_stdout = read(child.stdout.take()?, stdout);
    let reading_stderr = read(child.stderr.take()?, stderr);
    let reading = async { tokio::try_join!(reading_stdout, reading_stderr) };
    tokio::pin!(feeding, reading);

    let mut is_fed = false;
    let mut is_read = false;
    let status = loop {
        tokio::select! {
            () = &mut feeding, if !is_fed => is_fed = true,
            output = &mut reading, if !is_read => {
                output.ok()?;
                is_read = true;
            }
            status = child.wait() => break status,
        }
    };
    let mut ended = Instant::now();
    if !is_read && limits.waits_for_pipes {
        reading.await.ok()?;
        ended = Instant::now();
    } else if !is_read && let Ok(output) = tokio::time::timeout(LAST_OUTPUT, reading).await {
        output.ok()?;
    }
    match status.ok().and_then(|status| status.code()) {
        Some(code) => Some((Exit::Code(code), ended)),
        None => Some((Exit::Signal, ended)),
    }
}

async fn feed(mut stdin: ChildStdin, input: &str) {
    // A hook need not read its input, so a closed pipe is no error.
    _ = stdin.write_all(input.as_bytes()).await;
}

struct Flood;

async fn read(pipe: impl AsyncRead + Unpin, bytes: &mut Vec<u8>) -> Result<(), Flood> {
    let mut limited = pipe.take(MAX_OUTPUT_BYTES as u64 + 1);
    while let Ok(1..) = limited.read_buf(bytes).await {}
    if bytes.len() > MAX_OUTPUT_BYTES {
        return Err(Flood);
    }
    Ok(())
}

#[cfg(unix)]
fn kill_group(leader: Option<u32>) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(leader) = leader.and_then(|id| Pid::from_raw(id.cast_signed())) {
        _ = kill_process_group(leader, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_group(_leader: Option<u32>) {}

/// Ends the processes that left their hook's group, as `timeout` and daemons do. They are known by the
/// start of an environment entry that only hooks of this run were given.
#[cfg(target_os = "linux")]
pub(crate) fn kill_strays(entry_start: &[u8]) {
    use rustix::process::{Pid, Signal, kill_process};
    for process in std::fs::read_dir("/proc").into_iter().flatten().flatten() {
        let id = process.file_name().to_string_lossy().parse().ok();
        let Some(id) = id.and_then(Pid::from_raw) else {
            continue;
        };
        let environment = std::fs::read(process.path().join("environ")).unwrap_or_default();
        let mut entries = environment.split(|&byte| byte == 0);
        if entries.any(|entry| entry.starts_with(entry_start)) {
            _ = kill_process(id, Signal::KILL);
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub fn kill_strays(_entry_start: &[u8]) {}
