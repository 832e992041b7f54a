//! Work on a file's batches in parallel, with the results taken in the file's order.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::error::Result;

/// Results that wait for those before them.
struct Queue<T, F> {
    next: usize,
    waiting: BTreeMap<usize, Result<T>>,
    take: F,
}

/// Hands each result to `take` as soon as those before it are in, so that few are held at once.
/// `map` gets a buffer to reuse. The first error in the file ends the work.
pub(crate) fn map_in_order<B: Send, T: Send>(
    batches: impl Iterator<Item = B> + Send,
    map: impl Fn(&mut Vec<u8>, B) -> Result<T> + Sync,
    take: impl FnMut(T) + Send,
) -> Result<()> {
    let queue = Mutex::new(Queue {
        next: 0,
        waiting: BTreeMap::new(),
        take,
    });
    let numbered = batches.enumerate().par_bridge();
    numbered.try_for_each_init(Vec::new, |buffer, (number, batch)| {
        let mapped = map(buffer, batch);
        let queue = &mut *queue.lock().expect("taking a result does not panic");
        queue.waiting.insert(number, mapped);
        while let Some(mapped) = queue.waiting.remove(&queue.next) {
            (queue.take)(mapped?);
            queue.next += 1;
        }
        Ok(())
    })
}
