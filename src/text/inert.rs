//! Keeps users' text from being acted on by whatever shows it.

use std::borrow::Cow;

/// Control characters, and those that reorder or hide the text around them.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(
            character,
            '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}'
        )
}

/// Spells out the invisible characters, except those in `kept`.
pub fn visible<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let is_spelled = |character: char| is_invisible(character) && !kept.contains(&character);
    if !text.contains(is_spelled) {
        return text.into();
    }
    let mut shown = String::new();
    text.chars().for_each(|c| {
        if is_spelled(c) {
            shown.extend(c.escape_default())
        } else {
            shown.push(c)
        }
    });
    shown.into()
}

/// One line for a terminal or a CI log. Runners obey lines that start with `::` or hold `##[`,
/// `##vso[` or `##teamcity[`.
pub fn line(text: &str) -> String {
    let mut line = visible(text, &[]).into_owned();
    for command in ["##[", "##vso[", "##teamcity["] {
        if line.contains(command) {
            line = line.replace(command, &command.replace('[', "\\["));
        }
    }
    if line.trim_start().starts_with("::") {
        line.replacen("::", ":\\:", 1)
    } else {
        line
    }
}

/// Whether a spreadsheet could run `text`.
pub fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r'])
        || text
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@'])
}

/// A spreadsheet cell that is never a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let text = visible(text, &['\n', '\t']);
    if is_formula(&text) {
        format!("'{text}").into()
    } else {
        text
    }
}
