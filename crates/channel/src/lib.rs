//! Node identities and the encrypted channel between two issuers.
