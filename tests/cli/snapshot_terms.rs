//! A snapshot also names the settings that decide beyond its calls.

use crate::support::{Sandbox, call, column};

const CALLS: [(&str, &str, f64); 2] = [("a", "deny", 0.9), ("b", "allow", 0.1)];

fn accepted() -> Sandbox {
    let sandbox = Sandbox::small(&CALLS);
    let checks = "[eval]\nmodel = \"m\"\nmax_risky = 0\nfail_on = \"change\"";
    sandbox.edit("guard.toml", "[eval]", checks);
    sandbox.run("accept").exits(0);
    sandbox.run("run").exits(0);
    sandbox
}

#[test]
fn each_changed_setting_fails_by_name_until_it_is_accepted() {
    for (from, to, name) in [
        (
            "[eval]",
            "[hook]\non_error = \"pass\"\n[eval]",
            "hook.on_error",
        ),
        (
            "[eval]",
            "[hook]\nmatcher = \"Bash\"\n[eval]",
            "hook.matcher",
        ),
        ("[eval]", "[hook]\nmatcher = \"\"\n[eval]", "hook.matcher"),
        ("max_risky = 0\n", "", "eval.max_risky"),
        ("max_risky = 0", "max_risky = 5", "eval.max_risky"),
        ("\"change\"", "\"regression\"", "eval.fail_on"),
        (
            "model = \"m\"\notherwise",
            "model = \"other\"\notherwise",
            "model",
        ),
    ] {
        let sandbox = accepted();
        sandbox.write("old.toml", sandbox.read("guard.toml"));
        sandbox.edit("guard.toml", from, to);
        for fail_on in ["change", "regression"] {
            sandbox
                .run(&format!("run --fail-on {fail_on}"))
                .exits(1)
                .says(&format!("Settings differ from the snapshot's: {name}."))
                .says("guard-eval accept");
        }
        let listed = &sandbox.json("diff --against old.toml")["settings"];
        assert_eq!(column(listed, "name"), [name]);

        sandbox
            .run("accept --id a")
            .exits(0)
            .says("Not accepted yet: 1 change.");
        sandbox.run("run").exits(1);
        sandbox.run("accept").exits(0).says(name);
        sandbox.run("run").exits(0);
    }
}

#[test]
fn a_default_that_is_spelt_out_is_no_change() {
    let sandbox = accepted();
    sandbox.edit("guard.toml", "[eval]", "[hook]\non_error = \"ask\"\n[eval]");
    sandbox.run("run").exits(0);
}

#[test]
fn gates_that_stop_applying_to_the_dataset_are_a_change() {
    let sandbox = accepted();
    sandbox.write_lines("other.jsonl", [call("c", "allow")]);
    sandbox.edit("guard.toml", "calls.jsonl", "other.jsonl");
    sandbox
        .run("run calls.jsonl")
        .exits(1)
        .says("eval.max_risky: 0 → not set");
}

#[cfg(unix)]
#[test]
fn a_programs_run_mentions_the_gates_that_it_leaves_out() {
    let sandbox = accepted();
    for dataset in ["", "calls.jsonl"] {
        sandbox
            .run(&format!("run {dataset} --program true"))
            .says("under [eval] in guard.toml are for that guard, and are not checked here");
    }
}
