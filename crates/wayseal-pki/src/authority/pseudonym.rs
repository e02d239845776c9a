//! The pseudonym CA. It certifies single keys, and cannot tell which come from one vehicle.

use rusqlite::{Connection, params};
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::encryption::{self, RecipientKey};
use wayseal::issue::CertificateDraft;
use wayseal::wire::{self, Certificate, CertificateId, PsidSsp, SignedData};
use wayseal::{Draft, HashAlgorithm, linkage, psid, signature};
use zeroize::Zeroizing;

use super::linkage::{LinkageAuthority, SealedShare};
use super::{Identity, certificate_of};
use crate::download::{EXPLICIT, IMPLICIT, PREAMBLE};
use crate::profile::{HASH_SERIES, LIFETIME, LINKAGE_SERIES, ssp_for, week_start};
use crate::{Error, Kind, Profile, Result, Rng, random};
use wayseal_store::database;

/// The only name for a certificate that this authority and the registration authority share.
pub(crate) type RequestHash = [u8; 10];

/// Everything that the pseudonym CA is told.
pub(crate) struct KeyRequest {
    pub(crate) kind: Kind,
    pub(crate) i: u16,
    pub(crate) signing: PublicKey,
    pub(crate) encryption: PublicKey,
    pub(crate) shares: Option<[SealedShare; 2]>,
}

impl KeyRequest {
    pub(crate) fn hash(&self) -> RequestHash {
        HashAlgorithm::Sha256.digest(self.signing.to_sec1().as_ref()).id10()
    }
}

pub(crate) struct PseudonymCa<'a> {
    db: &'a Connection,
    profile: Profile,
    identity: Identity,
    craca: [u8; 3],
    channel_keys: [Zeroizing<[u8; 16]>; 2],
}

impl<'a> PseudonymCa<'a> {
    pub(crate) fn load(db: &'a Connection, profile: Profile) -> Result<Self> {
        let craca = Certificate::parse(&certificate_of(db, "root")?)?.id().id3();
        let [first, second] = LinkageAuthority::IDS.map(|id| LinkageAuthority::channel_key(db, id));
        Ok(Self {
            db,
            profile,
            identity: Identity::load(db, profile, "pca")?,
            craca,
            channel_keys: [first?, second?],
        })
    }

    /// Returns the signed response. Only the holder of the request's encryption key can read it.
    pub(crate) fn answer(&self, request: &KeyRequest, rng: Rng) -> Result<Vec<u8>> {
        let (certificate, contribution) = self.certify(request, rng)?;
        let id = Certificate::parse(&certificate)?.id();
        database::execute(
            self.db,
            "INSERT INTO pca_certificate VALUES (?, ?, ?)",
            params![id.0, request.hash(), certificate],
        )?;

        let tag = if self.profile == Profile::Us { IMPLICIT } else { EXPLICIT };
        let plaintext = Zeroizing::new(wire::unsecured(&Zeroizing::new(
            [&[tag], &certificate[..], contribution.expose_bytes()].concat(),
        )));
        let mut buffer = vec![0; plaintext.len() + 256];
        let encrypted = encryption::encrypt(
            &[RecipientKey::for_response(request.encryption)?],
            &plaintext,
            rng,
            &mut buffer,
        )?;
        let start = week_start(request.i).to_time32().unwrap_or_default().to_be_bytes();
        let lifetime_in_hours = [0x84, 0, (LIFETIME.as_secs() / 3600) as u8];
        let payload = [&PREAMBLE[..], &start, &lifetime_in_hours, encrypted].concat();
        let mut draft = Draft::new(psid::SECURITY_MANAGEMENT, &payload);
        draft.attach_certificate = false;
        Ok(self.identity.credential()?.sign_to_vec(&draft, rng)?)
    }

    /// The certificate's key is the requested one plus a secret of ours, so that the registration
    /// authority cannot recognise it.
    fn certify(&self, request: &KeyRequest, rng: Rng) -> Result<(Vec<u8>, SecretKey)> {
        let issuer = self.identity.credential()?;
        let binary_id = random::<8>(rng);
        let (subject, revocation) = match &request.shares {
            Some([first, second]) => {
                let value = linkage::combine([
                    first.open(&self.channel_keys[0])?,
                    second.open(&self.channel_keys[1])?,
                ]);
                (
                    CertificateId::Linkage { i: request.i, value, group: None },
                    (self.craca, LINKAGE_SERIES),
                )
            }
            None if self.profile == Profile::Us => {
                (CertificateId::Binary(&binary_id), (self.craca, HASH_SERIES))
            }
            None => (CertificateId::None, ([0; 3], 0)),
        };
        let permissions: Vec<_> = self
            .profile
            .psids(request.kind)
            .iter()
            .map(|&psid| PsidSsp { psid, ssp: ssp_for(psid) })
            .collect();
        let mut draft = CertificateDraft::new(subject, week_start(request.i), LIFETIME);
        draft.revocation = revocation;
        draft.app_permissions = &permissions;
        draft.encryption_key = (request.kind == Kind::Application).then_some(request.encryption);
        let own = issuer.certificate().validity();
        if draft.validity.start < own.start || draft.validity.end > own.end {
            return Err(Error::Invalid(
                "a week lies outside the pseudonym CA's validity, which runs from a year before the PKI's start for 25 years",
            ));
        } else if self.profile == Profile::Us {
            return Ok(draft.implicit(&request.signing, &issuer, rng)?);
        }
        let contribution = SecretKey::generate(self.profile.curve(), rng);
        let key = contribution.plus_public(&request.signing).ok_or(Error::BadRequest)?;
        Ok((draft.explicit(&key, &issuer, rng)?, contribution))
    }

    /// The request behind an authentic message.
    pub(crate) fn trace(&self, signed: &SignedData) -> Result<RequestHash> {
        let id = signed.signer.id().ok_or(Error::NotAuthentic)?;
        // A vehicle must not escape by sending its certificate's twin.
        let twin = signed.signer.certificate().and_then(|it| it.twin_hash()).map(|it| it.id().0);
        let found = database::rows(
            self.db,
            "SELECT request, certificate FROM pca_certificate WHERE id IN (?, ?)",
            params![id.0, twin],
        )?
        .pop();
        let (request, bytes): (RequestHash, Vec<u8>) = found.ok_or(Error::NotIssuedHere(id))?;
        let certificate = Certificate::parse(&bytes)?;
        let issuer = self.identity.credential()?;
        let key = signature::public_key(
            &certificate,
            Some((issuer.certificate(), &issuer.key().public_key())),
        );
        let as_sent = signed.signer.certificate().unwrap_or(certificate);
        key.filter(|key| signature::verify_message(signed, &as_sent, key))
            .ok_or(Error::NotAuthentic)?;
        Ok(request)
    }

    pub(crate) fn certificate_for(&self, request: RequestHash) -> Result<Vec<u8>> {
        Ok(database::row(
            self.db,
            "SELECT certificate FROM pca_certificate WHERE request = ?",
            [request],
        )
        .map(|(bytes,)| bytes)?)
    }
}
