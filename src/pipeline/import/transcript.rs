//! The prompts and tool calls in one Claude Code transcript. The format is unstable, so rows that
//! don't fit are counted and skipped.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::error::Result;
use crate::text::Source;

const NOT_PROMPTS: [&str; 5] = [
    "<local-command-",
    "<task-notification>",
    "<system-reminder>",
    "<bash-",
    "[Request interrupted",
];
const REFUSAL: &str = "The user doesn't want to proceed";

#[derive(Debug, Default)]
pub struct Transcript {
    pub items: Vec<Item>,
    /// The ids of the calls that the developer refused.
    pub refused: Vec<String>,
    pub unreadable_rows: usize,
    /// Rows with no prompt, call or result, such as progress.
    pub other_rows: usize,
}

#[derive(Debug)]
pub struct Item {
    pub session: Option<String>,
    /// In ISO 8601, so that text order is time order.
    pub time: Option<String>,
    pub cwd: Option<String>,
    pub kind: ItemKind,
}

#[derive(Debug)]
pub enum ItemKind {
    Prompt(String),
    Call {
        id: Option<String>,
        tool: String,
        input: String,
        by_subagent: bool,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    r#type: String,
    session_id: Option<String>,
    timestamp: Option<String>,
    cwd: Option<String>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_sidechain: Option<bool>,
    origin: Option<serde_json::Value>,
    tool_denial_kind: Option<String>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    attachment: Option<&'a RawValue>,
}

/// A message, an attachment or a block of content.
#[derive(Default, Deserialize)]
struct Part<'a> {
    r#type: Option<String>,
    text: Option<String>,
    id: Option<String>,
    name: Option<String>,
    tool_use_id: Option<String>,
    is_error: Option<bool>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(borrow)]
    prompt: Option<&'a RawValue>,
}

impl Part<'_> {
    fn is(&self, kind: &str) -> bool {
        self.r#type.as_deref() == Some(kind)
    }
}

/// Content is a list of blocks, or a string that stands for one text block.
fn blocks(content: Option<&RawValue>) -> serde_json::Result<Vec<Part<'_>>> {
    match content.map_or("[]", RawValue::get) {
        text if text.starts_with('"') => Ok(vec![Part {
            text: Some(serde_json::from_str(text)?),
            ..Part::default()
        }]),
        list => serde_json::from_str(list),
    }
}

impl Transcript {
    pub fn read(source: &Source) -> Result<Self> {
        let mut whole = Self::default();
        source.fold_lines(
            |part: &mut Self, _, line| {
                part.unreadable_rows += usize::from(!line.is_ok_and(|text| part.add(text).is_ok()))
            },
            |part| {
                whole.items.extend(part.items);
                whole.refused.extend(part.refused);
                whole.unreadable_rows += part.unreadable_rows;
                whole.other_rows += part.other_rows;
            },
        )?;
        Ok(whole)
    }

    fn add(&mut self, line: &str) -> serde_json::Result<()> {
        let row: Row<'_> = serde_json::from_str(line)?;
        let Some(body) = row
            .message
            .or(row.attachment)
            .filter(|_| ["user", "assistant", "attachment"].contains(&&*row.r#type))
        else {
            self.other_rows += 1;
            return Ok(());
        };
        let body: Part<'_> = serde_json::from_str(body.get())?;
        let content = blocks(match &*row.r#type {
            "attachment" => body.prompt.filter(|_| body.is("queued_command")),
            _ => body.content,
        })?;
        let mut kinds = Vec::new();
        if row.r#type == "assistant" {
            for block in content.into_iter().filter(|block| block.is("tool_use")) {
                let (tool, input) = block
                    .name
                    .zip(block.input)
                    .ok_or_else(|| serde::de::Error::missing_field("input"))?;
                kinds.push(ItemKind::Call {
                    id: block.id,
                    tool,
                    input: input.get().into(),
                    by_subagent: row.is_sidechain == Some(true),
                });
            }
        } else if content.iter().any(|block| block.is("tool_result")) {
            let refused = content.into_iter().filter(|block| row.refuses(block));
            self.refused
                .extend(refused.filter_map(|block| block.tool_use_id));
            return Ok(());
        } else if row.is_from_developer() {
            kinds.extend(prompt(&content).map(ItemKind::Prompt));
        }
        self.other_rows += usize::from(kinds.is_empty());
        let item = |kind| Item {
            session: row.session_id.clone(),
            time: row.timestamp.clone(),
            cwd: row.cwd.clone(),
            kind,
        };
        self.items.extend(kinds.into_iter().map(item));
        Ok(())
    }
}

impl Row<'_> {
    fn is_from_developer(&self) -> bool {
        let origin = self.origin.as_ref().and_then(|origin| origin.get("kind"));
        ![self.is_meta, self.is_compact_summary, self.is_sidechain].contains(&Some(true))
            && origin.is_none_or(|kind| kind == "human")
    }

    fn refuses(&self, result: &Part<'_>) -> bool {
        let says_so = || {
            blocks(result.content).is_ok_and(|said| {
                said.iter()
                    .flat_map(|block| &block.text)
                    .any(|text| text.starts_with(REFUSAL))
            })
        };
        self.tool_denial_kind.as_deref() == Some("user-rejected")
            || (result.is_error == Some(true) && says_so())
    }
}

fn prompt(content: &[Part<'_>]) -> Option<String> {
    let is_typed = |text: &&str| {
        !NOT_PROMPTS
            .iter()
            .any(|start| text.trim_start().starts_with(start))
    };
    let text = content
        .iter()
        .filter_map(|block| block.text.as_deref())
        .filter(is_typed)
        .collect::<Vec<_>>()
        .join("\n");
    let tagged = |tag: &str| {
        Some(
            text.split_once(&format!("<{tag}>"))?
                .1
                .split_once(&format!("</{tag}>"))?
                .0
                .trim(),
        )
    };
    match tagged("command-name").filter(|_| text.trim_start().starts_with("<command-")) {
        Some(name) => Some(
            format!(
                "/{} {}",
                name.trim_start_matches('/'),
                tagged("command-args").unwrap_or_default()
            )
            .trim_end()
            .into(),
        ),
        None => Some(text).filter(|text| !text.trim().is_empty()),
    }
}
