//! Certificates, explicit and implicit.

use core::time::Duration;

use super::flaw::Flaw;
use super::keys::decode_enumerated;
use super::reader::{Decode, Decoded, Reader};
use super::{
    CurveSignature, DecodeError, EncryptionKey, KeyIndicator, List, PermissionGroup, PsidSsp,
    Region, Sink,
};
use crate::{Digest, HashAlgorithm, HashedId8, Time};

/// Longer certificates are unsupported.
pub const MAX_CERTIFICATE_LEN: usize = 8192;

/// An IssuerIdentifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Issuer {
    Digest(HashAlgorithm, HashedId8),
    SelfSigned(HashAlgorithm),
}

impl Issuer {
    pub fn id(self) -> Option<HashedId8> {
        if let Self::Digest(_, id) = self { Some(id) } else { None }
    }

    pub fn hash_algorithm(self) -> HashAlgorithm {
        let (Self::Digest(algorithm, _) | Self::SelfSigned(algorithm)) = self;
        algorithm
    }
}

impl Decode<'_> for HashedId8 {
    #[inline]
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        reader.get().map(Self)
    }
}

impl Decode<'_> for Issuer {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => Self::Digest(HashAlgorithm::Sha256, reader.get()?),
            1 => Self::SelfSigned(reader.get()?),
            2 => Self::Digest(HashAlgorithm::Sha384, reader.wrapped(Reader::get)?),
            _ => return reader.unsupported(Flaw::UnknownIssuerKind),
        })
    }
}

/// A ValidityPeriod: from `start`, up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Validity {
    pub start: Time,
    pub end: Time,
}

impl Validity {
    pub fn contains(self, time: Time) -> bool {
        (self.start..self.end).contains(&time)
    }
}

/// The microseconds in each unit of a Duration. A year is 31,556,952 seconds.
pub(crate) const DURATION_UNITS: [u64; 7] =
    [1, 1_000, 1_000_000, 60_000_000, 3_600_000_000, 216_000_000_000, 31_556_952_000_000];

impl Decode<'_> for Validity {
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        let start = Time::from_time32(reader.get()?);
        let Some(unit) = DURATION_UNITS.get(usize::from(reader.choice()?)) else {
            return reader.malformed(Flaw::UnknownDurationUnit);
        };
        Ok(Self {
            start,
            end: start + Duration::from_micros(unit * u64::from(reader.get::<u16>()?)),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CertificateId<'a> {
    Linkage {
        i: u16,
        value: [u8; 9],
        /// The group's `jValue`, then its linkage value.
        group: Option<([u8; 4], [u8; 9])>,
    },
    /// Chosen by whoever made the certificate: escape it before showing it.
    Name(&'a str),
    Binary(&'a [u8]),
    None,
}

impl<'a> Decode<'a> for CertificateId<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => {
                let has_group = reader.preamble(1)?.next();
                let i = reader.get()?;
                let value = reader.get()?;
                Self::Linkage {
                    i,
                    value,
                    group: if has_group { Some((reader.get()?, reader.get()?)) } else { None },
                }
            }
            1 => match str::from_utf8(reader.get()?) {
                Ok(name) if name.chars().count() <= 255 => Self::Name(name),
                _ => return reader.malformed(Flaw::BadName),
            },
            2 => {
                let id: &[u8] = reader.get()?;
                reader.require((1..=64).contains(&id.len()), Flaw::BinaryIdSize)?;
                Self::Binary(id)
            }
            3 => Self::None,
            _ => return reader.unsupported(Flaw::UnknownIdKind),
        })
    }
}

/// The fields that every message needs, and the offsets of the others. An absent field has
/// offset 0. A store keeps this beside the bytes, so that nothing is parsed twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    issuer: Issuer,
    validity: Validity,
    implicit: bool,
    /// Whether the bytes as sent are those that are hashed.
    canonical: bool,
    to_be_signed: u16,
    craca: u16,
    region: u16,
    assurance: u16,
    app: u16,
    issue: u16,
    request: u16,
    encryption_key: u16,
    key: u16,
    extensions: u16,
    /// Where `toBeSigned` ends, which is the certificate's end if it has no signature.
    signature: u16,
    len: u16,
}

impl Layout {
    pub(crate) const EMPTY: Self = Self {
        issuer: Issuer::SelfSigned(HashAlgorithm::Sha256),
        validity: Validity { start: Time::MIN, end: Time::MIN },
        implicit: false,
        canonical: true,
        to_be_signed: 0,
        craca: 0,
        region: 0,
        assurance: 0,
        app: 0,
        issue: 0,
        request: 0,
        encryption_key: 0,
        key: 0,
        extensions: 0,
        signature: 0,
        len: 0,
    };

