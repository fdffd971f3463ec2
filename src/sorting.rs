//! Sorting and grouping through one copy of the sort.
//!
//! The standard sorts are compiled anew for each type and key, at several kilobytes each, and the page has dozens of
//! them. These sort indices through a function pointer. `.clippy.toml` keeps the others for the few hot loops.

use std::cmp::Ordering;

/// Both are stable.
pub(crate) trait Sort<T> {
    fn order(&mut self)
    where
        T: Ord;

    /// Works out each key once.
    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Sort<T> for [T] {
    fn order(&mut self)
    where
        T: Ord,
    {
        if let Some(ranked) = rank(self.len(), &|a, b| self[a].cmp(&self[b])) {
            permute(ranked, &mut |a, b| self.swap(a, b));
        }
    }

    fn order_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() < 2 {
            return;
        }
        let keys: Vec<K> = self.iter().map(key).collect();
        if let Some(ranked) = rank(keys.len(), &|a, b| keys[a].cmp(&keys[b])) {
            permute(ranked, &mut |a, b| self.swap(a, b));
        }
    }
}

/// The indices in order, or `None` if they already are.
#[inline(never)]
#[expect(clippy::disallowed_methods, reason = "this is the one copy")]
fn rank(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    (1..length).find(|&at| compare(at - 1, at).is_gt())?;
    let mut ranked: Vec<_> = (0..length).collect();
    ranked.sort_by(|&a, &b| compare(a, b));
    Some(ranked)
}

/// Brings the item at `ranked[n]` to place `n`, a cycle at a time.
#[inline(never)]
fn permute(mut ranked: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..ranked.len() {
        let mut at = start;
        while ranked[at] != start {
            let next = std::mem::replace(&mut ranked[at], at);
            swap(at, next);
            at = next;
        }
        ranked[at] = at;
    }
}

/// In order, each once.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.order();
    items.dedup();
    items
}

/// The items of each key, with the keys in order and the items as they came.
pub(crate) fn grouped<K: Ord + Copy, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let (mut items, mut groups) = (Vec::from_iter(items), Vec::<(K, Vec<T>)>::new());
    items.order_by(|item| item.0);
    for (key, item) in items {
        match groups.last_mut().filter(|group| group.0 == key) {
            Some(group) => group.1.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "it is the reference")]
    fn agrees_with_the_standard_stable_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in 0..60 {
            let mut ours: Vec<_> = (0..length).map(|nth| (rng.u8(..8), nth)).collect();
            let mut standard = ours.clone();
            ours.order_by(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
