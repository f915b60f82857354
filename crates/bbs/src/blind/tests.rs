//! Holders who cheat, with access to the generators and the challenge hash.
