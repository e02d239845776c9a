//! Secured protocol data units: Ieee1609Dot2Data and what it holds.

use super::flaw::Flaw;
use super::permissions::decode_psid;
use super::reader::{Decode, Decoded, Reader};
use super::{
    Certificate, CurveSignature, DecodeError, EncryptedData, EncryptionKey, List, Location, Sink,
};
use crate::{Digest, HashAlgorithm, HashedId8, Time};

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
    /// The encoding of `tbsData` as it was sent. Its canonical form is what gets hashed.
    pub to_be_signed: &'a [u8],
    pub payload: Payload<'a>,
    /// Whether the hash of data that travels apart is signed, alone or beside other data.
    pub has_external_hash: bool,
    /// Whether a payload is signed that the SPDU leaves out, alone or beside other data.
    pub omits_payload: bool,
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
    /// The application's data. A hash or another SPDU is none.
    pub fn data(self) -> Option<&'a [u8]> {
        if let Self::Data(data) = self { Some(data) } else { None }
    }

    /// The bytes of whichever kind it is. Use [`Self::data`] for what goes to an application.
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
    /// Marks data of a protocol other than the application's, such as a TLS handshake.
    pub functional_type: Option<u8>,
    /// How far before the header's end its public encryption key starts, if it has one.
    public_key_from_end: Option<u32>,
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
            return reader.unsupported(Flaw::ProtocolVersion);
        }
        let content = match reader.choice()? {
            0 => Content::Unsecured(reader.get()?),
            1 if depth == MAX_NESTING => {
                return reader.unsupported(Flaw::NestedTooDeep);
            }
            1 => Content::Signed(SignedData::decode(reader, depth + 1)?),
            2 => Content::Encrypted(reader.get()?),
            3 => Content::CertificateRequest(reader.get()?),
            _ => return reader.unsupported(Flaw::UnknownContentKind),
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
        let SignedPayload { payload, has_external_hash, omits_payload } =
            SignedPayload::decode(reader, depth)?;
        let header = reader.get()?;
        let to_be_signed = reader.since(&start);
        let signer = reader.get()?;
        let signature: CurveSignature = reader.get()?;
        reader.require(hash == HashAlgorithm::of(signature.curve), Flaw::HashOfOtherCurve)?;
        Ok(Self {
            to_be_signed,
            payload,
            has_external_hash,
            omits_payload,
            header,
            signer,
            signature,
        })
    }

    /// What ECDSA signs, given the hash of the signer's certificate.
    #[inline]
    pub(crate) fn digest_under(&self, signer: &Digest) -> Digest {
        signer.algorithm().digest_of(|sink| self.write_to_be_signed(sink)).bound_to(signer)
    }

    /// The canonical form of ToBeSignedData: signed data inside the payload is canonical too, and
    /// the header's encryption key is compressed.
    fn write_to_be_signed(&self, sink: &mut dyn Sink) {
        let mut rest = self.to_be_signed;
        if let Payload::Spdu(bytes) = self.payload {
            // One byte of presence bits comes before the inner SPDU.
            sink.put(&rest[..1]);
            rest = &rest[1 + bytes.len()..];
            write_canonical(bytes, sink);
        }
        if let Some(from_end) = self.header.public_key_from_end {
            let (before, from_key) = rest.split_at(rest.len() - from_end as usize);
            let mut reader = Reader::new(from_key);
            if let Ok(Some(key)) = reader.get::<Option<EncryptionKey>>() {
                sink.put(before);
                key.canonical().encode(sink);
                rest = &from_key[reader.offset()..];
            }
        }
        sink.put(rest);
    }
}

/// Writes an SPDU that lies inside another's payload.
#[cold]
fn write_canonical(spdu: &[u8], sink: &mut dyn Sink) {
    let Some(signed) = Spdu::parse(spdu).ok().and_then(Spdu::signed) else {
        return sink.put(spdu);
    };
    // The version, the kind of content and the hashId.
    sink.put(&spdu[..3]);
    signed.write_to_be_signed(sink);
    match signed.signer {
        Signer::Digest(id) => {
            sink.choice(0);
            sink.put(&id.0);
        }
        Signer::Certificates(chain) => {
            sink.choice(1);
            sink.unsigned(chain.len() as u64);
            chain.iter().for_each(|certificate| certificate.write_canonical(sink));
        }
        Signer::SelfSigned => sink.choice(2),
    }
    signed.signature.canonical().encode(sink);
}

struct SignedPayload<'a> {
    payload: Payload<'a>,
    has_external_hash: bool,
    omits_payload: bool,
}

impl<'a> SignedPayload<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>, depth: usize) -> Decoded<Self> {
        let mut present = reader.preamble(3)?;
        let is_extended = present.next();
        let mut payload = None;
        if present.next() {
            payload = Some(match Spdu::decode(reader, depth)? {
                Spdu { content: Content::Unsecured(data), .. } => Payload::Data(data),
                Spdu { bytes, .. } => Payload::Spdu(bytes),
            });
        }
        let has_external_hash = present.next();
        if has_external_hash {
            let hash = match reader.choice()? {
                0 => reader.take(32)?,
                1 => reader.wrapped(|reader| reader.take(48))?,
                _ => return reader.unsupported(Flaw::UnknownExternalHash),
            };
            payload.get_or_insert(Payload::ExternalHash(hash));
        }
        let mut omits_payload = payload.is_none();
        if is_extended {
            reader.extensions(|index, reader| {
                omits_payload |= index == 0;
                reader.skip_wrapped()
            })?;
        }
        reader.require(payload.is_some() || is_extended, Flaw::NoPayload)?;
        Ok(Self { payload: payload.unwrap_or(Payload::Omitted), has_external_hash, omits_payload })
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
            has_encryption_key: present.next(),
            inline_requests: List::EMPTY,
            requested_certificate: None,
            functional_type: None,
            public_key_from_end: None,
        };
        let public_key_at =
            if header.has_encryption_key { skip_encryption_key(reader)? } else { None };
        if is_extended {
            reader.extensions(|index, reader| {
                match index {
                    0 => header.inline_requests = reader.wrapped(Reader::get)?,
                    1 => {
                        header.requested_certificate =
                            Some(reader.wrapped(Reader::get::<Certificate>)?.as_bytes())
                    }
                    2 => header.functional_type = Some(reader.wrapped(Reader::get)?),
                    _ => reader.skip_wrapped()?,
                }
                Ok(())
            })?;
        }
        header.public_key_from_end = public_key_at.map(|at| (reader.offset() - at) as u32);
        Ok(header)
    }
}

/// Returns the offset of the key, if it is a public one.
fn skip_encryption_key(reader: &mut Reader) -> Decoded<Option<usize>> {
    match reader.choice()? {
        0 => {
            let offset = reader.offset();
            reader.get::<Option<EncryptionKey>>().map(|_| Some(offset))
        }
        1 => match reader.choice()? {
            0 => reader.take(16).map(|_| None),
            _ => reader.skip_wrapped().map(|()| None),
        },
        _ => reader.malformed(Flaw::UnknownEncryptionKey),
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
                    return reader.unsupported(Flaw::ChainTooLong);
                }
                let chain: List<Certificate> = reader.get()?;
                reader.require(!chain.is_empty(), Flaw::NoCertificate)?;
                Ok(Self::Certificates(chain))
            }
            2 => Ok(Self::SelfSigned),
            _ => reader.unsupported(Flaw::UnknownSignerKind),
        }
    }
}
