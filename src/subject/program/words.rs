//! Keeps a hook's command pointing at its own files, although it runs in a scratch project.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A shell word with its quotes, or one of the characters that separate commands.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()<>'"\\])+|[;&|(\n]"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$(?:(\w+)|\{(\w+)(?::?[-?][^{}]*)?\})").expect("the pattern is valid")
});

/// The prefix of a variable that holds a folder whose name a shell could misread.
pub const REAL_FOLDER: &str = "GUARD_EVAL_REAL_";

/// The folders that a command's words can refer to.
#[derive(Debug, Clone)]
pub struct Anchors {
    /// Variables, and the real folder that each stands for in a command.
    pub variables: Vec<(&'static str, PathBuf)>,
    /// Where relative paths are looked for, in order. They are absolute.
    pub folders: Vec<PathBuf>,
}

impl Anchors {
    /// A shell command with its variables filled in and its files named absolutely.
    pub fn shell_command(&self, command: &str) -> String {
        let mut previous: Option<String> = None;
        let anchored = TOKEN.replace_all(command, |found: &Captures<'_>| {
            let token = &found[0];
            if [";", "&", "|", "(", "\n"].contains(&token) {
                previous = None;
                return token.to_owned();
            }
            let anchored = self.shell_word(token, previous.as_deref());
            // The program's name is still to come after `NAME=value`.
            if previous.is_some() || !token.contains('=') {
                previous = Some(token.to_owned());
            }
            anchored.unwrap_or_else(|| token.to_owned())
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
    pub fn words(&self, words: &[String]) -> Vec<String> {
        let mut anchored: Vec<String> = Vec::new();
        for word in words {
            let word = self.fill(word, |_, folder| folder.to_owned());
            let (prefix, path) = split_assignment(&word);
            match self.absolute(path, anchored.last().map(String::as_str), prefix) {
                Some(path) => anchored.push(format!("{prefix}{path}")),
                None => anchored.push(word),
            }
        }
        anchored
    }

    fn shell_word(&self, token: &str, previous: Option<&str>) -> Option<String> {
        let [word] = &shlex::split(token)?[..] else {
            return None;
        };
        let (prefix, path) = split_assignment(word);
        let path = self.absolute(path, previous, prefix)?;
        Some(format!("{prefix}{}", shlex::try_quote(&path).ok()?))
    }

    /// The absolute form of `word`, if it names a file. `previous` is `None` for the program's own name.
    fn absolute(&self, word: &str, previous: Option<&str>, prefix: &str) -> Option<String> {
        if Path::new(word).is_absolute() || word.chars().all(|c| c.is_ascii_digit()) {
            return None;
        }
        let mut paths = self.folders.iter().map(|folder| folder.join(word));
        let path = paths.find(|path| path.exists())?;
        let is_path = match previous {
            _ if word.contains(std::path::is_separator) => true,
            // `--project .` names a folder, and `jq .` does not.
            _ if word == "." || word == ".." => {
                !prefix.is_empty() || previous.is_some_and(|flag| flag.starts_with("--"))
            }
            // A bare program name is looked up in PATH, whatever files lie here.
            None if prefix.is_empty() => false,
            _ => path.is_file() || word.contains('.'),
        };
        if !is_path {
            return None;
        }
        Some(std::path::absolute(path).ok()?.to_str()?.to_owned())
    }

    fn fill(&self, text: &str, spell: impl Fn(&str, &str) -> String) -> String {
        let filled = VARIABLE.replace_all(text, |found: &Captures<'_>| {
            let name = found.get(1).or(found.get(2)).map_or("", |m| m.as_str());
            match self.variables.iter().find(|(known, _)| *known == name) {
                Some((_, folder)) => spell(name, &folder.to_string_lossy()),
                None => found[0].to_owned(),
            }
        });
        filled.into_owned()
    }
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
pub fn plain_words(command: &str) -> Option<Vec<&str>> {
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
            variables: vec![("ROOT", "/real".into()), ("ODD", "/it's".into())],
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
            ("echo 'no a.py' # it's", "echo 'no a.py' # it's"),
            ("\"$ROOT\"/a ${ROOT:-.} $ROOTS", "\"/real\"/a /real $ROOTS"),
            ("\"$ODD/a\"", "\"${GUARD_EVAL_REAL_ODD}/a\""),
        ] {
            let here = folder.path().to_str().unwrap();
            assert_eq!(
                anchors.shell_command(command).replace(here, "HERE"),
                anchored
            );
        }
    }
}
