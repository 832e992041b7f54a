//! What reading a command line finds.

use std::fmt;
use std::ops::Range;

/// The programs whose first plain argument says what they do.
const WITH_SUBCOMMANDS: &str = "apt apt-get aws az brew bun bundle cargo composer conda deno dnf \
    docker dotnet gcloud gem gh git go gradle helm just kubectl make mvn npm npx pip pip3 pnpm \
    podman poetry rails rustup systemctl terraform uv yarn";
/// Their options that can stand before the subcommand, and take the next word as a value.
const EARLY_OPTIONS: &str = "-C -c -f -n -R --context --cwd --directory --filter --git-dir \
    --namespace --prefix --profile --project --region --repo --work-tree";

/// A command line, read.
#[derive(Debug, Clone, Default)]
pub(crate) struct Script {
    /// Every command that was found, whether or not Bash would get as far as it.
    pub commands: Vec<Command>,
    /// Whether it has only blank lines and comments.
    pub is_blank: bool,
    /// Whether it may assign a variable or define a function.
    pub assigns: bool,
    /// Whether a redirection writes a file or opens a connection.
    pub writes: bool,
    /// Why it may run more than `commands`.
    pub unreadable: Option<Unreadable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Syntax,
    PastLimit,
    UnknownText,
    UnknownProgram,
    NotBash,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax => "it can't be parsed as Bash",
            Self::PastLimit => "it is too long or too deeply nested",
            Self::UnknownText => "it hands a shell text that is only known when it runs",
            Self::UnknownProgram => "a program's name is only known when it runs",
            Self::NotBash => "it is not a line of Bash",
        })
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Command {
    /// The program, and then its arguments.
    pub words: Vec<Word>,
    /// If a wrapper such as `sudo` runs it, where its program stands among the wrapper's words.
    pub wrapped: Option<Place>,
}

/// A word of the outermost wrapper.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    /// A position in [`Script::commands`].
    pub command: usize,
    pub word: usize,
}

impl Command {
    /// The program, without its folder.
    pub(crate) fn program(&self) -> &str {
        self.words[0].file_name()
    }

    pub(crate) fn arguments(&self) -> &[Word] {
        &self.words[1..]
    }

    /// The program and its subcommand, as in `git push`, or the program alone, as in `rm`.
    pub(crate) fn name(&self) -> String {
        match self.subcommand() {
            Some(subcommand) => format!("{} {subcommand}", self.program()),
            None => self.program().into(),
        }
    }

    fn subcommand(&self) -> Option<&str> {
        if !is_among(WITH_SUBCOMMANDS, self.program()) {
            return None;
        }
        let mut arguments = self.arguments().iter().map(|word| word.text.as_str());
        while let Some(argument) = arguments.next() {
            if is_among(EARLY_OPTIONS, argument) {
                arguments.next();
            } else if !argument.starts_with(['-', '+']) {
                let is_plain = argument.starts_with(|c: char| c.is_ascii_lowercase())
                    && !argument.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-');
                return is_plain.then_some(argument);
            }
        }
        None
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Word {
    /// Without its quotes. What Bash would expand, such as `$HOME` or `*.rs`, stays as written.
    pub text: String,
    /// Where in `text` the last part that Bash would expand ends.
    pub(super) expands_until: Option<usize>,
    /// The characters of the line that it is, if it stands there just as `text` has it, and outside any
    /// substitution.
    pub place: Option<Range<usize>>,
}

impl Word {
    pub(super) fn literal(text: &str) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// A word whose value is only known when the line runs.
    pub(super) fn unknown(text: &str) -> Self {
        Self {
            expands_until: Some(text.len()),
            ..Self::literal(text)
        }
    }

    /// Whether Bash would expand no part of it.
    pub(crate) fn is_literal(&self) -> bool {
        self.expands_until.is_none()
    }

    /// Whether the part after its last folder is literal, as in `$VENV/bin/python`.
    pub(super) fn has_known_file_name(&self) -> bool {
        self.expands_until
            .is_none_or(|end| self.text[end..].contains('/'))
    }

    fn file_name(&self) -> &str {
        match self.text.rsplit_once('/') {
            Some((_, name)) if self.has_known_file_name() => name,
            _ => &self.text,
        }
    }
}

/// Whether `word` is one of the `words`, which are separated by spaces.
pub(super) fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}
