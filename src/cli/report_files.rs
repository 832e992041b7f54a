//! An earlier report must not outlive a run that failed, or it would stand for a pass.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::text;

const REPORT_FLAGS: [&str; 6] = [
    "--json",
    "--markdown",
    "--junit",
    "--html",
    "--csv",
    "--sweep-csv",
];

/// The reports that are there now, at the paths where a command line would write its own.
/// The words are searched, not parsed, because a command line with a mistake in it needs this too.
pub(crate) fn named_in(arguments: &[OsString]) -> Vec<PathBuf> {
    let mut words = Vec::new();
    for word in arguments {
        match word.to_str().and_then(|word| word.split_once('=')) {
            Some((flag, value)) if flag.starts_with("--") => {
                words.extend([flag, value].map(Path::new));
            }
            _ => words.push(Path::new(word)),
        }
    }
    let mut outputs = Vec::new();
    let mut others = Vec::new();
    let mut is_hooks_word = false;
    for (previous, &word) in words.iter().zip(&words[1..]) {
        is_hooks_word |= *previous == "--";
        if !is_hooks_word && REPORT_FLAGS.iter().any(|flag| previous == flag) {
            outputs.push(word.to_owned());
        } else {
            others.push(word);
        }
    }
    outputs.retain(|path| {
        // Through such a name, a shell may be appending to a file that holds other runs' reports.
        let is_stream = path == "-" || path.starts_with("/dev") || path.starts_with("/proc");
        !is_stream
            && text::is_report_or_blank(path)
            && !others.iter().any(|input| text::is_same(input, path))
    });
    outputs
}

pub(crate) fn remove(reports: &[PathBuf]) {
    for path in reports {
        _ = path.canonicalize().and_then(std::fs::remove_file);
    }
}
