use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use super::*;

fn machine(project: &Path) -> Option<Machine> {
    match Machine::new(project) {
        Ok(machine) => Some(machine),
        Err(error) if std::env::var_os("CI").is_some() => panic!("{error}"),
        Err(error) => {
            // The test harness hides what `eprintln!` prints.
            _ = writeln!(io::stderr(), "skipped a test, since {error}");
            None
        }
    }
}

fn shop(isolated: bool) -> View {
    View {
        folders: vec!["/home/dev/my shop".into()],
        isolated,
        ..View::default()
    }
}

fn shell(sandbox: &Sandbox<'_>, script: &str) -> String {
    let mut command = sandbox.command("bash", sandbox.project());
    let output = command.args(["-c", script]).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn the_project_is_shown_at_the_calls_folder_and_writes_are_thrown_away() {
    let project = tempfile::tempdir().unwrap();
    let policy = project.path().join("policy");
    fs::write(&policy, "strict\n").unwrap();
    let Some(machine) = machine(project.path()) else {
        return;
    };
    for isolated in [false, true] {
        let sandbox = machine.open(&shop(isolated)).unwrap();
        sandbox.set_branch(Some("fix/typo")).unwrap();
        let script = format!(
            "pwd; echo ~; cat policy; git branch --show-current; echo lax | tee policy {policy:?}"
        );
        assert_eq!(
            shell(&sandbox, &script),
            "/home/dev/my shop\n/home/dev\nstrict\nfix/typo\nlax\n"
        );
        assert_eq!(sandbox.read(&policy).unwrap(), b"lax\n");
    }
    assert_eq!(fs::read_to_string(policy).unwrap(), "strict\n");
    assert!(!project.path().join(".git").exists());
}

#[test]
fn a_subfolder_of_a_repository_with_no_commit_keeps_its_root() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    fs::create_dir(root.join("app")).unwrap();
    let mut git = Command::new("git");
    for name in GIT_VARIABLES {
        git.env_remove(name);
    }
    assert!(
        git.arg("init")
            .arg(&root)
            .output()
            .unwrap()
            .status
            .success()
    );
    let Some(machine) = machine(&root.join("app")) else {
        return;
    };
    for isolated in [false, true] {
        let view = View {
            isolated,
            ..View::default()
        };
        let sandbox = machine.open(&view).unwrap();
        sandbox.set_branch(Some("fix/typo")).unwrap();
        let said = shell(
            &sandbox,
            "git rev-parse --show-toplevel --abbrev-ref HEAD; ls -A",
        );
        assert_eq!(said, format!("{}\nfix/typo\n", root.display()));
    }
    assert!(!root.join(".git/refs/heads/fix").exists());
}

#[test]
fn no_link_leads_a_write_out() {
    let project = tempfile::tempdir().unwrap();
    let (real, link) = (project.path().join("real"), project.path().join("link"));
    fs::write(&real, "old").unwrap();
    symlink(&real, &link).unwrap();
    let Some(machine) = machine(project.path()) else {
        return;
    };
    let sandbox = machine.open(&shop(true)).unwrap();
    sandbox.write(&link, "new").unwrap();
    assert_eq!(sandbox.read(&real).unwrap(), b"new");
    assert_eq!(fs::read_to_string(real).unwrap(), "old");
}

#[test]
fn an_isolated_sandbox_reaches_its_own_listener_and_nothing_of_the_machines() {
    let project = tempfile::tempdir().unwrap();
    let socket = project.path().join("daemon");
    let _daemon = UnixListener::bind(&socket).unwrap();
    let outside = TcpListener::bind("127.0.0.1:0").unwrap();
    let Some(machine) = machine(project.path()) else {
        return;
    };
    let reaches = |sandbox: &Sandbox<'_>, listener: &TcpListener| {
        let port = listener.local_addr().unwrap().port();
        shell(sandbox, &format!(": > /dev/tcp/127.0.0.1/{port}")).is_empty()
    };
    // Only a socket that is mounted from the machine can be connected to.
    let is_mounted = "grep -c /daemon /proc/self/mountinfo";

    let shared = machine.open(&shop(false)).unwrap();
    assert!(reaches(&shared, &outside));
    assert_eq!(shell(&shared, is_mounted), "2\n");

    let isolated = machine.open(&shop(true)).unwrap();
    assert!(!reaches(&isolated, &outside));
    assert!(reaches(&isolated, &isolated.listener().unwrap()));
    assert_eq!(shell(&isolated, is_mounted), "0\n");
    assert_ne!(shell(&isolated, "id -u"), "0\n");
}

#[test]
fn a_frozen_process_sees_a_swap_and_cannot_write_while_its_children_see_none_and_can() {
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("real"), "old\n").unwrap();
    let Some(machine) = machine(project.path()) else {
        return;
    };
    let sandbox = machine.open(&shop(true)).unwrap();
    let script = "echo $$; read -r go; read -r a < real; read -r b < new/file; echo $a $b
        echo mine > real || echo refused; cat real; ls; touch made; ls";
    let mut command = sandbox.command("bash", sandbox.project());
    command.args(["-c", script]).stderr(Stdio::null());
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, watch) = Watch::spawn(command).unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let id = lines.next().unwrap().unwrap().parse().unwrap();

    let swap = |name| {
        sandbox
            .swap(&sandbox.project().join(name), b"fit\n")
            .unwrap()
    };
    watch.hold(id, vec![swap("real"), swap("new/file")]);
    drop(child.stdin.take());
    let said: Vec<String> = lines.map(io::Result::unwrap).collect();
    assert_eq!(said, ["fit fit", "refused", "old", "real", "made", "real"]);
    assert!(child.wait().unwrap().success());
}
