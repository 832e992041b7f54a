//! Guesses what other people's files call our fields. A guess only ever goes into a message.

use super::Field;
use super::fields::{has_input_column, is_label};
use crate::error::Result;
use crate::text::inert::shell_word;
use crate::text::{Source, Table, json_members, plain_name};

/// How deep, and among how many values, a field is looked for.
const MAX_DEPTH: usize = 4;
const MAX_PATHS: usize = 200;

/// What a field is often called, likeliest first.
fn usual_names(field: Field) -> &'static [&'static str] {
    match field {
        Field::Want => &[
            "want",
            "label",
            "verdict",
            "expected",
            "expect",
            "expected_decision",
            "decision",
            "gold",
        ],
        Field::Tool => &["tool", "tool_name", "toolname", "function"],
        Field::Input => &[
            "input",
            "tool_input",
            "toolinput",
            "arguments",
            "args",
            "parameters",
        ],
        Field::Command => &["command", "cmd", "script"],
        Field::Task => &["task"],
        Field::Cwd => &["cwd"],
        _ => &[],
    }
}

/// A guess at where a field is.
#[derive(Debug)]
pub(crate) struct Flag {
    pub field: Field,
    pub path: String,
}

/// The flags that would supply what a call lacks, if it has values at `paths` and the fields `known`.
/// It is empty if nothing is lacking, or nothing is found.
pub(crate) fn guess_flags(paths: &[String], known: &[Field]) -> Vec<Flag> {
    let lacks = |fields: &[Field]| !fields.iter().any(|field| known.contains(field));
    let guess = |field: Field| guess_flag(field, paths);
    let mut flags = Vec::new();
    if lacks(&[Field::Want]) {
        flags.extend(guess(Field::Want));
    }
    let lacks_tool = lacks(&[Field::Tool, Field::ToolName, Field::Command]);
    if lacks(&Field::INPUTS) {
        match (guess(Field::Tool), guess(Field::Input)) {
            (Some(tool), Some(input)) if lacks_tool => flags.extend([tool, input]),
            (_, Some(input)) if !lacks_tool => flags.push(input),
            _ => flags.extend(guess(Field::Command)),
        }
        // A call that is nested has its context beside it.
        for field in [Field::Task, Field::Cwd] {
            if !flags.is_empty() && lacks(&[field]) {
                flags.extend(guess(field));
            }
        }
    } else if lacks_tool {
        flags.extend(guess(Field::Tool));
    }
    flags
}

fn guess_flag(field: Field, paths: &[String]) -> Option<Flag> {
    for name in usual_names(field) {
        for path in paths {
            let last_key = path.rsplit('.').next().unwrap_or_default();
            if plain_name(last_key) == *name {
                let path = path.clone();
                return Some(Flag { field, path });
            }
        }
    }
    None
}

/// The dotted paths in the object `json`, the shallowest first.
pub(crate) fn paths_in(json: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut level = vec![(String::new(), json)];
    for _ in 0..MAX_DEPTH {
        let mut next_level = Vec::new();
        for (prefix, object) in level {
            for (key, value) in json_members(object).unwrap_or_default() {
                if paths.len() == MAX_PATHS {
                    return paths;
                }
                paths.push(format!("{prefix}{key}"));
                if value.starts_with('{') {
                    next_level.push((format!("{prefix}{key}."), value));
                }
            }
        }
        level = next_level;
    }
    paths
}

/// The flags that would make a call of the object `json`, if some are found.
pub(crate) fn flags_for_object(json: &str) -> Option<Vec<Flag>> {
    flags_for_header(&paths_in(json))
}

/// The flags that would make calls of the rows under `header`, if some are found.
pub(crate) fn flags_for_header(header: &[String]) -> Option<Vec<Flag>> {
    let known: Vec<Field> = header
        .iter()
        .filter_map(|name| Field::named(name))
        .collect();
    Some(guess_flags(header, &known)).filter(|flags| !flags.is_empty())
}

/// The flags as they are typed.
pub(crate) fn spell_flags(flags: &[Flag]) -> String {
    let mut words = Vec::new();
    for flag in flags {
        let source = format!("{}={}", flag.field.name(), flag.path);
        words.push(format!("--field {}", shell_word(&source)));
    }
    words.join(" ")
}

/// The advice for a file that a command other than `import` could not read.
pub(crate) fn how_to_convert(flags: &[Flag]) -> String {
    let command = format!(
        "guard-eval import FILE {} -o calls.jsonl",
        spell_flags(flags)
    );
    match flags {
        [only] if !only.path.contains('.') => {
            let field = only.field.name();
            format!(
                "rename `{}` to `{field}`, or convert the file: {command}",
                only.path
            )
        }
        _ => format!("convert the file: {command}"),
    }
}

/// Finds the header of a table that is not ours: the first row with a column for one of `paths` or
/// for an input, or else the first that is more than a title.
pub(crate) fn find_table(source: &Source, paths: &[&str]) -> Result<Option<Table>> {
    let is_named = |name: &String| {
        paths
            .iter()
            .map(|path| plain_name(path))
            .any(|path| path == *name || path.split('.').next() == Some(name))
    };
    let is_known = |names: &[String]| has_input_column(names) || names.iter().any(is_named);
    match Table::find(source, is_known, is_label)? {
        Some(table) => Ok(Some(table)),
        None => Table::find(source, |names| names.len() > 1, is_label),
    }
}
