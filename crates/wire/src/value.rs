use crate::{Malformed, Reader, Writer, reader::utf8};

/// A type with one encoding. `#[derive(Wire)]` gives it to a struct, as its fields in order, and
/// to an enum, as one byte and then the variant's one field, if it has one.
///
/// On a field, `#[wire(max = N)]` limits a list. On a field or a variant, `#[wire(name = "...")]`
/// gives its name in TypeScript. A struct that borrows from its input calls the lifetime `'a`.
///
/// The layout is Borsh's, but that crate can neither borrow nor refuse a list by its count.
pub trait Wire<'a>: Sized {
    /// Reads it. If it is a list, or an optional one, it has at most `max` items.
    fn decode_from(reader: &mut Reader<'a>, max: usize) -> Result<Self, Malformed>;

    /// Appends it.
    fn encode_into(&self, writer: &mut Writer);

    /// How `Vec<Self>` is read. Bytes override this and the next, to move all at once.
    fn decode_list(reader: &mut Reader<'a>, max: usize) -> Result<Vec<Self>, Malformed> {
        reader.list(max, Reader::value)
    }

    /// How `Vec<Self>` is appended.
    fn encode_list(items: &[Self], writer: &mut Writer) {
        writer.list(items, Writer::value);
    }
}

/// Text or bytes with no length before them, which run to the end of the encoding.
pub struct Rest<T>(pub T);

/// Reads one value, and refuses trailing bytes.
pub fn decode<'a, T: Wire<'a>>(bytes: &'a [u8]) -> Result<T, Malformed> {
    Reader::whole(bytes, Reader::value)
}

/// The encoding of one value.
pub fn encode<'a>(value: &impl Wire<'a>) -> Vec<u8> {
    Writer::new().value(value).finish()
}

macro_rules! wire {
    ($($([$($generics:tt)*])? for $type:ty: $decode:expr, $encode:expr;)*) => {$(
        impl<'a, $($($generics)*)?> Wire<'a> for $type {
            fn decode_from(reader: &mut Reader<'a>, max: usize) -> Result<Self, Malformed> {
                let decode: fn(&mut Reader<'a>, usize) -> Result<Self, Malformed> = $decode;
                decode(reader, max)
            }

            fn encode_into(&self, writer: &mut Writer) {
                let encode: fn(&mut Writer, &Self) = $encode;
                encode(writer, self);
            }
        }
    )*};
}

wire! {
    for (): |_, _| Ok(()), |_, ()| ();
    for bool: |reader, _| reader.flag(), |writer, flag| _ = writer.flag(*flag);
    for u32: |reader, _| reader.u32(), |writer, number| _ = writer.u32(*number);
    for u64: |reader, _| reader.u64(), |writer, number| _ = writer.u64(*number);
    for i64: |reader, _| reader.u64().map(u64::cast_signed), |writer, n| _ = writer.u64(*n as u64);
    for usize: |reader, _| reader.count(), |writer, count| _ = writer.count(*count);
    for &'a [u8]: |reader, _| reader.bytes(), |writer, bytes| _ = writer.bytes(bytes);
    for &'a str: |reader, _| reader.text(), |writer, text| _ = writer.bytes(text);
    for String: |reader, _| reader.text().map(Into::into), |writer, text| _ = writer.bytes(text);
    for Rest<&'a [u8]>: |reader, _| Ok(Rest(reader.rest())), |writer, it| _ = writer.array(it.0);
    for Rest<&'a str>: |reader, _| utf8(reader.rest()).map(Rest), |writer, it| _ = writer.array(it.0);
    [const N: usize] for &'a [u8; N]:
        |reader, _| reader.array(), |writer, bytes| _ = writer.array(bytes);
    [const N: usize] for [u8; N]:
        |reader, _| reader.array().copied(), |writer, bytes| _ = writer.array(bytes);
    [T: Wire<'a>] for Vec<T>: T::decode_list, |writer, items| T::encode_list(items, writer);
    [T: Wire<'a>] for Option<T>:
        |reader, max| reader.flag()?.then(|| T::decode_from(reader, max)).transpose(),
        |writer, item| _ = writer.optional(item.as_ref(), Writer::value);
}

impl<'a> Wire<'a> for u8 {
    fn decode_from(reader: &mut Reader<'a>, _: usize) -> Result<Self, Malformed> {
        reader.u8()
    }

    fn encode_into(&self, writer: &mut Writer) {
        writer.u8(*self);
    }

    fn decode_list(reader: &mut Reader<'a>, max: usize) -> Result<Vec<Self>, Malformed> {
        let length = reader.count_up_to(max)?;
        reader.take(length).map(Vec::from)
    }

    fn encode_list(items: &[Self], writer: &mut Writer) {
        writer.bytes(items);
    }
}
