//! The pseudonym CA. It certifies single keys, and cannot tell which come from one vehicle.

use rusqlite::params;
use wayseal::ec::{PublicKey, SecretKey};
use wayseal::encryption::{self, RecipientKey};
use wayseal::issue::CertificateDraft;
use wayseal::wire::{self, Certificate, CertificateId, SignedData, Validity};
use wayseal::{Credential, Draft, HashedId8, linkage, psid, signature};
use wayseal_store::database;
use zeroize::Zeroizing;

use super::linkage::{LinkageAuthority, SealedShare};
use super::{Home, time32};
use crate::download::response_pdu;
use crate::profile::{HASH_SERIES, LINKAGE_SERIES};
use crate::request::key_bytes;
use crate::{Error, Held, Period, Permit, Profile, Result, Rng, Role, Terms, fingerprint, random};

/// A receiver keeps no longer one for a sender.
const MAX_CERTIFICATE_LEN: usize = 2048;

/// The only name for a certificate that this authority and the registration authority share.
pub(crate) type RequestHash = [u8; 10];

/// Everything that the pseudonym CA is told.
pub(crate) struct KeyRequest<'a> {
    pub(crate) period: Period,
    pub(crate) terms: &'a Terms,
    pub(crate) is_implicit: bool,
    /// Whether an explicit certificate's key is the requested one plus a secret of ours, so that the
    /// registration authority cannot recognise it.
    pub(crate) hides_key: bool,
    pub(crate) signing: PublicKey,
    pub(crate) encryption: Option<PublicKey>,
    pub(crate) response: Option<PublicKey>,
    pub(crate) shares: Option<[SealedShare; 2]>,
}

impl KeyRequest<'_> {
    pub(crate) fn hash(&self) -> RequestHash {
        let Validity { start, end } = self.period.validity;
        fingerprint(&[
            &key_bytes(Some(&self.signing)),
            &self.terms.fingerprint(),
            [start, end].map(|it| time32(it).to_be_bytes()).as_flattened(),
        ])
    }
}

pub(crate) struct PseudonymCa<'a> {
    home: Home<'a>,
    identity: Held,
    craca: [u8; 3],
    channel_keys: [Zeroizing<[u8; 16]>; 2],
}

impl<'a> PseudonymCa<'a> {
    pub(crate) fn load(home: Home<'a>) -> Result<Self> {
        let [first, second] =
            LinkageAuthority::IDS.map(|id| LinkageAuthority::channel_key(home.db, id));
        let identity = home.identity(Role::Issuer)?;
        Ok(Self { home, identity, craca: home.craca()?, channel_keys: [first?, second?] })
    }

    /// Refuses what would give a certificate that no receiver accepts.
    pub(crate) fn check_permits(&self, permits: &[Permit]) -> Result<()> {
        let groups = Certificate::parse(&self.identity.certificate)?.issue_permissions();
        for (position, &Permit { psid, .. }) in permits.iter().enumerate() {
            let mut lists = groups.iter().map(|group| group.listed);
            if !lists.any(|listed| listed.is_none_or(|it| it.iter().any(|it| it.psid == psid))) {
                return Err(Error::NotGranted { psid });
            } else if permits[..position].iter().any(|it| it.psid == psid) {
                return Err(Error::PsidTwice { psid });
            }
        }
        Ok(())
    }

    pub(crate) fn check_validity(&self, validity: Validity) -> Result<()> {
        let own = Certificate::parse(&self.identity.certificate)?.validity();
        if validity.start < own.start || validity.end > own.end {
            Err(Error::OutsideIssuer)
        } else {
            Ok(())
        }
    }

    /// The response of IEEE 1609.2.1. With a key for it, it is encrypted and then signed.
    pub(crate) fn answer(
        &self,
        request: &KeyRequest,
        hash: RequestHash,
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let (certificate, contribution) = self.issue(request, hash, rng)?;
        // A time of issue would tell which certificates were made together.
        let time = time32(request.period.validity.start);
        let pdu = response_pdu(time, &certificate, contribution.as_ref());
        let plaintext = Zeroizing::new(wire::unsecured(&pdu));
        let Some(key) = request.response else { return Ok(plaintext.to_vec()) };
        let mut buffer = vec![0; plaintext.len() + 256];
        let recipient = RecipientKey::for_response(key).or(Err(Error::UnusableKey))?;
        let encrypted = encryption::encrypt(&[recipient], &plaintext, rng, &mut buffer)?;
        let draft = Draft::new(psid::SECURITY_MANAGEMENT, encrypted);
        Ok(self.identity.credential()?.sign_to_vec(&draft, rng)?)
    }

