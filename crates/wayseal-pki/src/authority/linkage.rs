//! A linkage authority. It keeps seed chains by a random id, and never learns whose they are.

use rusqlite::{Connection, params};
use wayseal::encryption;
use wayseal::linkage::{LinkageSeed, LinkageValue};
use wayseal::wire::Ciphertext;
use zeroize::Zeroizing;

use crate::{Error, Result, Rng, random};
use wayseal_store::database;

pub(crate) type ChainId = [u8; 16];

/// A share of a linkage value, encrypted for the pseudonym CA: the registration authority that
/// carries it could otherwise recognise the certificate on the air.
pub(crate) struct SealedShare {
    nonce: [u8; 12],
    bytes: Vec<u8>,
}

impl SealedShare {
    pub(crate) fn open(&self, key: &[u8; 16]) -> Result<LinkageValue> {
        let mut share = LinkageValue::default();
        encryption::open(key, &Ciphertext { nonce: self.nonce, bytes: &self.bytes }, &mut share)?;
        Ok(share)
    }
}

pub(crate) struct LinkageAuthority<'a> {
    db: &'a Connection,
    id: u16,
    channel_key: Zeroizing<[u8; 16]>,
    /// The week of each chain's first seed.
    first_week: u16,
}

impl<'a> LinkageAuthority<'a> {
    pub(crate) const IDS: [u16; 2] = [1, 2];

    pub(crate) fn found(db: &Connection, id: u16, rng: Rng) -> Result<()> {
        Ok(database::execute(
            db,
            "INSERT INTO la_pca_channel VALUES (?, ?)",
            params![id, *Zeroizing::new(random::<16>(rng))],
        )?)
    }

    /// The key that one authority shares with the pseudonym CA.
    pub(crate) fn channel_key(db: &Connection, id: u16) -> Result<Zeroizing<[u8; 16]>> {
        Ok(database::row(db, "SELECT key FROM la_pca_channel WHERE la = ?", [id])
            .map(|(key,)| Zeroizing::new(key))?)
    }

    pub(crate) fn load_both(db: &'a Connection, first_week: u16) -> Result<[Self; 2]> {
        let [first, second] = Self::IDS.map(|id| {
            Self::channel_key(db, id).map(|channel_key| Self { db, id, channel_key, first_week })
        });
        Ok([first?, second?])
    }

    pub(crate) fn start_chain(&self, rng: Rng) -> Result<ChainId> {
        let chain = random(rng);
        let seed = Zeroizing::new(random::<16>(rng));
        Ok(database::execute(
            self.db,
            "INSERT INTO la_chain VALUES (?, ?, ?)",
            params![self.id, chain, *seed],
        )
        .map(|()| chain)?)
    }

    /// Handing this to the CRL signer revokes the week `i`, and all after it.
    pub(crate) fn seed(&self, chain: ChainId, i: u16) -> Result<Zeroizing<LinkageSeed>> {
        let (value,) = database::row(
            self.db,
            "SELECT seed FROM la_chain WHERE la = ? AND chain = ?",
            params![self.id, chain],
        )?;
        let weeks = i
            .checked_sub(self.first_week)
            .ok_or(Error::Invalid("that week is before the PKI began"))?;
        Ok(Zeroizing::new(LinkageSeed { authority: self.id, value }.advanced(weeks)))
    }

    pub(crate) fn shares(
        &self,
        chain: ChainId,
        i: u16,
        indices: &[u32],
        rng: Rng,
    ) -> Result<Vec<SealedShare>> {
        let share = self.seed(chain, i)?.shares();
        let seal = |&j: &u32| {
            let nonce = random(rng);
            let mut bytes = share(j).to_vec();
            let tag = encryption::seal(&self.channel_key, &nonce, &mut bytes)?;
            bytes.extend(tag);
            Ok(SealedShare { nonce, bytes })
        };
        indices.iter().map(seal).collect()
    }
}
