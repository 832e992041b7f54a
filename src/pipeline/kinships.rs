//! Reads which of a dataset's calls belong together.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::analysis::families::merge_families;
use crate::analysis::trials::Kinship;
use crate::error::Result;
use crate::subject::rules::Answers;

pub(crate) fn kinships(answers: &Answers) -> Result<Vec<Kinship>> {
    let calls = answers.dataset.indices().into_par_iter();
    let mut kinships: Vec<Kinship> = calls
        .map(|call| kinship(answers, call))
        .collect::<Result<_>>()?;
    merge_families(&mut kinships);
    Ok(kinships)
}

fn kinship(answers: &Answers, index: usize) -> Result<Kinship> {
    let row = &answers.dataset.rows[index];
    let call = answers.dataset.call(index)?;
    let state = answers.digest(index)[0];
    // The seeds keep a group and a task with the same text apart.
    let family = match (&call.group, call.stated_task()) {
        (Some(group), _) => xxh3_64_with_seed(group.as_bytes(), 1),
        (None, Some(task)) => xxh3_64_with_seed(task.as_bytes(), 2),
        (None, None) => state,
    };
    Ok(Kinship {
        family,
        ..Kinship::of(row, state)
    })
}
