use proptest::prelude::*;

use super::{Row, Table};
use crate::text::{CHUNK_BYTES, Source, Span, seeded};

fn cells(row: &Row) -> Vec<String> {
    row.cells().map(String::from).collect()
}

fn open(text: &str) -> (Source, Table) {
    let source = Source::from_text("table", text);
    let table = Table::find(&source, |names| names == ["a", "key"], |_| false);
    (source, table.unwrap().unwrap())
}

/// Writes `rows`, and checks that every way of reading gives them back.
fn check_round_trip(rows: &[Vec<String>], line_end: &str, ends_in_newline: bool) {
    let mut text = format!("a,key{line_end}");
    let (_, empty) = open(&text);
    let mut written = Vec::new();
    for row in rows {
        empty.write_row(row, &mut written).unwrap();
    }
    text.push_str(str::from_utf8(&written).unwrap());
    let (source, table) = open(if ends_in_newline {
        &text
    } else {
        text.trim_end()
    });

    let mut read = Vec::new();
    let note = |batch: &mut Vec<_>, span: Span, row: &Row| {
        batch.push((span, cells(row)));
        Ok(())
    };
    let errors = table.fold_rows(note, |batch| read.extend(batch)).unwrap();
    errors.check(&source).unwrap();
    assert!(read.iter().map(|(_, row)| row).eq(rows));
    for (span, mut row) in read.into_iter().skip(1) {
        let written = source.text_at(span).unwrap();
        assert_eq!(cells(&table.parse_row(&written).unwrap()), row);

        let edited = table.with_cell(&written, 1, "new,\"").unwrap();
        row[1] = "new,\"".into();
        assert_eq!(cells(&table.parse_row(&edited).unwrap()), row);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_row_is_read_as_it_was_written_wherever_a_batch_ends(
        rows in proptest::collection::vec(["[a\",;\r\né\u{feff}]{0,5}", "[a\",\r\n]{0,5}x"], 40),
        before_the_end in -10..80_i64,
        line_end in "\r?\n",
        ends_in_newline in any::<bool>(),
    ) {
        let filler = "x".repeat((CHUNK_BYTES as i64 - before_the_end) as usize);
        let mut all_rows = vec![vec![filler, "x".into()]];
        all_rows.extend(rows.into_iter().map(Vec::from));
        check_round_trip(&all_rows, &line_end, ends_in_newline);
    }
}
