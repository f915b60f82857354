//! The types that cross the boundary, converted as wasm-bindgen's glue converts them.

use crate::{Failure, Outcome, Secret};

/// A JavaScript value, copied, so that nothing outside can change it during a call.
pub enum Value {
    /// `undefined` or `null`.
    Absent,
    /// A boolean.
    Flag(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
    /// A `Uint8Array`.
    Bytes(Vec<u8>),
}

/// Why a call gave no value.
pub enum Fault {
    /// An orderly refusal.
    Refused(Failure),
    /// A bug, after which the instance is discarded.
    Fatal(String),
}

impl Fault {
    pub(super) fn wrong_type() -> Self {
        Self::Fatal("an argument has the wrong type".into())
    }
}

/// A type that a binding may take.
pub trait Argument<'a>: Sized {
    fn read(value: &'a Value) -> Option<Self>;
}

impl<'a> Argument<'a> for &'a [u8] {
    fn read(value: &'a Value) -> Option<Self> {
        if let Value::Bytes(bytes) = value { Some(bytes) } else { None }
    }
}

impl<'a> Argument<'a> for &'a str {
    fn read(value: &'a Value) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

impl Argument<'_> for f64 {
    fn read(value: &Value) -> Option<Self> {
        match *value {
            Value::Number(number) => Some(number),
            Value::Flag(flag) => Some(flag.into()),
            Value::Absent => Some(Self::NAN),
            Value::Text(_) | Value::Bytes(_) => None,
        }
    }
}

impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    fn read(value: &'a Value) -> Option<Self> {
        if let Value::Absent = value { Some(None) } else { T::read(value).map(Some) }
    }
}

macro_rules! arguments {
    ($($type:ty: $source:ty => $convert:expr;)*) => {$(
        impl Argument<'_> for $type {
            fn read(value: &Value) -> Option<Self> {
                <$source>::read(value).map($convert)
            }
        }
    )*};
}

arguments! {
    Vec<u8>: &[u8] => Vec::from;
    Secret: Vec<u8> => Secret::new;
    String: &str => String::from;
    // Integers wrap at 32 bits, as they do on their way into WebAssembly.
    u32: f64 => |number| (number % 4_294_967_296.0) as i64 as u32;
    usize: u32 => |number| number as usize;
    u8: u32 => |number| number as u8;
    bool: u32 => |number| number != 0;
}

/// A type that a binding may return.
pub trait Output {
    fn write(self) -> Outcome<Value>;
}

impl<T: Output> Output for Outcome<T> {
    fn write(self) -> Outcome<Value> {
        self?.write()
    }
}

macro_rules! outputs {
    ($($type:ty => $convert:expr;)*) => {$(
        impl Output for $type {
            fn write(self) -> Outcome<Value> {
                Ok(self).map($convert)
            }
        }
    )*};
}

outputs! {
    () => |()| Value::Absent;
    bool => Value::Flag;
    u8 => |number| Value::Number(number.into());
    u32 => |number| Value::Number(number.into());
    usize => |number| Value::Number(number as f64);
    Vec<u8> => Value::Bytes;
    Option<Vec<u8>> => |bytes| bytes.map_or(Value::Absent, Value::Bytes);
}

/// A function whose argument types, `Types`, and result can all cross the boundary.
pub trait Function<'a, Types> {
    /// Calls it. Missing arguments count as `undefined`.
    fn apply(self, arguments: &'a [Value]) -> Result<Value, Fault>;
}

/// The most arguments that a binding takes: one for each letter below.
pub(super) const MAX_ARGUMENTS: usize = 7;

macro_rules! functions {
    ($(($($type:ident)*))*) => {$(
        impl<'a, T, R: Output, $($type: Argument<'a>),*> Function<'a, ($($type,)*)> for T
        where
            T: FnOnce($($type),*) -> R,
        {
            #[allow(unused)]
            fn apply(self, arguments: &'a [Value]) -> Result<Value, Fault> {
                let mut arguments = arguments.iter();
                let mut next = || arguments.next().unwrap_or(&Value::Absent);
                let result = self($($type::read(next()).ok_or_else(Fault::wrong_type)?),*);
                result.write().map_err(Fault::Refused)
            }
        }
    )*};
}

functions!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G));
