//! The programs that run another program, or text, that their arguments give.

use super::script::{Command, Word, is_among};

/// Something that a command runs in turn.
#[derive(Debug)]
pub(super) enum Inner {
    /// A command, and where its program stands among the wrapper's words.
    Command(Vec<Word>, usize),
    /// Text that a shell reads.
    Text(Word),
    /// A shell reads the command's standard input.
    Input,
    /// The variables that `env` or `sudo` sets.
    Assignment,
}

const SHELLS: &str = "sh bash dash ash ksh mksh zsh fish csh tcsh";

/// A program whose own options and operands are followed by a command.
struct Wrapper {
    /// The letters of its options that take a value.
    short: &'static str,
    /// The names of its options that take a value.
    long: &'static str,
    operands: usize,
}

fn wrapper(program: &str) -> Option<Wrapper> {
    let (short, long, operands) = match program {
        "builtin" | "busybox" | "command" | "nohup" | "setsid" => ("", "", 0),
        "caffeinate" => ("tw", "", 0),
        "chroot" => ("", "groups userspec", 1),
        "doas" => ("aCu", "", 0),
        "env" => ("aCPSu", "argv0 chdir split-string unset", 0),
        "exec" => ("a", "", 0),
        "flock" => ("Ew", "conflict-exit-code timeout wait", 1),
        "ionice" => ("cn", "class classdata", 0),
        "nice" => ("n", "adjustment", 0),
        "pkexec" => ("u", "user", 0),
        "strace" => ("abeEIoOpPsSuX", "", 0),
        "stdbuf" => ("eio", "error input output", 0),
        "sudo" => (
            "aCcDgpRrTtUu",
            "chdir chroot close-from command-timeout group host other-user prompt role type user",
            0,
        ),
        "chrt" | "taskset" => ("", "", 1),
        "time" => ("fo", "format output", 0),
        "timeout" | "gtimeout" => ("ks", "kill-after signal", 1),
        "watch" => ("nq", "equexit interval", 0),
        "xargs" => (
            "adEIJLnPs",
            "arg-file delimiter max-args max-chars max-procs process-slot-var",
            0,
        ),
        _ => return None,
    };
    Some(Wrapper {
        short,
        long,
        operands,
    })
}

pub(super) fn inner(command: &Command) -> Vec<Inner> {
    let arguments = command.arguments();
    match command.program() {
        "eval" => vec![Inner::Text(joined(without_dashes(arguments)))],
        "trap" => match without_dashes(arguments) {
            [action, _, ..] if !action.text.starts_with('-') => vec![Inner::Text(action.clone())],
            _ => Vec::new(),
        },
        "source" | "." => Vec::from_iter(without_dashes(arguments).first().and_then(script_file)),
        "su" => vec![text_of_option_c(arguments).unwrap_or(Inner::Input)],
        "find" => found_by_find(&command.words),
        program if is_among(SHELLS, program) => Vec::from_iter(given_to_shell(arguments)),
        program => match wrapper(program) {
            Some(wrapper) => wrapped(command, &wrapper),
            None => Vec::new(),
        },
    }
}

fn without_dashes(arguments: &[Word]) -> &[Word] {
    match arguments {
        [first, rest @ ..] if first.text == "--" => rest,
        _ => arguments,
    }
}

fn joined(words: &[Word]) -> Word {
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    if words.iter().all(Word::is_literal) {
        Word::literal(&texts.join(" "))
    } else {
        Word::unknown(&texts.join(" "))
    }
}

fn given_to_shell(arguments: &[Word]) -> Option<Inner> {
    let mut letters = String::new();
    let mut rest = arguments.iter();
    let operand = loop {
        let Some(word) = rest.next() else { break None };
        match word.text.as_str() {
            "--version" | "--help" => return None,
            "--" | "-" => break rest.next(),
            "--rcfile" | "--init-file" => _ = rest.next(),
            _ if !word.is_literal() || !word.text.starts_with(['-', '+']) => break Some(word),
            long if long.starts_with("--") => {}
            short => {
                letters += short;
                for _ in short.matches(['o', 'O']) {
                    rest.next();
                }
            }
        }
    };
    match operand {
        Some(text) if letters.contains('c') => Some(Inner::Text(text.clone())),
        // It only checks the syntax.
        _ if letters == "-n" => None,
        Some(file) if !letters.contains('s') => script_file(file),
        _ => Some(Inner::Input),
    }
}

/// A script's file is not opened. But what stands in its place may be a pipe.
fn script_file(file: &Word) -> Option<Inner> {
    if file.text == "/dev/stdin" {
        return Some(Inner::Input);
    }
    let is_pipe = file.text.starts_with("/dev/") || file.text.starts_with("/proc/");
    (is_pipe || !file.has_known_file_name()).then(|| Inner::Text(Word::unknown("")))
}

