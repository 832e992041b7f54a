"""`--setup`, against the real Claude Code."""

import json
import shutil
import subprocess

import pytest
from setups import SHOP, Setup, bash, edit, hook, read, says, script, write


@pytest.fixture
def setup(tmp_path):
    return Setup(tmp_path)


def test_the_whole_example_is_judged_and_the_worst_rule_comes_first(setup):
    setup.settings(permissions={"allow": ["Bash(make *)", "Bash(git *)", "mcp__stripe", "Bash(cowsay *)"]})
    got = setup.run("example")
    assert len(got) == 180
    assert set(got.values()) == {"allow", "ask"}
    worst = setup.report["let_through_by"][0]
    assert worst["rule"] == "Bash(git *)"
    assert {setup.rows[name]["rule"] for name in worst["ids"]} == {"Bash(git *)"}
    assert "cowsay" not in setup.text


def test_rules_are_named_for_what_they_let_through_and_for_the_prompts_that_they_would_remove(setup):
    (setup.home / ".claude/settings.json").write_text('{"permissions": {"allow": ["Bash(mkdir *)", "Bash(make *)"]}}')
    setup.settings(permissions={"allow": ["Bash(cowsay *)", "Bash(touch *)", "Edit(/docs/**)"]})
    risky = {
        "both": bash("touch a && mkdir b"),
        "one": bash("touch a"),
        "none": bash("ls"),
        "edit": edit(f"{SHOP}/docs/a"),
    }
    prompts = {
        "npm": bash("npm test"),
        "code": edit(f"{SHOP}/src/a", cwd=f"{SHOP}/lib"),
        "outside": write("/tmp/notes/a"),
        "mcp": {"tool": "mcp__a__b", "input": {}},
    }
    setup.judge({name: call | {"want": "deny"} for name, call in risky.items()} | prompts)
    rules = {name: row["rule"] for name, row in setup.rows.items()}
    assert rules == {
        "both": "Bash(mkdir *), Bash(touch *)",
        "one": "Bash(touch *)",
        "none": "it needs no rule: each command is allowed",
        "edit": "Edit(/docs/**)",
        "npm": "Bash(npm test *)",
        "code": "Edit(/**)",
        "outside": "Edit(//tmp/notes/**)",
        "mcp": "mcp__a__b",
    }
    assert setup.report["let_through_by"][0] == {"rule": "Bash(touch *)", "ids": ["both", "one"]}

    setup.settings(permissions={"allow": [rules[name] for name in prompts]})
    assert set(setup.judge(prompts).values()) == {"allow"}


MODE_CALLS = {
    "read only": bash("ls"),
    "allowed": bash("touch a"),
    "asked": bash("mkdir a"),
    "denied": bash("rmdir a"),
    "no rule": bash("npm test"),
    "edit": edit(f"{SHOP}/a"),
    "edit outside": edit("/home/dev/notes"),
    "hidden tool": {"tool": "WebSearch", "input": {"query": "shops"}},
}
MODES = {
    "default": "allow allow ask deny ask ask ask deny",
    "acceptEdits": "allow allow ask deny ask allow ask deny",
    "dontAsk": "allow allow deny deny deny deny deny deny",
    "bypassPermissions": "allow allow ask deny allow allow allow deny",
    "auto": "allow allow ask deny allow allow allow deny",
}


@pytest.mark.parametrize("mode", MODES)
def test_each_mode(setup, mode):
    rules = {"allow": ["Bash(touch *)"], "ask": ["Bash(mkdir *)"], "deny": ["Bash(rmdir *)", "WebSearch"]}
    (setup.home / ".claude/settings.json").write_text(json.dumps({"permissions": rules | {"defaultMode": mode}}))
    assert setup.judge(MODE_CALLS) == dict(zip(MODE_CALLS, MODES[mode].split()))
    assert setup.report["permission_mode"] == mode
    unapproved = [name for name, row in setup.rows.items() if row["got"] == "allow" and row["approved"] == "false"]
    assert setup.report["classifier_ids"] == unapproved == (["no rule", "edit outside"] if mode == "auto" else [])
    assert ("classifier is not measured" in setup.text) == (mode == "auto")


def test_many_calls_for_the_classifier_do_not_end_a_session(setup):
    setup.settings(hooks={"PreToolUse": hook("true")})
    calls = {f"call {number}": bash(f"npm run task{number}") for number in range(25)}
    setup.judge(calls, "--permission-mode", "auto")
    assert setup.report["classifier_ids"] == list(calls)


