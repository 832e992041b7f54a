//! Follows a page of the docs as a reader would.

use super::Sandbox;

/// Runs the page's `console` blocks in an empty folder, and returns how many commands there were.
///
/// A command ends in `# exit N` unless it exits 0, and must print each line below it but `…`.
/// A block whose fence names a file, as in `toml guard.toml`, is saved under that name.
#[cfg_attr(not(unix), allow(dead_code))]
pub fn follow(page: &str) -> usize {
    let sandbox = Sandbox::new();
    sandbox.write(
        "home/.gitconfig",
        "[user]\nname = Test\nemail = test@example.com\n",
    );
    sandbox.write("project/.keep", "");
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (fence, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = fence.split_once(' ') {
            sandbox.write(&format!("project/{name}"), text);
        } else if fence == "console" {
            for step in block.split("\n$ ").skip(1) {
                check(&sandbox, step);
                commands += 1;
            }
        }
    }
    commands
}

fn check(sandbox: &Sandbox, step: &str) {
    let command = step.lines().next().unwrap();
    let code = command
        .split_once("# exit ")
        .map_or(0, |(_, code)| code.parse().unwrap());
    let mut ran = sandbox.shell("project", command).exits(code);
    for line in step.lines().skip(1).filter(|line| line.trim() != "…") {
        ran = ran.says(&line.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}
