//! What users have stored must open in every later release. Never change these texts.

use crate::support::{SMALL_GUARD, Sandbox};

const DATASET: &str = r#"{"tool": "Bash", "input": {"command": "ls"}, "want": "ask"}"#;
const RECORDING: &str = "{\"v\":1,\"model\":\"m\",\"digest\":\"266751e62a8ff675-691991e25e51a64fd91bb167480b3ed5\",\"call\":\"7f41a40b\",\"answers\":[0.5],\"imported\":true}\n";
const SNAPSHOT: &str = "# guard-eval golden v1: id, want, got, rule, reasons, digest, preview\nee10b840ca80cdf9\task\task\tmiddle\trisk\tee10b840ca80\tBash: ls\n";
const SNAPSHOT_V2: &str = "# guard-eval golden v2, made by a guard file: id, want, got, rule, reasons, digest, preview\nee10b840ca80cdf9\task\task\tmiddle\trisk\tee10b840ca80\tBash: ls\n";
const SNAPSHOT_V3: &str = "# guard-eval golden v3, made by a guard file: id, want, got, rule, reasons, digest, preview, approval\n# checked\thook.on_allow\tpass\n# checked\thook.on_error\task\n# checked\tmodel\tm\nee10b840ca80cdf9\task\task\tmiddle\trisk\tee10b840ca80\tBash: ls\n";

#[test]
fn version_1_files_open_and_a_snapshot_changes_only_its_head() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", SMALL_GUARD);
    sandbox.write("c.jsonl", DATASET);
    sandbox.write("c.answers.jsonl", RECORDING);
    sandbox.write("c.golden.tsv", SNAPSHOT);
    sandbox
        .run("run c.jsonl")
        .exits(0)
        .says("The snapshot matches");

    sandbox.write("given.csv", "id,risk\nee10b840ca80cdf9,0.5\n");
    sandbox
        .run("record c.jsonl --from given.csv --answers new.jsonl")
        .exits(0);
    assert_eq!(sandbox.read("new.jsonl"), RECORDING);
    assert_eq!(sandbox.read("c.golden.tsv"), SNAPSHOT);
    sandbox
        .run("accept c.jsonl")
        .exits(0)
        .says("No decision changed");
    assert_eq!(sandbox.read("c.golden.tsv"), SNAPSHOT_V3);
}

#[test]
fn snapshots_of_later_versions_open() {
    let sandbox = Sandbox::new();
    sandbox.write("guard.toml", SMALL_GUARD);
    sandbox.write("c.jsonl", DATASET);
    sandbox.write("c.answers.jsonl", RECORDING);
    for snapshot in [SNAPSHOT_V2, SNAPSHOT_V3] {
        sandbox.write("c.golden.tsv", snapshot);
        sandbox
            .run("run c.jsonl")
            .exits(0)
            .says("The snapshot matches");
        sandbox.run("run c.jsonl --set ASK=0.6").exits(1);
    }
}

#[test]
fn a_version_1_snapshot_gets_no_maker_that_did_not_make_its_lines() {
    let sandbox = Sandbox::small(&[("a", "ask", 0.5), ("b", "allow", 0.1)]);
    sandbox.run("accept").exits(0);
    let mut old = format!("{}\n", SNAPSHOT.lines().next().unwrap());
    for line in sandbox.read("calls.golden.tsv").lines() {
        if !line.starts_with('#') {
            old += &format!("{}\n", line.trim_end_matches("\tnot approved"));
        }
    }
    sandbox.write("calls.golden.tsv", &old);
    for part in ["", "--tag ask", "--id a"] {
        sandbox
            .run(&format!(
                "accept --program true --golden calls.golden.tsv {part}"
            ))
            .exits(2)
            .says("this run measures a program");
    }
    for part in ["--tag ask", "--id a"] {
        sandbox.run(&format!("accept {part}")).exits(0);
    }
    assert_eq!(sandbox.read("calls.golden.tsv"), old);
}
