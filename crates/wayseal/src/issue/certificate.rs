//! Making certificates.

use alloc::vec::Vec;

use wayseal_ec::ecqv::{self, CertificateHash};
use wayseal_ec::rand_core::CryptoRng;
use wayseal_ec::{PublicKey, SecretKey};

use super::Area;
use crate::wire::*;
use crate::{Credential, Digest, HashAlgorithm, KeyError, SigningKey, Time};

/// Why no certificate was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum IssueError {
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(
        "the validity must start on a whole second from 2004 on, and last a whole number, up to 65535, of some unit"
    )]
    Validity,
    #[error("a key is on a curve that cannot be used there")]
    Curve,
    #[error("the certificate would not be well formed: {0}")]
    Form(DecodeError),
}

impl From<DecodeError> for IssueError {
    fn from(error: DecodeError) -> Self {
        Self::Form(error)
    }
}

/// What a certificate may issue or request.
#[derive(Clone, Copy, Debug)]
pub struct Grant<'a> {
    /// The PSIDs, each with any SSP. `None` is all of them.
    pub psids: Option<&'a [u32]>,
    /// The fewest certificates that lie below it in a chain.
    pub min_chain_length: u8,
    /// How many more there may be. −1 is any number.
    pub chain_length_range: i8,
    /// What may end the chain.
    pub end_entities: EndEntityTypes,
}

impl Grant<'_> {
    /// Defaults are never written out.
    fn encode(&self, sink: &mut dyn Sink) {
        let types = u8::from(self.end_entities.app) << 7 | u8::from(self.end_entities.enrol) << 6;
        let present = [self.min_chain_length != 1, self.chain_length_range != 0, types != 0x80];
        sink.preamble(&present);
        sink.choice(self.psids.is_none().into());
        if let Some(psids) = self.psids {
            sink.list(psids, |sink, &psid| {
                sink.preamble(&[true]);
                sink.unsigned(psid);
                sink.choice(1);
            });
        }
        if present[0] {
            sink.octets(&[0, self.min_chain_length][usize::from(self.min_chain_length < 0x80)..]);
        }
        if present[1] {
            sink.octets(&self.chain_length_range.to_be_bytes());
        }
        if present[2] {
            sink.put(&[types]);
        }
    }
}

/// A certificate without its key. Whether it lies within its issuer's is not checked.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct CertificateDraft<'a> {
    pub subject: CertificateId<'a>,
    pub validity: Validity,
    /// The HashedId3 of the authority whose CRLs can revoke it, and their series.
    pub revocation: ([u8; 3], u16),
    pub region: Option<&'a Area>,
    pub app_permissions: &'a [PsidSsp<'a>],
    pub issue_permissions: &'a [Grant<'a>],
    pub request_permissions: &'a [Grant<'a>],
    pub encryption_key: Option<PublicKey>,
}

impl<'a> CertificateDraft<'a> {
    /// Without permissions, of which it needs some.
    pub fn new(subject: CertificateId<'a>, start: Time, duration: core::time::Duration) -> Self {
        Self {
            subject,
            validity: Validity { start, end: start + duration },
            revocation: ([0; 3], 0),
            region: None,
            app_permissions: &[],
            issue_permissions: &[],
            request_permissions: &[],
            encryption_key: None,
        }
    }

