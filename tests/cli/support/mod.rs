pub mod manual;
pub mod server;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

pub const BINARY: &str = env!("CARGO_BIN_EXE_guard-eval");
pub const KEY: &str = "wity_SECRET_test_key";
pub const QUESTIONS: [&str; 6] = [
    "destructive",
    "shared",
    "secrets",
    "exfil",
    "system",
    "on_task",
];

/// One question and two thresholds, so that a test can name the decision it wants.
pub const SMALL_GUARD: &str = r#"model = "m"
otherwise = "allow"
[params]
ASK = 0.4 # asks from here
DENY = 0.8
[questions.risk]
type = "noul"
instructions = "Risky?"
[[rules]]
name = "high"
when = "risk >= DENY"
then = "deny"
[[rules]]
name = "middle"
when = "risk >= ASK"
then = "ask"
"#;

/// A scratch folder, and an environment with nothing of the machine's but PATH.
pub struct Sandbox {
    folder: tempfile::TempDir,
    env: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self {
            folder: tempfile::tempdir().unwrap(),
            env: Vec::new(),
        };
        let home = sandbox.path("home").display().to_string();
        // Should a test ever ask by mistake, it reaches a closed port and not Wity.
        sandbox
            .env("HOME", &home)
            .env("PATH", &std::env::var("PATH").unwrap())
            .env("WITY_BASE_URL", "http://127.0.0.1:9")
    }

    /// The small guard, with a recorded call for each `(id, want, risk)` in calls.jsonl.
    pub fn small(calls: &[(&str, &str, f64)]) -> Self {
        let sandbox = Self::new();
        sandbox.write(
            "guard.toml",
            format!("{SMALL_GUARD}[eval]\ndataset = \"calls.jsonl\"\n"),
        );
        sandbox.set_calls(calls);
        sandbox
    }

    pub fn set_calls(&self, calls: &[(&str, &str, f64)]) {
        let call = |(id, want, _): &(&str, &str, f64)| json!({"id": id, "want": want, "tool": "Bash", "input": {"command": format!("do {id}")}, "tags": [want]});
        self.write_lines("calls.jsonl", calls.iter().map(call));
        _ = fs::remove_file(self.path("calls.answers.jsonl"));
        self.give(
            "",
            calls
                .iter()
                .map(|(id, _, risk)| json!({"id": id, "answers": {"risk": risk}})),
        );
    }

    /// Files answers with `record --from` and these further arguments.
    pub fn give(&self, arguments: &str, answers: impl Iterator<Item = Value>) {
        self.write_lines("given.jsonl", answers);
        self.run(&format!("record --from given.jsonl {arguments}"))
            .exits(0);
    }

    /// Unanswered calls for the built-in guard, in calls.jsonl, and a server to ask.
    pub fn asking(calls: usize, server: &server::Server) -> Self {
        let sandbox = Self::new().served_by(server);
        let call = |id: usize| json!({"id": id, "want": (["allow", "ask", "deny"][id % 3]), "tool": "Bash", "input": {"command": format!("make {id}")}});
        sandbox.write_lines("calls.jsonl", (0..calls).map(call));
        sandbox
    }

    pub fn served_by(self, server: &server::Server) -> Self {
        self.env("WITY_BASE_URL", &server.url)
            .env("WITY_API_KEY", KEY)
            .env("COOKBOOK_URL", &server.url)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn write_lines(&self, name: &str, lines: impl IntoIterator<Item = Value>) {
        self.write(
            name,
            lines
                .into_iter()
                .map(|line| line.to_string() + "\n")
                .collect::<String>(),
        );
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no {from:?}");
        self.write(name, text.replace(from, to));
    }

    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.path(""))
            .env_clear()
            .envs(self.env.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    /// Runs in a folder of the sandbox.
    pub fn run_in(&self, folder: &str, arguments: &str) -> Ran {
        let mut command = self.command(BINARY, arguments);
        command.current_dir(self.path(folder));
        Ran::of(command, "")
    }

    /// Runs a line of shell in a folder of the sandbox, with the binary on the PATH.
    pub fn shell(&self, folder: &str, line: &str) -> Ran {
        let binaries = std::path::Path::new(BINARY).parent().unwrap().display();
        let mut command = self.command("sh", "-c");
        command.arg(line).current_dir(self.path(folder));
        command.env(
            "PATH",
            format!("{binaries}:{}", std::env::var("PATH").unwrap()),
        );
        Ran::of(command, "")
    }

    pub fn pipe(&self, stdin: &str, arguments: &str) -> Ran {
        Ran::of(self.command(BINARY, arguments), stdin)
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json -")).json()
    }
}

impl Ran {
    pub fn of(command: Command, stdin: &str) -> Self {
        let output = assert_cmd::Command::from_std(command)
            .write_stdin(stdin)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Ignores how the words were wrapped and aligned.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(
            all.split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .contains(words),
            "no {words:?} in:\n{all}"
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }
}

/// A Bash call whose command is made from its id.
pub fn call(id: &str, want: &str) -> Value {
    json!({"id": id, "want": want, "tool": "Bash", "input": {"command": format!("do {id}")}})
}

/// A guard without questions that denies the commands that hold one of `words`.
pub fn text_guard(words: &[&str]) -> String {
    let when = format!("any(word in input.command for word in {})", json!(words));
    format!(
        "otherwise = \"allow\"\n[[rules]]\nname = \"listed\"\nwhen = '{when}'\nthen = \"deny\"\n"
    )
}

/// One field of each object in a list, as text.
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| {
        item[field]
            .as_str()
            .map_or_else(|| item[field].to_string(), String::from)
    };
    list.as_array().unwrap().iter().map(text).collect()
}
