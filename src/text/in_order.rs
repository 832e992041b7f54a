//! Work on a file's batches in parallel, with the results taken in the file's order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::error::Result;

/// Hands each result to `take` as soon as those before it are in, so that its memory serves again while it
/// is in the cache. `map` gets a buffer to reuse. The first error in the file ends the work.
pub fn map_in_order<B: Send, T: Send>(
    batches: impl Iterator<Item = B> + Send,
    map: impl Fn(&mut Vec<u8>, B) -> Result<T> + Sync,
    take: impl FnMut(T) + Send,
) -> Result<()> {
    let queue = Mutex::new((0, BTreeMap::new(), take));
    batches
        .enumerate()
        .par_bridge()
        .try_for_each_init(Vec::new, |buffer, (number, batch)| {
            let mapped = map(buffer, batch);
            let (next, waiting, take) = &mut *queue.lock().expect("taking a result does not panic");
            waiting.insert(number, mapped);
            while let Some(mapped) = waiting.remove(next) {
                take(mapped?);
                *next += 1;
            }
            Ok(())
        })
}
