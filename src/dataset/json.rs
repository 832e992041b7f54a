//! Calls in JSON: one object, and the document that lists them.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::fields::Fields;
use crate::domain::Call;
use crate::error::{Error, Result, json_cause, quoted};
use crate::text::{MAX_LINE_BYTES, Source, Span};

pub type Projects = IndexMap<String, String, foldhash::fast::RandomState>;

/// Where the calls of a JSON document are.
#[derive(Debug)]
pub struct Document {
    pub projects: Option<Projects>,
    pub calls: Vec<Span>,
}

#[derive(serde::Deserialize)]
#[serde(expecting = "{\"calls\": [...]} or a list of calls")]
struct Outline<'a> {
    #[serde(alias = "Projects")]
    projects: Option<Projects>,
    #[serde(borrow, alias = "Calls")]
    calls: Vec<&'a RawValue>,
}

impl Document {
    pub fn split(source: &Source) -> Result<Self> {
        let text = source.text()?;
        let outline = match text.trim_start().chars().next() {
            None => Ok(Outline {
                projects: None,
                calls: Vec::new(),
            }),
            Some('[') => serde_json::from_str(&text).map(|calls| Outline {
                projects: None,
                calls,
            }),
            Some(_) => serde_json::from_str(&text),
        };
        let Outline { projects, calls } = outline.map_err(|cause| {
            let error = json_error(&cause).at(format!("{}:{}", source.name, cause.line()));
            match json_cause(&cause).as_str() {
                "missing field `calls`" => {
                    error.help("a file with one call on each line needs the extension .jsonl")
                }
                _ => error,
            }
        })?;
        let span = |call: &&RawValue| Span {
            start: (call.get().as_ptr().addr() - text.as_ptr().addr()) as u64,
            len: call.get().len() as u32,
        };
        Ok(Self {
            projects,
            calls: calls.iter().map(span).collect(),
        })
    }
}

pub fn json_error(cause: &serde_json::Error) -> Error {
    match cause.classify() {
        serde_json::error::Category::Eof => Error::input("the JSON ends too early")
            .help("the file may have been cut short, or a call may span lines"),
        serde_json::error::Category::Data => Error::input(format!(
            "{}, at column {}",
            json_cause(cause),
            cause.column()
        )),
        _ if json_cause(cause) == "trailing characters" => Error::input(format!(
            "not valid JSON at column {}: more follows the value",
            cause.column()
        ))
        .help("several objects need a .jsonl file with one on each line, ending in LF or CRLF"),
        _ => Error::input(format!(
            "not valid JSON at column {}: {}",
            cause.column(),
            json_cause(cause)
        )),
    }
}

/// Also appends the call's input to `printed_input`, as a state shows it.
pub fn parse_call<'a>(
    json: &'a str,
    projects: Option<&'a Projects>,
    printed_input: &mut String,
) -> Result<Call<'a>> {
    if json.len() > MAX_LINE_BYTES {
        return Err(Error::input("the call is over the limit of 16 MiB"));
    }
    if !json.trim_ascii_start().starts_with('{') {
        return Err(Error::input(format!(
            "expected a call, which is a JSON object, and found {}",
            quoted(json.trim())
        ))
        .help(
            "a .jsonl file has one call on each line, and a list of calls goes in a .json file",
        ));
    }
    let fields = Fields::of(json, printed_input)?;
    let given = |field: Option<&'a str>| field.filter(|&value| value != "null");
    let id = given(fields.id)
        .map(|id| name(id, "id"))
        .transpose()?
        .filter(|id| !id.is_empty());
    let optional = |field, name| given(field).map(|value| text(value, name)).transpose();
    let required = |field, name| optional(field, name)?.ok_or_else(|| missing(name));
    let read = || {
        let (project_key, project) = match (projects, optional(fields.project, "project")?) {
            (Some(projects), Some(key)) => {
                let unknown = || {
                    Error::input(format!("unknown project {}", quoted(&key)))
                        .suggest(&key, projects.keys())
                };
                let text = projects.get(&*key).ok_or_else(unknown)?;
                (Some(key), Some(text.into()))
            }
            (_, text) => (None, text),
        };
        Ok(Call {
            id: id.clone(),
            project_key,
            cwd: None,
            project,
            tool: required(fields.tool, "tool")?,
            input: fields.input.ok_or_else(|| missing("input"))?.into(),
            want: required(fields.want, "want")?.parse()?,
            task: optional(fields.task, "task")?,
            group: given(fields.group)
                .map(|group| name(group, "group"))
                .transpose()?,
            tags: given(fields.tags)
                .map(tags)
                .transpose()?
                .unwrap_or_default(),
        })
    };
    read().map_err(|error| in_call(id.as_deref(), error))
}

/// Names the call in its error.
pub fn in_call(id: Option<&str>, error: Error) -> Error {
    match id {
        Some(id) => error.within(format!("call {}", quoted(id))),
        None => error,
    }
}

pub fn missing(field: &str) -> Error {
    let error = Error::input(format!("`{field}` is missing"));
    match field {
        "want" => error.help("label it allow, ask or deny, or ? for not labelled yet"),
        _ => error.help("every call has `tool`, `input` and `want`"),
    }
}

/// The text that the valid JSON `value` holds.
#[inline(always)]
fn text<'a>(value: &'a str, field: &str) -> Result<Cow<'a, str>> {
    match value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(plain) if memchr::memchr(b'\\', plain.as_bytes()).is_none() => Ok(plain.into()),
        Some(_) => serde_json::from_str(value).map_err(|_| {
            Error::input(format!("`{field}` has half a surrogate pair"))
                .help("delete that \\u escape")
        }),
        None => Err(
            Error::input(format!("`{field}` must be text, and is {}", quoted(value)))
                .help("put it in double quotes, as in \"want\": \"ask|deny\""),
        ),
    }
}

/// An id or a group: text, or a number as it was written.
pub fn name<'a>(value: &'a str, field: &str) -> Result<Cow<'a, str>> {
    match value.bytes().next() {
        Some(b'0'..=b'9' | b'-') => Ok(value.into()),
        Some(b'"') => text(value, field),
        _ => Err(Error::input(format!("`{field}` must be text or a number"))),
    }
}

fn tags(value: &str) -> Result<Vec<Cow<'_, str>>> {
    let tags = match serde_json::from_str::<Vec<&RawValue>>(value) {
        Ok(list) => list
            .into_iter()
            .map(|tag| text(tag.get(), "tags"))
            .collect(),
        Err(_) => text(value, "tags").map(|joined| {
            split_tags(&joined)
                .map(|tag| tag.to_owned().into())
                .collect()
        }),
    };
    tags.map_err(|_| Error::input("`tags` must be a list of texts"))
}

pub fn split_tags(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|tag| !tag.is_empty())
}
