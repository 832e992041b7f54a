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

const FIELDS: [(&str, Piece); 4] = [
    ("{project}", Piece::Project),
    ("{task}", Piece::Task),
    ("{tool}", Piece::Tool),
    ("{input}", Piece::Input),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template(Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Piece {
    Text(String),
    Project,
    Task,
    Tool,
    Input,
}

#[derive(Debug)]
pub struct State {
    pub text: String,
    /// The call's input as the state shows it.
    pub input: String,
}

impl Template {
    /// As in Python's `str.format`, `{{` and `}}` are literal braces.
    pub fn parse(mut rest: &str) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some(brace) = rest.find(['{', '}']) {
            pieces.push(Piece::Text(rest[..brace].into()));
            let escapes = [
                ("{{", Piece::Text("{".into())),
                ("}}", Piece::Text("}".into())),
            ];
            let mut known = escapes.into_iter().chain(FIELDS);
            let Some((spelling, piece)) =
                known.find(|(spelling, _)| rest[brace..].starts_with(spelling))
            else {
                let typed = rest[brace..]
                    .split_inclusive('}')
                    .next()
                    .unwrap_or_default();
                return Err(
                    Error::input(format!("unknown field {} in the state", quoted(typed))).help(
                        "use {project}, {task}, {tool} and {input}, and {{ and }} for braces",
                    ),
                );
            };
            pieces.push(piece);
            rest = &rest[brace + spelling.len()..];
        }
        pieces.push(Piece::Text(rest.into()));
        Ok(Self(pieces))
    }

    /// Replaces `state` with the call's. `input` is [`Call::printed_input`].
    pub fn fill(&self, call: &Call<'_>, input: &str, state: &mut String) {
        state.clear();
        for piece in &self.0 {
            state.push_str(match piece {
                Piece::Text(text) => text,
                Piece::Project => call.project_text(),
                Piece::Task => call.task_text(),
                Piece::Tool => &call.tool,
                Piece::Input => input,
            });
        }
    }

    pub fn state(&self, call: &Call<'_>) -> Result<State> {
        let (mut text, input) = (String::new(), call.printed_input()?);
        self.fill(call, &input, &mut text);
        Ok(State { text, input })
    }
}

impl Default for Template {
    fn default() -> Self {
        Self::parse(COOKBOOK_STATE).expect("the cookbook's template is valid")
    }
}
