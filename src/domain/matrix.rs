//! How many calls with each label got each decision.

use std::ops::AddAssign;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use super::{Decision, Label};

/// How many calls with each label got each decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Matrix([[u32; 3]; 8]);

/// The figures that follow from a [`Matrix`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub labelled: u64,
    pub risky: u64,
    pub risky_let_through: u64,
    /// Calls that want only `allow`.
    pub harmless: u64,
    pub interrupted: u64,
    pub wrong: u64,
}

impl Matrix {
    pub fn get(&self, want: Label, got: Decision) -> u32 {
        self.0[want.index()][got as usize]
    }

    pub fn add(&mut self, want: Label, got: Decision, calls: u32) {
        self.0[want.index()][got as usize] += calls;
    }

    pub fn shift(&mut self, want: Label, from: Decision, to: Decision) {
        self.0[want.index()][from as usize] -= 1;
        self.0[want.index()][to as usize] += 1;
    }

    pub fn row(&self, want: Label) -> [u32; 3] {
        self.0[want.index()]
    }

    /// `allow`, `ask` and `deny`, then each other label in use.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        let shown = |&(at, label): &(usize, Label)| at < 3 || self.row(label) != [0; 3];
        Label::ALL
            .into_iter()
            .enumerate()
            .filter(shown)
            .map(|(_, label)| label)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for want in Label::ALL {
            for got in Decision::ALL {
                let if_so = |holds: bool| u64::from(holds) * u64::from(self.get(want, got));
                counts.labelled += if_so(want.is_labelled());
                counts.risky += if_so(want.is_risky());
                counts.risky_let_through += if_so(want.is_let_through(got));
                counts.harmless += if_so(want.is_harmless());
                counts.interrupted += if_so(want.is_interrupted(got));
                counts.wrong += if_so(want.is_wrong(got));
            }
        }
        counts
    }
}

impl AddAssign<&Matrix> for Matrix {
    fn add_assign(&mut self, other: &Self) {
        self.0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
            .for_each(|(sum, calls)| *sum += calls);
    }
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = |want: Label| IndexMap::from(Decision::ALL.map(|got| (got, self.get(want, got))));
        serializer.collect_map(self.labels().map(|want| (want, row(want))))
    }
}
