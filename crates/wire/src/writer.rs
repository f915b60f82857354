use crate::Wire;

/// Builds an encoding. Each method mirrors the one of the same name on [`Reader`](crate::Reader).
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
}

impl Writer {
    /// An empty writer.
    pub fn new() -> Self {
        Self::default()
    }

    /// A writer that leaves no copy of its first `capacity` bytes behind by growing.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity) }
    }

    /// Bytes whose length the format fixes.
    pub fn array(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.bytes.extend_from_slice(bytes.as_ref());
        self
    }

    /// One byte.
    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.array([value])
    }

    /// A 4-byte integer.
    pub fn u32(&mut self, value: u32) -> &mut Self {
        self.array(value.to_le_bytes())
    }

    /// An 8-byte integer.
    pub fn u64(&mut self, value: u64) -> &mut Self {
        self.array(value.to_le_bytes())
    }

    /// A count or position. Every format's limits keep these far below 2^32.
    pub fn count(&mut self, value: usize) -> &mut Self {
        self.u32(value as u32)
    }

    /// A byte that is 0 or 1.
    pub fn flag(&mut self, value: bool) -> &mut Self {
        self.u8(value.into())
    }

    /// A field of variable length.
    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).array(bytes)
    }

    /// A count, then that many items.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        self.count(items.len());
        items.fold(self, &mut write)
    }

    /// A flag, then the item if there is one.
    pub fn optional<T>(
        &mut self,
        item: Option<T>,
        write: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match item {
            Some(item) => write(self.flag(true), item),
            None => self.flag(false),
        }
    }

    /// A value of any type that has an encoding.
    pub fn value<'a>(&mut self, value: &impl Wire<'a>) -> &mut Self {
        value.encode_into(self);
        self
    }

    /// Takes the encoding out of the writer.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }
}
