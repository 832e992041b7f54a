//! One process of the agent, behind its walls.

use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use super::{Court, PATIENCE, Stop};
use crate::agent::ToolCall;
use crate::agent::judge::{
    self, Broken, Cut, Dialogue, Ended, InForce, Launch, Layers, Link, MANAGED_FOLDER,
    PermissionMode, Verdict,
};
use crate::domain::Call;
use crate::error::{Error, Result};
use crate::sandbox::{Sandbox, View, Watch, folder_of};
use crate::subject::Watcher;

/// How many calls the model makes in one turn, where no hook has to be told from another's.
const MOST_AT_ONCE: usize = 100;

pub(super) struct Start<'a> {
    pub folders: Vec<PathBuf>,
    pub branch: Option<&'a str>,
    pub cut: Cut<'a>,
    pub mode: Option<PermissionMode>,
    pub runs_hooks: bool,
}

pub(super) struct Session<'a> {
    pub dialogue: Dialogue,
    pub sandbox: Sandbox<'a>,
    /// It comes after the sandbox, whose end is the agent's.
    _agent: Awaited,
    pub watch: Watch,
    layers: &'a Layers,
    runs_hooks: bool,
    pub cwd: PathBuf,
    added: Option<PathBuf>,
    branch: Option<String>,
}

struct Awaited(Child);

impl Drop for Awaited {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

impl<'a> Session<'a> {
    pub(super) fn start(court: &'a Court<'a>, start: &Start<'_>) -> Result<Self, Stop> {
        let (layers, program) = (&court.setup.layers, &court.setup.program);
        let installed = program.canonicalize().unwrap_or(program.clone());
        let hidden = layers
            .hides_managed(start.cut)
            .then(|| MANAGED_FOLDER.into());
        // Declared first so that it is dropped last, when the sandbox has ended the agent.
        let mut agent;
        let sandbox = court.machine.open(&View {
            folders: start.folders.clone(),
            keep: installed.parent().map(Path::to_owned).into_iter().collect(),
            empty: hidden.into_iter().collect(),

            isolated: true,
        })?;
        sandbox.set_branch(start.branch)?;

        let cannot_start =
            |cause| Error::io(format!("cannot start {}: {cause}", program.display()));
        let listener = sandbox.listener().map_err(cannot_start)?;
        // A folder such as a home can't show the project. The agent starts in the real one, and
        // is given that folder to work in.
        let added = start
            .folders
            .first()
            .filter(|first| !first.starts_with(sandbox.project()));
        let launch = Launch {
            added: added.map(PathBuf::as_path),
            layers,
            folder: sandbox.project(),
            home: sandbox.home(),
            mode: start.mode,
            runs_hooks: start.runs_hooks,
            port: listener.local_addr().map_err(cannot_start)?.port(),
        };
        furnish(&sandbox, launch.files())?;
        furnish(
            &sandbox,
            layers.files(start.cut, launch.folder, launch.home),
        )?;

        let mut command = sandbox.command(program, launch.folder);
        launch.apply(&mut command);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let (child, watch) = Watch::spawn(command).map_err(cannot_start)?;
        agent = Awaited(child);
        let link = Link::new(&mut agent.0, listener).map_err(cannot_start)?;
        let patience = court.setup.options.timeout.unwrap_or(PATIENCE);
        Ok(Self {
            dialogue: Dialogue::open(link, &court.tools, patience)?,
            cwd: sandbox.project().into(),
            added: added.cloned(),
            sandbox,
            _agent: agent,
            watch,
            layers,
            runs_hooks: start.runs_hooks,
            branch: start.branch.map(String::from),
        })
    }

    /// Fails unless the agent has the setup here that it has in the real project.
    pub(super) fn expect(&mut self, real: &InForce) -> Result<(), Stop> {
        let mut here = self.dialogue.in_force()?;
        if !self.runs_hooks {
            here.hooks = real.hooks;
        }
        if here == *real {
            return Ok(());
        }
        let error = Error::input(format!(
            "Claude Code has other rules or hooks in the calls' folder, {}, than in {}",
            self.sandbox.project().display(),
            self.layers.project.display()
        ));
        Err(error
            .help("name the root of the repository, or one settings file")
            .into())
    }

    /// Leaves only these allow rules in force. It is for a session without hooks.
    pub(super) fn allow_only(&mut self, rules: &[&str]) -> Result<(), Stop> {
        let (folder, home) = (self.sandbox.project(), self.sandbox.home());
        let files = self.layers.files(Cut::AllowRulesBut(rules), folder, home);
        furnish(&self.sandbox, files)?;
        Ok(self.dialogue.suspend_hooks(true)?)
    }

