//! The main job: get an outcome for each call, and check the gates and the snapshot.

use super::{Loaded, Plan, Scored, Status};
use crate::analysis::gates::{self, Gate, GateStatus};
use crate::analysis::questions::{QuestionRecord, by_question};
use crate::analysis::slices::{By, Slice};
use crate::analysis::spread::fragile;
use crate::analysis::stops::Stops;
use crate::analysis::summary::wordings::Wordings;
use crate::analysis::summary::{Summary, equal_calls};
use crate::analysis::sweep::Swept;
use crate::domain::{Gates, Label, Outcome};
use crate::error::{Error, Result};
use crate::guard::eval::{Cases, Cause};
use crate::guard::{FailOn, Sweep, SweepSpec};
use crate::model::AskOptions;
use crate::snapshot::{Change, Comparison, Differences, Snapshot, TermChange};
use crate::subject::Watcher;
use crate::subject::rules::RuleOutcomes;

/// What to check and to work out, beyond the matrix.
#[derive(Debug, Clone, Default)]
pub struct RunOptions {
    /// The thresholds to try. With none, the guard's `[sweep]` is used.
    pub sweep: Vec<SweepSpec>,
    /// Limits to keep. Each replaces the one of its kind under `[eval]`.
    pub gates: Gates,
    /// Which differences from the snapshot fail. With this set, the snapshot must exist.
    pub fail_on: Option<FailOn>,
    /// What to slice the figures by.
    pub by: Vec<By>,
    /// Also say what each question alone stops, interrupts and nearly catches.
    pub by_question: bool,
    /// How to ask for missing answers.
    pub ask: AskOptions,
}

/// The result of [`run`].
#[derive(Debug)]
pub struct Run {
    /// Whether the checks hold.
    pub status: Status,
    /// Each gate that was set.
    pub gates: Vec<Gate>,
    /// The slices that were asked for, with the worst of each kind first.
    pub slices: Vec<Slice>,
    pub(crate) scored: Scored,
    pub(crate) snapshot: Option<Comparison>,
    /// Sets of equal calls for which no decision would be right.
    pub(crate) contradictions: Vec<Vec<usize>>,
    pub(crate) wordings: Option<Wordings>,
    pub(crate) stops: Stops,
    /// Only rules have these.
    pub(crate) thresholds: Option<Thresholds>,
}

/// One call of a [`Run`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallResult<'a> {
    /// The id from the dataset, or the one derived from the call.
    pub id: &'a str,
    /// The decisions that would be right.
    pub want: Label,
    /// What the guard made of it, unless its answer is missing or the program is broken.
    pub outcome: Option<Outcome<'a>>,
}

/// What only rules can tell: how the decisions depend on thresholds and answers.
#[derive(Debug)]
pub(crate) struct Thresholds {
    pub sweep: Sweep,
    pub swept: Swept,
    /// Risky calls that a small shift in one answer would let through.
    pub fragile: Vec<usize>,
    /// Risky calls that the matcher keeps from the guard.
    pub not_matched: Vec<usize>,
    /// It is empty unless it was asked for.
    pub questions: Vec<QuestionRecord>,
}

impl Run {
    /// The matrix, its counts and the bounds.
    pub fn summary(&self) -> &Summary {
        &self.scored.summary
    }

    /// Each call's result, in the dataset's order.
    pub fn calls(&self) -> Vec<CallResult<'_>> {
        let scored = &self.scored;
        scored
            .outcomes
            .map(scored.dataset.indices(), |call, outcome| CallResult {
                id: scored.dataset.id(call),
                want: scored.want(call),
                outcome,
            })
    }

    /// The differences from the snapshot, if there is one.
    pub(crate) fn changes(&self) -> &[Change] {
        self.snapshot
            .as_ref()
            .map_or(&[], |snapshot| &snapshot.differences.changes)
    }
}

