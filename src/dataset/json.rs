//! Calls in JSON: one object, and the document that lists them.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;

use crate::domain::Call;
use crate::error::{Error, Result, json_cause, quoted};
use crate::files::{MAX_LINE_BYTES, Source, Span};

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
            None => Ok(Outline { projects: None, calls: Vec::new() }),
            Some('[') => serde_json::from_str(&text).map(|calls| Outline { projects: None, calls }),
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
        Ok(Self { projects, calls: calls.iter().map(span).collect() })
    }
}

pub fn json_error(cause: &serde_json::Error) -> Error {
    match cause.classify() {
        serde_json::error::Category::Eof => Error::new("the JSON ends too early")
            .help("the file may have been cut short, or a call may span lines"),
        serde_json::error::Category::Data => {
            Error::new(format!("{}, at column {}", json_cause(cause), cause.column()))
        }
        _ if json_cause(cause) == "trailing characters" => {
            Error::new(format!("not valid JSON at column {}: more follows the value", cause.column()))
                .help("several objects need a .jsonl file with one on each line, ending in LF or CRLF")
        }
        _ => Error::new(format!("not valid JSON at column {}: {}", cause.column(), json_cause(cause))),
    }
}

/// The aliases are how PowerShell and .NET spell fields.
#[derive(serde::Deserialize)]
struct Fields<'a> {
    #[serde(borrow, alias = "Id", alias = "ID")]
    id: Option<&'a RawValue>,
    #[serde(borrow, alias = "Project")]
    project: Option<Text<'a>>,
    #[serde(borrow, alias = "Task")]
    task: Option<Text<'a>>,
    #[serde(borrow, alias = "Tool")]
    tool: Option<Text<'a>>,
    #[serde(borrow, default, alias = "Input", deserialize_with = "even_if_null")]
    input: Option<&'a RawValue>,
    #[serde(borrow, alias = "Want")]
    want: Option<Text<'a>>,
    #[serde(borrow, alias = "Tags")]
    tags: Option<&'a RawValue>,
    #[serde(borrow, alias = "Group")]
    group: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

pub fn parse_call<'a>(json: &'a str, projects: Option<&'a Projects>) -> Result<Call<'a>> {
    if json.len() > MAX_LINE_BYTES {
        return Err(Error::new("the call is over the limit of 16 MiB"));
    }
    if !json.trim_ascii_start().starts_with('{') {
        return Err(Error::new(format!(
            "expected a call, which is a JSON object, and found {}",
            quoted(json.trim())
        ))
        .help("a .jsonl file has one call on each line, and a list of calls goes in a .json file"));
    }
    let fields: Fields<'a> = serde_json::from_str(json).map_err(|cause| match json_error(&cause) {
        error if cause.is_data() => {
            error.help("give `project`, `task`, `tool` and `want` once each, as text: \"ask|deny\"")
        }
        error => error,
    })?;
    let id = fields.id.map(|id| name(id, "id")).transpose()?;
    let read = || {
        let mut call = Call::new(
            fields.tool.ok_or_else(|| missing("tool"))?.0,
            fields.input.ok_or_else(|| missing("input"))?.get(),
        );
        call.want = fields.want.ok_or_else(|| missing("want"))?.0.parse()?;
        call.task = fields.task.map(|task| task.0);
        call.group = fields.group.map(|group| name(group, "group")).transpose()?;
        call.tags = fields.tags.map(tags).transpose()?.unwrap_or_default();
        call.project = fields.project.map(|project| project.0);
        if let (Some(projects), Some(key)) = (projects, &call.project) {
            let unknown =
                || Error::new(format!("unknown project {}", quoted(key))).suggest(key, projects.keys());
            let text = projects.get(&**key).ok_or_else(unknown)?;
            call.project_key = call.project.replace(text.into());
        }
        Ok(call)
    };
    with_id(read(), id)
}

/// Gives a call its id, or names the id in the call's error.
pub fn with_id<'a>(call: Result<Call<'a>>, id: Option<Cow<'a, str>>) -> Result<Call<'a>> {
    match (call, id.filter(|id| !id.is_empty())) {
        (Ok(call), id) => Ok(Call { id, ..call }),
        (Err(mut error), id) => {
            id.iter()
                .for_each(|id| error.problems[0].message.insert_str(0, &format!("call {}: ", quoted(id))));
            Err(error)
        }
    }
}

pub fn missing(field: &str) -> Error {
    let error = Error::new(format!("`{field}` is missing"));
    match field {
        "want" => error.help("label it allow, ask or deny, or ? for not labelled yet"),
        _ => error.help("every call has `tool`, `input` and `want`"),
    }
}

/// An id or a group: text, or a number as it was written.
pub fn name<'a>(value: &'a RawValue, field: &str) -> Result<Cow<'a, str>> {
    if value.get().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return Ok(value.get().into());
    }
    let text = serde_json::from_str::<Text<'a>>(value.get());
    text.map(|text| text.0).map_err(|_| Error::new(format!("`{field}` must be text or a number")))
}

fn tags(value: &RawValue) -> Result<Vec<Cow<'_, str>>> {
    let list = serde_json::from_str::<Vec<Text<'_>>>(value.get())
        .map(|list| list.into_iter().map(|tag| tag.0).collect());
    let joined = |text: String| split_tags(&text).map(|tag| tag.to_owned().into()).collect();
    list.or_else(|_| serde_json::from_str(value.get()).map(joined))
        .map_err(|_| Error::new("`tags` must be a list of texts"))
}

pub fn split_tags(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|tag| !tag.is_empty())
}

/// A string that is borrowed unless it has escapes. Serde borrows a `Cow` only as a direct field.
#[derive(Debug, serde::Serialize)]
pub struct Text<'a>(pub Cow<'a, str>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl<'de> Visitor<'de> for TextVisitor {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text")
            }

            fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
                Ok(Text(text.into()))
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(Text(text.to_owned().into()))
            }
        }
        deserializer.deserialize_str(TextVisitor)
    }
}