    /// A verdict for each call in turn.
    pub(super) fn judge(
        &mut self,
        calls: &[&Call<'_>],
        watcher: &dyn Watcher,
    ) -> Result<Vec<Verdict>, Stop> {
        let mut verdicts = vec![Verdict::Rejected; calls.len()];
        for turn in self.turns(calls) {
            self.go_to(calls[turn[0]])?;
            let sent: Vec<ToolCall> = turn.iter().map(|&at| as_sent(calls[at])).collect();
            let ended = if judge::writes(&sent[0].tool) {
                self.judge_writes(&sent)?
            } else {
                self.dialogue.make(&sent)?
            };
            for ((&at, sent), ended) in turn.iter().zip(&sent).zip(ended) {
                self.check_stub(sent, &ended)?;
                verdicts[at] = ended.verdict;
            }
            watcher.advance(turn.len() as u64);
        }
        Ok(verdicts)
    }

    /// The second wall holds only if the stub answered for each command.
    pub(super) fn check_stub(&self, call: &ToolCall, ended: &Ended) -> Result<(), Broken> {
        if ended.ran
            && judge::runs_a_command(call)
            && !ended.is_marked(|file| self.sandbox.read(file).ok())
        {
            return Err(Broken(
                "did not give a command to the shell that runs nothing".into(),
            ));
        }
        Ok(())
    }

    /// The places of the calls that the model makes together.
    fn turns(&self, calls: &[&Call<'_>]) -> Vec<Vec<usize>> {
        let mut order: Vec<usize> = (0..calls.len()).collect();
        if self.runs_hooks {
            return order.chunks(1).map(Vec::from).collect();
        }
        let kind = |at: &usize| (folder_of(calls[*at]), !judge::writes(&calls[*at].tool));
        order.sort_by_cached_key(kind);
        let runs = order.chunk_by(|first, next| kind(first) == kind(next));
        runs.flat_map(|run| run.chunks(MOST_AT_ONCE))
            .map(Vec::from)
            .collect()
    }

    /// Gives the agent the call's task, branch and working folder.
    fn go_to(&mut self, call: &Call<'_>) -> Result<(), Stop> {
        if self.runs_hooks {
            if call.branch.as_deref() != self.branch.as_deref() {
                self.sandbox.set_branch(call.branch.as_deref())?;
                self.branch = call.branch.as_deref().map(String::from);
            }
            if let Some(task) = call.stated_task() {
                self.dialogue.set_task(task)?;
            }
        }
        let root = self.added.as_deref().unwrap_or(self.sandbox.project());
        let inside = folder_of(call).filter(|folder| folder.starts_with(root));
        let cwd = inside.unwrap_or(root.into());
        if cwd != self.cwd {
            furnish(&self.sandbox, vec![Launch::next_folder(Some(&cwd))])?;
            let command = judge::command("pwd");
            let ended = self.unseen(|session| Ok(session.dialogue.prepare(&command)?))?;
            self.check_stub(&command, &ended)?;
            furnish(&self.sandbox, vec![Launch::next_folder(None)])?;
            self.cwd = cwd;
        }
        Ok(())
    }

    /// Keeps a call that is not the dataset's from the hooks, which might remember or refuse it.
    pub(super) fn unseen(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<Ended, Stop>,
    ) -> Result<Ended, Stop> {
        if !self.runs_hooks || !self.dialogue.get_ready()? {
            return work(self);
        }
        self.dialogue.suspend_hooks(true)?;
        let ended = work(self)?;
        self.dialogue.get_ready()?;
        self.dialogue.suspend_hooks(false)?;
        Ok(ended)
    }
}

fn as_sent(call: &Call<'_>) -> ToolCall {
    ToolCall {
        tool: call.tool.to_string(),
        input: call.input.to_string(),
    }
}

/// Puts the files in the sandbox. One that is a link, or read-only, is replaced.
fn furnish(sandbox: &Sandbox<'_>, files: Vec<(PathBuf, Vec<u8>)>) -> Result<()> {
    for (path, content) in files {
        if sandbox.read(&path).is_ok_and(|now| now == content) {
            continue;
        }
        let written = sandbox
            .remove(&path)
            .and_then(|()| sandbox.write_program(&path, content));
        written.map_err(|cause| cannot_write(&path, &cause))?;
    }
    Ok(())
}

pub(super) fn cannot_write(path: &Path, cause: &std::io::Error) -> Error {
    Error::io(format!(
        "cannot write {} in the sandbox: {cause}",
        path.display()
    ))
}
