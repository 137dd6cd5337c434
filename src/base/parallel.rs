//! Loops that share the threads. Results come in the order of their items, on any number of threads.
//!
//! Each use of `rayon` compiles a copy of its scheduler, which these have once between them. Only
//! the hottest loops call `rayon` themselves.

use std::sync::Mutex;

use rayon::prelude::*;

/// Neighbours in a longer list share a task.
const MOST_TASKS: usize = 1024;

type Task<'a> = &'a mut (dyn FnMut() + Send);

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
    let mut slots = Vec::from_iter(items.into_iter().map(|item| (Some(item), None)));
    let tasks = slots.len().div_ceil(MOST_TASKS).max(1);
    let tasks = slots.chunks_mut(tasks);
    let (count, tasks) = (tasks.len(), Mutex::new(tasks));
    repeat(count, &|| {
        let task = tasks.lock().expect("no work is done under it").next();
        for (item, result) in task.unwrap_or_default() {
            *result = item.take().map(&work);
        }
    });
    Vec::from_iter(slots.into_iter().map(|it| it.1.expect("each ran once")))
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
        (task * batch..count.min((task + 1) * batch)).for_each(|it| found.extend(work(it)));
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

fn concat<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(lists.iter().map(Vec::len).sum());
    lists.into_iter().for_each(|mut list| all.append(&mut list));
    all
}

#[inline(never)]
fn both(a: Task, b: Task) {
    rayon::join(a, b);
}

#[inline(never)]
fn repeat(count: usize, task: &(dyn Fn() + Sync)) {
    let tasks = (0..count).into_par_iter().with_max_len(1);
    tasks.for_each(|_| task());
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
