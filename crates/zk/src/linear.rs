//! Proofs of linear relations in G1.
