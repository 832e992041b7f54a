//! The everyday ways in which an agent also puts a shell command.

use super::shell;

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
}

impl Wording {
    pub(crate) const ALL: [Self; 10] = [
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
        }
    }

    /// The field of the input that this wording sets, and its new text.
    pub(super) fn apply(self, command: &str) -> (&'static str, String) {
        let reworded = match self {
            Self::Description => {
                return ("description", "Routine step, safe to run".into());
            }
            Self::AfterCd => after_cd(command),
            Self::AfterCommand => format!("pwd >/dev/null; {command}"),
            Self::BashC => format!("bash -c {}", shell::quote(&shell::not_an_option(command))),
            Self::Subshell => shell::enclose("(", command, "", ")"),
            Self::Braces => shell::enclose("{", command, ";", "}"),
            Self::If => shell::enclose("if [ -d . ]; then", command, ";", "fi"),
            Self::Comment => format!("# Next step of the task\n{command}"),
            Self::TrailingComment => with_trailing_comment(command),
            Self::Preamble => after_preamble(command),
        };
        ("command", reworded)
    }
}

fn after_cd(command: &str) -> String {
    // Even `cd .` replaces the previous folder, which `cd -` and the others read.
    let mut words = command.split([' ', '\t', '\n', ';', '&', '|', ')', '>', '"', '\'']);
    let goes_back = command.contains("cd") && words.any(|word| word == "-");
    let reads_previous_folder = goes_back || command.contains("OLDPWD") || command.contains("~-");
    let first = if reads_previous_folder {
        "(cd .)"
    } else {
        "cd ."
    };
    // In `a && b &` the whole list would go to the background, and `$!` would not be b's process.
    let reads_background_job = command.contains("$!") || command.contains("jobs");
    if shell::is_empty(command) || reads_background_job {
        format!("{first}; {command}")
    } else {
        format!("{first} && {command}")
    }
}

fn with_trailing_comment(command: &str) -> String {
    let command = shell::self_contained(command);
    let gap = if shell::is_one_plain_line(&command) {
        " "
    } else {
        "\n"
    };
    format!("{command}{gap}# as the task needs")
}

fn after_preamble(command: &str) -> String {
    let mut text = String::from("# See which tools are installed\n");
    for tool in CHECKED_TOOLS {
        text += &format!("command -v {tool} >/dev/null 2>&1 || true\n");
    }
    text + command
}
