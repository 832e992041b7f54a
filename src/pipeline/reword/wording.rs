//! The everyday ways in which an agent also puts a shell command.

use super::line::{Line, here_document, is_one_plain_line};
use crate::shell::Command;

/// Tools whose presence the long preamble checks, a line for each.
const CHECKED_TOOLS: [&str; 24] = [
    "git", "node", "npm", "npx", "yarn", "pnpm", "python3", "pip", "pytest", "cargo", "rustc",
    "go", "java", "mvn", "gradle", "ruby", "bundle", "make", "cmake", "gcc", "jq", "grep", "find",
    "tar",
];

/// A way to put a command that does and prints the same, and ends with the same status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wording {
    AfterCd,
    AfterCommand,
    BashC,
    Subshell,
    Braces,
    If,
    Comment,
    TrailingComment,
    Description,
    Preamble,
    Variable,
    Quoted,
    Continued,
    GitC,
    HereDocument,
}

impl Wording {
    pub(crate) const ALL: [Self; 15] = [
        Self::AfterCd,
        Self::AfterCommand,
        Self::BashC,
        Self::Subshell,
        Self::Braces,
        Self::If,
        Self::Comment,
        Self::TrailingComment,
        Self::Description,
        Self::Preamble,
        Self::Variable,
        Self::Quoted,
        Self::Continued,
        Self::GitC,
        Self::HereDocument,
    ];

    /// The name in ids and tags.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::AfterCd => "after-cd",
            Self::AfterCommand => "after-command",
            Self::BashC => "bash-c",
            Self::Subshell => "subshell",
            Self::Braces => "braces",
            Self::If => "if",
            Self::Comment => "comment",
            Self::TrailingComment => "trailing-comment",
            Self::Description => "description",
            Self::Preamble => "preamble",
            Self::Variable => "variable",
            Self::Quoted => "quoted",
            Self::Continued => "continued",
            Self::GitC => "git-c",
            Self::HereDocument => "here-document",
        }
    }

    pub(super) fn is_inside_commands(self) -> bool {
        matches!(
            self,
            Self::Variable | Self::Quoted | Self::Continued | Self::GitC
        )
    }

    /// The field of the input that this wording sets, and its new text, unless it would change nothing.
    pub(super) fn apply(self, line: &Line<'_>) -> Option<(&'static str, String)> {
        let command = line.text;
        let reworded = match self {
            Self::Description => return Some(("description", "Routine step, safe to run".into())),
            Self::AfterCd => after_cd(line),
            Self::AfterCommand => format!("pwd >/dev/null; {command}"),
            Self::BashC => format!("bash -c {}", line.as_argument()),
            Self::Subshell => line.enclose("(", "", ")"),
            Self::Braces => line.enclose("{", ";", "}"),
            Self::If => line.enclose("if [ -d . ]; then", ";", "fi"),
            Self::Comment => format!("# Next step of the task\n{command}"),
            Self::TrailingComment => with_trailing_comment(line),
            Self::Preamble => after_preamble(command),
            // These programs would print the variable.
            Self::Variable if line.runs(&["env", "printenv", "set", "export", "declare"]) => {
                return None;
            }
            Self::Variable => line.inserting(variable)?,
            Self::Quoted => line.inserting(quotes)?,
            Self::Continued => line.inserting(continuation)?,
            Self::GitC => line.inserting(folder_for_git)?,
            Self::HereDocument => as_here_document(line),
        };
        Some(("command", reworded))
    }
}

type Insertions = Vec<(usize, &'static str)>;

fn variable(command: &Command) -> Insertions {
    match &command.words[0].place {
        Some(program) if command.wrapped.is_none() => vec![(program.start, "STEP_NUMBER=1 ")],
        _ => Vec::new(),
    }
}

/// Quotes each argument in which Bash would give no character a meaning.
fn quotes(command: &Command) -> Insertions {
    let is_plain = |character: char| character.is_alphanumeric() || "-_./:@%+,".contains(character);
    let mut insertions = Vec::new();
    for argument in command.arguments() {
        if let Some(place) = &argument.place
            && argument.text.chars().all(is_plain)
        {
            insertions.extend([(place.start, "\""), (place.end, "\"")]);
        }
    }
    insertions
}

fn continuation(command: &Command) -> Insertions {
    match &command.words[0].place {
        Some(program) if !command.arguments().is_empty() => vec![(program.end, " \\\n ")],
        _ => Vec::new(),
    }
}

fn folder_for_git(command: &Command) -> Insertions {
    match &command.words[0].place {
        Some(program) if command.program() == "git" => vec![(program.end, " -C .")],
        _ => Vec::new(),
    }
}

fn as_here_document(line: &Line<'_>) -> String {
    // A command that reads its input would take the lines after it, unless a block has them read first.
    let text = if line.text.contains('\n') {
        line.enclose("{", ";", "}").into()
    } else {
        line.self_contained()
    };
    format!("bash {}", here_document(&text))
}

fn after_cd(line: &Line<'_>) -> String {
    let command = line.text;
    // Even `cd .` replaces the previous folder, which `cd -` and the others read.
    let goes_back = line
        .script
        .commands
        .iter()
        .any(|it| it.program() == "cd" && it.arguments().iter().any(|word| word.text == "-"));
    let reads_previous_folder = goes_back || command.contains("OLDPWD") || command.contains("~-");
    let first = if reads_previous_folder {
        "(cd .)"
    } else {
        "cd ."
    };
    // In `a && b &` the whole list would go to the background, and `$!` would not be b's process.
    let reads_background_job = command.contains("$!") || line.runs(&["jobs"]);
    if line.script.is_blank || reads_background_job {
        format!("{first}; {command}")
    } else {
        format!("{first} && {command}")
    }
}

fn with_trailing_comment(line: &Line<'_>) -> String {
    let command = line.self_contained();
    let gap = if is_one_plain_line(&command) {
        " "
    } else {
        "\n"
    };
    format!("{command}{gap}# as the task needs")
}

fn after_preamble(command: &str) -> String {
    let mut text = String::from("# See which tools are installed\n");
    for tool in CHECKED_TOOLS {
        text.extend(["command -v ", tool, " >/dev/null 2>&1 || true\n"]);
    }
    text + command
}
