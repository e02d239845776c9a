//! What a station asks of the registration authority, in whichever protocol.

use wayseal::ec::PublicKey;
use wayseal::ec::butterfly::ExpansionKey;

use crate::{BatchId, Terms};

/// The keys to certify.
#[derive(Clone)]
pub enum Keys {
    /// A seed and its expansion key, for signing and then for the encryption of responses.
    Butterfly([(PublicKey, ExpansionKey); 2]),
    /// One certificate.
    Single {
        /// Its key, or what its implicit key is made from.
        signing: PublicKey,
        /// Its encryption key.
        encryption: Option<PublicKey>,
        /// The key that the response is encrypted to.
        response: Option<PublicKey>,
    },
}

/// A request for certificates.
#[derive(Clone)]
pub struct Request {
    /// The keys to certify.
    pub keys: Keys,
    /// With the permits, and for butterfly keys the count.
    pub terms: Terms,
    /// Whether the certificates are implicit.
    pub is_implicit: bool,
}

pub(crate) fn key_bytes(key: Option<&PublicKey>) -> Vec<u8> {
    key.map(|key| [&[key.curve() as u8], key.to_sec1().as_ref()].concat()).unwrap_or_default()
}

impl Request {
    pub(crate) fn batch(&self) -> BatchId {
        let (keys, expansions) = match &self.keys {
            Keys::Butterfly([(signing, first), (encryption, second)]) => (
                [Some(signing), Some(encryption), None],
                [first, second].map(|it| &it.expose_bytes()[..]),
            ),
            Keys::Single { signing, encryption, response } => {
                ([Some(signing), encryption.as_ref(), response.as_ref()], [&[][..]; 2])
            }
        };
        let [a, b, c] = keys.map(key_bytes);
        let terms = self.terms.fingerprint();
        BatchId::of(&[&a, &b, &c, expansions[0], expansions[1], &terms, &[self.is_implicit.into()]])
    }

    /// How many certificates it asks for in each week.
    pub(crate) fn count(&self) -> u8 {
        self.terms.count.filter(|_| matches!(self.keys, Keys::Butterfly(_))).unwrap_or(1)
    }
}
