//! Keeps a hook's command pointing at its own files, although it runs in a scratch project.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::{Captures, Regex};

use crate::text::inert;

/// A shell word with its quotes, or one of the characters that separate commands.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()<>'"\\])+|[;&|(\n]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$(?:(\w+)|\{(\w+)(?::?[-?][^{}]*)?\})").expect("the pattern is valid")
});

/// What follows a pattern of `case`: its alternatives, and a closing bracket.
static CASE_PATTERN_END: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A(?:\|[^\s|)]+)*\)\s+[^\s;&|<>]").expect("the pattern is valid")
});

/// The prefix of a variable that holds a folder whose name a shell could misread.
pub(crate) const REAL_FOLDER: &str = "GUARD_EVAL_REAL_";

/// Shell keywords after which a program's name is still to come.
const KEYWORDS: [&str; 9] = [
    "if", "then", "elif", "else", "while", "until", "do", "!", "{",
];

/// Commands whose arguments are patterns or plain text, however much one looks like a file's name.
const TEXT_COMMANDS: [&str; 10] = [
    "grep", "egrep", "fgrep", "rg", "sed", "awk", "jq", "echo", "printf", "case",
];

/// The folders that a command's words can refer to.
#[derive(Debug, Clone)]
pub(crate) struct Anchors {
    /// Variables, and the real folder that each stands for in a command.
    pub variables: Vec<(&'static str, PathBuf)>,
    /// The variables that name the project. They keep to the call's project, unless they lead to a real file.
    pub project_variables: Vec<&'static str>,
    /// Where relative paths are looked for, in order. They are absolute.
    pub folders: Vec<PathBuf>,
}

/// What has been read of one simple command.
#[derive(Debug, Default)]
struct Position {
    program: Option<String>,
    previous: String,
}

impl Position {
    fn pass(&mut self, word: &str) {
        if self.program.is_none() && !word.contains('=') && !KEYWORDS.contains(&word) {
            self.program = word.rsplit('/').next().map(String::from);
        }
        self.previous = word.to_owned();
    }

    /// Whether the next word is a pattern, or text to compare or print.
    fn expects_text(&self) -> bool {
        let previous = self.previous.as_str();
        let program = self.program.as_deref().unwrap_or_default();
        let reads_file = ["-f", "--file", "--from-file"].contains(&previous);
        ["=", "==", "!=", "=~"].contains(&previous)
            || (TEXT_COMMANDS.contains(&program) && !reads_file)
    }
}

impl Anchors {
    /// A shell command with its variables filled in and its files named absolutely. The words that name
    /// those files are added to `changed`.
    pub(crate) fn shell_command(&self, command: &str, changed: &mut IndexSet<String>) -> String {
        let mut position = Position::default();
        let anchored = TOKEN.replace_all(command, |found: &Captures<'_>| {
            let token = &found[0];
            if [";", "&", "|", "(", "\n"].contains(&token) {
                position = Position::default();
                return token.to_owned();
            }
            let rest = &command[found.get_match().end()..];
            let is_case_pattern = position.program.is_none() && CASE_PATTERN_END.is_match(rest);
            let mut anchored = token.to_owned();
            if !is_case_pattern
                && let Some([word]) = shlex::split(token).as_deref()
                && let Some((prefix, path)) = self.absolute(word, &position, changed)
            {
                anchored = format!("{prefix}{}", inert::shell_word(&path));
            }
            position.pass(token);
            anchored
        });
        self.fill(&anchored, |name, folder| {
            if folder.chars().all(is_plain) {
                folder.to_owned()
            } else {
                format!("${{{REAL_FOLDER}{name}}}")
            }
        })
    }

    /// The same for a program and its arguments, which no shell will read.
    pub(crate) fn words(&self, words: &[String], changed: &mut IndexSet<String>) -> Vec<String> {
        let mut position = Position::default();
        let mut anchored = Vec::new();
        for word in words {
            let word = self.fill(word, |_, folder| folder.to_owned());
            match self.absolute(&word, &position, changed) {
                Some((prefix, path)) => anchored.push(format!("{prefix}{path}")),
                None => anchored.push(word.clone()),
            }
            position.pass(&word);
        }
        anchored
    }

    /// If `word` names a file, what stands before the file's name, and its absolute path.
    fn absolute<'w>(
        &self,
        word: &'w str,
        position: &Position,
        changed: &mut IndexSet<String>,
    ) -> Option<(&'w str, String)> {
        let (prefix, name) = split_assignment(word);
        let is_text = position.expects_text() && prefix != "--file=";
        if is_text || Path::new(name).is_absolute() || name.chars().all(|c| c.is_ascii_digit()) {
            return None;
        }
        let mut paths = self.folders.iter().map(|folder| folder.join(name));
        let path = paths.find(|path| path.exists())?;
        let is_path = if name.contains(std::path::is_separator) {
            true
        } else if name == "." || name == ".." {
            // `--project .` names a folder, and the shell's own `.` does not.
            !prefix.is_empty() || position.previous.starts_with("--")
        } else if position.program.is_none() && prefix.is_empty() {
            // A bare program name is looked up in PATH, whatever files lie here.
            false
        } else {
            path.is_file() || name.contains('.')
        };
        if !is_path {
            return None;
        }
        let path = std::path::absolute(path).ok()?.to_str()?.to_owned();
        changed.insert(name.to_owned());
        Some((prefix, path))
    }

    fn fill(&self, text: &str, spell: impl Fn(&str, &str) -> String) -> String {
        replace_variables(text, |name, place| {
            let (_, folder) = self.variables.iter().find(|(known, _)| *known == name)?;
            let is_real = !self.project_variables.contains(&name)
                || leads_to_file(folder, &text[place.end..])
                || looks_for_programs(&text[..place.start]);
            is_real.then(|| spell(name, &folder.to_string_lossy()))
        })
    }
}

