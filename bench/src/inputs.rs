//! What the contenders work on.

use rand_chacha::ChaCha20Rng;
use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::rand_core::SeedableRng;
use wayseal::ec::{Curve, EncodedPoint, OwnedSignature, PublicKey, SecretKey};
use wayseal_testkit::{Draft, NOW, Pki, RForm, traffic};

/// The size of an implicit certificate's body, and of a BSM's signed data.
const CERTIFICATE_LEN: usize = 80;
const MESSAGE_LEN: usize = 110;

pub fn rng() -> ChaCha20Rng {
    ChaCha20Rng::from_seed([3; 32])
}

/// An implicit certificate with all its secrets, and one message signed under it.
pub struct Signed {
    pub issuer: PublicKey,
    pub request_secret: SecretKey,
    pub contribution: SecretKey,
    /// Starts with the compressed reconstruction value.
    pub certificate: Vec<u8>,
    pub hash: CertificateHash,
    pub secret: SecretKey,
    pub key: PublicKey,
    pub message: Vec<u8>,
    pub digest: [u8; 32],
    pub signature: OwnedSignature,
}

pub fn digest_of(message: &[u8]) -> [u8; 32] {
    wayseal::HashAlgorithm::Sha256.digest(message).as_bytes().try_into().unwrap()
}

impl Signed {
    pub fn many() -> Vec<Self> {
        let rng = &mut rng();
        let authority = SecretKey::generate(Curve::NistP256, rng);
        let issuer = authority.public_key();
        let one = |number: usize| {
            let (request_secret, request) = ecqv::request(Curve::NistP256, rng);
            let mut certificate = Vec::new();
            let issued = ecqv::issue(&authority, &request, rng, |value| {
                certificate = value.to_sec1().as_ref().to_vec();
                certificate.resize(CERTIFICATE_LEN, 0);
                Self::hash_of(&certificate)
            });
            let contribution = issued.unwrap().contribution;
            let hash = Self::hash_of(&certificate);
            let reconstruction = EncodedPoint::from_sec1(&certificate[..33]).unwrap();
            let response = Response {
                request_secret: &request_secret,
                reconstruction,
                hash,
                contribution: &contribution,
            };
            let secret = ecqv::validate(&issuer, &response).unwrap();
            let message = vec![number as u8; MESSAGE_LEN];
            let digest = digest_of(&message);
            let key = secret.public_key();
            let signature = secret.sign(&digest, rng);
            Self {
                issuer,
                request_secret,
                contribution,
                certificate,
                hash,
                secret,
                key,
                message,
                digest,
                signature,
            }
        };
        (0..1000).map(one).collect()
    }

    pub fn hash_of(certificate: &[u8]) -> CertificateHash {
        CertificateHash::ieee_1609_2(certificate, b"the issuer's certificate")
    }

    pub fn reconstruction(&self) -> &[u8] {
        &self.certificate[..33]
    }
}

/// Whole SPDUs, signed by other code.
pub struct Traffic {
    pub pki: Pki,
    /// From 200 vehicles.
    pub warm: Vec<Vec<u8>>,
    pub brainpool: Vec<Vec<u8>>,
    /// Each from another vehicle.
    pub x_only: Vec<Vec<u8>>,
    pub whole: Vec<Vec<u8>>,
    pub bad: Vec<Vec<u8>>,
}

impl Traffic {
    pub fn new() -> Self {
        let pki = Pki::default();
        let spdus = |traffic: traffic::Traffic| {
            traffic.seconds(&pki).flatten().map(|(_, spdu)| spdu).collect()
        };
        let new = traffic::Traffic { every_sender_new: true, ..traffic::Traffic::steady(640, 1) };
        let unit = |number| {
            Draft::end_entity(&format!("unit {number}"), &[32])
                .on(wayseal_testkit::Curve::BrainpoolP256)
        };
        let units: Vec<_> = (0..16).map(|number| pki.ca.issue(unit(number))).collect();
        Self {
            warm: spdus(traffic::Traffic::steady(200, 2)),
            brainpool: (0..256)
                .map(|i| units[i % 16].message(32, NOW + i as u64).r(RForm::XOnly).sign())
                .collect(),
            x_only: spdus(traffic::Traffic { r_form: RForm::XOnly, ..new }),
            whole: spdus(new),
            bad: spdus(traffic::Traffic { every_signature_bad: true, ..new }),
            pki,
        }
    }
}
