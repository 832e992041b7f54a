//! Credentials that show by what stands before them: a telling name, or a program's flag.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::bytes::{
    JSON_QUOTE, byte_at, byte_before, ends_with, has_upper, is_blank, is_name_byte, is_one_of,
    is_quote, runs, skip, starts_with,
};
use super::names::{self, Kind};
use super::programs::{self, Flag};
use super::tokens;
use super::value::{self, Setting, Value};

/// Words that stand between `Authorization:` and the credential.
const SCHEMES: [&str; 5] = ["basic", "bearer", "token", "bot", "apikey"];

/// How far after a name its default is looked for. The limit keeps the scan linear.
const MAX_DECLARATION_LEN: usize = 200;

/// What stands between a name and its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `NAME=value`, with no spaces.
    TightEquals,
    /// `name = value`, `name := value` or `name => value`.
    Equals,
    Colon,
    /// `<name>value`.
    Element,
    /// `"name", "value"`.
    Comma,
    /// YAML's `name: |`, with the value on the next line.
    Block,
    /// `the password is value`.
    Verb,
    /// `NAME || "value"`, or `variable "name" { default = "value" }`.
    Fallback,
    Space,
}

/// What is known of the shell command that the scan is in.
#[derive(Debug, Default)]
struct Command {
    flags: &'static [Flag],
    prompts_for_password: bool,
}

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let run_variables = LazyCell::new(|| variables_run_as_commands(text));
    let mut secrets = Vec::new();
    let mut command = Command::default();
    let mut last_end = 0;
    for word in runs(text, is_name_byte) {
        if word.start < last_end {
            continue;
        }
        let is_known = !command.flags.is_empty() || command.prompts_for_password;
        if is_known && ends_command(&text[last_end..word.start]) {
            command = Command::default();
        }
        last_end = word.end;
        let name = &text[word.clone()];
        command.flags = programs::flags_of(name).unwrap_or(command.flags);
        command.prompts_for_password |= programs::prompts_for_password(name);

        let Some(secret) = secret_after(text, &word, &command) else {
            continue;
        };
        if !run_variables.contains(name) || tokens::holds_random(&text[secret.clone()]) {
            last_end = secret.end;
            value::hide(text, secret, &mut secrets);
        }
    }
    secrets
}

fn ends_command(gap: &[u8]) -> bool {
    let is_continued = gap.contains(&b'\\');
    gap.iter()
        .any(|byte| b";|&".contains(byte) || *byte == b'\n' && !is_continued)
}

/// The variables whose value a shell would run, as in `PASSWORD=reboot; $PASSWORD`.
fn variables_run_as_commands(text: &[u8]) -> HashSet<&[u8]> {
    let mut variables = HashSet::new();
    for dollar in memchr_iter(b'$', text) {
        let mut before = &text[..dollar];
        while let [rest @ .., b' ' | b'"'] = before {
            before = rest;
        }
        let leads = [";", "&", "|", "(", "\n", "eval", "exec", "sudo", "sh -c"];
        if leads.iter().any(|lead| ends_with(before, lead)) {
            let start = skip(text, dollar + 1, |byte| byte == b'{');
            variables.insert(&text[start..skip(text, start, is_name_byte)]);
        }
    }
    variables
}

fn secret_after(text: &[u8], word: &Range<usize>, command: &Command) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    // This goes first because `htpasswd` also reads as a password's name.
    if let Some(password) = programs::among_arguments(text, word) {
        return Some(password);
    }
    if let Some(kind) = names::kind_of(name) {
        return named_secret(text, word, kind, command);
    }
    if names::is_flag(name) {
        let known = programs::after_flag(text, word, command.flags);
        if known.is_some() || command.prompts_for_password {
            return known;
        }
        return programs::after_user_flag(text, word);
    }
    if name.eq_ignore_ascii_case(b"by") && ends_with(&text[..word.start], "identified ") {
        let Value { range, quote } = value::read(text, skip(text, word.end, is_blank))?;
        let is_secret = value::is_secret(&text[range.clone()], Kind::Password, Setting::Literal);
        return (is_secret && quote.is_some()).then_some(range);
    }
    programs::piped_in(text, word)
}

