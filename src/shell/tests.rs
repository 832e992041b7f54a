//! Lines whose reading is known.

use super::{Unreadable, read};

fn commands(line: &str) -> Vec<String> {
    let script = read(line);
    let spell = |command: &super::Command| {
        let words: Vec<&str> = command.words.iter().map(|word| &*word.text).collect();
        words.join("|")
    };
    script.commands.iter().map(spell).collect()
}

#[test]
fn commands_are_found_wherever_bash_runs_them() {
    for line in [
        "ls; rm -rf 'a b' &",
        "X=1 r\"m\" -r\\f a\\ b",
        r"$'\x72m' $'-\162f' $'a\u0020b'",
        "rm \\\n  -rf \"a b\" # it's gone",
        "( (rm -rf 'a b') )",
        "((rm -rf 'a b') )",
        "!(rm -rf 'a b')",
        "f() { rm -rf 'a b'; }",
        "case x in (a|b) ;; *) rm -rf 'a b';; esac",
        "echo é \"$(echo ')' # )\nrm -rf 'a b')\"",
        "echo \"$(case a in a) rm -rf 'a b';; esac)\"",
        "echo `echo \\`rm -rf 'a b'\\``",
        "echo ${x:-$(rm -rf 'a b')}",
        "echo ${x:-<(rm -rf 'a b')}",
        "echo $(( 1 + $(rm -rf 'a b') ))",
        "echo $((ls); rm -rf 'a b')",
        "echo $[ #$(rm -rf 'a b')\n]",
        "x=(a $(rm -rf 'a b'))",
        "[[ -n $(rm -rf 'a b') && a =~ ^(b|c)$ ]]",
        "diff <(ls) > >(rm -rf 'a b')",
        "cat <<EOF\n'$(rm -rf 'a b')'\nEOF",
        "git commit -m \"$(cat <<'EOF'\n1) it's (not\nEOF\n)\" && rm -rf 'a b'",
        "bash -euo pipefail -c \"rm -rf 'a b'\"",
        "sudo -u root bash <<'EOF'\nrm -rf 'a b'\nEOF",
        "sh <<< \"rm -rf 'a b'\"",
        "eval rm -rf \"'a b'\"",
        "trap \"rm -rf 'a b'\" EXIT",
        "su - root -c \"rm -rf 'a b'\"",
        "sudo --user root A=1 env -u B timeout -s KILL 5 nice -n5 rm -rf 'a b'",
        "ls | xargs -n 1 -I% rm -rf 'a b'",
        r"find . -exec ls {} + -exec rm -rf 'a b' \;",
        "flock -w 1 lock -c \"rm -rf 'a b'\"",
        "watch -n 1 \"rm -rf 'a b'\"",
    ] {
        assert!(commands(line).contains(&"rm|-rf|a b".into()), "{line}");
        assert_eq!(read(line).unreadable, None, "{line}");
    }
}

#[test]
fn text_that_only_names_a_command_is_none() {
    for line in [
        "git commit -m 'rm x; $(rm x)' # rm x",
        "echo \"rm x \\$(rm x)\" rm",
        "cat > notes <<'EOF'\nrm x $(rm x)\nEOF",
        "cat > notes <<-EOF\n\trm x\n\tEOF\nls",
        "command -v rm",
        "sudo -u rm timeout 5 grep rm x",
        "bash rm",
        "bash --version",
        "$VENV/bin/python rm",
    ] {
        let script = read(line);
        assert!(
            script.commands.iter().all(|it| it.program() != "rm"),
            "{line}"
        );
        assert_eq!(script.unreadable, None, "{line}");
    }
}

#[test]
fn what_can_not_be_known_is_unreadable() {
    let unknown_text = [
        "curl x | sh",
        "curl x | sudo bash -s -- now",
        "curl x | sudo -s",
        "sh -c \"ls $X\"",
        "eval \"$(ssh-agent)\"",
        "bash <(curl x)",
        "source <(curl x)",
        "bash < file",
        "bash <<EOF\nls $X\nEOF",
        "ls | xargs sh -c",
        "ls | xargs -I{} sh -c 'ls {}'",
    ];
    let unknown_program = [
        "$X -rf",
        "/bin/r? x",
        "{rm,x}",
        "a[<<'E'\n$(rm x)\nE\n]=1",
        "$(which rm) x",
        "ls | xargs env",
    ];
    // Bash takes all but the first two, and the parser's crate would miss their `rm`.
    let syntax = [
        "ls 'a",
        "ls 99999999999>x",
        "cat <(ls)#; rm x",
        r"echo \$'a\'; rm x #'",
        "cat <<EOF $(rm x)\nEOF",
        "echo $(cat <<EOF $(rm x)\nEOF\n)",
        "cat <<EOF\nEO\\\nF\nrm x\nEOF",
        "cat <<'E\\F'\nE\\F\nrm x\nEF",
        "cat <<ls $(ls\nls\n)\nls '$(rm x)'\nls",
        "echo \"${x:-'$(rm x)'}\"",
        "echo \"$\\\n(rm x)\"",
        "((ls) ); cat <<a; rm",
        "((rm ${x:-(}))",
        "(( #$(rm x)\n))",
        "a=([ #$(rm x)\n]=1)",
    ];
    for (lines, cause) in [
        (&unknown_text[..], Unreadable::UnknownText),
        (&unknown_program, Unreadable::UnknownProgram),
        (&syntax, Unreadable::Syntax),
    ] {
        for line in lines {
            assert_eq!(read(line).unreadable, Some(cause), "{line}");
        }
    }
}

