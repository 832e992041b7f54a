//! Runs one process to its end, and leaves none of it behind.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin};
use tokio::runtime::Runtime;

use super::stop::Stop;
use crate::agent::{Exit, Finished, MAX_OUTPUT_BYTES};
use crate::sandbox::Sandbox;

/// How long output may still arrive after an exit, when another process holds the pipes open.
const LAST_OUTPUT: Duration = Duration::from_millis(250);

/// When to give up on a process.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits<'a> {
    pub timeout: Duration,
    /// Whether the process only counts as finished once its children have closed its output too.
    pub waits_for_pipes: bool,
    pub stop: &'a Stop,
    /// Whether a sandbox will end what the process leaves behind.
    pub is_sandboxed: bool,
}

/// What a process did.
#[derive(Debug)]
pub(crate) struct Ran {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub took: Duration,
}

impl Ran {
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
    let _watchdog = (!limits.is_sandboxed).then(|| Watchdog::over(&mut command));

    let started = Instant::now();
    let _context = runtime.enter();
    let mut child = tokio::process::Command::from(command).spawn()?;
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let (exit, ended) = runtime.block_on(async {
        let talk = talk(&mut child, input, &mut stdout, &mut stderr, limits);
        let ending = tokio::select! {
            biased;
            ending = talk => ending.unwrap_or((Exit::Flooded, Instant::now())),
            () = tokio::time::sleep(limits.timeout) => (Exit::TimedOut, Instant::now()),
            () = limits.stop.requested() => (Exit::TimedOut, Instant::now()),
        };
        match child.id() {
            Some(stand_in) if limits.is_sandboxed => Sandbox::end(stand_in),
            _ => _ = child.start_kill(),
        }
        _ = child.wait().await;
        ending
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

/// A shell that kills its process group once its input is closed, which even our own SIGKILL does.
struct Watchdog(std::process::Child);

impl Watchdog {
    /// Starts one, and puts `command` in its group.
    #[cfg(unix)]
    fn over(command: &mut Command) -> Option<Self> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -KILL 0"]);
        let shell = shell.stdin(Stdio::piped()).process_group(0).spawn().ok()?;
        command.process_group(shell.id().cast_signed());
        Some(Self(shell))
    }

    #[cfg(not(unix))]
    fn over(_command: &mut Command) -> Option<Self> {
        None
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.0.wait();
    }
}
