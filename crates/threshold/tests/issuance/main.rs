//! Issuance with honest parties, and with each kind of cheater.

mod cheating_signers;
mod cheating_wallets;
mod copies;
mod credentials;
mod honest;
mod masked;
mod network;
mod replicas;
mod revocation;
mod tickets;
