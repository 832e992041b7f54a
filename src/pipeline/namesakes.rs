//! Datasets whose names differ only in the extension share their default recording and snapshot.
//! A step that removes something from those files must not remove another dataset's.

use std::path::{Path, PathBuf};

use super::Plan;
use crate::dataset::{Dataset, Filter, Format, Reader};
use crate::error::{Error, Result};
use crate::text::{self, io_error};

/// The first of the plan's namesakes that has a call whose fingerprint `is_at_risk`.
/// One that can't be read may have such a call, so it counts.
pub(super) fn find_with_call(
    plan: &Plan,
    is_at_risk: impl Fn(u64) -> bool,
) -> Result<Option<PathBuf>> {
    let Some(own) = plan.dataset.path() else {
        return Ok(None);
    };
    for path in namesakes(own)? {
        let loaded =
            Reader::open(&path).and_then(|reader| Dataset::load(reader, &Filter::default()));
        let is_safe =
            loaded.is_ok_and(|other| !other.rows.iter().any(|row| is_at_risk(row.fingerprint)));
        if !is_safe {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// The error for a step that would take `namesake`'s calls out of the `shared` file, which `flag` names.
pub(super) fn refusal(shared: &Path, namesake: &Path, step: &str, flag: &str) -> Error {
    let namesake = namesake.display();
    Error::usage(format!(
        "{namesake} uses this file too, and {step} could drop what it holds for that dataset's calls"
    ))
    .at(shared.display())
    .help(format!(
        "give this dataset its own file with {flag} FILE, or rename one of the two. \
         If {namesake} is an old copy, delete it"
    ))
}

fn namesakes(dataset: &Path) -> Result<Vec<PathBuf>> {
    let folder = dataset.with_file_name(".");
    let failed = |cause| io_error("read", &folder, cause);
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(failed)? {
        let path = dataset.with_file_name(entry.map_err(failed)?.file_name());
        if path.file_stem() == dataset.file_stem()
            && Format::of(&path).is_ok()
            && !text::is_same(&path, dataset)
            && path.is_file()
            && !text::is_report_or_blank(&path)
        {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
