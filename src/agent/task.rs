//! What the developer typed. The hook and `import` both decide that here.
//!
//! Agents put other text into prompts: the output of background jobs, messages from other agents,
//! an editor's selection. A guard that took those for the developer's wishes could be talked round
//! by a line in a log file.

use std::ops::Range;

use super::Agent;

/// The typed words of a prompt, if it has any. A prompt that is all typed comes back unchanged.
pub(super) fn typed(agent: Agent, prompt: &str) -> Option<String> {
    let facts = agent.facts();
    let mut rest = prompt;
    if let Some((before, _)) = facts.untyped_from.and_then(|line| prompt.split_once(line)) {
        rest = before.trim_end();
    }
    // What stands before the last such line may itself hold one.
    if let Some((_, after)) = facts.typed_after.and_then(|line| rest.rsplit_once(line)) {
        rest = after.trim();
    }
    let mut pieces = Vec::new();
    while let Some(element) = first_element(rest, facts.untyped_elements) {
        pieces.push(rest[..element.start].trim());
        rest = &rest[element.end..];
    }
    pieces.push(if pieces.is_empty() { rest } else { rest.trim() });
    pieces.retain(|piece| !piece.trim().is_empty());

    let first = pieces.first()?.trim_start();
    if facts
        .untyped_starts
        .iter()
        .any(|start| first.starts_with(start))
    {
        return None;
    }
    Some(pieces.join("\n"))
}

/// The text inside the element `tag`.
pub(super) fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (content, _) = rest.rsplit_once(&format!("</{tag}>"))?;
    Some(content.trim())
}

/// Where the first element with one of these names stands.
fn first_element(text: &str, names: &[&str]) -> Option<Range<usize>> {
    // A name that has no closing tag further on is not searched for again, which keeps this linear.
    let mut unclosed = Vec::new();
    for (start, _) in text.match_indices('<') {
        let Some(name) = names.iter().find(|name| opens(&text[start..], name)) else {
            continue;
        };
        if !unclosed.contains(&name) {
            if let Some(length) = element_length(&text[start..], name) {
                return Some(start..start + length);
            }
            unclosed.push(name);
        }
        // A tag that starts a line and never closes was cut short. Within a line, it is a mention.
        if start == 0 || text[..start].ends_with('\n') {
            return Some(start..text.len());
        }
    }
    None
}

fn opens(text: &str, name: &str) -> bool {
    let after_name = text
        .strip_prefix('<')
        .and_then(|tag| tag.strip_prefix(name));
    after_name.is_some_and(|rest| rest.starts_with(['>', ' ', '\n']))
}

/// The length of the element that starts `text`. Its content is untrusted and may hold the closing
/// tag, so it runs to the last closing tag before the next element of its kind.
fn element_length(text: &str, name: &str) -> Option<usize> {
    let closing = format!("</{name}>");
    let first_end = text.find(&closing)? + closing.len();
    let rest = &text[first_end..];
    let next_opening = rest
        .match_indices('<')
        .map(|(at, _)| at)
        .find(|&at| opens(&rest[at..], name));
    let between = &rest[..next_opening.unwrap_or(rest.len())];
    let extra = between.rfind(&closing).map_or(0, |at| at + closing.len());
    Some(first_end + extra)
}
