//! The points of a product, and the tables that they keep.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use blstrs::{G1Affine, G1Projective};

use super::table::Table;

/// A kept table has 32 entries and takes 5 kB. Wider ones gain nothing for secret scalars, whose
/// look-ups read every entry.
const KEPT_WIDTH: usize = 6;

/// A kept table costs about what it saves in two products.
const USES_WITHOUT_TABLE: u32 = 2;

/// A public point of G1 that is multiplied often enough to deserve a table. The table is built on
/// its third use.
pub struct FixedBase {
    point: G1Affine,
    uses: AtomicU32,
    table: OnceLock<Table>,
}

impl FixedBase {
    /// Wraps a point of G1.
    pub fn new(point: G1Affine) -> Self {
        Self { point, uses: AtomicU32::new(0), table: OnceLock::new() }
    }

    /// The point itself.
    pub fn point(&self) -> &G1Affine {
        &self.point
    }

    /// Counts one use of each base, and builds together the tables that have become due.
    pub(super) fn count_uses(bases: &[&Self]) {
        let is_due = |base: &&&Self| {
            base.table.get().is_none()
                && base.uses.fetch_add(1, Ordering::Relaxed) == USES_WITHOUT_TABLE
        };
        let due: Vec<_> = bases.iter().filter(is_due).collect();
        let requests: Vec<_> = due.iter().map(|base| (base.point.into(), KEPT_WIDTH)).collect();
        for (base, table) in due.iter().zip(Table::build_all(&requests)) {
            base.table.get_or_init(|| table);
        }
    }
}

/// A point of G1 in a product. It must lie in the prime-order subgroup.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    /// A point with a table.
    Fixed(&'a FixedBase),
    /// A point that is used once or twice.
    Variable(G1Projective),
}

impl<'a> Base<'a> {
    pub(super) fn fixed(&self) -> Option<&'a FixedBase> {
        match self {
            Self::Fixed(base) => Some(base),
            Self::Variable(_) => None,
        }
    }

    pub(super) fn kept_table(&self) -> Option<&'a Table> {
        self.fixed()?.table.get()
    }

    pub(super) fn point(&self) -> G1Projective {
        match self {
            Self::Fixed(base) => base.point.into(),
            Self::Variable(point) => *point,
        }
    }
}

impl<'a> From<&'a FixedBase> for Base<'a> {
    fn from(base: &'a FixedBase) -> Self {
        Self::Fixed(base)
    }
}

impl From<G1Projective> for Base<'_> {
    fn from(point: G1Projective) -> Self {
        Self::Variable(point)
    }
}

impl From<G1Affine> for Base<'_> {
    fn from(point: G1Affine) -> Self {
        Self::Variable(point.into())
    }
}
