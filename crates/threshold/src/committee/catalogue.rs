//! The types of credential that a committee issues or once issued, and which values nobody checks.

use quorate_credential::Definition;
use quorate_wire::{Malformed, encode, typescript};

use super::Error;

#[typescript(MAX_ISSUED_TYPES)]
pub(super) const MAX_ISSUED: usize = 64;
#[typescript(MAX_RETIRED_TYPES)]
pub(super) const MAX_RETIRED: usize = 1024;
/// These two keep a certificate well within what a channel or a committee file holds.
const MAX_ISSUED_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 80 << 10;

/// Definitions in order of name. No name is both issued and retired, and of a type's versions only
/// the newest is issued.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Catalogue {
    pub(super) issued: Vec<Definition>,
    /// Types that were dropped. Their credentials stay in circulation, so their names stay taken.
    pub(super) retired: Vec<Definition>,
    /// For each issued and then each retired type, whether each attribute is self-asserted.
    pub(super) marks: Vec<Vec<bool>>,
}

impl Catalogue {
    pub(super) fn new(
        issued: Vec<Definition>,
        retired: Vec<Definition>,
        marks: Vec<Vec<bool>>,
    ) -> Result<Self, Error> {
        check_list(&issued, MAX_ISSUED_BYTES, "all definitions together may take 64 KiB")?;
        let room = MAX_TOTAL_BYTES - issued.iter().map(length).sum::<usize>();
        check_list(&retired, room, "issued and retired definitions together may take 80 KiB")?;
        if let Some(both) = retired.iter().find(|each| named(&issued, each.name()).is_some()) {
            return Err(broken(both, "it cannot be both issued and retired"));
        }
        check_versions(&issued, &retired)?;
        let counts = issued.iter().chain(&retired).map(|each| each.attributes().len());
        if !counts.eq(marks.iter().map(Vec::len)) {
            return Err(Malformed("another number of marks than of attributes").into());
        }
        Ok(Self { issued, retired, marks })
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&Definition, &Vec<bool>)> {
        self.issued.iter().chain(&self.retired).zip(&self.marks)
    }

    fn entry(&self, name: &str) -> Option<(&Definition, &Vec<bool>)> {
        self.entries().find(|(definition, _)| definition.name() == name)
    }

    /// The rule of version 1, which cannot list a type that it drops.
    pub(super) fn check_agrees_with(&self, parent: &Self) -> Result<(), Error> {
        let changed =
            |new: &&Definition| parent.entry(new.name()).is_some_and(|(old, _)| old != *new);
        self.issued
            .iter()
            .find(changed)
            .map_or(Ok(()), |new| Err(Error::Redefined(new.name().into())))
    }

    /// Demands each type of `earlier`, newest first, with its marks. Of a name that version 1 let
    /// them define in two ways, the newest definition counts.
    pub(super) fn check_keeps(&self, earlier: &[&Self]) -> Result<(), Error> {
        for (index, catalogue) in earlier.iter().enumerate() {
            for (old, old_marks) in catalogue.entries() {
                let name = old.name();
                if earlier[..index].iter().any(|newer| newer.entry(name).is_some()) {
                    continue;
                }
                let (new, marks) = self.entry(name).ok_or_else(|| Error::Forgotten(name.into()))?;
                if new != old {
                    return Err(Error::Redefined(name.into()));
                }
                if let Some(lost) = old_marks.iter().zip(marks).position(|(was, is)| *was && !is) {
                    return Err(Error::Unmarked(name.into(), old.attributes()[lost].name.clone()));
                }
            }
        }
        Ok(())
    }
}

pub(super) fn named<'d>(definitions: &'d [Definition], name: &str) -> Option<&'d Definition> {
    definitions.iter().find(|definition| definition.name() == name)
}

pub(super) fn broken(definition: &Definition, rule: &'static str) -> Error {
    quorate_credential::Error::Definition(definition.name().into(), rule).into()
}

fn length(definition: &Definition) -> usize {
    encode(definition.fields()).len()
}

/// A verifier accepts every version under one name, so an attribute must mean the same in each.
fn check_versions(issued: &[Definition], retired: &[Definition]) -> Result<(), Error> {
    for new in issued.iter().chain(retired) {
        let (name, version) = new.type_and_version();
        if version == 1 {
            continue;
        }
        for (index, old) in issued.iter().chain(retired).enumerate() {
            let (old_name, old_version) = old.type_and_version();
            if old_name != name || old_version >= version {
                continue;
            }
            if index < issued.len() {
                return Err(broken(old, "only the newest version of a type can be issued"));
            }
            if !new.extends(old) {
                return Err(broken(
                    new,
                    "a new version may only add attributes or change validFor; any other change needs a new name",
                ));
            }
        }
    }
    Ok(())
}

fn check_list(list: &[Definition], room: usize, too_long: &'static str) -> Result<(), Error> {
    let mut used = 0;
    for (index, definition) in list.iter().enumerate() {
        used += length(definition);
        if index > 0 && list[index - 1].name() >= definition.name() {
            return Err(broken(definition, "each type must be listed once, in order of name"));
        }
        if used > room {
            return Err(broken(definition, too_long));
        }
    }
    Ok(())
}