    /// A ticket for a key that has no other. The same request gets the same ticket again.
    pub(crate) fn ticket(
        &self,
        request: &KeyRequest,
        hash: RequestHash,
        rng: Rng,
    ) -> Result<Vec<u8>> {
        let key = fingerprint::<16>(&[&key_bytes(Some(&request.signing))]);
        let sql = "SELECT request FROM pca_key WHERE key = ?";
        match database::rows::<(RequestHash,)>(self.home.db, sql, [key])?.pop() {
            Some((earlier,)) if earlier == hash => {
                self.certificate_for(hash)?.ok_or(Error::UnusableKey)
            }
            Some(_) => Err(Error::UnusableKey),
            None => {
                database::execute(
                    self.home.db,
                    "INSERT INTO pca_key VALUES (?, ?)",
                    params![key, hash],
                )?;
                self.issue(request, hash, rng).map(|(certificate, _)| certificate)
            }
        }
    }

    fn issue(
        &self,
        request: &KeyRequest,
        hash: RequestHash,
        rng: Rng,
    ) -> Result<(Vec<u8>, Option<SecretKey>)> {
        if self.certificate_for(hash)?.is_some() {
            return Err(Error::UnusableKey);
        }
        let (certificate, contribution) =
            self.certify(request, &self.identity.credential()?, rng)?;
        if certificate.len() > MAX_CERTIFICATE_LEN {
            return Err(Error::TooLong { limit: MAX_CERTIFICATE_LEN });
        }
        let values = params![Certificate::parse(&certificate)?.id().0, hash, certificate];
        database::execute(self.home.db, "INSERT INTO pca_certificate VALUES (?, ?, ?)", values)?;
        Ok((certificate, contribution))
    }

    fn certify(
        &self,
        request: &KeyRequest,
        issuer: &Credential<&SecretKey>,
        rng: Rng,
    ) -> Result<(Vec<u8>, Option<SecretKey>)> {
        let Period { i, validity } = request.period;
        self.check_validity(validity)?;
        let binary_id = random::<8>(rng);
        let (subject, revocation) = match &request.shares {
            Some([first, second]) => {
                let shares =
                    [first.open(&self.channel_keys[0])?, second.open(&self.channel_keys[1])?];
                let value = linkage::combine(shares);
                (CertificateId::Linkage { i, value, group: None }, (self.craca, LINKAGE_SERIES))
            }
            None if self.home.profile == Profile::Us => {
                (CertificateId::Binary(&binary_id), (self.craca, HASH_SERIES))
            }
            None => (CertificateId::None, ([0; 3], 0)),
        };
        let permissions = Vec::from_iter(request.terms.permits.iter().map(Permit::as_wire));
        let mut draft =
            CertificateDraft::new(subject, validity.start, validity.end.since(validity.start));
        draft.revocation = revocation;
        draft.region = request.terms.region.as_ref();
        draft.app_permissions = &permissions;
        draft.encryption_key = request.encryption;
        let key = &request.signing;
        if request.is_implicit && key.curve() != issuer.key().curve() {
            Err(Error::UnusableKey)
        } else if request.is_implicit {
            let (certificate, contribution) = draft.implicit(key, issuer, rng)?;
            Ok((certificate, Some(contribution)))
        } else if request.hides_key {
            let contribution = SecretKey::generate(key.curve(), rng);
            let key = contribution.plus_public(key).ok_or(Error::UnusableKey)?;
            Ok((draft.explicit(&key, issuer, rng)?, Some(contribution)))
        } else {
            Ok((draft.explicit(key, issuer, rng)?, None))
        }
    }

    /// The request behind a certificate that was issued here, and that certificate.
    pub(crate) fn find(
        &self,
        id: HashedId8,
        as_sent: Option<Certificate>,
    ) -> Result<(RequestHash, Vec<u8>)> {
        // A vehicle must not escape by sending its certificate's twin.
        let twin = as_sent.and_then(|it| it.twin_hash()).map(|it| it.id().0);
        let sql = "SELECT request, certificate FROM pca_certificate WHERE id IN (?, ?)";
        database::rows(self.home.db, sql, params![id.0, twin])?
            .pop()
            .ok_or(Error::NotIssuedHere(id))
    }

    /// The request behind an authentic message.
    pub(crate) fn trace(&self, signed: &SignedData) -> Result<RequestHash> {
        let id = signed.signer.id().ok_or(Error::NotAuthentic)?;
        let (request, bytes) = self.find(id, signed.signer.certificate())?;
        let certificate = Certificate::parse(&bytes)?;
        let as_sent = signed.signer.certificate().unwrap_or(certificate);
        self.identity
            .key_of_issued(&certificate)
            .filter(|key| signature::verify_message(signed, &as_sent, key))
            .ok_or(Error::NotAuthentic)?;
        Ok(request)
    }

    pub(crate) fn certificate_for(&self, request: RequestHash) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT certificate FROM pca_certificate WHERE request = ?";
        Ok(database::rows(self.home.db, sql, [request])?.pop().map(|(bytes,)| bytes))
    }
}
