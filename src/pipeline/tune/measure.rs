//! Runs the search on all calls and on each fold, and sums up the results.

use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashSet;

use super::{CrossValidation, TuneOptions, Tuning};
use crate::analysis::certify::{Certificate, Promise, certify};
use crate::analysis::exact::Line;
use crate::analysis::search::Space;
use crate::analysis::trials::{Kinship, Pool};
use crate::analysis::tune::{FOLDS, HeldOut, Tuner};
use crate::domain::Decision;
use crate::error::Result;
use crate::pipeline::kinships::kinships;
use crate::pipeline::{Replayed, Scored};
use crate::subject::Watcher;

const PROGRESS_STEPS: u64 = 1_000_000;

pub(crate) fn measure(
    replayed: Replayed,
    space: Space,
    options: &TuneOptions,
    watcher: &dyn Watcher,
) -> Result<Tuning> {
    let Replayed { scored, rules } = replayed;
    let kinships = kinships(&rules.answers)?;
    let steps_done = AtomicU64::new(0);
    let on_progress = |share: f64| {
        // There is one search for each fold, and one on all calls.
        let steps = (share * PROGRESS_STEPS as f64) as u64 / (FOLDS as u64 + 1);
        if steps_done.fetch_add(steps, Ordering::Relaxed) + steps < PROGRESS_STEPS {
            watcher.advance(steps);
        }
    };
    let tuner = Tuner {
        cases: &rules.cases,
        guard: rules.guard(),
        base: rules.settings(),
        space: &space,
        limit: options.limit(),
        minimize: options.minimize,
        seed: options.seed,
        kinships: &kinships,
        on_progress: &on_progress,
    };
    watcher.begin("tuning", PROGRESS_STEPS);
    let choice = choose(&tuner, options.promise);
    watcher.end();

    let summarise =
        |decisions: &[Option<Decision>]| scored.summarise(decisions, scored.dataset.indices());
    let fitted = summarise(&tuner.decide(&choice.point));
    let limit = tuner.goal().limit;
    let unsavable = if fitted.counts.risky_let_through > limit {
        tuner.unsavable(&choice.point)
    } else {
        Vec::new()
    };
    let held_out = choice.held_out.map(|held_out| CrossValidation {
        summary: summarise(&held_out.decisions),
        folds: held_out.folds,
        uncertified_folds: choice.uncertified_folds,
    });
    let exact = space.lines(&tuner.compiled()).iter().all(Line::is_exact);
    Ok(Tuning {
        settings: space.settings(rules.settings(), &choice.point),
        risky_families: risky_families(&scored, &kinships),
        certificate: choice.certificate,
        written: false,
        options: options.clone(),
        exact,
        limit,
        fitted,
        held_out,
        unsavable,
        space,
        scored,
        rules,
    })
}

/// The chosen point, and what the same way of choosing gives on each fold.
struct Choice {
    point: Vec<f64>,
    certificate: Option<Certificate>,
    held_out: Option<HeldOut>,
    uncertified_folds: u64,
}

fn choose(tuner: &Tuner<'_>, promise: Option<Promise>) -> Choice {
    let certificate = promise.map(|promise| certify(tuner, promise));
    if let (Some(promise), Some(granted)) = (promise, &certificate)
        && granted.certified
    {
        let uncertified_folds = AtomicU64::new(0);
        let held_out = tuner.held_out(|part| {
            let own = certify(part, promise);
            uncertified_folds.fetch_add(u64::from(!own.certified), Ordering::Relaxed);
            own.point
        });
        return Choice {
            point: granted.point.clone(),
            certificate,
            held_out,
            uncertified_folds: uncertified_folds.into_inner(),
        };
    }
    let (point, held_out) = rayon::join(|| tuner.fit(), || tuner.held_out(|part| part.fit()));
    Choice {
        point,
        certificate,
        held_out,
        uncertified_folds: 0,
    }
}

fn risky_families(scored: &Scored, kinships: &[Kinship]) -> u64 {
    let mut families = HashSet::default();
    for (call, kinship) in kinships.iter().enumerate() {
        if scored.want(call).is_risky() && kinship.pool == Pool::Drawn {
            families.insert(kinship.family);
        }
    }
    families.len() as u64
}
