//! Encrypted data and its recipients.

use wayseal_ec::Curve;

use super::flaw::Flaw;
use super::reader::{Decode, Decoded, Reader};
use super::{CurvePoint, List};
use crate::HashedId8;

/// A SymmetricCiphertext under AES-128-CCM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ciphertext<'a> {
    pub nonce: [u8; 12],
    /// Ends in the 16-byte tag.
    pub bytes: &'a [u8],
}

/// `None` for any other cipher.
impl<'a> Decode<'a> for Option<Ciphertext<'a>> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        match reader.choice()? {
            0 => Ok(Some(Ciphertext { nonce: reader.get()?, bytes: reader.get()? })),
            _ => reader.skip_wrapped().map(|()| None),
        }
    }
}

/// An EciesP256EncryptedKey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncryptedKey<'a> {
    pub curve: Curve,
    pub ephemeral: CurvePoint<'a>,
    pub masked_key: [u8; 16],
    pub tag: [u8; 16],
}

/// `None` for any other algorithm.
impl<'a> Decode<'a> for Option<EncryptedKey<'a>> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let curve = match reader.choice()? {
            0 => Curve::NistP256,
            1 => Curve::BrainpoolP256r1,
            _ => return reader.skip_wrapped().map(|()| None),
        };
        let ephemeral = CurvePoint::decode(reader, 32)?;
        Ok(Some(EncryptedKey { curve, ephemeral, masked_key: reader.get()?, tag: reader.get()? }))
    }
}

/// A RecipientInfo: the recipient's id, and the data key as it was encrypted for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient<'a> {
    PreSharedKey(HashedId8),
    SymmetricKey(HashedId8, Option<Ciphertext<'a>>),
    Certificate(HashedId8, Option<EncryptedKey<'a>>),
    SignedData(HashedId8, Option<EncryptedKey<'a>>),
    ResponseKey(HashedId8, Option<EncryptedKey<'a>>),
}

impl Recipient<'_> {
    pub fn id(&self) -> HashedId8 {
        let (Self::PreSharedKey(id)
        | Self::SymmetricKey(id, _)
        | Self::Certificate(id, _)
        | Self::SignedData(id, _)
        | Self::ResponseKey(id, _)) = self;
        *id
    }
}

impl<'a> Decode<'a> for Recipient<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => Self::PreSharedKey(reader.get()?),
            1 => Self::SymmetricKey(reader.get()?, reader.get()?),
            2 => Self::Certificate(reader.get()?, reader.get()?),
            3 => Self::SignedData(reader.get()?, reader.get()?),
            4 => Self::ResponseKey(reader.get()?, reader.get()?),
            _ => return reader.malformed(Flaw::UnknownRecipientKind),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncryptedData<'a> {
    pub recipients: List<'a, Recipient<'a>>,
    /// `None` for a cipher other than AES-128-CCM.
    pub ciphertext: Option<Ciphertext<'a>>,
}

impl<'a> Decode<'a> for EncryptedData<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(Self { recipients: reader.get()?, ciphertext: reader.get()? })
    }
}
