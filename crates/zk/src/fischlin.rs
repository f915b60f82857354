//! Randomised Fischlin proofs.
