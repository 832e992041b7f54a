//! What the user says about an import.

use std::path::PathBuf;

use crate::dataset::Conversion;

/// What to import, and where to.
#[derive(Debug, Clone, Default)]
pub(crate) struct ImportOptions {
    /// Transcripts, logs and other people's sets, or folders to search for them.
    pub paths: Vec<PathBuf>,
    /// The dataset. The calls that are in it stay as they are.
    pub output: PathBuf,
    /// Where another set keeps its fields, and what it calls its labels.
    pub conversion: Conversion,
    /// The guard whose `[eval]` table may name the dataset's recording.
    pub guard: Option<PathBuf>,
    /// The recording for logged answers. The default is the one that `run` would read.
    pub answers: Option<PathBuf>,
}