/// Replaces each `$NAME` and `${NAME}` for which `value` gives a text. It is told the variable's place too.
pub(crate) fn replace_variables(
    text: &str,
    value: impl Fn(&str, Range<usize>) -> Option<String>,
) -> String {
    let replaced = VARIABLE.replace_all(text, |found: &Captures<'_>| {
        let name = found.get(1).or(found.get(2)).map_or("", |m| m.as_str());
        value(name, found.get_match().range()).unwrap_or_else(|| found[0].to_owned())
    });
    replaced.into_owned()
}

/// Whether the text after a variable starts with the path of a file below `folder`.
fn leads_to_file(folder: &Path, after: &str) -> bool {
    let unquoted = after.replace(['"', '\'', '\\'], "");
    let Some(below) = unquoted.strip_prefix('/') else {
        return false;
    };
    // A name may hold spaces, so each place where the word could end is tried.
    let ends = below.match_indices(|c: char| c.is_whitespace() || ";&|)<>".contains(c));
    let mut ends = ends.map(|(end, _)| end).chain([below.len()]);
    ends.any(|end| folder.join(&below[..end]).is_file())
}

/// Whether the text before a variable makes it a place to find programs in, as `cd` and `PYTHONPATH=` do.
fn looks_for_programs(before: &str) -> bool {
    let before = before.trim_end_matches('"');
    before.ends_with("cd ") || before.ends_with("PATH=")
}

/// Splits `--config=a.toml` or `CONFIG=a.toml` after the sign. Any other word has an empty prefix.
fn split_assignment(word: &str) -> (&str, &str) {
    let is_name = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    match word.split_once('=') {
        Some((name, _)) if is_name(name) => word.split_at(name.len() + 1),
        _ => ("", word),
    }
}

/// Whether a character means only itself to a shell, quoted or not.
fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/._-+:,@".contains(character)
}

/// The words of a command that a shell would only split at its spaces, so that none need be started.
pub(crate) fn plain_words(command: &str) -> Option<Vec<&str>> {
    let words: Vec<&str> = command.split(' ').filter(|word| !word.is_empty()).collect();
    let is_simple = words.iter().all(|word| word.chars().all(is_plain));
    (is_simple && !words.is_empty()).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_that_name_files_change() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("hook")).unwrap();
        for name in ["a.py", "my b.py", "python3", "2", "hook/c"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let anchors = Anchors {
            variables: vec![
                ("ROOT", "/real".into()),
                ("ODD", "/it's".into()),
                ("APP", folder.path().into()),
            ],
            project_variables: vec!["APP"],
            folders: vec![folder.path().into()],
        };
        for (command, anchored) in [
            ("python3 a.py hook 2>&1", "python3 HERE/a.py hook 2>&1"),
            (
                "A=a.py python3 'my b.py'",
                "A=HERE/a.py python3 'HERE/my b.py'",
            ),
            (
                "jq . |./hook/c --in=a.py",
                "jq . |HERE/hook/c --in=HERE/a.py",
            ),
            (
                "uv --project . b.py;python3",
                "uv --project HERE b.py;python3",
            ),
            ("if grep -qF \"a.py\"; then", "if grep -qF \"a.py\"; then"),
            (
                "jq -f a.py; [ $x = a.py ]",
                "jq -f HERE/a.py; [ $x = a.py ]",
            ),
            (
                "case a in a.py) x;; hook/c|b) x",
                "case a in a.py) x;; hook/c|b) x",
            ),
            (
                "\"$APP/my b.py\" \"$APP\" $APP/hook",
                "\"HERE/my b.py\" \"$APP\" $APP/hook",
            ),
            (
                "cd \"$APP\" && x $APP/absent",
                "cd \"HERE\" && x $APP/absent",
            ),
            ("echo 'no a.py' # it's", "echo 'no a.py' # it's"),
            ("\"$ROOT\"/a ${ROOT:-.} $ROOTS", "\"/real\"/a /real $ROOTS"),
            ("\"$ODD/a\"", "\"${GUARD_EVAL_REAL_ODD}/a\""),
        ] {
            let here = folder.path().to_str().unwrap();
            assert_eq!(
                anchors
                    .shell_command(command, &mut IndexSet::new())
                    .replace(here, "HERE"),
                anchored
            );
        }
    }
}
