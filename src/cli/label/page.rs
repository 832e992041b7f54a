//! Lays a call out as lines that fit the screen.

use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::report::Tone;
use crate::report::command::label::card::{Card, Field};
use crate::text::inert;

/// The columns for a field's name. A longer name gets a line of its own.
const NAME_WIDTH: usize = 12;
/// A long task must not push the call off the screen, so only this much of it stands above the call.
const CONTEXT_LINES: usize = 4;

pub(crate) fn lines_of(card: &Card, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut at_the_end = Vec::new();
    for field in &card.context {
        let whole = field_lines(field, width);
        if whole.len() <= CONTEXT_LINES {
            lines.extend(whole);
        } else {
            lines.extend_from_slice(&whole[..CONTEXT_LINES - 1]);
            let pointer = format!("… the whole {} follows the call", field.name);
            lines.push(Line::from(vec![margin("", "  "), pointer.dim()]));
            at_the_end.push(Line::default());
            at_the_end.extend(whole);
        }
    }
    lines.push(Line::default());
    for part in wrapped(&card.title, width) {
        lines.push(Line::from(part).bold());
    }
    for note in &card.notes {
        for part in wrapped(note, width) {
            lines.push(Line::styled(part, style_of(Tone::Warning)));
        }
    }
    for field in &card.input {
        lines.extend(field_lines(field, width));
    }
    lines.extend(at_the_end);
    lines
}

/// A bar marks each of the text's own lines and an arrow each continuation, since in a shell they
/// differ. The margin also keeps a call's text from posing as a part of the screen.
fn field_lines(field: &Field, width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    let mut name = field.name.as_str();
    if name.len() >= NAME_WIDTH || !name.bytes().all(|byte| byte.is_ascii_graphic()) {
        for part in wrapped(name, width) {
            lines.push(Line::from(part).dim());
        }
        name = "";
    }
    for own_line in field.text.split('\n') {
        let mut mark = "│ ";
        for part in wrapped(own_line, width.saturating_sub(NAME_WIDTH + 2)) {
            let text = Span::styled(part, style_of(field.tone));
            lines.push(Line::from(vec![margin(name, mark), text]));
            name = "";
            mark = "↳ ";
        }
    }
    lines
}

fn margin(name: &str, mark: &str) -> Span<'static> {
    format!("{name:NAME_WIDTH$}{mark}").dim()
}

/// One line of the user's text, made inert and cut into parts of at most `width` columns.
pub(crate) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let text = text.replace('\t', "    ");
    let options = Options::new(width.max(2))
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation);
    let visible = inert::visible(&text, &[]);
    let parts = textwrap::wrap(&visible, options);
    parts.into_iter().map(String::from).collect()
}

pub(crate) fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Good => Style::new().fg(Color::Green),
        Tone::Warning => Style::new().fg(Color::Yellow),
        Tone::Bad => Style::new().fg(Color::Red),
    }
}