fn named_secret(
    text: &[u8],
    word: &Range<usize>,
    kind: Kind,
    command: &Command,
) -> Option<Range<usize>> {
    // The end of a path, as in `/etc/passwd`, and a variable that is read, name no value.
    let before = &text[..word.start];
    let is_read = before.ends_with(b"$") && !text[word.end..].starts_with(b" = ");
    let follows_slash = before.ends_with(b"/");
    let is_path = follows_slash && byte_at(text, word.end) != b'=';
    if is_read || is_path || before.ends_with(b"::") {
        return None;
    }
    let name = &text[word.clone()];
    let (link, start) = link_after(text, word)?;
    if link == Link::Space {
        let is_prompt = command.prompts_for_password && names::is_flag(name);
        if !names::takes_value_after_space(name) || is_prompt || name.starts_with(b"--no-") {
            return None;
        }
    }
    let mut found = value::read(text, start)?;
    let first_word_end = skip(text, found.range.start, is_name_byte);
    let has_scheme = is_one_of(&text[found.range.start..first_word_end], &SCHEMES);
    if has_scheme && byte_at(text, first_word_end) == b' ' {
        found = value::read(text, first_word_end + 1)?;
    }
    // In `s/old/NAME=value/`, the next slash ends the value.
    if follows_slash && found.quote.is_none() {
        found.range.end = skip(&text[..found.range.end], start, |byte| byte != b'/');
    }
    // In a shell, a command follows `||`.
    if link == Link::Fallback && found.quote.is_none() {
        return None;
    }
    // Programs name sessions by UUIDs. Only in a cookie, `sessionid=…`, does one let anyone in.
    let is_cookie = link == Link::TightEquals && !names::ends_with_word(name, "id");
    if ends_with(name, "id") && !is_cookie && value::is_uuid(&text[found.range.clone()]) {
        return None;
    }
    // In a shell, `|` and a new line lead to a command, which has arguments after it.
    if link == Link::Block && !ends_line(text, found.range.end) {
        return None;
    }
    // What a sentence says of a password is often a short term, as in `the secret is base64`.
    if link == Link::Verb && found.range.len() < 8 {
        return None;
    }
    let setting = setting_of(text, word, link, &found);
    value::is_secret(&text[found.range.clone()], kind, setting).then_some(found.range)
}