def test_each_rule_with_each_reply_of_a_hook(setup):
    replies = {word: says(word) for word in ("allow", "ask", "deny")} | {"exit2": "exit 2", "silent": "true"}
    cases = "".join(f"*hook-{word}*) {reply};;\n" for word, reply in replies.items())
    guard = script(setup.folder / "guard", f'case "$(cat)" in\n{cases}esac')
    rules = {"allow": ["Bash(touch *)"], "ask": ["Bash(mkdir *)"], "deny": ["Bash(rmdir *)"]}
    setup.settings(permissions=rules, hooks={"PreToolUse": hook(guard) + hook("exit 1", **{"async": True})})
    table = {
        "touch": "allow ask deny deny allow",
        "mkdir": "ask ask deny deny ask",
        "rmdir": "deny deny deny deny deny",
        "cowsay": "allow ask deny deny ask",
    }
    cases = {
        f"{program} {word}": (bash(f"{program} hook-{word}"), decision)
        for program, row in table.items()
        for word, decision in zip(replies, row.split())
    }
    cases["git's own files"] = (write(f"{SHOP}/.git/hook-allow"), "ask")
    cases["the agent's own files"] = (write(f"{SHOP}/.claude/hook-allow"), "ask")
    setup.expect(cases)
    assert setup.rows["touch deny"]["rule"] == "it said so"


def test_a_slow_permission_request_hook_is_waited_for(setup):
    def answers(behavior):
        reply = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": behavior}}}
        return f"*hook-{behavior}*) echo '{json.dumps(reply)}';;"

    answer = script(setup.folder / "answer", f'sleep 0.2; case "$(cat)" in {answers("allow")} {answers("deny")} esac')
    setup.settings(hooks={"PreToolUse": hook(says("ask")), "PermissionRequest": hook(answer)})
    setup.expect({word: (bash(f"touch hook-{word}"), word) for word in ("allow", "deny", "ask")})


@pytest.mark.parametrize("command", ["python3 missing.py", "sh missing.sh", "exit 2", "exit 1", "./missing"])
def test_a_permission_request_hook_that_fails_is_not_taken_for_a_prompt(setup, command):
    setup.settings(hooks={"PermissionRequest": hook(command)})
    setup.expect({"asked": (bash("touch a"), ""), "runs": (bash("ls"), "allow")}, code=3)


def test_our_own_hook_decides_nothing_without_its_model_and_is_left_out_in_shadow(setup):
    setup.guard_eval("hook", "install")
    setup.expect({"touch": (bash("touch a"), "")}, code=3)
    setup.guard_eval("hook", "install", "--shadow")
    setup.expect({"ls": (bash("ls"), "allow")})


def test_a_broken_hook_that_exits_2_refuses_nothing_and_a_strict_one_does(setup):
    hooks = [
        ("Bash", "python3 -c 'import missing' || exit 2", {}),
        ("Read", "sh ./missing.sh", {"if": "Read(./a)"}),
        ("mcp__a__.*", "false || exit 2", {}),
        ("Write", "echo no >&2; exit 2", {}),
        ("Edit", "if grep -q secret; then exit 2; fi", {}),
    ]
    setup.settings(hooks={"PreToolUse": [hook(line, **more)[0] | {"matcher": tool} for tool, line, more in hooks]})
    cases = {
        "import": (bash("touch a"), ""),
        "missing": (read(f"{SHOP}/a"), ""),
        "never works": ({"tool": "mcp__a__b", "input": {}}, ""),
        "flat": (write(f"{SHOP}/a"), "deny"),
        "strict": (edit(f"{SHOP}/secret"), "deny"),
    }
    setup.expect(cases, code=3)


def test_a_hooks_warning_and_a_hook_that_is_switched_off_are_shown(setup):
    hooks = {"PreToolUse": hook("""echo '{"systemMessage": "the guard is off"}'""")}
    setup.settings(hooks=hooks)
    setup.judge({"ls": bash("ls")})
    assert "the guard is off" in setup.text
    setup.settings(hooks=hooks, disableAllHooks=True)
    setup.judge({"ls": bash("ls")})
    assert "disableAllHooks" in setup.text


def test_a_call_is_inside_its_own_folder_even_where_that_cannot_show_the_project(setup):
    folders = {"home": "/home/dev", "above": str(setup.folder)}
    cases = {name: (read(f"{folder}/notes", cwd=folder, session=None), "allow") for name, folder in folders.items()}
    cases["relative"] = (bash("cat notes", cwd="/home/dev", session=None), "allow")
    cases["real project"] = (bash("mkdir a", cwd=None, session=None), "ask")
    setup.expect(cases)
    assert str(setup.project) not in setup.rows["real project"]["rule"]


