//! Resharing and the chain of certificates, through the real rounds and the real encodings.

mod catalogue;
mod chain;
mod cheaters;
mod honest;
mod plan;
mod stored;
mod support;
mod w3c;
