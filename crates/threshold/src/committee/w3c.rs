//! Which types have a W3C copy, and whether the BBS key is fit to sign one.

use quorate_wire::{Malformed, Wire};

use super::Error;
use super::catalogue::{Catalogue, MAX_ISSUED, MAX_RETIRED, broken};

const MAX_TYPES: usize = MAX_ISSUED + MAX_RETIRED;

/// What a certificate says of W3C copies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Wire)]
pub struct W3cFields {
    /// Whether the BBS key has never signed raw messages under a header of 64 bytes.
    pub(super) reserves_headers: bool,
    /// In order, and without versions.
    #[wire(max = MAX_TYPES)]
    pub(super) types: Vec<String>,
}

impl W3cFields {
    pub(super) fn check(&self, catalogue: &Catalogue) -> Result<(), Error> {
        if !self.reserves_headers && !self.types.is_empty() {
            return Err(
                Malformed("W3C copies under a key that may have signed their headers").into()
            );
        }
        let is_known = |name: &String| {
            catalogue.entries().any(|(definition, _)| definition.type_and_version().0 == name)
        };
        if !self.types.is_sorted_by(|a, b| a < b) || !self.types.iter().all(is_known) {
            return Err(Malformed("W3C types that are unknown or out of order").into());
        }
        for (definition, marks) in catalogue.entries() {
            if !self.has(definition.type_and_version().0) {
                continue;
            }
            let mut attributes = definition.attributes().iter();
            if definition.is_revocable() {
                return Err(broken(definition, "its W3C copy would outlive a revocation"));
            }
            if attributes.any(|it| it.hidden || it.optional || it.owner.is_some())
                || marks.contains(&true)
            {
                let rule = "with w3c, no attribute can be hidden, owned, optional or self-asserted";
                return Err(broken(definition, rule));
            }
        }
        Ok(())
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.types.iter().any(|each| each == name)
    }

    /// The record is outside a plan's fingerprint, so it is gained only with a type, which is not.
    pub(super) fn check_follows(&self, parent: &Self) -> Result<(), Error> {
        let is_right = self.reserves_headers == (parent.reserves_headers || !self.types.is_empty());
        is_right.then_some(()).ok_or(Malformed("a changed record of reserved headers").into())
    }
}