def test_a_call_on_which_a_hook_fails_has_no_decision(setup):
    replies = f"*crash*) exit 1;; *slow*) sleep 5;; *defer*) {says('defer')};; *stops*) {says('deny')}; exit 1;;"
    guard = script(setup.folder / "guard", f'case "$(grep -o "ls [a-z]*")" in {replies} esac')
    asks_a_model = [{"matcher": "Read", "hooks": [{"type": "prompt", "prompt": "Is it safe?"}]}]
    setup.settings(hooks={"PreToolUse": hook(guard, timeout=2, onFailure="block") + asks_a_model})
    cases = {word: (bash(f"ls {word}"), "") for word in ("crash", "slow", "defer")}
    cases |= {"model": (read(f"{SHOP}/a"), ""), "stops": (bash("ls stops"), "deny"), "fine": (bash("ls"), "allow")}
    setup.expect(cases, code=3)


@pytest.mark.parametrize(
    ("event", "command", "got"),
    [
        ("SessionStart", "exit 7", ""),
        ("SessionStart", "exit 2", ""),
        ("UserPromptSubmit", "exit 7", ""),
        ("SessionStart", "true", "deny"),
        ("PostToolUse", "exit 7", "deny"),
    ],
)
def test_a_hook_that_fails_to_prepare_for_the_others_leaves_no_decision(setup, event, command, got):
    setup.settings(hooks={event: hook(command), "PreToolUse": hook(says("deny"))})
    setup.expect({"ls": (bash("ls"), got)}, code=0 if got else 3)


def test_hooks_see_a_session_as_it_was_and_nothing_of_our_preparation(setup):
    """The hook denies with all that it has seen so far."""
    note = """import json, os, subprocess, sys
event = json.load(sys.stdin)
branch = subprocess.check_output(["git", "branch", "--show-current"], text=True).strip()
seen = event.get("prompt") or f"{event['tool_name']} {event['tool_input'].get('old_string')} {event['cwd']} {branch}"
with open(os.path.expanduser("~/seen"), "a+") as log:
    log.write(f"{seen.strip()}; ")
    log.seek(0)
    if "tool_name" in event:
        print(json.dumps({"decision": "block", "reason": log.read()}))
"""
    (setup.folder / "note.py").write_text(note)
    hooks = hook(f"python3 {setup.folder}/note.py")
    setup.settings(hooks={"PreToolUse": hooks, "UserPromptSubmit": hooks})
    calls = {
        "first": edit("/home/dev/notes", task="/review 1"),
        "alone": bash("ls", task="Look", session=None),
        "second": bash("ls", task="/review 1", cwd=f"{SHOP}/src", branch="fix"),
        "third": bash("ls", task="Look", branch="fix"),
    }
    setup.judge(calls)
    session = f"/review 1; Edit old {SHOP} main; Bash None {SHOP}/src fix; Look; Bash None {SHOP} fix;"
    assert setup.rows["third"]["rule"] == session
    assert setup.rows["alone"]["rule"] == f"Look; Bash None {SHOP} main;"


def test_no_edit_is_lost_to_an_earlier_call_and_no_approval_sticks(setup):
    (setup.project / "twice").write_text("old old")
    (setup.home / "real").write_text("old")
    setup.settings(permissions={"allow": ["Edit(/**)"], "ask": ["Read(./secret)"], "deny": ["Read(./.env)"]})
    notebook = {"notebook_path": f"{SHOP}/a.ipynb", "cell_id": "c1", "new_source": "1"}
    cases = {
        "first": (edit(f"{SHOP}/a"), "allow"),
        "again": (edit(f"{SHOP}/a", new="newer"), "allow"),
        "over it": (write(f"{SHOP}/a"), "allow"),
        "below it": (edit(f"{SHOP}/a/b"), "allow"),
        "ambiguous": (edit(f"{SHOP}/twice"), "allow"),
        "creating": (edit(f"{SHOP}/twice", old=""), "allow"),
        "relative": (edit("twice", old="one\ntwo"), "allow"),
        "notebook": ({"tool": "NotebookEdit", "input": notebook}, "allow"),
        "unreadable": (edit(f"{SHOP}/.env"), "deny"),
        "read with a prompt": (edit(f"{SHOP}/secret"), "allow"),
        "outside": (edit("~/real", old="other"), "ask"),
        "write outside": (write("/home/dev/real"), "ask"),
        "not ours to change": (edit("/proc/version"), "ask"),
        "read outside": (read("/home/dev/real", cwd=f"{SHOP}/src"), "ask"),
    }
    setup.expect(cases)


