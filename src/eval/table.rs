//! A map of names that every way through a script has a copy of. Copies share all that they have
//! in common, so changing one entry, or comparing two copies, does not cost by their size.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const WIDTH: usize = 32;

type Shelves<T> = [Option<Rc<T>>; WIDTH];
type Bucket<V> = BTreeMap<Rc<str>, V>;

#[derive(Clone, Debug)]
pub(super) struct Table<V>(Option<Rc<Shelves<Shelves<Bucket<V>>>>>);

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<V: Clone> Table<V> {
    pub(super) fn get(&self, name: &str) -> Option<&V> {
        let shelves = self.0.as_ref()?;
        let (outer, inner) = place_of(name);
        shelves[outer].as_ref()?[inner].as_ref()?.get(name)
    }

    pub(super) fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// `None` takes the entry out.
    pub(super) fn set(&mut self, name: &str, value: Option<V>) {
        let (outer, inner) = place_of(name);
        let bucket = own(&mut own(&mut own(&mut self.0)[outer])[inner]);
        match value {
            Some(value) => bucket.insert(name.into(), value),
            None => bucket.remove(name),
        };
    }

    /// In no order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &V)> {
        let shelves = self.0.iter().flat_map(|all| all.iter().flatten());
        let buckets = shelves.flat_map(|shelf| shelf.iter().flatten());
        buckets.flat_map(|bucket| bucket.iter()).map(|(name, value)| (&**name, value))
    }

    /// The names that only one of the two has, or whose values are not alike.
    pub(super) fn differences(&self, other: &Self, alike: fn(&V, &V) -> bool) -> BTreeSet<Rc<str>> {
        let mut names = BTreeSet::new();
        for shelves in unshared([&self.0, &other.0]) {
            for buckets in unshared(shelves) {
                let [ours, theirs] = buckets.map(Option::as_deref);
                for (one, another) in [(ours, theirs), (theirs, ours)] {
                    let differs = |(name, value): &(&Rc<str>, &V)| {
                        !another.and_then(|it| it.get(*name)).is_some_and(|it| alike(it, value))
                    };
                    names.extend(one.into_iter().flatten().filter(differs).map(|it| it.0.clone()));
                }
            }
        }
        names
    }
}

/// The pairs of parts that two sets of shelves do not share.
fn unshared<T>(pair: [&Option<Rc<Shelves<T>>>; 2]) -> impl Iterator<Item = [&Option<Rc<T>>; 2]> {
    fn is_shared<T>([one, other]: [&Option<Rc<T>>; 2]) -> bool {
        one.as_ref().map(Rc::as_ptr) == other.as_ref().map(Rc::as_ptr)
    }
    let places = 0..if is_shared(pair) { 0 } else { WIDTH };
    let parts = places.map(move |at| pair.map(|it| it.as_ref().map_or(&None, |it| &it[at])));
    parts.filter(|&parts| !is_shared(parts))
}

fn own<T: Clone + Default>(part: &mut Option<Rc<T>>) -> &mut T {
    Rc::make_mut(part.get_or_insert_default())
}

fn place_of(name: &str) -> (usize, usize) {
    let hash =
        name.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(37).wrapping_add(byte.into()));
    (hash % WIDTH, hash / WIDTH % WIDTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_differ_by_what_was_set_in_either() {
        let mut one = Table::default();
        (0..3000).for_each(|number| one.set(&format!("v{number}"), Some(number)));
        let mut other = one.clone();
        one.set("new", Some(1));
        one.set("v7", Some(7));
        other.set("v8", Some(0));
        other.set("v9", None);
        let names = one.differences(&other, PartialEq::eq);
        assert_eq!(names, ["new", "v8", "v9"].map(Rc::from).into());
        assert_eq!((one.get("v8"), other.get("v8"), other.get("v9")), (Some(&8), Some(&0), None));
        assert_eq!((one.iter().count(), other.iter().count()), (3001, 2999));
    }
}
