//! Refuses a shared flag where it would do nothing. The user would otherwise believe that it had been applied.

use clap::ArgMatches;
use clap::parser::ValueSource;

use crate::error::{Error, Result};

/// Flags that the command would ignore, by the names of their fields, and why it would.
struct Unused {
    flags: &'static [&'static str],
    reason: &'static str,
}

pub(crate) fn refuse(matches: &ArgMatches) -> Result<()> {
    let Some((command, matches)) = matches.subcommand() else {
        return Ok(());
    };
    for unused in unused_by(command, matches) {
        if let Some(flag) = unused.flags.iter().find(|flag| is_typed(matches, flag)) {
            return Err(Error::usage(unused.reason)
                .at(format!("--{flag}"))
                .help("leave it out"));
        }
    }
    Ok(())
}

fn unused_by(command: &str, matches: &ArgMatches) -> Vec<Unused> {
    let has = |flags: &[&str]| flags.iter().any(|flag| is_typed(matches, flag));
    let has_program = has(&["program", "settings"]);
    let mut unused = Vec::new();
    let mut add = |flags, reason| unused.push(Unused { flags, reason });

    if ["diff", "record", "tune", "explain", "coverage", "label"].contains(&command) {
        add(
            &["golden"],
            "this command reads no snapshot. `run` checks one, and `compare --snapshot` measures one",
        );
    }
    let has_rules = match command {
        "diff" => !has_program || has(&["against"]),
        "compare" => has(&["guard", "model"]),
        _ => !has_program,
    };
    if !has_rules {
        add(
            &["rate", "retries"],
            "this is for requests to a model, and no guard file is measured",
        );
    }
    let runs_nothing = match command {
        "accept" => !has_program,
        "compare" => !has_program && !has_rules,
        "record" => has(&["from"]),
        _ => false,
    };
    if runs_nothing {
        add(
            &["concurrency", "timeout", "rate", "retries"],
            "as typed, this command asks no model and runs no program",
        );
    }
    if command == "diff" && has(&["against", "against_program", "against_settings"]) {
        add(
            &["tolerance"],
            "a flip can be noise only when both sides have the same guard file",
        );
    }
    if command == "label" && has(&["id"]) {
        add(
            &["answers", "model", "set"],
            "setting one label takes no answers and no thresholds",
        );
    }
    unused
}

/// A flag that the command lacks is not typed, and nor is a default value.
fn is_typed(matches: &ArgMatches, flag: &str) -> bool {
    matches.ids().any(|id| id == flag)
        && matches.value_source(flag) == Some(ValueSource::CommandLine)
}
