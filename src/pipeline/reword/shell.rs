//! Puts a Bash command inside other text without changing what it does.

use std::borrow::Cow;
use std::collections::VecDeque;

/// The text as one word of a command line.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The command between `opening` and `closing`, on one line where that is safe. `separator` is what
/// must end a command before `closing` on the same line.
pub(crate) fn enclose(opening: &str, command: &str, separator: &str, closing: &str) -> String {
    let command = self_contained(command);
    if is_one_plain_line(&command) {
        format!("{opening} {command}{separator} {closing}")
    } else {
        format!("{opening}\n{command}\n{closing}")
    }
}

/// The command in a form that can stand inside a block, or before another line.
pub(crate) fn self_contained(command: &str) -> Cow<'_, str> {
    // A block is parsed whole, before a line of it can change how the next ones are read.
    let changes_syntax = command.contains("shopt") || command.contains("alias ");
    let runs_on = command.ends_with('\\') || has_open_here_document(command);
    if runs_on || changes_syntax || is_empty(command) {
        format!("eval {}", quote(&not_an_option(command))).into()
    } else {
        command.into()
    }
}

/// `bash -c` and `eval` would take a command that starts with `-` for an option of their own.
pub(crate) fn not_an_option(command: &str) -> Cow<'_, str> {
    if command.starts_with(['-', '+']) {
        format!(" {command}").into()
    } else {
        command.into()
    }
}

/// Whether more can follow the command on its own line.
pub(crate) fn is_one_plain_line(command: &str) -> bool {
    !command.contains(['\n', '#']) && !command.trim_end().ends_with(['&', ';'])
}

/// Whether it has only blank lines and comments.
pub(crate) fn is_empty(command: &str) -> bool {
    let mut lines = command.lines().map(str::trim_start);
    lines.all(|line| line.is_empty() || line.starts_with('#'))
}

/// Whether a here-document might last to the end, where it would take in whatever is added. A `<<`
/// in a string or a sum counts too, which only costs an `eval`.
fn has_open_here_document(command: &str) -> bool {
    let mut awaited: VecDeque<Delimiter> = VecDeque::new();
    for line in command.split('\n') {
        match awaited.front() {
            Some(delimiter) if delimiter.is_on(line) => _ = awaited.pop_front(),
            Some(_) => {}
            None => {
                // Three of them give a string, which ends on its own line.
                let line = line.replace("<<<", " ");
                awaited.extend(line.split("<<").skip(1).map(Delimiter::read));
            }
        }
    }
    !awaited.is_empty()
}

/// The word that ends a here-document.
struct Delimiter {
    word: String,
    may_be_indented: bool,
}

impl Delimiter {
    /// `text` is what follows the `<<`.
    fn read(text: &str) -> Self {
        let may_be_indented = text.starts_with('-');
        let rest = text[usize::from(may_be_indented)..].trim_start();
        let mut words = rest.split([' ', '\t', ';', '&', '|', '<', '>', ')']);
        Self {
            word: words.next().unwrap_or("").replace(['\'', '"', '\\'], ""),
            may_be_indented,
        }
    }

    fn is_on(&self, line: &str) -> bool {
        if self.may_be_indented {
            line.trim_start_matches('\t') == self.word
        } else {
            line == self.word
        }
    }
}
