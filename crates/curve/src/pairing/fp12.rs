//! The field of pairing values: Fp6 = Fp2(v) with `v^3 = 1 + i`, and Fp12 = Fp6(w) with `w^2 = v`.

use crate::fp::{Coordinate, Fp, Fp2};
use crate::mask::Mask;

/// The coefficients of 1, `v` and `v^2`.
type Fp6 = [Fp2; 3];

/// The coefficients of 1 and `w`. Methods work in place, to avoid copies.
#[derive(Clone, Copy)]
pub struct Fp12(pub [Fp6; 2]);

impl Fp12 {
    pub const ONE: Self = Self([[Fp2::ONE, Fp2::ZERO, Fp2::ZERO], [Fp2::ZERO; 3]]);

    pub fn equals(&self, other: &Self) -> bool {
        let pairs = self.0.as_flattened().iter().zip(other.0.as_flattened());
        pairs.fold(Mask::from_bit(1), |all, (a, b)| all.and(a.equals(b))).reveal()
    }

    /// Karatsuba's three products.
    #[inline(never)]
    pub fn multiply(&mut self, other: &Self) -> &mut Self {
        let ([a, b], [c, d]) = (&mut self.0, &other.0);
        let (low, high) = (&times(a, c), &times(b, d));
        *b = minus(&minus(&times(&plus(a, b), &plus(c, d)), low), high);
        *a = plus_v_times(low, high);
        self
    }

    /// `a^2 + b^2 * v` is `(a + b)(a + b * v) - (ab + ab * v)`.
    #[inline(never)]
    pub fn square(&mut self) -> &mut Self {
        let [a, b] = &mut self.0;
        let ab = &times(a, b);
        *a = minus(&times(&plus(a, b), &plus_v_times(a, b)), &plus_v_times(ab, ab));
        *b = plus(ab, ab);
        self
    }

    /// Zero for zero.
    pub fn invert(&mut self) -> &mut Self {
        let mut norm = *self;
        norm.multiply(self.conjugate());
        self.0 = {
            let inverse = &inverse(&norm.0[0]);
            [times(&self.0[0], inverse), times(&self.0[1], inverse)]
        };
        self
    }

    /// Raises to the power `p^6`, which in the cyclotomic subgroup inverts.
    #[inline(never)]
    pub fn conjugate(&mut self) -> &mut Self {
        self.0[1] = minus(&[Fp2::ZERO; 3], &self.0[1]);
        self
    }

    /// Raises to the power `p`, which multiplies `w` by `(1 + i)^((p - 1) / 6)`.
    #[inline(never)]
    pub fn frobenius(&mut self) -> &mut Self {
        let real = Fp::from_words([
            0x0708_9552_b319_d465,
            0xc669_5f92_b50a_8313,
            0x97e8_3ccc_d117_228f,
            0xa35b_aeca_b2dc_29ee,
            0x1ce3_93ea_5daa_ce4d,
            0x08f2_220f_b0fb_66eb,
        ]);
        let (step, mut factor) = (Fp2(real, -real), Fp2::ONE);
        for power in 0..6 {
            let coefficient = &mut self.0[power % 2][power / 2];
            *coefficient = coefficient.conjugate().times(&factor);
            factor = factor.times(&step);
        }
        self
    }

    /// Multiplies by `constant + linear * v + v * w`, with ten products in Fp2.
    pub fn multiply_by_line(&mut self, constant: &Fp2, linear: &Fp2) {
        let [a, b] = &self.0;
        let line = [constant, linear, &constant.plus(linear)];
        let even = sparse_sum(a, line, [&b[1].times_xi(), &b[2].times_xi(), &b[0]]);
        let odd = sparse_sum(b, line, [&a[2].times_xi(), &a[0], &a[1]]);
        self.0[0] = even;
        self.0[1] = odd;
    }
}

#[inline(never)]
fn plus([a0, a1, a2]: &Fp6, [b0, b1, b2]: &Fp6) -> Fp6 {
    [a0.plus(b0), a1.plus(b1), a2.plus(b2)]
}

#[inline(never)]
fn minus([a0, a1, a2]: &Fp6, [b0, b1, b2]: &Fp6) -> Fp6 {
    [a0.minus(b0), a1.minus(b1), a2.minus(b2)]
}

/// `a + v * b`.
#[inline(never)]
fn plus_v_times([a0, a1, a2]: &Fp6, [b0, b1, b2]: &Fp6) -> Fp6 {
    [a0.plus(&b2.times_xi()), a1.plus(b0), a2.plus(b1)]
}

/// Karatsuba's six products.
#[inline(never)]
fn times(a: &Fp6, b: &Fp6) -> Fp6 {
    let like = [&a[0].times(&b[0]), &a[1].times(&b[1]), &a[2].times(&b[2])];
    let cross = |i: usize, j: usize| {
        a[i].plus(&a[j]).times(&b[i].plus(&b[j])).minus(like[i]).minus(like[j])
    };
    [
        cross(1, 2).times_xi().plus(like[0]),
        cross(0, 1).plus(&like[2].times_xi()),
        cross(0, 2).plus(like[1]),
    ]
}

/// The product of the two conjugates, over the norm.
fn inverse(a @ [a0, a1, a2]: &Fp6) -> Fp6 {
    let conjugates = [
        a0.square().minus(&a1.times(a2).times_xi()),
        a2.square().times_xi().minus(&a0.times(a1)),
        a1.square().minus(&a0.times(a2)),
    ];
    times(&conjugates, &[times(a, &conjugates)[0].inverse(), Fp2::ZERO, Fp2::ZERO])
}

/// `a * (b0 + b1 * v) + rest`, given `b0 + b1` too.
#[inline(never)]
fn sparse_sum([a0, a1, a2]: &Fp6, [b0, b1, b_sum]: [&Fp2; 3], rest: [&Fp2; 3]) -> Fp6 {
    let (low, high) = (&a0.times(b0), &a1.times(b1));
    [
        a2.times(b1).times_xi().plus(low).plus(rest[0]),
        a0.plus(a1).times(b_sum).minus(low).minus(high).plus(rest[1]),
        a2.times(b0).plus(high).plus(rest[2]),
    ]
}