/// What follows the name `word`, and where its value would start.
fn link_after(text: &[u8], word: &Range<usize>) -> Option<(Link, usize)> {
    if byte_before(text, word.start) == b'<' && byte_at(text, word.end) == b'>' {
        return Some((Link::Element, word.end + 1));
    }
    let is_closing = |byte: u8| is_quote(byte) || byte == b'\\' || byte == b']';
    let mut name_end = skip(text, word.end, is_closing);
    // Kubernetes and others list `name: DB_PASSWORD` and then `value: …`.
    let next = skip(text, name_end, |byte| {
        byte.is_ascii_whitespace() || byte == b',' || is_closing(byte)
    });
    if starts_with(&text[next..], "value") && !is_name_byte(byte_at(text, next + 5)) {
        name_end = skip(text, next + 5, is_closing);
    }

    let at = skip(text, name_end, is_blank);
    if let Some(start) = block_start(text, at) {
        return Some((Link::Block, start));
    }
    if let Some(start) = fallback_start(text, at) {
        return Some((Link::Fallback, start));
    }
    let (link, len) = match &text[at..] {
        [b':', b'-' | b'=', ..] if text[..word.start].ends_with(b"${") => {
            return Some((Link::TightEquals, at + 2));
        }
        [b'=', b'=', ..] | [b':', b':' | b'/', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => (Link::Equals, 2),
        // After `NAME= ` a shell expects a command.
        [b'=', ..] if at == name_end => return Some((Link::TightEquals, at + 1)),
        [b'=', ..] => (Link::Equals, 1),
        [b':', ..] => match type_len(&text[at + 1..]) {
            Some(len) => (Link::Equals, len + 2),
            None => (Link::Colon, 1),
        },
        [b',', ..] if name_end > word.end => (Link::Comma, 1),
        [b'i', b's', b' ' | b':', ..] if at > name_end => (Link::Verb, 3),
        _ if at > name_end && name_end == word.end => (Link::Space, 0),
        _ => return None,
    };
    Some((link, skip(text, at + len, is_blank)))
}

/// Where the value starts that code falls back on, if it gives one for the name that ends at `at`.
fn fallback_start(text: &[u8], at: usize) -> Option<usize> {
    let rest = &text[at..text.len().min(at + MAX_DECLARATION_LEN)];
    let operator_end = match rest.strip_prefix(b") ").unwrap_or(rest) {
        after @ ([b'|', b'|', ..] | [b'?', b'?', ..] | [b'o', b'r', b' ', ..]) => {
            rest.len() - after.len() + 2
        }
        [b'{', ..] => {
            let block = &rest[..skip(rest, 0, |byte| byte != b'}')];
            let key_end = memmem::find(block, b"default")? + "default".len();
            skip(block, key_end, |byte| is_blank(byte) || byte == b'=')
        }
        _ => return None,
    };
    Some(skip(text, at + operator_end, is_blank))
}

/// Where the text of a YAML block starts, if `: |` or `: >` stands at `colon` and ends its line.
fn block_start(text: &[u8], colon: usize) -> Option<usize> {
    if !matches!(text[colon..], [b':', b' ', b'|' | b'>', ..]) {
        return None;
    }
    let end = skip(text, colon + 3, |byte| b"+- \r".contains(&byte));
    let is_indented = text[end..].starts_with(b"\n ");
    is_indented.then(|| skip(text, end + 1, is_blank))
}

fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(byte_at(text, at), 0 | b'\n' | b'\r' | JSON_QUOTE)
}

/// The length of the type in `name: TYPE = value`, given what follows the colon.
fn type_len(rest: &[u8]) -> Option<usize> {
    let rest = &rest[..rest.len().min(32)];
    let len = skip(rest, 0, |byte| {
        byte.is_ascii_alphanumeric() || b" &<>[]|?".contains(&byte)
    });
    (rest[..len].ends_with(b" ") && rest[len..].starts_with(b"= ")).then_some(len)
}

fn setting_of(text: &[u8], word: &Range<usize>, link: Link, found: &Value) -> Setting {
    let name = &text[word.clone()];
    // A name after a flag's `=`, as in `--from-literal=password=…`, is a shell's too.
    let is_shell_name =
        names::is_flag(name) || names::is_variable(name) || byte_before(text, word.start) == b'=';
    let after = byte_at(text, found.range.end);
    let is_quoted = found.quote.is_some();
    if !is_quoted && b"([<{".contains(&after) && link != Link::Element {
        return Setting::Expression;
    }
    match link {
        Link::Colon if found.quote == Some(JSON_QUOTE) => Setting::Argument,
        Link::TightEquals if is_shell_name => Setting::Argument,
        Link::Space | Link::Comma if names::is_flag(name) && !ends_with(name, "secret") => {
            Setting::Argument
        }
        Link::Space if is_quoted && is_shell_name => Setting::Literal,
        Link::Comma if !is_quoted => Setting::Expression,
        Link::Space | Link::Comma | Link::Block | Link::Verb => Setting::Unclear,
        Link::Element => Setting::Literal,
        _ if is_quoted => Setting::Literal,
        Link::Colon if is_alone_in_config(text, name, found) => Setting::Literal,
        Link::TightEquals => Setting::Unclear,
        _ if b",;)".contains(&after) => Setting::Expression,
        _ => Setting::Unclear,
    }
}

/// Whether it is like `password: letmein` on a line of YAML, or a number in JSON. A type would have a capital.
fn is_alone_in_config(text: &[u8], name: &[u8], found: &Value) -> bool {
    let value = &text[found.range.clone()];
    let is_number = value.iter().all(u8::is_ascii_digit);
    let is_word = ends_line(text, found.range.end) && !has_upper(value) && !value.contains(&b'_');
    ends_with(name, "password") && value.len() >= 6 && (is_number || is_word)
}
