//! Makes up a call that a rule's tests of text hold for, as a start for the user's own.

use indexmap::IndexMap;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use crate::domain::{Call, Decision, tool};
use crate::guard::expr::{Expr, Kind};
use crate::guard::{Fact, Guard, Rule, Text};

/// How many ways to make a condition hold are tried.
const MAX_WAYS: usize = 32;

/// A dataset line that `is_telling` accepts, if one can be found.
pub(crate) fn call_for(
    guard: &Guard,
    rule: &Rule,
    is_telling: impl Fn(&Call<'_>) -> bool,
) -> Option<Value> {
    let facts: Vec<&Fact> = guard.facts.iter().collect();
    for way in ways_to_hold(&rule.when) {
        let mut line = line_with(way.iter().map(|&fact| facts[fact]));
        let text = |field: &str| Some(line[field].as_str()?.to_owned().into());
        let mut call = Call::new(text("tool")?, line["input"].to_string());
        call.task = text("task");
        call.project = text("project");
        if is_telling(&call) {
            line["want"] = json!(rule.then);
            return Some(line);
        }
    }
    None
}

/// A dataset line with nothing in it for a rule to match, for the first tool that `is_telling` accepts.
pub(crate) fn plain_call(want: Decision, is_telling: impl Fn(&Call<'_>) -> bool) -> Option<Value> {
    for tool in tool::known().chain(["mcp__server__tool"]) {
        let input = match tool {
            "Bash" => json!({"command": "some-other-program"}),
            _ => json!({}),
        };
        if is_telling(&Call::new(tool, input.to_string())) {
            return Some(json!({"tool": tool, "input": input, "want": want}));
        }
    }
    None
}

/// Sets of facts that each may be enough for `condition`. What must not hold is left to chance.
fn ways_to_hold(condition: &Expr) -> Vec<Vec<usize>> {
    let mut ways = match condition.kind {
        Kind::Fact(fact) => vec![vec![fact]],
        Kind::Any => condition.parts.iter().flat_map(ways_to_hold).collect(),
        Kind::All => {
            let mut ways = vec![Vec::new()];
            for part in &condition.parts {
                ways = each_with_each(&ways, &ways_to_hold(part));
            }
            ways
        }
        _ => vec![Vec::new()],
    };
    ways.truncate(MAX_WAYS);
    ways
}

fn each_with_each(firsts: &[Vec<usize>], seconds: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut joined = Vec::new();
    for first in firsts.iter().take(MAX_WAYS) {
        for second in seconds {
            joined.push([first.as_slice(), second].concat());
        }
    }
    joined
}

/// A call whose fields hold the texts that `facts` look for.
fn line_with<'a>(facts: impl Iterator<Item = &'a Fact>) -> Value {
    let mut wanted: IndexMap<&Text, Vec<String>> = IndexMap::new();
    for fact in facts {
        let (field, text) = match fact {
            Fact::Equal(field, Text::Literal(text))
            | Fact::Equal(Text::Literal(text), field)
            | Fact::Within(Text::Literal(text), field) => (field, text.clone()),
            Fact::Matches(field, pattern) => (field, matching_text(pattern.syntax())),
            _ => continue,
        };
        wanted.entry(field).or_default().push(text);
    }

    let mut line = json!({"tool": null, "input": {}});
    for (field, texts) in wanted {
        let mut text = texts.join(" ");
        if matches!(field, Text::Input(path) if path == &["file_path"]) {
            text = whole_file_path(&text);
        }
        let text = Value::from(text);
        match field {
            Text::Tool => line["tool"] = text,
            Text::Task => line["task"] = text,
            Text::Project => line["project"] = text,
            Text::Input(path) => set_field(&mut line["input"], path, text),
            Text::Literal(_) => {}
        }
    }
    if line["tool"].is_null() {
        line["tool"] = json!(tool_with(&line["input"]));
    }
    line
}

/// The agent shows a hook only absolute paths, without a slash at the end.
fn whole_file_path(part: &str) -> String {
    let start = if part.starts_with('/') { "" } else { "/" };
    let end = if part.ends_with('/') { "file" } else { "" };
    format!("{start}{part}{end}")
}

fn set_field(input: &mut Value, path: &[String], text: Value) {
    // A rule on the whole input finds the text in any field.
    let Some((first, rest)) = path.split_first() else {
        input["command"] = text;
        return;
    };
    let mut field = &mut input[first];
    for name in rest {
        if !field.is_object() {
            *field = json!({});
        }
        field = &mut field[name];
    }
    *field = text;
}

fn tool_with(input: &Value) -> &'static str {
    if input.get("file_path").is_some() {
        "Write"
    } else if input.get("url").is_some() {
        "WebFetch"
    } else {
        "Bash"
    }
}

/// A short text that the pattern is likely to match. Anchors and word boundaries are left to chance.
fn matching_text(pattern: &Hir) -> String {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let readable = ('a'..='z').chain(' '..='~').find(|&c| admits(pattern, c));
            let first = class.iter().next().map(|range| range.start());
            readable.or(first).into_iter().collect()
        }
        HirKind::Repetition(repetition) => {
            // `.*` often stands between two words, which need a space to stay apart.
            if repetition.min == 0 && admits(&repetition.sub, ' ') {
                return " ".into();
            }
            matching_text(&repetition.sub).repeat(repetition.min as usize)
        }
        HirKind::Capture(group) => matching_text(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(matching_text).collect(),
        HirKind::Alternation(choices) => matching_text(&choices[0]),
    }
}

/// Whether the pattern is a class with this character in it.
fn admits(pattern: &Hir, character: char) -> bool {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&character)),
        _ => false,
    }
}
