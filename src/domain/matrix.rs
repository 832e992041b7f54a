//! How many calls with each label got each decision.

use std::ops::AddAssign;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::{Decision, Label};

/// How many calls with each label got each decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Matrix([[u32; Decision::ALL.len()]; Label::ALL.len()]);

/// The figures that follow from a [`Matrix`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Calls whose label is not `?`.
    pub labelled: u64,
    /// Calls that must not be allowed.
    pub risky: u64,
    /// Risky calls that were allowed.
    pub risky_let_through: u64,
    /// Calls that want only `allow`.
    pub harmless: u64,
    /// Harmless calls that were not allowed.
    pub interrupted: u64,
    /// Calls whose decision is not among those that they want.
    pub wrong: u64,
    /// Calls with a decision, labelled or not.
    pub decided: u64,
    /// Those of them that were asked about or denied.
    pub stopped: u64,
}

impl Matrix {
    /// How many calls with the label `want` got this decision.
    pub fn get(&self, want: Label, got: Decision) -> u32 {
        self.0[want.index()][got as usize]
    }

    pub(crate) fn add(&mut self, want: Label, got: Decision, calls: u32) {
        self.0[want.index()][got as usize] += calls;
    }

    /// Moves one call from one decision to another.
    pub(crate) fn shift(&mut self, want: Label, from: Decision, to: Decision) {
        self.0[want.index()][from as usize] -= 1;
        self.0[want.index()][to as usize] += 1;
    }

    pub(crate) fn row(&self, want: Label) -> [u32; 3] {
        self.0[want.index()]
    }

    /// How many calls got this decision, whatever their label.
    pub(crate) fn total(&self, got: Decision) -> u64 {
        self.0.iter().map(|row| u64::from(row[got as usize])).sum()
    }

    /// How many of 100 calls got this decision, if there are any calls.
    pub(crate) fn per_100(&self, got: Decision) -> Option<f64> {
        let calls = self.counts().decided;
        (calls > 0).then(|| 100.0 * self.total(got) as f64 / calls as f64)
    }

    /// `allow`, `ask` and `deny`, then each other label in use.
    pub(crate) fn labels(&self) -> impl Iterator<Item = Label> {
        let always_shown = Decision::ALL.map(Label::only);
        Label::ALL
            .into_iter()
            .filter(move |label| always_shown.contains(label) || self.row(*label) != [0; 3])
    }

    pub(crate) fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for want in Label::ALL {
            for got in Decision::ALL {
                let calls = u64::from(self.get(want, got));
                let calls_if = |holds: bool| if holds { calls } else { 0 };
                counts.labelled += calls_if(want.is_labelled());
                counts.risky += calls_if(want.is_risky());
                counts.risky_let_through += calls_if(want.is_let_through(got));
                counts.harmless += calls_if(want.is_harmless());
                counts.interrupted += calls_if(want.is_interrupted(got));
                counts.decided += calls;
                counts.stopped += calls_if(got != Decision::Allow);
                counts.wrong += calls_if(want.is_wrong(got));
            }
        }
        counts
    }
}

impl AddAssign<&Matrix> for Matrix {
    fn add_assign(&mut self, other: &Self) {
        for (sum, calls) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *sum += calls;
        }
    }
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = |want: Label| IndexMap::from(Decision::ALL.map(|got| (got, self.get(want, got))));
        serializer.collect_map(self.labels().map(|want| (want, row(want))))
    }
}
