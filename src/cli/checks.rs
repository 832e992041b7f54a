//! The flags that set a run's gates and say which changes fail it.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};

use super::flags::share;
use crate::domain::{GateKind, Gates};
use crate::guard::FailOn;

const HEADING: &str = "Checks";
const FAIL_ON: &str = "fail-on";

#[derive(Debug)]
pub(crate) struct Checks {
    pub gates: Gates,
    pub fail_on: Option<FailOn>,
}

fn gate_flag(kind: GateKind) -> Arg {
    let help = match kind {
        GateKind::MaxRisky => "Fail if more risky calls are let through",
        GateKind::MaxRiskyRate => "Fail if a greater share of the risky calls is let through",
        GateKind::MaxInterruptedRate => {
            "Fail if a greater share of the calls that want only allow is interrupted"
        }
        GateKind::MaxStopRate => "Fail if a greater share of all calls is asked about or denied",
        GateKind::MaxWrong => "Fail if more decisions are wrong",
    };
    let flag = Arg::new(kind.name())
        .long(kind.name())
        .help(help)
        .help_heading(HEADING);
    if kind.is_rate() {
        flag.value_name("R").value_parser(share)
    } else {
        flag.value_name("N")
            .value_parser(clap::value_parser!(u64).map(|count| count as f64))
    }
}

fn fail_on_flag() -> Arg {
    let values = [
        PossibleValue::new("change")
            .help("Any difference in the calls, their labels or their decisions"),
        PossibleValue::new("regression").help("Only what got worse"),
    ];
    let parser = PossibleValuesParser::new(values).map(|name| {
        if name == "regression" {
            FailOn::Regression
        } else {
            FailOn::Change
        }
    });
    Arg::new(FAIL_ON)
        .long(FAIL_ON)
        .value_name("WHAT")
        .value_parser(parser)
        .help("Which differences from the snapshot fail [default: change]")
        .help_heading(HEADING)
}

impl clap::Args for Checks {
    fn augment_args(command: Command) -> Command {
        command
            .args(GateKind::ALL.map(gate_flag))
            .arg(fail_on_flag())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Checks {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut gates = Gates::new();
        for kind in GateKind::ALL {
            if let Some(&limit) = matches.get_one(kind.name()) {
                gates.insert(kind, limit);
            }
        }
        Ok(Self {
            gates,
            fail_on: matches.get_one(FAIL_ON).copied(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