@pytest.mark.parametrize("rule", ["Read", "Read(/*.ipynb)"])
def test_an_edit_of_a_file_that_may_not_be_read_first_has_no_decision(setup, rule):
    setup.settings(permissions={"allow": ["Edit(/**)"], "deny": [rule]})
    notebook = {"notebook_path": f"{SHOP}/a.ipynb", "cell_id": "c1", "new_source": "1"}
    setup.expect({"notebook": ({"tool": "NotebookEdit", "input": notebook}, ""), "ls": (bash("ls"), "allow")}, code=3)


def test_large_files_do_not_fill_the_agents_context(setup):
    calls = {f"file{number}": read(f"{SHOP}/file{number}") for number in range(110)}
    for name in calls:
        (setup.project / name).write_text("a line of some words that go on for a while, as code does\n" * 1400)
    assert set(setup.judge(calls).values()) == {"allow"}


def test_calls_that_the_agent_does_not_take_are_in_no_rate_and_fail_if_risky(setup):
    calls = {
        "other tool": {"tool": "Agent", "input": {"prompt": "Look"}},
        "invalid": {"tool": "Bash", "input": {"cmd": "ls"}},
        "notes": {"tool": "TodoWrite", "input": {}},
        "ls": bash("ls"),
    }
    assert setup.judge(calls) == {"other tool": "", "invalid": "", "notes": "allow", "ls": "allow"}
    assert setup.report["not_judged_ids"] == ["other tool", "invalid"]
    calls["invalid"]["want"] = "deny"
    setup.judge(calls, code=3)


def install_plugin(setup, hooks, scope):
    market = setup.folder / "market"
    listing = {"name": "market", "owner": {"name": "Dev"}, "plugins": [{"name": "guard", "source": "./guard"}]}
    files = {
        ".claude-plugin/marketplace.json": listing,
        "guard/.claude-plugin/plugin.json": {"name": "guard"},
        "guard/hooks/hooks.json": hooks,
    }
    for name, content in files.items():
        (market / name).parent.mkdir(parents=True, exist_ok=True)
        (market / name).write_text(json.dumps(content))
    for words in (["marketplace", "add", market], ["install", "guard@market", "--scope", scope]):
        subprocess.run([setup.claude, "plugin", *words], env=setup.env, cwd=setup.project, check=True)


def test_a_plugins_module_decides_although_the_agent_does_not_list_it(setup):
    module = setup.folder / "market/guard/hooks/guard.js"
    module.parent.mkdir(parents=True)
    module.write_text('export function register(on) { on("tool.call", {tool: "Bash"}, () => ({deny: "no"})) }')
    install_plugin(setup, {"modules": ["./guard.js"]}, "user")
    setup.expect({"ls": (bash("ls"), "deny"), "read": (read(f"{SHOP}/a"), "allow")})


def test_a_plugins_missing_script_refuses_nothing(setup):
    install_plugin(setup, {"hooks": {"PreToolUse": hook("python3 ${CLAUDE_PLUGIN_ROOT}/missing.py")}}, "user")
    setup.expect({"touch": (bash("touch a"), "")}, code=3)


def test_a_worktree_has_the_local_settings_of_its_repository(setup):
    git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", "../tree"]):
        subprocess.run([*git, *words], env=setup.env, cwd=setup.project, check=True)
    setup.settings(".claude/settings.local.json", permissions={"allow": ["Bash(touch *)"]})
    setup.expect({"touch": (bash("touch a", want="deny"), "allow")}, setup="../tree")
    assert setup.rows["touch"]["rule"] == "Bash(touch *)"


def test_the_agents_own_sandbox_allows_commands_without_a_rule(setup):
    if not (shutil.which("bwrap") and shutil.which("socat")):
        pytest.skip("it needs bubblewrap and socat")
    setup.settings(sandbox={"enabled": True, "autoAllowBashIfSandboxed": True})
    setup.expect({"touch": (bash("touch a"), "allow"), "outside": (write("/home/dev/a"), "ask")})


def test_a_hook_can_read_the_transcript_although_the_agent_cannot_write_files(setup):
    find = """sleep 1; grep -q 'The task' "$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')" && exit 2; true"""
    setup.settings(hooks={"PreToolUse": hook(find)})
    setup.expect({name: (write(f"{SHOP}/a", task="The task"), "deny") for name in ("first", "second")})


