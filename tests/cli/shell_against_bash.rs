//! `runs` and `only_runs` against Bash itself. The lines run only stubs that log their names.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use crate::shell_rules::{decisions, guard};
use crate::support::Sandbox;

const LINES: u64 = 300;
const STUBS: [&str; 4] = ["alpha", "beta", "gamma", "delta"];
const REAL_PROGRAMS: [&str; 7] = ["bash", "sh", "env", "nice", "timeout", "xargs", "find"];

/// Spellings of the one argument `x y`.
const ARGUMENTS: [&str; 6] = [
    "'x y'",
    "\"x y\"",
    r"x\ y",
    r"$'x\x20y'",
    "\\\n x' '\"y\"",
    "x\" \"y",
];
/// Places for a simple command, which goes at the `@`.
const WRAPPERS: [&str; 12] = [
    "@",
    "@",
    "@ 2>&1",
    "@ >/dev/null",
    "@ >written",
    "V=1 @",
    "command @",
    "env -u A V=1 nice -n 1 @",
    "timeout -s KILL 9 @",
    "echo a | xargs -n 1 @",
    r"find . -maxdepth 0 -exec @ \;",
    "time -p @",
];
/// Places for any lines, which go at each `@`. A `%` takes them as one quoted word.
const FORMS: [&str; 31] = [
    "@\n@",
    "{ @\n} && { @\n}",
    "! ( @\n) || ( @\n)",
    "( @\n) | { @\n}",
    "( ( @\n) )",
    "( @\n) & wait",
    "if @\nthen @\nelse @\nfi",
    "until @\ndo break; done",
    "for v in a; do @\ndone",
    "case a in b) ;; (a) @\n;; esac",
    "function f№ { @\n}; f№",
    "echo $( @\n)",
    "echo \"é $( @\n) b\"",
    "echo ${unset:-$( @\n)}",
    "echo $(( 1 + 0$( { @\n} >/dev/null ) ))",
    "v=$( @\n)",
    "[[ -n $( @\n) ]]",
    "echo <( @\n) >/dev/null; wait $!",
    "echo <<END№\n'$( @\n)'\nEND№",
    "bash -c %",
    "env bash -eo pipefail -c % name",
    "eval %",
    "bash <<< %",
    "bash <<'END№'\n@\nEND№",
    "echo % | bash",
    "v=%; bash -c \"$v\"",
    "( trap % EXIT )",
    "echo `eval alpha \"'x y'\"`; @",
    "echo 'never; $(never)' \"never | \\$(never)\" # ; never\n@",
    "echo \"$(echo <<'END№'\n1) it's `never`\nnever\nEND№\n)\"; @",
    "echo <<-\\END№\n\t$(never)\n\tEND№\n@",
];

fn pick<'a>(options: &[&'a str], rng: &mut Rng) -> &'a str {
    options[rng.usize(..options.len())]
}

fn line(depth: usize, rng: &mut Rng) -> String {
    if depth == 0 {
        let stub = pick(&STUBS, rng);
        let program = pick(&["@", "@", "@", "\"@\"", r"\@", "../bin/@"], rng).replace('@', stub);
        let command = format!("{program} {}", pick(&ARGUMENTS, rng));
        return pick(&WRAPPERS, rng).replace('@', &command);
    }
    // Nested functions and here-documents need names of their own.
    let form = pick(&FORMS, rng).replace('№', &depth.to_string());
    let mut text = String::new();
    for character in form.chars() {
        match character {
            '@' => text += &line(rng.usize(..depth), rng),
            '%' => text += &format!("'{}'", line(depth - 1, rng).replace('\'', r"'\''")),
            other => text.push(other),
        }
    }
    text
}

fn install_stubs(sandbox: &Sandbox) {
    for stub in STUBS.into_iter().chain(["never"]) {
        let path = format!("bin/{stub}");
        sandbox.write(&path, format!("#!/bin/sh\necho \"{stub} $1\" >>\"$LOG\"\n"));
        fs::set_permissions(sandbox.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
    }
    for program in REAL_PROGRAMS {
        let folders = std::env::var("PATH").unwrap();
        let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(program));
        if let Some(path) = paths.find(|path| path.exists()) {
            symlink(path, sandbox.path(&format!("bin/{program}"))).unwrap();
        }
    }
}

/// The stubs that Bash ran with their first arguments, and whether it wrote a file.
fn run_in_bash(sandbox: &Sandbox, line: &str) -> (String, bool) {
    sandbox.write("work/log", "");
    Command::new(sandbox.path("bin/bash"))
        .args(["--norc", "-c", line])
        .current_dir(sandbox.path("work"))
        .env_clear()
        .env("PATH", sandbox.path("bin"))
        .env("LOG", sandbox.path("work/log"))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let has_written = fs::remove_file(sandbox.path("work/written")).is_ok();
    (sandbox.read("work/log"), has_written)
}

#[test]
fn runs_finds_all_that_bash_ran_and_only_runs_vouches_for_nothing_else() {
    let sandbox = Sandbox::new();
    install_stubs(&sandbox);
    let lines: Vec<String> = (0..LINES)
        .map(|seed| line(3, &mut Rng::with_seed(seed)))
        .collect();
    let effects: Vec<_> = lines
        .iter()
        .map(|line| run_in_bash(&sandbox, line))
        .collect();
    let calls: Vec<_> = lines
        .iter()
        .map(|line| ("Bash", json!({"command": line})))
        .collect();
    let decide = |when: &str| decisions(&sandbox, &guard(&[(when, "deny")], "allow"), &calls);

    let mut found = 0;
    for stub in STUBS {
        let decided = decide(&format!("runs('{stub}', 'x y')"));
        for ((line, (log, _)), got) in lines.iter().zip(&effects).zip(decided) {
            if log.contains(&format!("{stub} x y\n")) {
                found += usize::from(got == "deny r0");
                assert!(got == "deny r0" || got == "ask unreadable", "{got}: {line}");
            }
        }
    }
    assert!(found > 300, "{found}");

    let mut needlessly_unreadable = 0;
    for ((line, (log, _)), got) in lines.iter().zip(&effects).zip(decide("runs('never')")) {
        let is_unknown = line.contains("| bash") || line.contains("\"$v\"");
        needlessly_unreadable += u64::from(got == "ask unreadable" && !is_unknown);
        assert!(!log.contains("never"), "{line}");
        assert!(
            got == "allow otherwise" || got == "ask unreadable",
            "{got}: {line}"
        );
    }
    // The parser gives up on a few forms, such as a `case` inside a substitution.
    assert!(
        needlessly_unreadable < LINES / 20,
        "{needlessly_unreadable}"
    );

    let others = "'echo|eval|trap|wait|break|time|command', 'bash|env|nice|timeout|xargs|find'";
    let decided = decide(&format!("only_runs('alpha', 'beta', 'gamma', {others})"));
    let mut vouched_for = 0;
    for ((line, (log, has_written)), got) in lines.iter().zip(&effects).zip(decided) {
        if got == "deny r0" {
            vouched_for += 1;
            assert!(
                !log.contains("delta") && !has_written && !line.contains("V=1"),
                "{line}"
            );
        }
    }
    assert!(vouched_for > 30, "{vouched_for}");
}
