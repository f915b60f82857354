//! The limbs of the multiplier's arithmetic, by what the machine can multiply.

#[cfg(target_pointer_width = "64")]
pub use long::*;
#[cfg(not(target_pointer_width = "64"))]
pub use short::*;

#[cfg(target_pointer_width = "64")]
mod long {
    pub const BITS: usize = 58;
    pub type Limb = u64;
    pub type Signed = i64;
    pub type Sum = u128;
}

#[cfg(any(not(target_pointer_width = "64"), test))]
pub mod short {
    pub const BITS: usize = 29;
    pub type Limb = u32;
    pub type Signed = i32;
    pub type Sum = u64;
}