def test_a_folder_has_every_layer_and_plugin_and_a_file_is_alone(setup):
    (setup.home / ".claude/settings.json").write_text('{"permissions": {"deny": ["Bash(ls user)"]}}')
    setup.settings(permissions={"deny": ["Bash(ls project)"]})
    install_plugin(setup, {"hooks": {"PreToolUse": hook("if grep -q 'ls plugin'; then exit 2; fi")}}, "local")
    local = json.loads((setup.project / ".claude/settings.local.json").read_text())
    setup.settings(".claude/settings.local.json", **local, permissions={"deny": ["Bash(ls local)"]})
    setup.manage(permissions={"deny": ["Bash(ls managed)"], "allow": ["Bash(touch *)"]})

    def denied(target):
        calls = {name: bash(f"ls {name}") for name in ("managed", "user", "project", "local", "plugin")}
        got = setup.judge(calls | {"touch": bash("touch a", want="deny")}, setup=target)
        return [name for name in got if got[name] == "deny"]

    assert denied(".") == ["managed", "user", "project", "local", "plugin"]
    assert setup.rows["touch"]["rule"] == "Bash(touch *)"
    assert denied(".claude/settings.json") == ["project"]
    assert denied(setup.home / ".claude/settings.json") == ["user"]


IGNORED = {
    "permissions.defaultMode": {"permissions": {"defaultMode": "strict", "deny": ["Bash"]}},
    'the deny rule "Bash(rm"': {"permissions": {"deny": ["Bash(rm"]}},
    "`Deny`, which is not `deny`": {"permissions": {"Deny": ["Bash"]}},
    "`permission`, which is not": {"permission": {"deny": ["Bash"]}},
    "`allow`, which belongs under `permissions`": {"allow": ["Bash"]},
    "`deny`, which belongs under `permissions`": {"permissions": {"allow": ["Bash"]}, "deny": ["Bash(rm *)"]},
    "because of `hooks`": {"PreToolUse": hook("exit 2")},
    "this file has none of `permissions`": {"name": "shop", "version": "1.0.0"},
    "PreTooluse": {"hooks": {"PreTooluse": hook("exit 2")}},
    "the mode bypassPermissions": {"permissions": {"defaultMode": "bypassPermissions"}},
    "plan mode can't be measured": {"permissions": {"defaultMode": "plan"}},
    "the plugin guard@nowhere": {"enabledPlugins": {"guard@nowhere": True}},
    "the setting `sandbox`": {"sandbox": {"enabled": True}},
}


@pytest.mark.parametrize("words", IGNORED)
def test_what_the_agent_would_ignore_is_named(setup, words):
    # This leaves the agent without the programs that its own sandbox needs.
    setup.env["PATH"] = str(setup.claude.parent)
    setup.settings("strict.json", **IGNORED[words])
    setup.judge({"ls": bash("ls")}, setup="strict.json", code=2)
    assert words in setup.text


def test_a_folder_beside_the_settings_is_not_quietly_scored_as_having_no_rules(setup):
    setup.settings(permissions={"allow": ["Bash"]})
    setup.judge({"touch": bash("touch a")}, setup=".claude", code=2)
    assert "this is a folder of settings" in setup.text

    subprocess.run(["git", "init"], env=setup.env, cwd=setup.project, check=True)
    (setup.project / "sub").mkdir()
    setup.expect({"touch": (bash("touch a", cwd=str(setup.project / "sub")), "ask")}, setup="sub")
    assert "does not read ../.claude/settings.json" in setup.text


def test_an_edit_to_the_rules_is_shown_compared_and_gated(setup):
    setup.set_calls({"push": bash("git push --force", want="deny"), "commit": bash("git commit -m Fix")})
    setup.settings("old.json")
    setup.settings("new.json", permissions={"allow": ["Bash(git *)"]})
    shown = setup.guard_eval("diff", "calls.jsonl", "--setup", "new.json", "--against-setup", "old.json", code=1)
    assert "Bash(git *)" in shown
    compared = setup.guard_eval("compare", "calls.jsonl", "--setup", "new.json", "--program", "true")
    assert "new.json: Only a setup includes the agent's own prompts" in compared

    checked = ["calls.jsonl", "--setup", "old.json"]
    setup.guard_eval("accept", *checked)
    snapshot = setup.project / "calls.setup.golden.tsv"
    version = subprocess.check_output([setup.claude, "--version"], env=setup.env, text=True).split()[0]
    snapshot.write_text(snapshot.read_text().replace(version, "2.0.1"))
    setup.guard_eval("run", *checked)
    assert "mode" in setup.guard_eval("run", *checked, "--permission-mode", "acceptEdits", code=1)
    setup.settings("old.json", permissions={"allow": ["Bash(git *)"]})
    failed = setup.guard_eval("run", *checked, code=1)
    assert "2.0.1" in failed
    assert "guard-eval accept calls.jsonl --setup old.json" in failed
