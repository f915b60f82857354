use crate::arithmetic::{Base, Curve, Point, Table};

/// A table costs about this many plain multiplications, so waiting as long before building one
/// never costs much more than twice the best choice in hindsight.
const USES_WITHOUT_TABLE: u8 = 10;

/// A point that gets a table once it has been multiplied often.
pub(super) struct Prepared<C: Curve> {
    point: Point<C>,
    uses: u8,
    table: Option<Table<C>>,
}

impl<C: Curve> Prepared<C> {
    pub fn new(point: Point<C>) -> Self {
        Self { point, uses: 0, table: None }
    }

    /// The base for one more multiplication.
    pub fn base(&mut self) -> Base<'_, C> {
        if self.uses < USES_WITHOUT_TABLE {
            self.uses += 1;
            return Base::Variable(self.point);
        }
        Base::Fixed(self.table.get_or_insert_with(|| Table::new(&self.point)))
    }
}