    /// The view of a certificate that was copied to the start of `room`.
    pub(crate) fn over(self, room: &[u8]) -> Certificate<'_> {
        Certificate { bytes: &room[..self.len.into()], layout: self }
    }
}

/// A certificate that is well formed. It may still be forged, expired or untrusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Certificate<'a> {
    bytes: &'a [u8],
    layout: Layout,
}

impl<'a> Decode<'a> for Certificate<'a> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        /// Checks a field that is present, and returns its offset.
        fn mark<'a, T: Decode<'a>>(
            reader: &mut Reader<'a>,
            start: &Reader<'a>,
            present: bool,
        ) -> Decoded<u16> {
            let offset = reader.since(start).len() as u16;
            Ok(reader.optional::<T>(present)?.map_or(0, |_| offset))
        }
        let start = &{ *reader };
        let here = |reader: &Reader<'a>| reader.since(start).len() as u16;
        let mut layout = Layout::EMPTY;

        let is_signed = reader.preamble(1)?.next();
        if reader.get::<u8>()? != 3 {
            return reader.unsupported(Flaw::CertificateVersion);
        }
        layout.implicit = match decode_enumerated(reader)? {
            kind @ (0 | 1) => kind == 1,
            _ => return reader.unsupported(Flaw::UnknownCertificateType),
        };
        layout.issuer = reader.get()?;

        layout.to_be_signed = here(reader);
        let mut present = reader.preamble(8)?;
        let is_extended = present.next();
        reader.get::<CertificateId>()?;
        layout.craca = mark::<[u8; 5]>(reader, start, true)?;
        layout.validity = reader.get()?;
        layout.region = mark::<Region>(reader, start, present.next())?;
        layout.assurance = mark::<u8>(reader, start, present.next())?;
        layout.app = mark::<List<PsidSsp>>(reader, start, present.next())?;
        layout.issue = mark::<List<PermissionGroup>>(reader, start, present.next())?;
        layout.request = mark::<List<PermissionGroup>>(reader, start, present.next())?;
        reader.require(layout.app | layout.issue | layout.request != 0, Flaw::NoPermissions)?;
        let _can_request_rollover = present.next();
        layout.encryption_key = mark::<Option<EncryptionKey>>(reader, start, present.next())?;
        layout.key = mark::<KeyIndicator>(reader, start, true)?;
        layout.extensions = here(reader);
        reader.skip_extensions(is_extended)?;
        layout.signature = here(reader);
        reader.optional::<CurveSignature>(is_signed)?;

        let bytes = reader.since(start);
        if bytes.len() > MAX_CERTIFICATE_LEN {
            return reader.unsupported(Flaw::CertificateTooLong);
        }
        layout.len = here(reader);
        let mut certificate = Self { bytes, layout };
        certificate.layout.canonical = certificate.is_canonical();
        Ok(certificate)
    }
}

