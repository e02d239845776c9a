//! Secured protocol data units: Ieee1609Dot2Data and what it holds.

use super::permissions::decode_psid;
use super::reader::{Decode, Decoded, Reader};
use super::{
    Certificate, CurveSignature, DecodeError, EncryptedData, EncryptionKey, List, Location,
};
use crate::{HashAlgorithm, HashedId8, Time};

/// Signed data nested deeper than this is unsupported.
pub const MAX_NESTING: usize = 4;

/// The most certificates in a chain, counting the signer's and the trust anchor.
pub const MAX_CHAIN_LEN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spdu<'a> {
    /// The whole encoding, without any bytes that followed it.
    pub bytes: &'a [u8],
    pub content: Content<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content<'a> {
    Unsecured(&'a [u8]),
    Signed(SignedData<'a>),
    Encrypted(EncryptedData<'a>),
    CertificateRequest(&'a [u8]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignedData<'a> {
    /// The encoding of `tbsData`, which is what gets hashed.
    pub to_be_signed: &'a [u8],
    pub payload: Payload<'a>,
    pub header: HeaderInfo<'a>,
    pub signer: Signer<'a>,
    /// Its curve agrees with the `hashId` that was sent.
    pub signature: CurveSignature<'a>,
}

/// A SignedDataPayload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Payload<'a> {
    /// The application's data.
    Data(&'a [u8]),
    /// The encoding of an SPDU that is itself signed or encrypted.
    Spdu(&'a [u8]),
    /// The hash of data that travels apart.
    ExternalHash(&'a [u8]),
    Omitted,
}

impl<'a> Payload<'a> {
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Data(bytes) | Self::Spdu(bytes) | Self::ExternalHash(bytes) => bytes,
            Self::Omitted => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeaderInfo<'a> {
    pub psid: u32,
    pub generation_time: Option<Time>,
    pub expiry_time: Option<Time>,
    pub generation_location: Option<Location>,
    pub p2pcd_learning_request: Option<[u8; 3]>,
    /// The CRACA and the series of a CRL that the sender lacks.
    pub missing_crl: Option<([u8; 3], u16)>,
    pub has_encryption_key: bool,
    /// The HashedId3 of each certificate that the sender asks for.
    pub inline_requests: List<'a, [u8; 3]>,
    /// The encoding of a certificate that another station asked for.
    pub requested_certificate: Option<&'a [u8]>,
}

/// A SignerIdentifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signer<'a> {
    Digest(HashedId8),
    /// The signer's certificate, then its issuers. Never empty.
    Certificates(List<'a, Certificate<'a>>),
    SelfSigned,
}

impl<'a> Spdu<'a> {
    /// Parses the SPDU at the start of `bytes`. Frames often have padding after it.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        Self::decode(&mut Reader::new(bytes), 0)
    }

    /// Its content, if that is signed data.
    pub fn signed(self) -> Option<SignedData<'a>> {
        if let Content::Signed(signed) = self.content { Some(signed) } else { None }
    }

    fn decode(reader: &mut Reader<'a>, depth: usize) -> Decoded<Self> {
        let start = *reader;
        if reader.get::<u8>()? != 3 {
            return reader.unsupported("a protocol version other than 3");
        }
        let content = match reader.choice()? {
            0 => Content::Unsecured(reader.get()?),
            1 if depth == MAX_NESTING => {
                return reader.unsupported("signed data nested more than 4 deep");
            }
            1 => Content::Signed(SignedData::decode(reader, depth + 1)?),
            2 => Content::Encrypted(reader.get()?),
            3 => Content::CertificateRequest(reader.get()?),
            _ => return reader.unsupported("an unknown kind of content"),
        };
        Ok(Self { bytes: reader.since(&start), content })
    }
}

impl<'a> Signer<'a> {
    /// The signer's own certificate, if it is attached.
    pub fn certificate(self) -> Option<Certificate<'a>> {
        if let Self::Certificates(chain) = self { chain.iter().next() } else { None }
    }

    /// `None` for the signer `self`.
    pub fn id(self) -> Option<HashedId8> {
        if let Self::Digest(id) = self { Some(id) } else { Some(self.certificate()?.id()) }
    }
}

impl<'a> SignedData<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>, depth: usize) -> Decoded<Self> {
        let hash: HashAlgorithm = reader.get()?;
        let start = *reader;
        let (payload, header) = (Payload::decode(reader, depth)?, reader.get()?);
        let to_be_signed = reader.since(&start);
        let (signer, signature): (_, CurveSignature) = (reader.get()?, reader.get()?);
        reader.require(
            hash == HashAlgorithm::of(signature.curve),
            "a hashId that does not match the signature's curve",
        )?;
        Ok(Self { to_be_signed, payload, header, signer, signature })
    }
}

