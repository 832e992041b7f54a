//! Keeps users' text from being acted on by whatever shows it.

use std::borrow::Cow;

/// Control characters, and those that reorder or hide the text around them.
pub(crate) fn is_invisible(character: char) -> bool {
    let is_direction_mark = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let is_layout_control = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    let has_no_width = matches!(character, '\u{200b}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let is_tag_character = matches!(character, '\u{e0000}'..='\u{e007f}');
    character.is_control()
        || is_direction_mark
        || is_layout_control
        || has_no_width
        || is_tag_character
}

/// A name without the spaces and invisible characters around it, which its writer could not see.
pub(crate) fn trim(name: &str) -> &str {
    name.trim_matches(|character: char| {
        !character.is_ascii_graphic() && (character.is_whitespace() || is_invisible(character))
    })
}

/// Spells out the invisible characters, except those in `kept`.
pub(crate) fn visible<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let is_spelled = |character: char| is_invisible(character) && !kept.contains(&character);
    if !text.contains(is_spelled) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.chars() {
        if is_spelled(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// One line for a terminal or a CI log. Runners obey lines that start with `::` or hold `##[`,
/// `##vso[` or `##teamcity[`.
pub(crate) fn line(text: &str) -> String {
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
pub(crate) fn is_formula(text: &str) -> bool {
    let is_skipped = |character: char| character.is_whitespace() || character == '"';
    let content = text.trim_start_matches(is_skipped);
    text.starts_with(['\t', '\r']) || content.starts_with(['=', '+', '-', '@'])
}

/// A spreadsheet cell that is never a formula.
pub(crate) fn cell(text: &str) -> Cow<'_, str> {
    let text = visible(text, &['\n', '\t']);
    if is_formula(&text) {
        format!("'{text}").into()
    } else {
        text
    }
}

/// `word` as one word of a shell command, in quotes if it needs them.
pub(crate) fn shell_word(word: &str) -> String {
    let quote = |text: &str| shlex::try_quote(text).map_or(text.to_owned(), String::from);
    // Shells take `A=b` as one plain word, which shlex would quote.
    if word.split('=').all(|part| quote(part) == part) {
        word.into()
    } else {
        quote(word)
    }
}