impl<'a> Certificate<'a> {
    /// Parses the certificate at the start of `bytes`. [`Self::as_bytes`] says where it ends.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, DecodeError> {
        Reader::new(bytes).get()
    }

    /// The encoding as it was received.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    fn field<T: Decode<'a>>(&self, offset: u16) -> Option<T> {
        (offset != 0).then(|| Reader::new(&self.bytes[offset.into()..]).get().ok())?
    }

    fn list<T: Decode<'a>>(&self, offset: u16) -> List<'a, T> {
        if offset == 0 { List::EMPTY } else { List::already_checked(&self.bytes[offset.into()..]) }
    }

    /// What the `type` field says. A sound certificate's key and signature agree with it.
    pub fn is_implicit(&self) -> bool {
        self.layout.implicit
    }

    pub fn issuer(&self) -> Issuer {
        self.layout.issuer
    }

    pub fn subject(&self) -> CertificateId<'a> {
        self.field(self.layout.to_be_signed + 1).unwrap_or(CertificateId::None)
    }

    pub fn craca_id(&self) -> [u8; 3] {
        self.field(self.layout.craca).unwrap_or_default()
    }

    pub fn crl_series(&self) -> u16 {
        self.field(self.layout.craca + 3).unwrap_or_default()
    }

    pub fn validity(&self) -> Validity {
        self.layout.validity
    }

    /// `None` means the issuer's region.
    pub fn region(&self) -> Option<Region<'a>> {
        self.field(self.layout.region)
    }

    pub(crate) fn has_region(&self) -> bool {
        self.layout.region != 0
    }

    pub fn assurance_level(&self) -> Option<u8> {
        self.field(self.layout.assurance)
    }

    pub fn app_permissions(&self) -> List<'a, PsidSsp<'a>> {
        self.list(self.layout.app)
    }

    pub fn permission_for(&self, psid: u32) -> Option<PsidSsp<'a>> {
        self.app_permissions().iter().find(|permission| permission.psid == psid)
    }

    pub fn issue_permissions(&self) -> List<'a, PermissionGroup<'a>> {
        self.list(self.layout.issue)
    }

    pub fn request_permissions(&self) -> List<'a, PermissionGroup<'a>> {
        self.list(self.layout.request)
    }

    /// Whether it spells out a default value, which canonical OER forbids. Its signature covers
    /// those bytes, so it is used as it is.
    pub fn writes_default(&self) -> bool {
        let mut groups = self.issue_permissions().iter().chain(self.request_permissions().iter());
        groups.any(|group| group.writes_default)
    }

    /// The key in canonical form. `None` also if it is for an algorithm other than ECIES.
    pub fn encryption_key(&self) -> Option<EncryptionKey<'a>> {
        self.encryption_key_as_sent().map(EncryptionKey::canonical)
    }

    fn encryption_key_as_sent(&self) -> Option<EncryptionKey<'a>> {
        self.field(self.layout.encryption_key)?
    }

    /// The key in canonical form.
    pub fn key(&self) -> KeyIndicator<'a> {
        self.key_as_sent().canonical()
    }

    fn key_as_sent(&self) -> KeyIndicator<'a> {
        self.field(self.layout.key).expect("the key was checked when the certificate was parsed")
    }

    pub fn signature(&self) -> Option<CurveSignature<'a>> {
        self.field(self.layout.signature)
    }

    fn is_canonical(&self) -> bool {
        let key = self.key_as_sent();
        key == key.canonical()
            && self.encryption_key_as_sent().is_none_or(|key| key == key.canonical())
            && self.signature().is_none_or(|signature| signature == signature.canonical())
    }

    /// The hash that names this certificate, and that binds signatures to it. It covers the bytes
    /// as sent, except that keys are compressed and the signature's `r` is made x-only.
    pub fn hash(&self) -> Digest {
        self.hash_with(self.key_as_sent().hash_algorithm())
    }

    pub(crate) fn hash_with(&self, algorithm: HashAlgorithm) -> Digest {
        algorithm.digest_of(|sink| self.write_canonical(sink))
    }

    /// The hash of this certificate with the `s` of its signature negated. Anyone can make that
    /// twin and it verifies too, so whatever is said against one of them holds for both.
    pub fn twin_hash(&self) -> Option<Digest> {
        let mut room = [0; 48];
        let mut signature = self.signature()?;
        signature.value.s = signature.value.negated_s_vartime(signature.curve, &mut room)?;
        let algorithm = self.key_as_sent().hash_algorithm();
        Some(algorithm.digest_of(|sink| self.write_signed_with(Some(signature), sink)))
    }

    pub(super) fn write_canonical(&self, sink: &mut dyn Sink) {
        if self.layout.canonical {
            sink.put(self.bytes);
        } else {
            self.write_signed_with(self.signature(), sink);
        }
    }

    fn write_signed_with(&self, signature: Option<CurveSignature>, sink: &mut dyn Sink) {
        sink.put(&self.bytes[..self.layout.to_be_signed.into()]);
        self.write_to_be_signed(sink);
        if let Some(signature) = signature {
            signature.canonical().encode(sink);
        }
    }

    /// The last eight bytes of [`Self::hash`].
    pub fn id(&self) -> HashedId8 {
        self.hash().id()
    }

    /// What the issuer signed, or the ECQV hash of an implicit certificate, given the hash of the
    /// issuer's certificate.
    pub(crate) fn digest_under(&self, issuer: &Digest) -> Digest {
        issuer.algorithm().digest_of(|sink| self.write_to_be_signed(sink)).bound_to(issuer)
    }

    fn write_to_be_signed(&self, sink: &mut dyn Sink) {
        let layout = &self.layout;
        let span = |from: u16, to: u16| &self.bytes[from.into()..to.into()];
        if layout.canonical {
            return sink.put(span(layout.to_be_signed, layout.signature));
        }
        match self.encryption_key() {
            Some(key) => {
                sink.put(span(layout.to_be_signed, layout.encryption_key));
                key.encode(sink);
            }
            None => sink.put(span(layout.to_be_signed, layout.key)),
        }
        self.key().encode(sink);
        sink.put(span(layout.extensions, layout.signature));
    }
}
