//! Oblivious transfer and the two-party multiplier.
