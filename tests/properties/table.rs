use guard_eval::text::{CHUNK_BYTES, Row, Source, Table};
use proptest::prelude::*;

fn cells(row: Row<'_>) -> Vec<String> {
    row.cells().map(String::from).collect()
}

proptest! {
    #![proptest_config(crate::config(60))]

    #[test]
    fn every_row_is_read_whole_wherever_a_batch_ends(
        rows in proptest::collection::vec(["[a\",;\r\né\u{feff}]{0,5}", "[a\",\r\n]{0,5}x"], 12),
        before_the_end in -10..80_i64,
        crlf in any::<bool>(),
        ends_in_newline in any::<bool>(),
    ) {
        let filler = ["x".repeat((CHUNK_BYTES as i64 - before_the_end) as usize), "x".into()];
        let rows: Vec<Vec<String>> = [filler].into_iter().chain(rows).map(Vec::from).collect();
        let line_end = if crlf { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let mut writer = csv::WriterBuilder::new().terminator(line_end).from_writer(b"a,key\n".to_vec());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let source = Source::from_text("table", if ends_in_newline { &text } else { text.trim_end() });

        let (table, mut read) = (Table::open(&source, "key", |_| false).unwrap(), Vec::new());
        let note = |read: &mut Vec<_>, span, row: Row<'_>| {
            read.push((span, cells(row)));
            Ok(())
        };
        table.fold_rows(note, |batch| read.extend(batch)).unwrap().check(&source).unwrap();
        prop_assert!(read.iter().map(|(_, row)| row).eq(&rows));
        for (span, row) in read {
            prop_assert!(table.map_row(span, |row| Some(cells(row))) == Some(row));
        }
    }
}
