//! Key generation and its certificate, through the real rounds and the real encodings.

mod certificate;
mod dealers;
mod messages;
mod openings;
mod roster;
mod support;
