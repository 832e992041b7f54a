use guard_eval::text::{CHUNK_BYTES, Source};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::config(40))]

    #[test]
    fn every_line_is_read_once_wherever_the_chunks_end(
        lengths in proptest::collection::vec((0..3_usize, 0..4_usize), 1..6),
        ends_in_newline in any::<bool>(),
    ) {
        let line = |&(chunks, extra): &(usize, usize)| "x".repeat((chunks * CHUNK_BYTES as usize + extra).saturating_sub(2));
        let text = lengths.iter().map(line).collect::<Vec<_>>().join("\n") + if ends_in_newline { "\n" } else { "" };
        let mut read = Vec::new();
        Source::from_text("lines", &*text).fold_lines(|lines: &mut Vec<_>, span, line| lines.push((span.start as usize, line.unwrap().len())), |lines| read.extend(lines)).unwrap();
        let expected = text.split('\n').filter(|line| !line.is_empty()).map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line.len()));
        prop_assert_eq!(read, expected.collect::<Vec<_>>());
    }
}