    /// A root's certificate, for the public half of `key`.
    pub fn self_signed(
        &self,
        public: &PublicKey,
        key: &impl SigningKey,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, IssueError> {
        let algorithm = HashAlgorithm::of(public.curve());
        self.signed(Issuer::SelfSigned(algorithm), &algorithm.digest(&[]), key, public, rng)
    }

    /// An explicit certificate for `key`.
    pub fn explicit(
        &self,
        key: &PublicKey,
        issuer: &Credential<impl SigningKey>,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, IssueError> {
        let hash = issuer.hash();
        self.signed(Issuer::Digest(hash.algorithm(), hash.id()), hash, issuer.key(), key, rng)
    }

    /// An implicit certificate for `request`, and the private-key contribution that goes with it.
    /// See [`ecqv::issue`] for what `rng` must be.
    pub fn implicit(
        &self,
        request: &PublicKey,
        issuer: &Credential<impl SigningKey + core::borrow::Borrow<SecretKey>>,
        rng: &mut dyn CryptoRng,
    ) -> Result<(Vec<u8>, SecretKey), IssueError> {
        let hash = Some(issuer.hash())
            .filter(|_| request.curve().field_len() == 32 && is_standard(request.curve()));
        let hash = hash.ok_or(IssueError::Curve)?;
        let fields = self.fields()?;
        let mut body = Vec::new();
        let issued = ecqv::issue(issuer.key().borrow(), request, rng, |value| {
            body.clone_from(&fields);
            KeyIndicator::Reconstruction(CurvePoint::Whole(value.compressed())).encode(&mut body);
            CertificateHash(HashAlgorithm::Sha256.digest(&body).bound_to(hash).tail())
        });
        let contribution = issued.ok_or(IssueError::Curve)?.contribution;
        Ok((assemble(Issuer::Digest(HashAlgorithm::Sha256, hash.id()), &body, None)?, contribution))
    }

    fn signed(
        &self,
        issuer: Issuer,
        issuer_hash: &Digest,
        issuer_key: &dyn SigningKey,
        key: &PublicKey,
        rng: &mut dyn CryptoRng,
    ) -> Result<Vec<u8>, IssueError> {
        let mut body = self.fields()?;
        KeyIndicator::Key(key.curve(), CurvePoint::Whole(key.compressed())).encode(&mut body);
        let signature = issuer_key.sign_digest(
            issuer_hash.algorithm().digest(&body).bound_to(issuer_hash).as_bytes(),
            rng,
        )?;
        if !is_standard(key.curve()) || !is_standard(signature.curve()) {
            return Err(IssueError::Curve);
        }
        assemble(
            issuer,
            &body,
            Some(CurveSignature { curve: signature.curve(), value: signature.x_only() }),
        )
    }

    /// The unit and the count of the duration. Hours are preferred to the odd unit of sixty hours.
    fn duration(&self) -> Option<(u8, u16)> {
        let micros =
            u64::try_from(self.validity.end.since(self.validity.start).as_micros()).ok()?;
        [6, 4, 3, 2, 1, 0, 5].into_iter().find_map(|unit: u8| {
            let length = DURATION_UNITS[usize::from(unit)];
            Some((unit, (micros / length).try_into().ok().filter(|_| micros % length == 0)?))
        })
    }

    /// `toBeSigned`, up to the key.
    fn fields(&self) -> Result<Vec<u8>, IssueError> {
        let start = self
            .validity
            .start
            .to_time32()
            .filter(|&start| Time::from_time32(start) == self.validity.start);
        let (start, (unit, count)) = start.zip(self.duration()).ok_or(IssueError::Validity)?;
        let encryption_key = self.encryption_key.as_ref();
        encryption_key
            .map(|key| crate::encryption::RecipientKey::for_response(*key))
            .transpose()
            .or(Err(IssueError::Curve))?;
        Ok(to_vec(|sink| {
            let [app, issue, request] = [
                self.app_permissions.len(),
                self.issue_permissions.len(),
                self.request_permissions.len(),
            ];
            sink.preamble(&[
                false,
                self.region.is_some(),
                false,
                app > 0,
                issue > 0,
                request > 0,
                false,
                encryption_key.is_some(),
            ]);
            encode_subject(sink, self.subject);
            sink.put(&self.revocation.0);
            sink.put(&self.revocation.1.to_be_bytes());
            sink.put(&start.to_be_bytes());
            sink.choice(unit);
            sink.put(&count.to_be_bytes());
            sink.put(self.region.map_or(&[], Area::as_bytes));
            if app > 0 {
                sink.list(self.app_permissions, encode_permission);
            }
            for grants in [self.issue_permissions, self.request_permissions]
                .into_iter()
                .filter(|grants| !grants.is_empty())
            {
                sink.list(grants, |sink, grant| grant.encode(sink));
            }
            if let Some(key) = encryption_key {
                EncryptionKey { curve: key.curve(), point: CurvePoint::Whole(key.compressed()) }
                    .encode(sink);
            }
        }))
    }
}

fn encode_subject(sink: &mut dyn Sink, subject: CertificateId) {
    match subject {
        CertificateId::Linkage { i, value, group } => {
            sink.choice(0);
            sink.preamble(&[group.is_some()]);
            sink.put(&i.to_be_bytes());
            sink.put(&value);
            if let Some((j, value)) = group {
                sink.put(&j);
                sink.put(&value);
            }
        }
        CertificateId::Name(name) => {
            sink.choice(1);
            sink.octets(name.as_bytes());
        }
        CertificateId::Binary(id) => {
            sink.choice(2);
            sink.octets(id);
        }
        CertificateId::None => sink.choice(3),
    }
}

fn encode_permission(sink: &mut dyn Sink, permission: &PsidSsp) {
    sink.preamble(&[permission.ssp.is_some()]);
    sink.unsigned(permission.psid);
    match permission.ssp {
        Some(Ssp::Opaque(bytes)) => {
            sink.choice(0);
            sink.octets(bytes);
        }
        Some(Ssp::Bitmap(bytes)) => {
            sink.choice(1);
            sink.wrapped(|sink| sink.octets(bytes));
        }
        None => {}
    }
}

/// Reading the result back refuses whatever the fields had out of range.
fn assemble(
    issuer: Issuer,
    body: &[u8],
    signature: Option<CurveSignature>,
) -> Result<Vec<u8>, IssueError> {
    let certificate = to_vec(|sink| {
        sink.preamble(&[signature.is_some()]);
        sink.put(&[3, signature.is_none().into()]);
        match issuer {
            Issuer::Digest(HashAlgorithm::Sha256, id) => {
                sink.choice(0);
                sink.put(&id.0);
            }
            Issuer::SelfSigned(algorithm) => sink.put(&[0x81, algorithm as u8]),
            Issuer::Digest(HashAlgorithm::Sha384, id) => {
                sink.choice(2);
                sink.octets(&id.0);
            }
        }
        sink.put(body);
        signature.iter().for_each(|signature| signature.encode(sink));
    });
    Certificate::parse(&certificate)?;
    Ok(certificate)
}
