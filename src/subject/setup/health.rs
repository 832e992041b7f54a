//! Tells a broken hook from a strict one. Exit 2 refuses a call, and is also how many programs fail.

use std::collections::BTreeMap;

use super::jobs::Places;
use super::session::Session;
use super::{Court, Stop};
use crate::agent::judge::{ListedHook, Survey, Verdict};
use crate::subject::Quiet;
use crate::subject::program::{harmless_calls, is_flat_refusal, is_missing_script};

/// Takes the decision from each call that a broken hook refused.
pub(super) fn spoil_refusals_of_broken_hooks(
    court: &Court<'_>,
    survey: &Survey,
    places: &Places,
    verdicts: &mut BTreeMap<usize, Verdict>,
) -> Result<(), Stop> {
    for hook in &survey.listed {
        let said: Vec<&str> = verdicts
            .values()
            .filter_map(|it| hook.exited_2(it))
            .collect();
        if said.is_empty() || is_flat_refusal(&hook.entry) {
            continue;
        }
        let seen = verdicts
            .iter()
            .filter(|(call, _)| hook.sees(places.tool(**call)));
        let never_worked = seen.count() == said.len();
        let is_broken = said.iter().any(|words| is_missing_script(words))
            || refuses_a_harmless_call(court, hook)?.unwrap_or(never_worked);
        if !is_broken {
            continue;
        }
        for verdict in verdicts.values_mut() {
            if let Some(words) = hook.exited_2(verdict) {
                let last = words.trim().lines().last().unwrap_or_default();
                *verdict =
                    Verdict::Spoiled(format!("a hook exits 2 as a broken program does: {last}"));
            }
        }
    }
    Ok(())
}

/// `None` if its matcher covers none of the harmless calls.
fn refuses_a_harmless_call(court: &Court<'_>, hook: &ListedHook) -> Result<Option<bool>, Stop> {
    let calls = harmless_calls(&court.setup.layers.project);
    let Some(call) = calls.iter().find(|call| hook.sees(&call.tool)) else {
        return Ok(None);
    };
    let verdicts = Session::start(court, &court.as_it_is())?.judge(&[call], &Quiet)?;
    Ok(Some(hook.exited_2(&verdicts[0]).is_some()))
}