fn text_of_option_c(arguments: &[Word]) -> Option<Inner> {
    let is_option = |text: &str| {
        text == "--command"
            || text.starts_with('-') && !text.starts_with("--") && text.ends_with('c')
    };
    let pair = arguments.windows(2).find(|pair| is_option(&pair[0].text))?;
    Some(Inner::Text(pair[1].clone()))
}

fn found_by_find(words: &[Word]) -> Vec<Inner> {
    let mut commands = Vec::new();
    let mut at = 1;
    while at < words.len() {
        at += 1;
        if is_among("-exec -execdir -ok -okdir", &words[at - 1].text) {
            let start = at;
            let is_end = |at: usize| {
                words[at].text == ";" || words[at].text == "+" && words[at - 1].text == "{}"
            };
            at = (start..words.len())
                .find(|&at| is_end(at))
                .unwrap_or(words.len());
            commands.push(Inner::Command(filled_in(&words[start..at], "{}"), start));
        }
    }
    commands
}

/// The words, with those unknown in which a wrapper replaces `placeholder`.
fn filled_in(words: &[Word], placeholder: &str) -> Vec<Word> {
    let mut words = words.to_vec();
    for word in &mut words {
        if let Some(start) = word.text.rfind(placeholder) {
            word.expands_until = word.expands_until.max(Some(start + placeholder.len()));
        }
    }
    words
}

fn wrapped(command: &Command, wrapper: &Wrapper) -> Vec<Inner> {
    let program = command.program();
    let (options, after_options) = read_options(&command.words, wrapper);
    let option = |short: &str, long: &str| {
        let is_meant = |name: &str| name == short || name.len() > 1 && long.starts_with(name);
        options
            .iter()
            .rfind(|(name, _)| is_meant(name))
            .map(|(_, value)| *value)
    };
    let mut start = command.words.len().min(after_options + wrapper.operands);
    let mut inner = Vec::new();
    if matches!(program, "env" | "sudo" | "time") {
        while command
            .words
            .get(start)
            .is_some_and(|word| word.text.contains('='))
        {
            inner.push(Inner::Assignment);
            start += 1;
        }
    }
    let words = &command.words[start..];
    inner.push(match program {
        "command" if option("v", "").or(option("V", "")).is_some() => return inner,
        "env" if let Some(text) = option("S", "split-string") => {
            Inner::Text(Word::unknown(&format!("{text} {}", joined(words).text)))
        }
        "sudo" | "doas" | "chroot" if words.is_empty() => {
            let starts_shell = option("s", "shell").or(option("i", "login")).is_some();
            if !starts_shell && program != "chroot" {
                return inner;
            }
            Inner::Input
        }
        _ if words.is_empty() => return inner,
        "flock" if let Some(text) = text_of_option_c(&words[..words.len().min(2)]) => text,
        "watch" if option("x", "exec").is_none() => Inner::Text(joined(words)),
        "xargs" => match option("I", "")
            .or(option("J", ""))
            .or(option("i", "replace"))
        {
            Some("") => Inner::Command(filled_in(words, "{}"), start),
            Some(placeholder) => Inner::Command(filled_in(words, placeholder), start),
            // It adds what it reads, which may be the program or the text for another wrapper.
            None => Inner::Command([words, &[Word::unknown("{}")]].concat(), start),
        },
        _ => Inner::Command(words.to_vec(), start),
    });
    inner
}

/// Each option's name and value, as `getopt_long` reads them, and the position of the next word.
fn read_options<'a>(words: &'a [Word], wrapper: &Wrapper) -> (Vec<(&'a str, &'a str)>, usize) {
    let mut options = Vec::new();
    let mut at = 1;
    while let Some(letters) = words.get(at).and_then(|word| word.text.strip_prefix('-')) {
        at += 1;
        if letters == "-" {
            break;
        }
        let mut next_word = || {
            at += 1;
            words.get(at - 1).map_or("", |word| word.text.as_str())
        };
        if let Some(long) = letters.strip_prefix('-') {
            let takes_value = wrapper.long.split(' ').any(|name| name.starts_with(long));
            options.push(match long.split_once('=') {
                Some(name_and_value) => name_and_value,
                None if takes_value => (long, next_word()),
                None => (long, ""),
            });
            continue;
        }
        for (offset, letter) in letters.char_indices() {
            let (name, rest) = letters[offset..].split_at(letter.len_utf8());
            if wrapper.short.contains(letter) {
                options.push((name, if rest.is_empty() { next_word() } else { rest }));
                break;
            }
            // A value that may be left out, as for `xargs -i`, is the rest of the word.
            options.push((name, rest));
        }
    }
    (options, at)
}
