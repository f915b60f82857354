//! The kernel under the names and C signatures of blst's `vect.h`.
//!
//! blst only ever passes one modulus to each size of routine, so the modulus and its Montgomery
//! factor are ignored. A result may overlap an operand, so it is written last.

#![expect(unsafe_code, reason = "blst calls these through the C ABI")]

use super::prime::{P, Prime, R};
use crate::fp::{self, Coordinate};
use crate::mask::Mask;

type Fp = [u64; 6];
type Fp2 = [Fp; 2];
type Fr = [u64; 4];

/// A pointer from blst, which is valid for a `T` but aligned for 32-bit words only. Rust
/// constructs one only for a live local variable, or for a part of what blst passed.
#[repr(transparent)]
struct Pointer<T>(*mut T);

impl<T> Pointer<T> {
    #[inline(always)]
    fn get(&self) -> T {
        // SAFETY: blst passes initialised operands, and `T` is an array of integers.
        unsafe { self.0.read_unaligned() }
    }

    #[inline(always)]
    fn set(self, value: T) {
        // SAFETY: blst passes room for the result, and no reference to it exists.
        unsafe { self.0.write_unaligned(value) }
    }
}

impl Pointer<Fp2> {
    /// Eight times the operand. A product of two such, divided by 2^390, has blst's factor again.
    #[inline(never)]
    fn get_scaled(&self) -> fp::Fp2 {
        let [real, imaginary] = &self.get();
        let value = fp::Fp2(fp::Fp::from_integer(real), fp::Fp::from_integer(imaginary));
        value.double().double().double()
    }

    /// Writing both parts at once would compile to `memory.copy`, which engines run as a call.
    #[inline(always)]
    fn set_parts(self, fp::Fp2(real, imaginary): &fp::Fp2) {
        let parts = self.0.cast::<Fp>();
        Pointer(parts).set(real.to_integer());
        Pointer(parts.wrapping_add(1)).set(imaginary.to_integer());
    }
}

#[unsafe(no_mangle)]
extern "C" fn add_mod_384(out: Pointer<Fp>, a: Pointer<Fp>, b: Pointer<Fp>, _: usize) {
    out.set(P::add(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
extern "C" fn sub_mod_384(out: Pointer<Fp>, a: Pointer<Fp>, b: Pointer<Fp>, _: usize) {
    out.set(P::sub(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
extern "C" fn cneg_mod_384(out: Pointer<Fp>, a: Pointer<Fp>, negate: u32, _: usize) {
    let (a, negate) = (a.get(), Mask::from_bit(negate.into()));
    // Either 0 - a or a - 0. Subtracting from a literal zero would compile to a `select`.
    out.set(P::sub(&negate.select(&[0; 6], &a), &negate.select(&a, &[0; 6])));
}

#[unsafe(no_mangle)]
extern "C" fn mul_by_3_mod_384(out: Pointer<Fp>, a: Pointer<Fp>, _: usize) {
    let a = a.get();
    out.set(P::add(&P::double(&a), &a));
}

#[unsafe(no_mangle)]
extern "C" fn lshift_mod_384(out: Pointer<Fp>, a: Pointer<Fp>, count: usize, _: usize) {
    out.set((0..count).fold(a.get(), |a, _| P::double(&a)));
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn mul_mont_384(out: Pointer<Fp>, a: Pointer<Fp>, b: Pointer<Fp>, _: usize, _: u32) {
    out.set(P::mul(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn sqr_mont_384(out: Pointer<Fp>, a: Pointer<Fp>, _: usize, _: u32) {
    out.set(P::square(&a.get()));
}

#[unsafe(no_mangle)]
extern "C" fn sqr_n_mul_mont_383(
    out: Pointer<Fp>,
    a: Pointer<Fp>,
    count: usize,
    _: usize,
    _: u32,
    b: Pointer<Fp>,
) {
    // Calls, so that the binary holds one copy of each unrolled routine.
    let mut power = a.get();
    let power = &raw mut power;
    for _ in 0..count {
        sqr_mont_384(Pointer(power), Pointer(power), 0, 0);
    }
    mul_mont_384(out, Pointer(power), b, 0, 0);
}

#[unsafe(no_mangle)]
extern "C" fn mul_mont_384x(out: Pointer<Fp2>, a: Pointer<Fp2>, b: Pointer<Fp2>, _: usize, _: u32) {
    out.set_parts(&a.get_scaled().times(&b.get_scaled()));
}

#[unsafe(no_mangle)]
extern "C" fn sqr_mont_384x(out: Pointer<Fp2>, a: Pointer<Fp2>, _: usize, _: u32) {
    out.set_parts(&a.get_scaled().square());
}

#[unsafe(no_mangle)]
extern "C" fn add_mod_256(out: Pointer<Fr>, a: Pointer<Fr>, b: Pointer<Fr>, _: usize) {
    out.set(R::add(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
extern "C" fn sub_mod_256(out: Pointer<Fr>, a: Pointer<Fr>, b: Pointer<Fr>, _: usize) {
    out.set(R::sub(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
extern "C" fn mul_mont_sparse_256(
    out: Pointer<Fr>,
    a: Pointer<Fr>,
    b: Pointer<Fr>,
    _: usize,
    _: u32,
) {
    out.set(R::mul(&a.get(), &b.get()));
}

#[unsafe(no_mangle)]
extern "C" fn sqr_mont_sparse_256(out: Pointer<Fr>, a: Pointer<Fr>, _: usize, _: u32) {
    out.set(R::square(&a.get()));
}

#[unsafe(no_mangle)]
extern "C" fn from_mont_256(out: Pointer<Fr>, a: Pointer<Fr>, _: usize, _: u32) {
    out.set(R::leave_montgomery(&a.get()));
}

/// blst wants a double-length number that is congruent to `2^768 / a`.
#[unsafe(no_mangle)]
extern "C" fn ct_inverse_mod_384(out: Pointer<[Fp; 2]>, a: Pointer<Fp>, _: usize, _: usize) {
    out.set([P::invert(&a.get()), [0; 6]]);
}

/// The same for `2^512 / a`.
#[unsafe(no_mangle)]
extern "C" fn ct_inverse_mod_256(out: Pointer<[Fr; 2]>, a: Pointer<Fr>, _: usize, _: usize) {
    out.set([R::invert(&a.get()), [0; 4]]);
}
