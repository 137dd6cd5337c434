//! Loops that share the threads. Results come in the order of their items, on any number of threads.
//!
//! Each use of `rayon` compiles a copy of its scheduler, which these have once between them. Only
//! the hottest loops call `rayon` themselves.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Neighbours in a longer list share a task.
const MOST_TASKS: usize = 1024;

type Task<'a> = &'a mut (dyn FnMut() + Send);
type Slot<T> = Mutex<Option<T>>;

/// Runs both, side by side if a thread is free.
pub(crate) fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut a, mut b, mut first, mut second) = (Some(a), Some(b), None, None);
    both(&mut || first = a.take().map(|a| a()), &mut || {
        second = b.take().map(|b| b())
    });
    first.zip(second).expect("each ran once")
}

pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    // Plain loops, since each chain of adapters would be compiled anew for each use.
    let mut inputs = Vec::new();
    for item in items {
        inputs.push(Mutex::new(Some(item)));
    }
    let outputs = slots(inputs.len());
    repeat(inputs.len(), &|k| {
        let result = work(swap(&inputs[k], None).expect("each is taken once"));
        swap(&outputs[k], Some(result));
    });
    filled(outputs)
}

pub(crate) fn each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(items, work);
}

/// All that the items give, such as an `Option` or a list each.
pub(crate) fn flat_map<T: Send, I: IntoIterator<Item: Send>>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> I + Sync,
) -> Vec<I::Item> {
    concat(map(items, |item| Vec::from_iter(work(item))))
}

/// The same for the numbers below `count`, where each is so little work that a task takes `batch`.
pub(crate) fn gather<I: IntoIterator<Item: Send>>(
    count: usize,
    batch: usize,
    work: impl Fn(usize) -> I + Sync,
) -> Vec<I::Item> {
    concat(map(0..count.div_ceil(batch), |task| {
        let mut found = Vec::new();
        for number in task * batch..count.min((task + 1) * batch) {
            found.extend(work(number));
        }
        found
    }))
}

/// A value for each of those numbers, written in place: `gather` would copy the largest arrays.
pub(crate) fn tabulate<T: Send>(
    count: usize,
    batch: usize,
    entry: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let indices = (0..count).into_par_iter().with_min_len(batch);
    indices.map(&entry).collect()
}

fn slots<T>(count: usize) -> Vec<Slot<T>> {
    let mut slots = Vec::with_capacity(count);
    for _ in 0..count {
        slots.push(Mutex::new(None));
    }
    slots
}

fn swap<T>(slot: &Slot<T>, value: Option<T>) -> Option<T> {
    std::mem::replace(
        &mut slot.lock().unwrap_or_else(PoisonError::into_inner),
        value,
    )
}

fn filled<T>(slots: Vec<Slot<T>>) -> Vec<T> {
    let mut values = Vec::with_capacity(slots.len());
    for slot in &slots {
        values.push(swap(slot, None).expect("each ran once"));
    }
    values
}

fn concat<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
    for mut list in lists {
        all.append(&mut list);
    }
    all
}

#[inline(never)]
fn both(a: Task, b: Task) {
    rayon::join(a, b);
}

#[inline(never)]
fn repeat(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let numbers = (0..count).into_par_iter();
    numbers
        .with_max_len(count.div_ceil(MOST_TASKS))
        .for_each(work);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_those_of_a_plain_loop() {
        for count in [0, 1, 7, MOST_TASKS, 3 * MOST_TASKS + 1] {
            let some = |k: usize| (0..k % 3).map(move |j| (k, j));
            let plain = Vec::from_iter((0..count).flat_map(some));
            assert_eq!(flat_map(0..count, some), plain);
            assert_eq!(gather(count, 5, some), plain);
            assert_eq!(map(0..count, |k| k + 1), Vec::from_iter(1..=count));
        }
    }
}
