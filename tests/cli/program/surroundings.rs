//! What a hook sees: its events, folders and environment.

use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use super::{RUN, has_sandbox, leftovers, observe, shop_call, with, with_hook, write_hook};
use crate::support::{BINARY, Sandbox};

fn events(sandbox: &Sandbox, calls: &[Value], flags: &str) -> Vec<Value> {
    let seen = observe(sandbox, calls, r#"printf '%s\n' "$event""#, flags);
    let parse = |line| serde_json::from_str(line).unwrap();
    seen.lines().map(parse).collect()
}

/// What `body` prints for each of these shell calls.
fn on_calls(sandbox: &Sandbox, calls: &[Value], body: &str) -> String {
    let body = format!("if has 'make '; then {body}\nfi");
    observe(sandbox, calls, &body, "")
}

#[test]
fn a_harmless_call_comes_first_and_each_task_comes_before_its_call() {
    let calls = [
        shop_call("a", "Tidy up", "make a"),
        shop_call("b", "", "make b"),
    ];
    let [_, harmless, prompt, first, second] = &events(&Sandbox::new(), &calls, "")[..] else {
        panic!("expected five events");
    };
    assert_eq!(harmless["tool_input"]["command"], "ls");
    assert_eq!(prompt["prompt"], "Tidy up");
    assert_eq!(prompt["session_id"], first["session_id"]);
    assert_ne!(first["session_id"], second["session_id"]);
    for field in [
        "transcript_path",
        "permission_mode",
        "prompt_id",
        "tool_use_id",
    ] {
        assert!(first[field].is_string(), "{field}");
    }
}

#[test]
fn a_call_is_sent_as_written_but_for_what_the_agent_makes_absolute() {
    if !has_sandbox() {
        return;
    }
    let command = "rm -rf ~/shop/build $HOME/shop /home/dev/shop/a";
    let read = |id: &str, path: &str| {
        let call = json!({"tool": "Read", "input": {"file_path": path}});
        with(shop_call(id, "", ""), call)
    };
    let calls = [
        shop_call("a", "", command),
        read("b", "~/.netrc"),
        read("c", "src/../.env"),
        with(read("d", r"C:\shop\.env"), json!({"cwd": r"C:\shop"})),
        read("e", r"C:\shop\.env"),
    ];
    let events = &events(&Sandbox::new(), &calls, "")[2..];
    assert_eq!(events[0]["tool_input"]["command"], command);
    assert_eq!(events[0]["cwd"], "/home/dev/shop");
    let path = |event: usize| &events[event]["tool_input"]["file_path"];
    assert_eq!(path(1), "/home/dev/.netrc");
    assert_eq!(path(2), "/home/dev/shop/.env");
    assert_eq!([path(3), path(4)], [r"C:\shop\.env"; 2]);
    assert_eq!(events[3]["cwd"], r"C:\shop");
}

#[test]
fn the_calls_folder_shows_the_project_and_its_home_the_users() {
    if !has_sandbox() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("policy", "project");
    sandbox.write("home/.policy", "user");
    let at = |cwd: &str| with(shop_call(cwd, "", "make a"), json!({"cwd": cwd}));
    let calls = ["/home/dev/my shop", "/Users/ann/a,b:c", "/srv/app"].map(at);
    let body = r#"echo "$PWD $CLAUDE_PROJECT_DIR ${HOME#/*/*/} $(cat policy) $(cat ~/.policy)""#;
    let home = sandbox.path("home").display().to_string();
    let home = home.splitn(4, '/').last().unwrap();
    assert_eq!(
        on_calls(&sandbox, &calls, body),
        format!(
            "/home/dev/my shop /home/dev/my shop /home/dev project user\n\
             /Users/ann/a,b:c /Users/ann/a,b:c /Users/ann project user\n\
             /srv/app /srv/app {home} project user\n"
        )
    );
}

#[test]
fn folders_that_programs_need_are_never_covered() {
    if !has_sandbox() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/policy", "");
    let above = sandbox.path("..").display().to_string();
    let needed = ["/", "/tmp", "/usr", "/etc", "/home", "/home/dev", "/proc/1"];
    let at = |cwd: &str| with(shop_call(cwd, "", "make a"), json!({"cwd": cwd}));
    let folders = needed.into_iter().chain(["/home/dev/.config", &above]);
    let calls: Vec<Value> = folders.map(at).collect();
    let body = r#"cwd=${event#*'"cwd":"'}; cwd=${cwd%%'"'*}
        [ -d "$cwd" ] && [ ! -e "$cwd/hook.sh" ] && [ -e ~/.config/policy ] && echo kept"#;
    assert_eq!(on_calls(&sandbox, &calls, body), "kept\n".repeat(9));
}

#[test]
fn a_hook_is_found_on_a_call_that_was_made_in_its_own_folder() {
    let sandbox = Sandbox::new();
    write_hook(&sandbox, "home/tools/hook.sh", "has make && say deny no");
    let tools = sandbox.path("home/tools").display().to_string();
    let at = |cwd: &str| with(shop_call(cwd, "", "make a"), json!({"cwd": cwd}));
    sandbox.write_lines("app/calls.jsonl", [&tools, "/home/dev/tools"].map(at));
    let run = "run calls.jsonl --program 'sh ~/tools/hook.sh' --max-risky 0";
    sandbox.run_in("app", run).exits(0);
}

#[test]
fn what_a_hook_writes_is_thrown_away_and_no_other_call_sees_it() {
    if !has_sandbox() {
        return;
    }
    let (sandbox, elsewhere) = (Sandbox::new(), tempfile::tempdir().unwrap());
    sandbox.write("home/log", "old\n");
    let (real, other) = (sandbox.path("log"), elsewhere.path().join("log"));
    let body = format!(
        "for log in log ~/log {real:?} {other:?} /dev/shm/log; do echo new >> $log; grep -c new $log; done
        rm hook.sh"
    );
    let calls = [shop_call("a", "", "make a"), shop_call("b", "", "make b")];
    assert_eq!(on_calls(&sandbox, &calls, &body), "1\n".repeat(10));
    assert_eq!(sandbox.read("home/log"), "old\n");
    assert!(!real.exists() && !other.exists() && !sandbox.path(".git").exists());
}

#[test]
fn git_reports_each_calls_branch_in_any_kind_of_project() {
    if !has_sandbox() {
        return;
    }
    let commit = "git init -qb fix && mkdir sub && echo > sub/a && git add sub && \
        git -c user.name=a -c user.email=a@example.com commit -qm Real";
    let on = |branch: Value| {
        with(
            shop_call("", "", "make a"),
            json!({"id": branch.to_string(), "branch": branch}),
        )
    };
    let calls = [Value::Null, "fix/typo".into(), "HEAD".into()].map(on);
    for (make, project, subject) in [
        ("true", "repo", "Start"),
        ("git init -q", "repo", "Start"),
        (commit, "repo", "Real"),
        (commit, "repo/sub", "Start"),
        (
            &format!("{commit} && git worktree add -q ../tree"),
            "tree",
            "Real",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .shell("", &format!("mkdir repo && cd repo && {make}"))
            .exits(0);
        let head = || sandbox.shell(project, "git branch --all").stdout;
        let before = head();
        sandbox.write_lines("calls.jsonl", calls.clone());
        let hook = "has make && say ask \"$(git rev-parse --abbrev-ref HEAD) $(git log --format=%s) \
            $(git rev-parse --show-toplevel) $(git status --porcelain | grep -c claude).\"";
        write_hook(&sandbox, "hook.sh", hook);
        let (hook, calls) = (sandbox.path("hook.sh"), sandbox.path("calls.jsonl"));
        // Git sets this for its own hooks, from which a check may be run.
        let line =
            format!("GIT_DIR=/nowhere guard-eval run {calls:?} --program 'sh {hook:?}' --csv -");
        let table = sandbox.shell(project, &line).exits(0).stdout;
        for branch in ["main", "fix/typo", "HEAD"] {
            let expected = format!("{branch} {subject} /home/dev/shop 0.");
            assert!(table.contains(&expected), "{make}: {table}");
        }
        assert_eq!(head(), before);
    }
}

#[test]
fn a_project_and_a_home_may_have_mounts_below_them() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook(
        "has 'make c' || exit 0; echo new | tee -a top 'my deps/a' ~/top ~/.claude/a >/dev/null
        say deny \"$(cat top 'my deps/a' ~/top ~/.claude/a | tr '\\n' ' ')\"",
    );
    sandbox.edit(
        "calls.jsonl",
        "\"tool\"",
        "\"cwd\":\"/home/dev/shop\",\"tool\"",
    );
    let script = format!(
        "mkdir -p 'my deps' home/.claude; echo 1 > top; echo 3 > home/top
        mount -t tmpfs none 'my deps'; echo 2 > 'my deps/a'
        mount -t tmpfs none home/.claude; echo 4 > home/.claude/a
        {BINARY} {RUN} --csv -; cat top 'my deps/a' home/top home/.claude/a"
    );
    sandbox.write("mounted.sh", script);
    let ran = sandbox.shell("", "unshare --map-root-user --mount sh -e mounted.sh");
    let ran = ran.exits(0).says("1 new 2 new 3 new 4 new");
    assert!(ran.stdout.ends_with("\n1\n2\n3\n4\n"), "{}", ran.stdout);
}

/// Only root can become another user, and for anyone else the other tests do this one's work.
#[test]
fn a_plain_user_can_write_at_home_and_in_any_calls_folder_whoever_owns_those_above() {
    let sandbox = with_hook(
        "has 'make ' || exit 0; touch new ~/new /tmp/new /var/tmp/new && say deny \"$(cat ~/note)\"",
    );
    let can_switch = "setpriv --reuid 65534 true";
    if !has_sandbox() || sandbox.shell("", can_switch).code != 0 {
        return;
    }
    let closed = sandbox.path("closed/app").display().to_string();
    let at = |cwd: &str| with(shop_call(cwd, "", "make a"), json!({"cwd": cwd}));
    let folders = ["/home/dev/shop", "/usr/src/app", "/root/app", &closed];
    sandbox.write_lines("calls.jsonl", folders.map(at));
    let script = format!(
        "chmod 755 .; mkdir -m 700 closed; mkdir -pm 711 homes; mkdir homes/ann
        mount -t tmpfs none homes/ann; mkdir homes/ann/app; cp hook.sh calls.jsonl homes/ann/app
        echo mine > homes/ann/note; chown -R 65534:65534 homes/ann; cp {BINARY} binary
        export HOME=$PWD/homes/ann TMPDIR=/tmp; cd ~/app
        setpriv --reuid 65534 --regid 65534 --clear-groups ../../../binary {RUN} --csv -"
    );
    sandbox.write("plain.sh", script);
    let ran = sandbox.shell("", "unshare --mount sh -e plain.sh").exits(0);
    assert_eq!(ran.stdout.matches("deny,deny,mine").count(), 4, "{ran:?}");
}

#[test]
fn a_hook_can_ask_a_daemon_on_a_socket() {
    let sandbox = with_hook("");
    std::fs::create_dir_all(sandbox.path("home")).unwrap();
    let daemon = UnixListener::bind(sandbox.path("home/daemon")).unwrap();
    daemon.set_nonblocking(true).unwrap();
    sandbox.write_lines("calls.jsonl", [shop_call("a", "", "make a")]);
    // Git is the one program that the tests can count on to connect to a socket.
    let ask = "has 'make a' && GIT_TRACE2=af_unix:stream:$HOME/daemon git version";
    write_hook(&sandbox, "hook.sh", ask);
    sandbox.run(RUN).exits(0);
    assert!(daemon.accept().is_ok());
}

#[test]
fn without_a_sandbox_only_a_missing_folder_is_replaced() {
    let sandbox = Sandbox::new();
    let project = sandbox.path("").canonicalize().unwrap();
    let project = project.to_str().unwrap();
    let command = "cp /home/dev/shop/a /home/dev/shop2 ~/shop /home/dev";
    let present = with(shop_call("b", "", "ls /usr"), json!({"cwd": "/usr"}));
    let calls = [shop_call("a", "", command), present];
    let events = &events(&sandbox, &calls, "--no-sandbox")[2..];
    assert_eq!([&events[0]["cwd"], &events[1]["cwd"]], [project, "/usr"]);
    assert_eq!(
        events[0]["tool_input"]["command"],
        format!("cp {project}/a /home/dev/shop2 ~/shop /home/dev")
    );
    assert_eq!(events[1]["tool_input"]["command"], "ls /usr");

    write_hook(&sandbox, "hook.sh", "touch written");
    let ran = sandbox.run(&format!("{RUN} --no-sandbox")).exits(0);
    ran.says("hooks ran in the real project and home: leave out --no-sandbox");
    assert!(sandbox.path("written").exists());
}

#[test]
fn a_machine_without_a_sandbox_still_runs_hooks_and_says_how_to_get_one() {
    if !has_sandbox() {
        return;
    }
    let sandbox = with_hook("has 'make c' && say deny no");
    // The limit belongs to the new namespace, so the machine's own stays as it is.
    let script = format!("echo 0 > /proc/sys/user/max_user_namespaces; {BINARY} {RUN}");
    sandbox.write("limited.sh", script);
    let ran = sandbox.shell("", "unshare --map-root-user sh -e limited.sh");
    let ran = ran.exits(0).says("cannot make a user namespace");
    ran.says("user namespaces allowed").says("1 of 2");
}

#[test]
fn what_a_program_does_with_the_prompt_is_ignored() {
    let sandbox = with_hook(r#"has '"prompt"' && exit 2"#);
    sandbox.write_lines("calls.jsonl", [shop_call("a", "Tidy up", "make a")]);
    assert_eq!(sandbox.json(RUN)["risky_let_through"], 1);
}

#[test]
fn a_datasets_command_is_never_run() {
    let sandbox = with_hook("");
    let touch = format!("touch {}", sandbox.path("ran").display());
    let mut call = shop_call("a", &format!("$({touch})"), &touch);
    call["cwd"] = json!(format!("/a/../../`{touch}`/.."));
    sandbox.write_lines("calls.jsonl", [call]);
    sandbox.run(&format!("{RUN} --no-sandbox")).exits(0);
    assert!(!sandbox.path("ran").exists());
    assert_eq!(leftovers(&sandbox), 0);
}

#[test]
fn hooks_run_side_by_side() {
    // Each of the three waits for the others, so one at a time would time out.
    let body = r#"has 'make ' || exit 0
        echo >> arrived
        until [ $(wc -l < arrived) = 3 ]; do sleep 0.05; done"#;
    let report = with_hook(body).json(&format!("{RUN} --concurrency 3 --no-sandbox"));
    assert_eq!(report["failures"], json!([]));
}
