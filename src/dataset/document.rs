//! A JSON document that lists calls. serde_json finds them, and then only their places are kept.

use serde_json::value::RawValue;

use super::fields::Projects;
use crate::error::{Error, Result, json_cause};
use crate::text::{Source, Span, json_error, json_member, json_members, offset_in};

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub projects: Option<Projects>,
    pub calls: Vec<Span>,
    /// Where one more call would go: after the last, or else after the list's `[`.
    pub calls_end: u64,
    /// The same for one more of `projects`.
    pub projects_end: u64,
}

/// What the list of calls may be called.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListName {
    Calls,
    /// Also any other name, if the document has only one list of objects.
    Any,
}

impl Document {
    pub(crate) fn read(source: &Source, list_name: ListName) -> Result<Self> {
        let text = source.text()?;
        let mut document = Self::default();
        let syntax_error = |cause: serde_json::Error| {
            json_error(&cause).at(format!("{}:{}", source.name, cause.line()))
        };
        let place = |part: &str| source.place(offset_in(&text, part) as u64);

        let list = match text.trim_ascii_start().bytes().next() {
            None => return Ok(document),
            Some(b'[') => &*text,
            Some(_) => {
                let members = json_members(&text).map_err(syntax_error)?;
                let named =
                    |name| json_member(&members, name).map_err(|error| error.at(&source.name));
                if let Some(table) = named("projects")? {
                    let projects = parse_projects(table).map_err(|error| error.at(place(table)))?;
                    document.projects = projects;
                    document.projects_end = content_end(&text, table);
                }
                let list = match named("calls")? {
                    Some(list) => list,
                    None => {
                        other_list(&members, list_name).map_err(|error| error.at(&source.name))?
                    }
                };
                if !list.starts_with('[') {
                    return Err(Error::input("`calls` must be a list").at(place(list)));
                }
                list
            }
        };
        let calls: Vec<&RawValue> = serde_json::from_str(list).map_err(syntax_error)?;
        for call in calls {
            document.calls.push(Span {
                start: offset_in(&text, call.get()) as u64,
                len: call.get().len() as u32,
            });
        }
        document.calls_end = content_end(&text, list);
        Ok(document)
    }
}

fn parse_projects(table: &str) -> Result<Option<Projects>> {
    serde_json::from_str(table).map_err(|cause| {
        let cause = json_cause(&cause);
        Error::input(format!("`projects` must give a text for each key: {cause}"))
    })
}

fn other_list<'a>(members: &[(String, &'a str)], list_name: ListName) -> Result<&'a str> {
    let holds_objects = |json: &str| {
        let items = json.strip_prefix('[').unwrap_or_default();
        items.trim_ascii_start().starts_with('{')
    };
    let lists: Vec<_> = members
        .iter()
        .filter(|(_, value)| holds_objects(value))
        .collect();
    let error = Error::input("the document has no list called `calls`");
    match lists[..] {
        [(_, only)] if list_name == ListName::Any => Ok(only),
        [] => Err(error.help("a file with one call on each line needs the extension .jsonl")),
        [_] => Err(error.help("rename the list, or convert the file with `guard-eval import`")),
        _ => Err(error.help("give that name to the list that holds the calls")),
    }
}

/// The offset in `text` after the last item of `container`, a list or an object in it.
fn content_end(text: &str, container: &str) -> u64 {
    let closed = container.trim_ascii_end();
    let content = closed[..closed.len() - 1].trim_ascii_end();
    (offset_in(text, container) + content.len()) as u64
}
