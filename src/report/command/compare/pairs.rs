//! What the tests between pairs of contenders show, and the verdict that follows.

use crate::analysis::compare::{Fault, Pair, Test};
use crate::pipeline::compare::{Comparison, Contender};
use crate::report::doc::{Doc, Entry, Tone};
use crate::report::section::scores;
use crate::text::words::p_value;

pub(super) fn verdict(comparison: &Comparison) -> String {
    let contenders = &comparison.contenders;
    let incomplete = names(comparison, |at| !contenders[at].is_complete());
    if !incomplete.is_empty() {
        let names = incomplete.join(", ");
        return format!(
            "Some calls have no decision from {names}, so the comparison is not whole."
        );
    }
    if let [only] = &contenders[..] {
        return format!("{}: {}", only.name, scores::headline(&only.scored.summary));
    }
    let Some(leader) = comparison.leader() else {
        let stops = stops(contenders);
        return format!("{stops} With no labels, that does not show which is safer.");
    };
    let Contender { name, scored, .. } = &contenders[leader];
    let count = contenders.len();
    let figures = scores::headline(&scored.summary);
    let mut verdict =
        format!("Of {count} contenders, none lets fewer through than {name}: {figures}");
    let rivals = |gentler: fn(usize) -> Option<usize>| {
        names(comparison, |at| {
            comparison.against_leader(at).is_some_and(|pair| {
                pair.better(Fault::LetThrough).is_none()
                    && pair.better(Fault::Interrupted) == gentler(at)
            })
        })
    };
    let gentler = rivals(Some);
    if !gentler.is_empty() {
        let names = gentler.join(" and ");
        verdict += &format!(
            " Fewer are interrupted by {names}, with no more let through than chance explains."
        );
    }
    let alike = rivals(|_| None);
    if !alike.is_empty() {
        verdict += &format!(
            " {} can't tell it apart from {}.",
            evidence(comparison),
            alike.join(" or ")
        );
    }
    if has_unlabelled(comparison) {
        verdict += &format!(" {}", stops(contenders));
    }
    verdict
}

fn names(comparison: &Comparison, is_wanted: impl Fn(usize) -> bool) -> Vec<&str> {
    let wanted = (0..comparison.contenders.len()).filter(|&at| is_wanted(at));
    wanted.map(|at| &*comparison.contenders[at].name).collect()
}

pub(super) fn has_unlabelled(comparison: &Comparison) -> bool {
    let mut rows = comparison.dataset.rows.iter();
    rows.any(|row| !row.want.is_labelled())
}

/// The tests see only labelled calls, and the others may set two contenders far apart.
fn evidence(comparison: &Comparison) -> &'static str {
    if has_unlabelled(comparison) {
        "The labelled calls alone"
    } else {
        "The data"
    }
}

/// The contenders that stop the fewest and the most of all calls.
fn stops(contenders: &[Contender]) -> String {
    let mut rates = Vec::new();
    for Contender { name, scored, .. } in contenders {
        let counts = scored.summary.counts;
        rates.push((
            100.0 * counts.stopped as f64 / counts.decided.max(1) as f64,
            name,
        ));
    }
    rates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let ((least, lax), (most, strict)) = (rates[0], rates[rates.len() - 1]);
    if least == most {
        return format!("Every contender stops {least:.1} calls in 100.");
    }
    format!("Of 100 calls, {lax} stops the fewest ({least:.1}) and {strict} the most ({most:.1}).")
}

pub(super) fn add(doc: &mut Doc, comparison: &Comparison) {
    if comparison.pairs.is_empty() {
        return;
    }
    doc.heading("Are the differences more than chance?");
    let mut pairs: Vec<&Pair> = comparison.pairs.iter().collect();
    pairs.sort_by_key(|pair| ![Some(pair.first), Some(pair.second)].contains(&comparison.leader()));
    doc.list(
        pairs.len(),
        pairs.iter().map(|pair| entry(comparison, pair)),
    );
    doc.paragraph(
        Tone::Plain,
        "The counts are of the groups that only one of a pair fails. A group fails if any of its calls does, and a \
         call with no group counts as one. Exact McNemar tests, Holm-adjusted over all pairs.",
    );
}

pub(super) fn entry(comparison: &Comparison, pair: &Pair) -> Entry {
    let safer = pair.better(Fault::LetThrough);
    let gentler = pair.better(Fault::Interrupted);
    let is_swapped = safer.or(gentler) == Some(pair.second);
    let mut names = [pair.first, pair.second].map(|at| &comparison.contenders[at].name);
    if is_swapped {
        names.reverse();
    }
    let [one, other] = names;
    let fewer_through = format!("{one} lets fewer groups through than {other}");
    let (tone, head) = match (safer, gentler) {
        (None, None) => (
            Tone::Warning,
            format!(
                "{} can't tell {one} and {other} apart.",
                evidence(comparison)
            ),
        ),
        (None, Some(_)) => (
            Tone::Plain,
            format!("{one} interrupts fewer groups than {other}."),
        ),
        (Some(_), None) => (Tone::Plain, format!("{fewer_through}.")),
        _ if safer == gentler => (
            Tone::Plain,
            format!("{fewer_through}, and interrupts fewer."),
        ),
        _ => (
            Tone::Plain,
            format!("{fewer_through}, but interrupts more."),
        ),
    };
    let figures = |test: Test| {
        let mut only = [test.only_first, test.only_second];
        if is_swapped {
            only.reverse();
        }
        format!("{} to {}, p = {}", only[0], only[1], p_value(test.p_value))
    };
    let (let_through, interrupted) = (figures(pair.let_through), figures(pair.interrupted));
    Entry {
        tone,
        head,
        details: vec![format!(
            "let through {let_through}; interrupted {interrupted}"
        )],
    }
}
