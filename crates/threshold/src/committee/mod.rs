//! The public description of a committee.
