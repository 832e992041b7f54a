//! Passwords that a program takes after a short flag, among its arguments, or on its standard input.

use std::ops::Range;

use super::bytes::{byte_at, contains, is_blank, is_one_of, skip};
use super::names::Kind;
use super::value::{self, Setting};

/// How a flag carries its password.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Carried {
    /// `-p PASSWORD` or `-pPASSWORD`.
    AsValue,
    /// Only `-pPASSWORD`. After a space stands something else, such as a database.
    Attached,
    /// `-u USER:PASSWORD`, with this sign between the two.
    AfterUser(u8),
}

/// A flag that carries a password.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flag(&'static str, Carried);

/// The limit keeps the scan linear.
const MAX_ARGUMENTS: usize = 8;

/// What reads a password from a pipe.
const STDIN_READERS: [&str; 4] = ["--password-stdin", "--with-token", "sudo -S", "chpasswd"];

/// The password flags of a program or a subcommand, if `word` names one that has any.
pub(crate) fn flags_of(word: &[u8]) -> Option<&'static [Flag]> {
    use Carried::{AfterUser, AsValue, Attached};
    Some(match word {
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mariadb" | b"7z" | b"unrar" => {
            &[Flag("-p", Attached)]
        }
        b"login" | b"sshpass" | b"mongo" | b"mongosh" | b"mongodump" | b"mongorestore" => {
            &[Flag("-p", AsValue)]
        }
        b"sqlcmd" | b"zip" | b"unzip" => &[Flag("-P", AsValue)],
        b"redis-cli" => &[Flag("-a", AsValue)],
        b"ldapsearch" | b"ldapmodify" | b"ldapadd" => &[Flag("-w", AsValue)],
        b"curl" => &[Flag("-u", AfterUser(b':')), Flag("--user", AfterUser(b':'))],
        b"smbclient" | b"rpcclient" => &[Flag("-U", AfterUser(b'%'))],
        b"enc" => &[Flag("-k", AsValue)],
        b"ssh-keygen" => &[Flag("-N", AsValue), Flag("-P", AsValue)],
        b"secret" => &[Flag("--body", AsValue), Flag("-b", AsValue)],
        _ => return None,
    })
}

/// Whether `--password` makes this program ask for one, so that the next word is something else.
pub(crate) fn prompts_for_password(word: &[u8]) -> bool {
    matches!(
        word,
        b"psql" | b"pg_dump" | b"pg_restore" | b"dropdb" | b"mysql" | b"mysqldump" | b"mariadb"
    )
}

/// The password that `word` carries, if it is one of `flags`.
pub(crate) fn after_flag(text: &[u8], word: &Range<usize>, flags: &[Flag]) -> Option<Range<usize>> {
    let written = &text[word.clone()];
    let &Flag(name, carried) = flags
        .iter()
        .find(|flag| written.starts_with(flag.0.as_bytes()))?;
    let mut start = word.start + name.len();
    let is_long = name.starts_with("--");
    if is_long && start < word.end {
        return None;
    }
    if is_long && byte_at(text, start) == b'=' {
        start += 1;
    } else if carried != Carried::Attached {
        start = skip(text, start, is_blank);
    }
    let mut password = value::read(text, start)?.range;
    if let Carried::AfterUser(sign) = carried {
        password = after_user(text, password, sign)?;
    }
    as_password(text, password)
}

/// The password in `-u USER -p PASSWORD` of any program, if `word` is the `-u`.
pub(crate) fn after_user_flag(text: &[u8], word: &Range<usize>) -> Option<Range<usize>> {
    if !is_one_of(&text[word.clone()], &["-u", "--user", "--username"]) {
        return None;
    }
    let arguments = arguments_after(text, word.end);
    let [_user, flag, password, ..] = &arguments[..] else {
        return None;
    };
    // The program is unknown, so `-p` could also carry a port or a level.
    let is_secret = value::is_secret(&text[password.clone()], Kind::Password, Setting::Unclear);
    (is_one_of(&text[flag.clone()], &["-p"]) && is_secret).then(|| password.clone())
}

/// The password that a program takes with no flag before it, if `word` names such a program.
pub(crate) fn among_arguments(text: &[u8], word: &Range<usize>) -> Option<Range<usize>> {
    match &text[word.clone()] {
        b"htpasswd" => {
            // With `-b`, the last argument is the password.
            let arguments = arguments_after(text, word.end);
            let is_batch = |flag: &[u8]| flag.starts_with(b"-") && flag.contains(&b'b');
            if !arguments.iter().any(|flag| is_batch(&text[flag.clone()])) {
                return None;
            }
            as_password(text, arguments.last()?.clone())
        }
        b"sqlplus" | b"expdp" | b"impdp" => {
            // Oracle's programs take `USER/PASSWORD@DATABASE`.
            let mut arguments = arguments_after(text, word.end).into_iter();
            let login = arguments.find(|argument| text[argument.start] != b'-')?;
            let end = skip(&text[..login.end], login.start, |byte| byte != b'@');
            as_password(text, after_user(text, login.start..end, b'/')?)
        }
        _ => None,
    }
}

/// The first arguments from `start` on, up to the command's end or a redirection.
fn arguments_after(text: &[u8], start: usize) -> Vec<Range<usize>> {
    let mut arguments = Vec::new();
    let mut at = start;
    while arguments.len() < MAX_ARGUMENTS && is_blank(byte_at(text, at)) {
        let Some(argument) = value::read(text, skip(text, at, is_blank)) else {
            break;
        };
        if argument.range.is_empty() {
            break;
        }
        at = argument.range.end + usize::from(argument.quote.is_some());
        arguments.push(argument.range);
    }
    arguments
}

/// The password in `echo PASSWORD | docker login --password-stdin`, if `word` is the `echo`.
pub(crate) fn piped_in(text: &[u8], word: &Range<usize>) -> Option<Range<usize>> {
    if !is_one_of(&text[word.clone()], &["echo", "printf"]) {
        return None;
    }
    let mut start = skip(text, word.end, is_blank);
    if text[start..].starts_with(b"-n ") {
        start += 3;
    }
    let printed = value::read(text, start)?;
    let end = printed.range.end + usize::from(printed.quote.is_some());
    let pipe = skip(text, end, is_blank);
    if byte_at(text, pipe) != b'|' {
        return None;
    }
    let ahead = &text[pipe + 1..text.len().min(pipe + 200)];
    let reader = ahead.split(|byte| b"\n;|&".contains(byte)).next()?;
    let has = |part: &&str| reader.windows(part.len()).any(|own| own == part.as_bytes());
    if !STDIN_READERS.iter().any(has) {
        return None;
    }
    if contains(reader, "chpasswd") {
        return as_password(text, after_user(text, printed.range, b':')?);
    }
    as_password(text, printed.range)
}

fn after_user(text: &[u8], login: Range<usize>, sign: u8) -> Option<Range<usize>> {
    let user_len = text[login.clone()].iter().position(|&byte| byte == sign)?;
    Some(login.start + user_len + 1..login.end)
}

fn as_password(text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    // A port also follows `-p`, as in `sshpass -e ssh -p 2222`.
    let value = &text[range.clone()];
    let is_port = value.len() <= 5 && value.iter().all(u8::is_ascii_digit);
    let is_secret = value::is_secret(value, Kind::Password, Setting::Literal);
    (is_secret && !is_port).then_some(range)
}
