//! A certificate with its key, and the signing of one message.

use wayseal_ec::rand_core::CryptoRng;
use wayseal_ec::{OwnedSignature, SecretKey};

use super::SendError;
use crate::wire::{self, Certificate, CurveSignature, Location, Sink, SliceSink};
use crate::{Digest, Time};

/// A private key, wherever it is kept.
pub trait SigningKey {
    /// Signs a digest with ECDSA. A key in hardware may ignore `rng`, and can restore the whole R
    /// with [`OwnedSignature::complete_vartime`].
    fn sign_digest(
        &self,
        digest: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<OwnedSignature, KeyError>;
}

/// A key's device failed. The code is the device's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the signing key failed with code {0:#x}")]
pub struct KeyError(pub u64);

impl SigningKey for SecretKey {
    fn sign_digest(
        &self,
        digest: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<OwnedSignature, KeyError> {
        Ok(self.sign(digest, rng))
    }
}

impl<K: SigningKey + ?Sized> SigningKey for &K {
    fn sign_digest(
        &self,
        digest: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<OwnedSignature, KeyError> {
        K::sign_digest(self, digest, rng)
    }
}

/// What to sign, field by field. [`Sender`](crate::Sender) fills it in by a profile.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Draft<'a> {
    pub psid: u32,
    pub payload: &'a [u8],
    pub generation_time: Option<Time>,
    pub expiry_time: Option<Time>,
    pub location: Option<Location>,
    /// Whether to send the certificate, and not only its digest.
    pub attach_certificate: bool,
    /// The HashedId3 of each certificate to ask for.
    pub inline_requests: &'a [[u8; 3]],
    /// An authority's certificate that another station asked for.
    pub requested_certificate: Option<Certificate<'a>>,
    /// The HashedId3 of an authority's certificate to ask for out of band.
    pub learning_request: Option<[u8; 3]>,
    pub edition: Edition,
}

/// The edition of IEEE 1609.2 whose header is written. They differ only where a CAM asks for a
/// certificate or answers. A receiver that encodes the header again verifies only its own edition's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edition {
    /// The shortest form, with a bitmap of two extensions.
    #[default]
    Of2016 = 2,
    /// With a bitmap of four.
    Of2022 = 4,
}

impl<'a> Draft<'a> {
    /// With nothing optional in the header, and the certificate attached.
    pub fn new(psid: u32, payload: &'a [u8]) -> Self {
        Self {
            psid,
            payload,
            generation_time: None,
            expiry_time: None,
            location: None,
            attach_certificate: true,
            inline_requests: &[],
            requested_certificate: None,
            learning_request: None,
            edition: Edition::default(),
        }
    }

    fn write_to_be_signed(&self, sink: &mut dyn Sink) {
        sink.put(&[0x40, 3, 0x80]);
        sink.octets(self.payload);
        let extensions = [!self.inline_requests.is_empty(), self.requested_certificate.is_some()];
        let times =
            [self.generation_time, self.expiry_time].map(|time| time.and_then(Time::to_time64));
        sink.preamble(&[
            extensions.contains(&true),
            times[0].is_some(),
            times[1].is_some(),
            self.location.is_some(),
            self.learning_request.is_some(),
        ]);
        sink.unsigned(self.psid);
        times.into_iter().flatten().for_each(|time| sink.put(&time.to_be_bytes()));
        if let Some(Location { position, elevation }) = self.location {
            position.encode(sink);
            sink.put(&elevation.to_be_bytes());
        }
        self.learning_request.iter().for_each(|id| sink.put(id));
        if extensions.contains(&true) {
            // The bitmap's length, and its unused bits.
            sink.put(&[2, 8 - self.edition as u8]);
            sink.preamble(&extensions);
        }
        if !self.inline_requests.is_empty() {
            sink.wrapped(|sink| sink.list(self.inline_requests, |sink, id| sink.put(id)));
        }
        self.requested_certificate
            .iter()
            .for_each(|certificate| sink.octets(certificate.as_bytes()));
    }
}

/// A certificate and the key that belongs to it.
#[derive(Clone, Debug)]
pub struct Credential<'c, K = SecretKey> {
    certificate: Certificate<'c>,
    hash: Digest,
    key: K,
}

impl<'c, K: SigningKey> Credential<'c, K> {
    /// That the key is the certificate's is not checked.
    pub fn new(certificate: Certificate<'c>, key: K) -> Self {
        Self { hash: certificate.hash(), certificate, key }
    }

    /// The certificate.
    pub fn certificate(&self) -> &Certificate<'c> {
        &self.certificate
    }

    /// The key.
    pub fn key(&self) -> &K {
        &self.key
    }

    pub(crate) fn hash(&self) -> &Digest {
        &self.hash
    }

    /// Writes the signed SPDU to `out`, with the whole R. It does not ask whether the certificate
    /// is current, or permits the PSID.
    pub fn sign<'o>(
        &self,
        draft: &Draft,
        rng: &mut dyn CryptoRng,
        out: &'o mut [u8],
    ) -> Result<&'o mut [u8], SendError> {
        let is_before_epoch = |time: &Time| time.to_time64().is_none();
        if [draft.generation_time, draft.expiry_time].iter().flatten().any(is_before_epoch) {
            return Err(SendError::OutOfRange("a time before 2004"));
        } else if draft.location.is_some_and(|it| !it.position.is_in_range()) {
            return Err(SendError::OutOfRange("a location that is not on the earth"));
        }
        let algorithm = self.hash.algorithm();
        let digest =
            algorithm.digest_of(|sink| draft.write_to_be_signed(sink)).bound_to(&self.hash);
        let signature = self.key.sign_digest(digest.as_bytes(), rng)?;
        if !wire::is_standard(signature.curve()) {
            return Err(SendError::OutOfRange("a key on a curve that IEEE 1609.2 cannot name"));
        }
        let mut slice = SliceSink::new(out);
        let sink: &mut dyn Sink = &mut slice;
        sink.put(&[3, 0x81, algorithm as u8]);
        draft.write_to_be_signed(sink);
        sink.choice(draft.attach_certificate.into());
        if draft.attach_certificate {
            sink.list(&[self.certificate], |sink, certificate| sink.put(certificate.as_bytes()));
        } else {
            sink.put(&self.hash.id().0);
        }
        CurveSignature { curve: signature.curve(), value: signature.whole() }.encode(sink);
        Ok(slice.finish()?)
    }

    /// As [`Self::sign`], into a new buffer.
    #[cfg(feature = "alloc")]
    pub fn sign_to_vec(
        &self,
        draft: &Draft,
        rng: &mut dyn CryptoRng,
    ) -> Result<alloc::vec::Vec<u8>, SendError> {
        /// The headers, signature and digest of any message take less.
        const OVERHEAD: usize = 192;
        let certificates =
            [Some(self.certificate), draft.requested_certificate].into_iter().flatten();
        let len = draft.payload.len()
            + 3 * draft.inline_requests.len()
            + certificates.map(|it| it.as_bytes().len()).sum::<usize>();
        let mut out = alloc::vec![0; len + OVERHEAD];
        let len = self.sign(draft, rng, &mut out)?.len();
        out.truncate(len);
        Ok(out)
    }
}