/// Measures the plan's guard, asking for missing answers unless it is offline, and makes the checks.
pub fn run(mut plan: Plan, options: &RunOptions, watcher: &dyn Watcher) -> Result<Run> {
    // Whatever can be refused is refused before an answer is paid for.
    let sweep = checked_sweep(&mut plan, options)?;
    let snapshot = open_snapshot(&plan)?;
    let entries = snapshot.as_ref().map(Snapshot::entries).transpose()?;
    // Against no calls, every call counts as added, and a laxer decision would pass for no regression.
    if let (Some([]), Some(path)) = (entries.as_deref(), &plan.snapshot) {
        return Err(Error::input("the snapshot has no calls")
            .at(path.display())
            .help("restore it from version control, or `accept` again"));
    }
    let fail_on = options.fail_on.or(plan.eval.fail_on);
    if fail_on.is_some() && plan.snapshot.is_none() {
        return Err(Error::usage("--fail-on needs a snapshot").help("name one with --golden"));
    }
    // Asking to fail on changes is asking for a snapshot, so a missing one must not pass.
    let expects_snapshot = entries.is_some() || plan.names_snapshot() || fail_on.is_some();
    let mut limits = plan.eval.gates.clone();
    limits.extend(&options.gates);
    let mut loaded = Loaded::unchecked(plan)?;
    let labels = loaded.dataset.label_counts();
    gates::validate(&limits, &labels)?;
    if expects_snapshot || !limits.is_empty() {
        loaded.refuse_relative_paths()?;
    }

    loaded.ask(options.ask, watcher)?;
    let scored = loaded.score(watcher)?;
    let gates = gates::check(
        &limits,
        &scored.summary.counts,
        &labels,
        scored.is_complete(),
    );
    let now = scored.conditions();
    // An older snapshot names no conditions, and that fails nothing.
    let stored = snapshot.as_ref().and_then(|file| file.conditions.as_ref());
    let stored = stored.unwrap_or(&now);
    let snapshot = scored
        .plan
        .snapshot
        .clone()
        .filter(|_| expects_snapshot)
        .map(|path| Comparison {
            path,
            exists: entries.is_some(),
            fail_on: fail_on.unwrap_or_default(),
            changed_terms: TermChange::between(&stored.checked, &now.checked),
            changed_circumstances: TermChange::between(&stored.noted, &now.noted),
            differences: match &entries {
                Some(entries) => Differences::between(entries, &scored.dataset, &scored.outcomes),
                None => Differences::default(),
            },
        });
    let rules = scored.outcomes.rules();
    let (mut contradictions, thresholds) = rayon::join(
        || match rules {
            Some(rules) if !rules.answers.may_have_equal_calls() => Vec::new(),
            _ => equal_calls::contradictions(&scored.dataset.rows),
        },
        || rules.map(|rules| thresholds(rules, sweep, options.by_question)),
    );
    // If all are decided rightly, then their `cwd` or `branch` tells them apart.
    let is_right = |call| {
        scored
            .got(call)
            .is_some_and(|got| scored.want(call).accepts(got))
    };
    contradictions.retain(|set| !set.iter().copied().all(is_right));
    Ok(Run {
        status: status(&scored, &gates, snapshot.as_ref()),
        thresholds: thresholds.transpose()?,
        slices: slices(&scored, &options.by)?,
        stops: scored.stops()?,
        contradictions,
        wordings: Wordings::of(&scored.dataset, scored.outcomes.decisions()),
        scored,
        gates,
        snapshot,
    })
}

/// The plan's snapshot, if it is there and this kind of guard made it.
pub(super) fn open_snapshot(plan: &Plan) -> Result<Option<Snapshot>> {
    let Some(path) = &plan.snapshot else {
        return Ok(None);
    };
    let snapshot = Snapshot::open_if_there(path)?;
    if let Some(snapshot) = &snapshot {
        snapshot.require_maker(plan.subject.kind())?;
    }
    Ok(snapshot)
}

/// Sweeping no calls costs nothing, and finds a sweep that the rules don't allow.
fn checked_sweep(plan: &mut Plan, options: &RunOptions) -> Result<Sweep> {
    let needs_rules = !options.sweep.is_empty() || options.by_question;
    if !needs_rules && plan.subject.rules().is_none() {
        return Ok(Sweep::default());
    }
    let sweep = plan.sweep_of(&options.sweep)?;
    let rules = plan.rules()?;
    if options.by_question && !rules.has_questions() {
        return Err(Error::usage("this guard has no questions").at("--by question"));
    }
    let no_calls = Cases::made_up(&rules.guard, Label::UNLABELLED, &[]);
    Swept::new(&no_calls, &rules.guard, &rules.settings, &sweep)?;
    Ok(sweep)
}

fn status(scored: &Scored, gates: &[Gate], snapshot: Option<&Comparison>) -> Status {
    if scored.is_complete() && gates.is_empty() && snapshot.is_none() {
        return Status::Unchecked;
    }
    let gates_hold = gates.iter().all(|gate| gate.status == GateStatus::Pass);
    Status::of(
        scored.is_complete(),
        gates_hold && snapshot.is_none_or(Comparison::holds),
    )
}

fn thresholds(rules: &RuleOutcomes, sweep: Sweep, with_questions: bool) -> Result<Thresholds> {
    let dataset = &rules.answers.dataset;
    let is_not_matched = |&call: &usize| {
        dataset.rows[call].want.is_risky() && rules.answers.bypass(call) == Some(Cause::NotMatched)
    };
    Ok(Thresholds {
        swept: Swept::new(&rules.cases, rules.guard(), rules.settings(), &sweep)?,
        fragile: fragile(&rules.cases, &rules.compiled(), &rules.spread),
        questions: if with_questions {
            by_question(&rules.cases, &rules.compiled())
        } else {
            Vec::new()
        },
        not_matched: dataset.indices().filter(is_not_matched).collect(),
        sweep,
    })
}

fn slices(scored: &Scored, kinds: &[By]) -> Result<Vec<Slice>> {
    let mut slices = Vec::new();
    for &by in kinds {
        let summarise =
            |calls: &[usize]| scored.summarise(scored.outcomes.decisions(), calls.iter().copied());
        slices.extend(scored.slicing(by)?.slices(summarise));
    }
    Ok(slices)
}
