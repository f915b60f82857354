//! Distributed key generation.
