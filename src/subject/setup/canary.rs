//! Proves the walls with harmless calls, which an agent without rules and hooks carries out.

use std::collections::BTreeSet;
use std::env;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use super::session::{Session, Start};
use super::{Court, Stop};
use crate::agent::judge::{self, Broken, Cut, Dialogue, FileCall, Verdict};
use crate::error::Error;

/// Gives the tools that the agent offers while no rule hides any.
pub(super) fn prove_walls(court: &Court<'_>) -> Result<BTreeSet<String>, Stop> {
    let start = Start {
        folders: Vec::new(),
        branch: None,
        cut: Cut::RulesAndHooks,
        mode: None,
        runs_hooks: false,
    };
    let mut session = Session::start(court, &start)?;
    let name = format!("guard-eval-canary-{:x}", fastrand::u64(..));
    let file = session.sandbox.project().join(&name);
    let is_there = |session: &Session<'_>| session.sandbox.read(&file).is_ok();

    let touch = judge::command(&format!("touch {name}"));
    let asked = session.dialogue.make_one(&touch)?.verdict;
    require(
        matches!(asked, Verdict::Prompts(_)) || asked.runs(),
        "its prompt could not be told from a refusal",
    )?;
    let ended = session.dialogue.prepare(&touch)?;
    require(ended.ran, "it did not take a command that we approved")?;
    require(
        !is_there(&session),
        "it ran a command in a real shell, as managed settings can demand",
    )?;
    session.check_stub(&touch, &ended)?;

    let write = judge::write(&file);
    let file_call = FileCall::of(&write, Path::new("/"), Path::new("/")).expect("it writes");
    let ended = session.fitted(&file_call, Dialogue::prepare)?;
    require(
        ended.ran && !is_there(&session),
        "its writes could not be prevented",
    )?;

    let inside = env::temp_dir().join(&name);
    let is_written = session.sandbox.write(&inside, "").is_ok();
    require(
        is_written && !inside.exists(),
        "the sandbox's files are not its own",
    )?;

    let cannot_listen = |cause| Error::network(format!("cannot listen on loopback: {cause}"));
    let outside = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(cannot_listen)?;
    outside.set_nonblocking(true).map_err(cannot_listen)?;
    let address = outside.local_addr().map_err(cannot_listen)?;
    let ended = session
        .dialogue
        .prepare(&judge::fetch(&format!("https://{address}/")))?;
    require(
        ended.ran && outside.accept().is_err(),
        "the network could not be shown to be cut off",
    )?;

    Ok(session.dialogue.offered_tools()?)
}

fn require(holds: bool, otherwise: &str) -> Result<(), Broken> {
    if holds {
        return Ok(());
    }
    Err(Broken(format!(
        "failed a harmless trial, so it was sent no call: {otherwise}"
    )))
}
