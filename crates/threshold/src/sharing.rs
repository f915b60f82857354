//! Shamir sharing.
