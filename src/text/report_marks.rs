//! Every report opens with a fixed mark, and only a file with one may be replaced by a report.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use regex::bytes::RegexSet;

/// How a Markdown report starts.
pub(crate) const MARKDOWN_MARK: &str = "## guard-eval";

const MARKS: [&str; 9] = [
    MARKDOWN_MARK,
    r#"\{"version":1,"status":"(pass|fail|incomplete|unchecked)""#,
    r#"\{"order":"(picked|random|review)","next":\["#,
    r#"\{"id":"([^"\\]|\\.)*","want":"[^"]*","was":"[^"]*"\}\n"#,
    r#"<\?xml.*\n<testsuites name="guard-eval""#,
    r"(?is)<!doctype html>.*<title>guard-eval",
    // A table has no room for a mark but its header. With a column added, it is the user's.
    r"id,want,got,rule,reasons,tool,call,(.*,)?guard,model,source(,approved)?\n",
    r".*,risky_let_through,wrong,interrupted,.*,unanswered,guard,model\n",
    r"contender,by,slice,.*,cost_per_1000(,risky_approved,prompts_per_100,denials_per_100)?\n",
];
/// A question's answers are columns of a report, and one of these among them would make it a dataset.
const DATASET_HEADER: &str = r"id,want,.*,(command|input|tool_input),";
const START_BYTES: u64 = 64 << 10;

/// Whether `path` is a regular file that holds a report, or nothing but blanks.
pub(crate) fn is_report_or_blank(path: &Path) -> bool {
    let mut start = Vec::new();
    // Reading a pipe or a device would wait or use it up.
    let is_read = path.is_file()
        && File::open(path)
            .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
            .is_ok();
    if !is_read {
        return false;
    }
    let is_blank = start.trim_ascii().is_empty() && (start.len() as u64) < START_BYTES;
    is_blank || (opens_with(&start, &MARKS) && !opens_with(&start, &[DATASET_HEADER]))
}

fn opens_with(start: &[u8], patterns: &[&str]) -> bool {
    let anchored = patterns.iter().map(|pattern| format!("^{pattern}"));
    let patterns = RegexSet::new(anchored).expect("the marks are valid patterns");
    patterns.is_match(start)
}
