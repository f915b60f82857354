use std::sync::{Mutex, MutexGuard, PoisonError};

/// A small cache that drops the entry which has gone unused for longest.
pub(crate) struct Recent<K, V> {
    capacity: usize,
    /// The latest use comes last.
    entries: Mutex<Vec<(K, V)>>,
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub const fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::new(Vec::new()) }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        let mut entries = self.entries();
        let index = entries.iter().position(|(known, _)| known == key)?;
        entries[index..].rotate_left(1);
        entries.last().map(|(_, value)| value.clone())
    }

    pub fn insert(&self, key: K, value: V) {
        let mut entries = self.entries();
        entries.retain(|(known, _)| *known != key);
        if entries.len() == self.capacity {
            entries.remove(0);
        }
        entries.push((key, value));
    }

    fn entries(&self) -> MutexGuard<'_, Vec<(K, V)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::Recent;

    #[test]
    fn drops_the_entry_unused_for_longest() {
        let cache = Recent::new(2);
        cache.insert(1, 'a');
        cache.insert(2, 'b');
        cache.insert(2, 'c');
        assert_eq!([2, 1].map(|key| cache.get(&key)), [Some('c'), Some('a')]);
        cache.insert(3, 'd');
        assert_eq!([1, 2, 3].map(|key| cache.get(&key)), [Some('a'), None, Some('d')]);
    }
}
