//! A dataset's calls in the order in which they are to be labelled.

use super::Sample;
use crate::analysis::queue::{self, Candidate, Likeness};
use crate::analysis::spread::margins;
use crate::analysis::summary::equal_calls::labelled_differently;
use crate::analysis::trials::Kinship;
use crate::dataset::{Dataset, REFUSED_TAG, Row};
use crate::error::{Error, Result};
use crate::guard::eval::Standing;
use crate::pipeline::{Plan, Replayed, kinships, replay};

/// Which calls come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    /// The unlabelled calls that are most worth a label.
    Picked,
    /// Any call, by lot, for a sample that a bound can rest on.
    Random { seed: u64 },
    /// The labels that are likeliest to be mistakes.
    Review,
}

#[derive(Debug)]
pub(crate) struct Queue {
    pub order: Order,
    pub replayed: Replayed,
    /// A random order holds the labelled calls too, since a picked one joins the sample in its turn.
    pub(super) calls: Vec<usize>,
    /// In a review, the sets of equal calls whose labels differ.
    pub unequal_labels: Vec<Vec<usize>>,
    /// In a random order, what ties each call to others.
    kinships: Vec<Kinship>,
}

impl Queue {
    /// Reads the dataset and whatever answers are recorded.
    pub(crate) fn load(mut plan: Plan, order: Order) -> Result<Self> {
        if matches!(order, Order::Random { .. }) && plan.inputs.filter.is_active() {
            return Err(Error::usage("a random sample is drawn from all calls")
                .help("leave out --tool, --tag and --sample, or --random"));
        }
        plan.inputs.offline = true;
        let replayed = replay(plan)?;
        let dataset = &replayed.scored.dataset;
        let mut unequal_labels = Vec::new();
        let mut kinships = Vec::new();
        let calls = match order {
            Order::Picked => queue::most_worth_a_label(&candidates(&replayed)?),
            Order::Random { seed } => {
                kinships = kinships::kinships(&replayed.rules.answers)?;
                queue::at_random(dataset.indices().map(|call| dataset.id(call)), seed)
            }
            Order::Review => {
                unequal_labels = labelled_differently(&dataset.rows);
                queue::for_review(&candidates(&replayed)?, &unequal_labels)
            }
        };
        Ok(Self {
            order,
            replayed,
            calls,
            unequal_labels,
            kinships,
        })
    }

    pub(crate) fn dataset(&self) -> &Dataset {
        &self.replayed.scored.dataset
    }

    /// The calls that would be shown, in order.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = usize> {
        self.calls
            .iter()
            .copied()
            .filter(|&call| self.is_shown(call))
    }

    pub(super) fn is_shown(&self, call: usize) -> bool {
        self.order == Order::Review || !self.dataset().rows[call].want.is_labelled()
    }

    /// How many calls lack an answer: labelled ones in a review, and else unlabelled ones.
    pub(crate) fn unanswered(&self) -> usize {
        let scored = &self.replayed.scored;
        let is_review = self.order == Order::Review;
        let calls = self.dataset().indices();
        calls
            .filter(|&call| scored.want(call).is_labelled() == is_review)
            .filter(|&call| scored.got(call).is_none())
            .count()
    }

    /// How far the labels in the file are from a certificate, when a sample is being drawn.
    pub(crate) fn sample(&self) -> Option<Sample> {
        self.sample_with(&self.dataset().rows)
    }

    /// The same for the labels and tags in `rows`.
    pub(super) fn sample_with(&self, rows: &[Row]) -> Option<Sample> {
        if !matches!(self.order, Order::Random { .. }) {
            return None;
        }
        Sample::of(&self.replayed.scored, &self.kinships, rows)
    }
}

fn candidates(replayed: &Replayed) -> Result<Vec<Candidate>> {
    let Replayed { scored, rules } = replayed;
    let mut texts = Vec::new();
    scored.dataset.observe(
        |batch: &mut Vec<(Likeness, bool)>, call, _| {
            batch.push((Likeness::of(call), call.has_tag(REFUSED_TAG)));
        },
        |batch| texts.extend(batch),
    )?;
    let margins = margins(&rules.cases, &rules.compiled());
    let mut candidates = Vec::with_capacity(texts.len());
    for (call, (likeness, refused)) in texts.into_iter().enumerate() {
        // Where no one answer can change the decision, the answers are as sure as they can be.
        let widest = (rules.cases.standing(call) == Standing::Judged).then_some(1.0);
        candidates.push(Candidate {
            want: scored.want(call),
            got: scored.got(call),
            margin: margins[call].or(widest),
            refused,
            likeness,
        });
    }
    Ok(candidates)
}
