//! Passwords that show by the layout around them: a table's column, a `.pgpass` line, a connection string.

use std::ops::Range;

use memchr::{memchr_iter, memchr2_iter};

use super::bytes::{JSON_QUOTE, is_blank, is_name_byte, is_quote, skip};
use super::names::{self, Kind};
use super::value::{self, Setting};

/// A table whose header names a credential.
struct Table {
    separator: u8,
    width: usize,
    secret_columns: Vec<(usize, Kind)>,
}

pub(crate) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for end in memchr_iter(b'@', text) {
        if text[end..].starts_with(b"@tcp(") || text[end..].starts_with(b"@unix(") {
            find_in_dsn(text, end, &mut secrets);
        }
    }
    let mut table = None;
    let mut start = 0;
    for end in memchr2_iter(b'\n', JSON_QUOTE, text).chain([text.len()]) {
        let line = start..start + text[start..end].trim_ascii_end().len();
        start = end + 1;
        find_in_pgpass(text, &line, &mut secrets);
        let is_row = match &table {
            Some(table) => find_in_row(text, &line, table, &mut secrets),
            None => false,
        };
        if !is_row {
            table = read_header(text, &line);
        }
    }
    secrets
}

/// Go's MySQL driver takes `user:password@tcp(host)/db`. `end` is at the `@`.
fn find_in_dsn(text: &[u8], end: usize, secrets: &mut Vec<Range<usize>>) {
    let mut start = end;
    while start > 0 && is_login_byte(text[start - 1]) {
        start -= 1;
    }
    if let Some(colon) = text[start..end].iter().position(|&byte| byte == b':') {
        let password = start + colon + 1..end;
        hide_if_secret(text, password, Kind::Password, Setting::Literal, secrets);
    }
}

/// A bracket ends the search at the connection string before, which keeps the scan linear.
fn is_login_byte(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !is_quote(byte) && byte != b'('
}

/// PostgreSQL's password file has lines of `host:port:database:user:password`.
fn find_in_pgpass(text: &[u8], line: &Range<usize>, secrets: &mut Vec<Range<usize>>) {
    if memchr_iter(b':', &text[line.clone()]).count() != 4 {
        return;
    }
    let fields = cells(text, line, b':');
    let [_host, port, database, user, password] = &fields[..] else {
        return;
    };
    let port = &text[port.clone()];
    let is_port = port == b"*" || port.len() >= 4 && port.iter().all(u8::is_ascii_digit);
    // An IPv6 address and a compiler's `file:line:column` have numbers where the names would be.
    let is_name = |field: &Range<usize>| match &text[field.clone()] {
        [b'*'] => true,
        name @ [first, ..] => first.is_ascii_alphabetic() && name.iter().copied().all(is_name_byte),
        [] => false,
    };
    if is_port
        && is_name(database)
        && is_name(user)
        && let Some(found) = value::read(text, password.start)
    {
        hide_if_secret(text, found.range, Kind::Password, Setting::Literal, secrets);
    }
}

fn read_header(text: &[u8], line: &Range<usize>) -> Option<Table> {
    let written = &text[line.clone()];
    let is_in_header = |&byte: &u8| is_name_byte(byte) || b" \t,|\"".contains(&byte);
    // A list of names in code ends its lines with a comma.
    if written.ends_with(b",") || !written.iter().all(is_in_header) {
        return None;
    }
    // Only in Markdown does a line start with a bar. Elsewhere a bar is a shell's pipe.
    let separator = if written.starts_with(b"|") {
        b'|'
    } else {
        *written.iter().find(|byte| b",\t".contains(byte))?
    };
    let header = cells(text, line, separator);
    let mut secret_columns = Vec::new();
    for (column, cell) in header.iter().enumerate() {
        if let Some(kind) = names::kind_of(&text[cell.clone()]) {
            secret_columns.push((column, kind));
        }
    }
    if secret_columns.is_empty() {
        return None;
    }
    Some(Table {
        separator,
        width: header.len(),
        secret_columns,
    })
}

/// Returns whether the line is a row of the table.
fn find_in_row(
    text: &[u8],
    line: &Range<usize>,
    table: &Table,
    secrets: &mut Vec<Range<usize>>,
) -> bool {
    let row = cells(text, line, table.separator);
    if row.len() != table.width {
        return false;
    }
    for &(column, kind) in &table.secret_columns {
        hide_if_secret(text, row[column].clone(), kind, Setting::Unclear, secrets);
    }
    true
}

/// The parts of a line between separators, without the blanks and quotes around them.
fn cells(text: &[u8], line: &Range<usize>, separator: u8) -> Vec<Range<usize>> {
    let is_padding = |byte: u8| is_blank(byte) || is_quote(byte);
    let mut cells = Vec::new();
    let mut start = line.start;
    for cell in text[line.clone()].split(|&byte| byte == separator) {
        let first = skip(cell, 0, is_padding);
        let mut end = cell.len();
        while end > first && is_padding(cell[end - 1]) {
            end -= 1;
        }
        cells.push(start + first..start + end);
        start += cell.len() + 1;
    }
    cells
}

fn hide_if_secret(
    text: &[u8],
    range: Range<usize>,
    kind: Kind,
    setting: Setting,
    secrets: &mut Vec<Range<usize>>,
) {
    if value::is_secret(&text[range.clone()], kind, setting) {
        value::hide(text, range, secrets);
    }
}
