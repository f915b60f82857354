use quorate_wire::Malformed;

/// A consistency check that the peer failed. The verdict depends on secrets, so the peer must get
/// no second one: see the [crate's rules](crate#what-the-caller-must-do).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Check {
    /// Bob's seed trees do not match their hashes.
    #[error("the peer's OT seed trees are inconsistent")]
    SeedTree,
    /// Bob did not use the same choice bits in every block.
    #[error("the peer's OT extension is inconsistent")]
    Extension,
    /// Alice did not use the same input in every row.
    #[error("the peer's multiplier response is inconsistent")]
    Multiplication,
}

/// Why a peer's message was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The message could not be parsed. No check ran, so nothing secret was tested.
    #[error(transparent)]
    Malformed(#[from] Malformed),
    /// The message was well formed and failed a check.
    #[error(transparent)]
    Check(#[from] Check),
}
