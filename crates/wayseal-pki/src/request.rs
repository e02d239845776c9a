//! A vehicle's request for certificates. The encoding is this project's own.

use wayseal::ec::butterfly::ExpansionKey;
use wayseal::ec::{Curve, EncodedPoint, PublicKey};
use zeroize::Zeroizing;

use crate::Kind;

const VERSION: u8 = 1;

/// What to provision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    /// Pseudonyms or application certificates.
    pub kind: Kind,
    /// See [`week_of`](crate::week_of).
    pub first_week: u16,
    /// How many weeks.
    pub weeks: u16,
}

/// The public seed and the expansion key, for signing and then for encryption.
pub(crate) struct Request {
    pub(crate) order: Order,
    pub(crate) seeds: [(PublicKey, ExpansionKey); 2],
}

impl Request {
    pub(crate) fn encode(&self) -> Zeroizing<Vec<u8>> {
        let Order { kind, first_week, weeks } = self.order;
        let mut bytes = Zeroizing::new(Vec::with_capacity(128));
        bytes.extend(
            [[VERSION, kind.code()], first_week.to_be_bytes(), weeks.to_be_bytes()].as_flattened(),
        );
        for (seed, key) in &self.seeds {
            bytes.extend(seed.to_sec1().as_ref().iter().chain(key.expose_bytes()));
        }
        bytes
    }

    pub(crate) fn decode(curve: Curve, bytes: &[u8]) -> Option<Self> {
        let (&[VERSION, kind, a, b, c, d], rest) = bytes.split_first_chunk()? else { return None };
        let ([signing, encryption], []) = rest.as_chunks::<49>() else { return None };
        let seed = |bytes: &[u8; 49]| {
            let (point, key) = bytes.split_last_chunk()?;
            Some((
                PublicKey::decode_vartime(curve, EncodedPoint::from_sec1(point)?)?,
                ExpansionKey::from_bytes(*key),
            ))
        };
        let kind = Kind::from_code(kind)?;
        let order = Order {
            kind,
            first_week: u16::from_be_bytes([a, b]),
            weeks: u16::from_be_bytes([c, d]),
        };
        Some(Self { order, seeds: [seed(signing)?, seed(encryption)?] })
    }
}
