//! Which names of variables, fields, headers and flags announce a credential.

use super::bytes::{contains, ends_with, has_lower, is_one_of};

/// What a name says of its value. The surer the name, the less the value has to look like a secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Even a plain word is a secret.
    Password,
    /// Parsers have tokens too, so the value must be more than a word.
    Token,
    /// Maps and caches have keys too, so the value must be random or hexadecimal.
    Key,
}

/// What makes a key a credential when it stands before `key`.
const SECRET_KEYS: [&str; 10] = [
    "access",
    "account",
    "api",
    "app",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "signing",
];

/// What makes a key or a token no secret, wherever it stands in the name.
const OPEN_KEYS: [&str; 8] = [
    "cache",
    "foreign",
    "idempotency",
    "page",
    "partition",
    "primary",
    "pub",
    "recv",
];

/// The kind of credential that `name` announces, which its end decides.
pub(crate) fn kind_of(name: &[u8]) -> Option<Kind> {
    // Every word of a text comes here, and the last letter rules out most of them at once.
    let (kind, ends): (Kind, &[&str]) = match name.last()?.to_ascii_lowercase() {
        b'd' if ends_with(name, "password") || ends_with(name, "passwd") => {
            return Some(Kind::Password);
        }
        b'd' if ends_with_word(name, "pwd") => return Some(Kind::Token),
        b'd' => (Kind::Key, &["sessionid", "sessid", "sid", "appid"]),
        b'e' if ends_with(name, "passphrase") => return Some(Kind::Password),
        b'e' if ends_with(name, "key_base") => return Some(Kind::Token),
        b'e' => (Kind::Key, &["cookie"]),
        b'g' => (Kind::Key, &["sig"]),
        b'h' => (Kind::Token, &["auth"]),
        b'l' => (Kind::Token, &["credential"]),
        b'n' if ends_with(name, "token") && !is_open(name) => return Some(Kind::Token),
        b'n' => (Kind::Token, &["authorization"]),
        b'r' => (Kind::Token, &["bearer"]),
        b's' => (
            Kind::Token,
            &["pass", "requirepass", "storepass", "sshpass", "credentials"],
        ),
        b't' if ends_with(name, "secret") => return Some(Kind::Password),
        b't' => (Kind::Key, &["salt", "pat"]),
        b'w' => (Kind::Token, &["pw"]),
        b'y' if ends_with(name, "key") => return kind_of_key(name),
        _ => return None,
    };
    ends.iter()
        .any(|end| ends_with_word(name, end))
        .then_some(kind)
}

fn kind_of_key(name: &[u8]) -> Option<Kind> {
    let mut before = &name[..name.len() - "key".len()];
    if let [start @ .., b'_' | b'-'] = before {
        before = start;
    }
    if ends_with(before, "secret") {
        Some(Kind::Password)
    } else if SECRET_KEYS.iter().any(|word| ends_with(before, word)) {
        Some(Kind::Token)
    } else if ends_with_word(name, "key") && !is_open(name) {
        Some(Kind::Key)
    } else {
        None
    }
}

fn is_open(name: &[u8]) -> bool {
    OPEN_KEYS.iter().any(|word| contains(name, word))
}

/// Whether `word` is the last word of `name`, as `pass` is of `DB_PASS` and `dbPass` but not of `bypass`.
pub(crate) fn ends_with_word(name: &[u8], word: &str) -> bool {
    if !ends_with(name, word) {
        return false;
    }
    let (before, last) = name.split_at(name.len() - word.len());
    match before.last() {
        None | Some(b'_' | b'-') => true,
        Some(letter) => letter.is_ascii_lowercase() && last[0].is_ascii_uppercase(),
    }
}

/// Whether a value can follow the name after a mere space. In prose, and in `kubectl delete secret db2`,
/// what follows is no secret.
pub(crate) fn takes_value_after_space(name: &[u8]) -> bool {
    const WORDS: [&str; 5] = [
        "password",
        "passphrase",
        "requirepass",
        "bearer",
        "aws_secret_access_key",
    ];
    is_flag(name) || is_one_of(name, &WORDS) || is_variable(name) && name.contains(&b'_')
}

pub(crate) fn is_flag(name: &[u8]) -> bool {
    name.starts_with(b"-")
}

/// Whether it is written as an environment variable is.
pub(crate) fn is_variable(name: &[u8]) -> bool {
    !has_lower(name)
}
