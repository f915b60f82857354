use crate::Wire;

/// Bytes that are not the encoding they claim to be. The text names the fault, never the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Malformed(pub &'static str);

/// What [`Reader::version`] says of a version that only a later release could have written.
pub const NEWER: Malformed = Malformed("an unsupported version, of a newer release");

pub(crate) fn utf8(bytes: &[u8]) -> Result<&str, Malformed> {
    str::from_utf8(bytes).map_err(|_| Malformed("text that is not UTF-8"))
}

/// Reads what a [`Writer`](crate::Writer) wrote, without copying.
pub struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// Runs `read` on `bytes` and refuses whatever it leaves unread.
    pub fn whole<T, E: From<Malformed>>(
        bytes: &'a [u8],
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut reader = Self { rest: bytes };
        let value = read(&mut reader)?;
        if reader.is_empty() { Ok(value) } else { Err(Malformed("trailing bytes").into()) }
    }

    /// Whether everything has been read.
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next `length` bytes.
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        let (head, rest) = self.rest.split_at_checked(length).ok_or(TRUNCATED)?;
        self.rest = rest;
        Ok(head)
    }

    /// The next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], Malformed> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(TRUNCATED)?;
        self.rest = rest;
        Ok(head)
    }

    /// Everything that is left.
    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.rest)
    }

    /// One byte.
    pub fn u8(&mut self) -> Result<u8, Malformed> {
        self.array().map(|&[byte]| byte)
    }

    /// A 4-byte integer.
    pub fn u32(&mut self) -> Result<u32, Malformed> {
        self.array().map(|bytes| u32::from_le_bytes(*bytes))
    }

    /// An 8-byte integer.
    pub fn u64(&mut self) -> Result<u64, Malformed> {
        self.array().map(|bytes| u64::from_le_bytes(*bytes))
    }

    /// A count or position, in 4 bytes.
    pub fn count(&mut self) -> Result<usize, Malformed> {
        self.u32().map(|count| count as usize)
    }

    /// A byte that is 0 or 1.
    pub fn flag(&mut self) -> Result<bool, Malformed> {
        match self.u8()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(Malformed("a flag that is neither 0 nor 1")),
        }
    }

    /// A format's leading byte, which must be `supported`.
    pub fn version(&mut self, supported: u8) -> Result<(), Malformed> {
        let version = self.u8()?;
        let fault = if version > supported { NEWER } else { Malformed("an unsupported version") };
        (version == supported).then_some(()).ok_or(fault)
    }

    /// A field of variable length.
    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let length = self.count()?;
        self.take(length)
    }

    /// A field of variable length that holds UTF-8.
    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        utf8(self.bytes()?)
    }

    /// A count of at most `limit`, then that many items.
    pub fn list<T, E: From<Malformed>>(
        &mut self,
        limit: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, E>,
    ) -> Result<Vec<T>, E> {
        // A loop, since `collect` adds several functions to the download for each type.
        let mut items = Vec::new();
        for _ in 0..self.count_up_to(limit)? {
            items.push(read(self)?);
        }
        Ok(items)
    }

    pub(crate) fn count_up_to(&mut self, limit: usize) -> Result<usize, Malformed> {
        let count = self.count()?;
        if count > limit { Err(Malformed("a list longer than its limit")) } else { Ok(count) }
    }

    /// A value of any type that has an encoding.
    pub fn value<T: Wire<'a>>(&mut self) -> Result<T, Malformed> {
        T::decode_from(self, usize::MAX)
    }

    /// A flag, then an item if the flag is set.
    pub fn optional<T, E: From<Malformed>>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<Option<T>, E> {
        self.flag()?.then(|| read(self)).transpose()
    }
}

const TRUNCATED: Malformed = Malformed("too few bytes");