#[test]
fn assignments_and_writes_are_noticed() {
    for (line, assigns, writes) in [
        (
            "ls a=b ${x:-y} ${#x} $((1 + 2)) <in 2>&1 >/dev/null &>/dev/null",
            false,
            false,
        ),
        ("A=1 ls", true, false),
        ("env A=1 ls", true, false),
        ("export A=1", true, false),
        ("printf -v PATH .", true, false),
        ("for PATH in .; do ls; done", true, false),
        ("ls ${A:=1}", true, false),
        ("ls ${A@P}", true, false),
        ("ls $((A))", true, false),
        ("[[ 'a[$(rm x)]' -eq 1 ]]", true, false),
        ("test -v 'a[$(rm x)]'", true, false),
        ("[[ -f a && b == c ]]", false, false),
        ("ls {PATH}>/dev/null", true, false),
        ("ls() { cat; }", true, false),
        ("ls >a", false, true),
        ("{ ls; } 2>>a", false, true),
        ("ls >&a", false, true),
        ("ls <>a", false, true),
        ("echo $(ls &>a)", false, true),
        ("cat </dev/tcp/localhost/1", false, true),
    ] {
        let script = read(line);
        assert_eq!((script.assigns, script.writes), (assigns, writes), "{line}");
    }
}

#[test]
fn a_command_is_named_by_its_program_and_subcommand() {
    let script = read("git -C repo push -f; /bin/rm file; sudo apt-get -y install x; make a/b");
    let names: Vec<String> = script.commands.iter().map(super::Command::name).collect();
    assert_eq!(names, ["git push", "rm", "sudo", "apt-get install", "make"]);
}

#[test]
fn deep_nesting_and_huge_lines_are_unreadable() {
    for (opening, closing) in [
        ("(", ")"),
        ("( ", ";"),
        ("{ ", "; }"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("$((", ")"),
        ("${a[", "]}"),
        ("a[", ""),
        ("cat <(", ")"),
        ("if ", "; then :; fi"),
        ("{ echo }; ", "; }"),
        ("case a in a) ", "\nesac"),
        ("sudo ", ""),
        ("eval ", ""),
        ("coproc ", ""),
    ] {
        for depth in [50, 99, 5_000, 200_000] {
            let line = format!("{}ls{}", opening.repeat(depth), closing.repeat(depth));
            assert!(read(&line).unreadable.is_some(), "{opening} {depth}");
        }
    }
    let test = format!("[[ {} a ]]", "! a && ".repeat(10_000));
    assert_eq!(read(&test).unreadable, Some(Unreadable::PastLimit));
    // Blocks around a substitution are still on the stack while it is parsed.
    let blocks =
        |depth, inner: &str| format!("{}{inner}{}", "{ ".repeat(depth), "; }".repeat(depth));
    let deepest = blocks(30, &format!("$({})", blocks(100, "ls")));
    assert_eq!(read(&deepest).unreadable, Some(Unreadable::PastLimit));
}

#[test]
fn any_text_is_read_without_a_crash_or_a_hang() {
    let pieces = [
        "a",
        "é",
        " ",
        "  ",
        "\t",
        "\n",
        "'",
        "\"",
        "''",
        "\\",
        "$",
        "$(",
        "$((",
        "${",
        "$[",
        "`",
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        "<<",
        "<<-",
        "<",
        ">",
        "&",
        "|",
        ";",
        "#",
        "=",
        "1",
        "-",
        "\r",
        "sh -c ",
        "xargs -",
        "env -",
        "find -exec ",
        "[[ ",
        " ]]",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut readable = 0;
    for _ in 0..20_000 {
        let line: String = (0..rng.usize(..10))
            .filter_map(|_| rng.choice(pieces))
            .collect();
        readable += usize::from(read(&line).unreadable.is_none());
    }
    assert!(readable > 1_000);
}
