//! Hands a finished setup to another thread of the same process, which shares no memory in
//! WebAssembly. The encoding is as secret as a key share, and must never be stored.

use quorate_wire::{Reader, Writer};
use zeroize::Zeroizing;

use crate::tree::{Seeds, empty_seeds};
use crate::{Alice, BLOCKS, Bob, Key, Malformed};

/// The length of what [`Bob::write`] appends.
pub const BOB_STATE_BYTES: usize = 32 + BLOCKS * size_of::<[Key; 4]>();
/// The length of what [`Alice::write`] appends.
pub const ALICE_STATE_BYTES: usize = BOB_STATE_BYTES + size_of::<u128>();

impl Alice {
    /// Appends her secrets. All copies share one `Delta`, so a failed check must end them all.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        let writer = writer.array(self.setup_id).array(self.delta.to_le_bytes());
        self.seeds.as_flattened().iter().fold(writer, Writer::array)
    }

    /// Reads what [`Alice::write`] appends.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        let setup_id = *reader.array()?;
        let delta = Zeroizing::new(u128::from_le_bytes(*reader.array()?));
        Ok(Self { setup_id, delta, seeds: read_seeds(reader)? })
    }
}

impl Bob {
    /// Appends his secrets.
    pub fn write<'w>(&self, writer: &'w mut Writer) -> &'w mut Writer {
        self.seeds.as_flattened().iter().fold(writer.array(self.setup_id), Writer::array)
    }

    /// Reads what [`Bob::write`] appends.
    pub fn read(reader: &mut Reader) -> Result<Self, Malformed> {
        Ok(Self { setup_id: *reader.array()?, seeds: read_seeds(reader)? })
    }
}

fn read_seeds(reader: &mut Reader) -> Result<Seeds, Malformed> {
    let mut seeds = empty_seeds();
    for seed in seeds.as_flattened_mut() {
        *seed = *reader.array()?;
    }
    Ok(seeds)
}
