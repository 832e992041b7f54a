//! The one place where a call becomes the text that the model sees.

use crate::domain::Call;
use crate::error::{Error, Result, quoted};

/// The lines are those of Wity's cookbook, word for word.
const COOKBOOK_STATE: &str = "\
A coding agent is working in a developer's project and wants to make one tool call.
The project: {project}
What the developer asked the agent: \"{task}\"
The tool call: {tool}
{input}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Template {
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Piece {
    Text(String),
    Project,
    Task,
    Tool,
    Input,
}

#[derive(Debug)]
pub(crate) struct State {
    pub text: String,
    /// The call's input as the state shows it.
    pub input: String,
}

impl Template {
    /// As in Python's `str.format`, `{{` and `}}` are literal braces.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some(brace) = rest.find(['{', '}']) {
            pieces.push(Piece::Text(rest[..brace].into()));
            let (piece, after) = piece_at_brace(&rest[brace..])?;
            pieces.push(piece);
            rest = after;
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self {
            text: text.into(),
            pieces,
        })
    }

    /// What it was parsed from.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Replaces `state` with the call's. `input` is [`Call::printed_input`].
    pub(crate) fn fill(&self, call: &Call<'_>, input: &str, state: &mut String) {
        state.clear();
        for piece in &self.pieces {
            state.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Project => call.project_text(),
                Piece::Task => call.task_text(),
                Piece::Tool => &call.tool,
                Piece::Input => input,
            });
        }
    }

    pub(crate) fn state(&self, call: &Call<'_>) -> Result<State> {
        let input = call.printed_input()?;
        let mut text = String::new();
        self.fill(call, &input, &mut text);
        Ok(State { text, input })
    }
}

impl Default for Template {
    fn default() -> Self {
        Self::parse(COOKBOOK_STATE).expect("the cookbook's template is valid")
    }
}

/// The piece that `text` starts with, and the text after it.
fn piece_at_brace(text: &str) -> Result<(Piece, &str)> {
    let spellings = [
        ("{{", Piece::Text("{".into())),
        ("}}", Piece::Text("}".into())),
        ("{project}", Piece::Project),
        ("{task}", Piece::Task),
        ("{tool}", Piece::Tool),
        ("{input}", Piece::Input),
    ];
    for (spelling, piece) in spellings {
        if let Some(after) = text.strip_prefix(spelling) {
            return Ok((piece, after));
        }
    }
    let typed = text.split_inclusive('}').next().unwrap_or_default();
    let error = Error::input(format!("unknown field {} in the state", quoted(typed)));
    Err(error.help("use {project}, {task}, {tool} and {input}, and {{ and }} for braces"))
}