impl<'a> Payload<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>, depth: usize) -> Decoded<Self> {
        let mut present = reader.preamble(3)?;
        let is_extended = present.next();
        let mut payload = None;
        if present.next() {
            payload = Some(match Spdu::decode(reader, depth)? {
                Spdu { content: Content::Unsecured(data), .. } => Self::Data(data),
                Spdu { bytes, .. } => Self::Spdu(bytes),
            });
        }
        if present.next() {
            let hash = match reader.choice()? {
                0 => reader.take(32)?,
                1 => reader.wrapped(|reader| reader.take(48))?,
                _ => return reader.unsupported("an unknown hash of external data"),
            };
            payload.get_or_insert(Self::ExternalHash(hash));
        }
        reader.skip_extensions(is_extended)?;
        reader.require(payload.is_some() || is_extended, "signed data without a payload")?;
        Ok(payload.unwrap_or(Self::Omitted))
    }
}

impl<'a> Decode<'a> for HeaderInfo<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let mut present = reader.preamble(7)?;
        let is_extended = present.next();
        let mut header = Self {
            psid: decode_psid(reader)?,
            generation_time: reader.optional(present.next())?.map(Time::from_time64),
            expiry_time: reader.optional(present.next())?.map(Time::from_time64),
            generation_location: reader.optional(present.next())?,
            p2pcd_learning_request: reader.optional(present.next())?,
            missing_crl: present
                .next()
                .then(|| reader.extensible(|reader| Ok((reader.get()?, reader.get()?))))
                .transpose()?,
            has_encryption_key: present
                .next()
                .then(|| skip_encryption_key(reader))
                .transpose()?
                .is_some(),
            inline_requests: List::EMPTY,
            requested_certificate: None,
        };
        if is_extended {
            reader.extensions(|index, reader| {
                match index {
                    0 => header.inline_requests = reader.wrapped(Reader::get)?,
                    1 => {
                        header.requested_certificate =
                            Some(reader.wrapped(Reader::get::<Certificate>)?.as_bytes())
                    }
                    _ => reader.skip_wrapped()?,
                }
                Ok(())
            })?;
        }
        Ok(header)
    }
}

fn skip_encryption_key(reader: &mut Reader) -> Decoded<()> {
    match reader.choice()? {
        0 => reader.get::<Option<EncryptionKey>>().map(drop),
        1 => match reader.choice()? {
            0 => reader.take(16).map(drop),
            _ => reader.skip_wrapped(),
        },
        _ => reader.malformed("an unknown kind of encryption key"),
    }
}

impl<'a> Decode<'a> for Signer<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        match reader.choice()? {
            0 => reader.get().map(Self::Digest),
            1 => {
                // Look at the count first, so that a huge list costs nothing.
                if { *reader }.unsigned()? > MAX_CHAIN_LEN as u64 {
                    return reader.unsupported("a chain of more than 8 certificates");
                }
                let chain: List<Certificate> = reader.get()?;
                reader.require(!chain.is_empty(), "a signer with no certificate")?;
                Ok(Self::Certificates(chain))
            }
            2 => Ok(Self::SelfSigned),
            _ => reader.unsupported("an unknown kind of signer"),
        }
    }
}
