//! Certificates, from drafts that a test may change at will.

use rasn::types::FixedBitString;

use crate::asn::*;
use crate::{Curve, Key, NOW, RForm, SECOND, encode};

/// A certificate and its secret key.
#[derive(Clone, Debug)]
pub struct Credential {
    pub certificate: CertificateBase,
    pub bytes: Vec<u8>,
    pub key: Key,
}

/// A certificate that is not signed yet. Its key follows from its label.
#[derive(Clone, Debug)]
pub struct Draft {
    pub fields: ToBeSignedCertificate,
    pub key: Key,
}

const DAY: i64 = 86_400;

impl Draft {
    /// Valid from yesterday for a week, without an SSP.
    pub fn end_entity(label: &str, psids: &[u32]) -> Self {
        let key = Key::from_label(Curve::NistP256, label.as_bytes());
        let fields = ToBeSignedCertificate::builder()
            .id(CertificateId::None(()))
            .craca_id(HashedId3([0; 3].into()))
            .crl_series(CrlSeries(0))
            .validity_period(validity(-DAY, Duration::Hours(169)))
            .app_permissions(SequenceOfPsidSsp(
                psids.iter().map(|&psid| permission(psid, None)).collect(),
            ))
            .verify_key_indicator(VerificationKeyIndicator::VerificationKey(
                PublicVerificationKey::EcdsaNistP256(EccP256CurvePoint::Fill(())),
            ))
            .build()
            .unwrap();
        Self { fields, key }
    }

    /// Valid from 30 days ago for a year, and allowed to issue anything at any depth.
    pub fn authority(name: &str) -> Self {
        let mut draft = Self::end_entity(name, &[])
            .valid(-30 * DAY, Duration::Years(1))
            .issuing(vec![group(None, 1, -1)]);
        draft.fields.id = CertificateId::Name(Hostname(name.into()));
        draft.fields.app_permissions = None;
        draft
    }

    pub fn on(mut self, curve: Curve) -> Self {
        self.key = Key::from_label(curve, &self.key.secret);
        self
    }

    /// `start` is in seconds from [`NOW`].
    pub fn valid(mut self, start: i64, duration: Duration) -> Self {
        self.fields.validity_period = validity(start, duration);
        self
    }

    pub fn issuing(mut self, groups: Vec<PsidGroupPermissions>) -> Self {
        self.fields.cert_issue_permissions = Some(SequenceOfPsidGroupPermissions(groups));
        self
    }

    pub fn permitting(mut self, permissions: Vec<PsidSsp>) -> Self {
        self.fields.app_permissions = Some(SequenceOfPsidSsp(permissions));
        self
    }

    pub fn within(mut self, region: GeographicRegion) -> Self {
        self.fields.region = Some(region);
        self
    }

    pub fn self_signed(self) -> Credential {
        let key = self.key.clone();
        self.signed(IssuerIdentifier::VSelf(key.curve.hash_id()), &key, &[])
    }

    fn signed(
        mut self,
        issuer: IssuerIdentifier,
        issuer_key: &Key,
        issuer_bytes: &[u8],
    ) -> Credential {
        if let VerificationKeyIndicator::VerificationKey(PublicVerificationKey::EcdsaNistP256(
            EccP256CurvePoint::Fill(()),
        )) = self.fields.verify_key_indicator
        {
            self.fields.verify_key_indicator = self.key.public(RForm::Compressed);
        }
        let digest = issuer_key.curve.signed_digest(&encode(&self.fields), issuer_bytes);
        let signature = Some(issuer_key.sign(&digest, RForm::XOnly, false));
        let certificate = CertificateBase {
            version: 3,
            r#type: CertificateType::Explicit,
            issuer,
            to_be_signed: self.fields,
            signature,
        };
        Credential::new(certificate, self.key)
    }
}

impl Credential {
    pub fn new(certificate: CertificateBase, key: Key) -> Self {
        Self { bytes: encode(&certificate), certificate, key }
    }

    pub fn id(&self) -> [u8; 8] {
        *self.key.curve.hash(&self.bytes).last_chunk().unwrap()
    }

    fn as_issuer(&self) -> IssuerIdentifier {
        let id = HashedId8(self.id().into());
        if self.key.curve.is_384() {
            IssuerIdentifier::Sha384AndDigest(id)
        } else {
            IssuerIdentifier::Sha256AndDigest(id)
        }
    }

    pub fn issue(&self, draft: Draft) -> Credential {
        draft.signed(self.as_issuer(), &self.key, &self.bytes)
    }

    pub fn issue_implicit(&self, Draft { mut fields, key }: Draft) -> Credential {
        let key = Key { curve: self.key.curve, ..key };
        fields.verify_key_indicator =
            VerificationKeyIndicator::ReconstructionValue(key.point_256(RForm::Compressed));
        let key =
            key.reconstruct(&key.curve.signed_digest(&encode(&fields), &self.bytes), &self.key);
        let issuer = self.as_issuer();
        let certificate = CertificateBase {
            version: 3,
            r#type: CertificateType::Implicit,
            issuer,
            to_be_signed: fields,
            signature: None,
        };
        Self::new(certificate, key)
    }

    /// For an implicit certificate: a request's secret, and the contribution that leads from it to the key.
    pub fn ecqv_response(&self, issuer: &Self) -> [Vec<u8>; 2] {
        let curve = self.key.curve;
        let request = Key::from_label(curve, &self.bytes);
        let hash = curve.signed_digest(&encode(&self.certificate.to_be_signed), &issuer.bytes);
        [request.secret.clone(), request.negated().reconstruct(&hash, &self.key).secret]
    }

    /// An explicit certificate with the `s` of its signature negated, which verifies as well.
    pub fn twin(&self, issuer: &Self) -> Self {
        let mut certificate = self.certificate.clone();
        let digest =
            issuer.key.curve.signed_digest(&encode(&certificate.to_be_signed), &issuer.bytes);
        certificate.signature = Some(issuer.key.sign(&digest, RForm::XOnly, true));
        Self::new(certificate, self.key.clone())
    }

    /// The same certificate in the hands of someone who lacks its key.
    pub fn impostor(&self) -> Self {
        Self { key: Key::from_label(self.key.curve, b"impostor"), ..self.clone() }
    }
}

/// A root, and an authority below it.
pub struct Pki {
    pub root: Credential,
    pub ca: Credential,
}

impl Default for Pki {
    fn default() -> Self {
        let root = Draft::authority("root.example").self_signed();
        Self { ca: root.issue(Draft::authority("ca.example")), root }
    }
}

impl Pki {
    /// An implicit certificate for BSMs and TIMs.
    pub fn vehicle(&self, number: usize) -> Credential {
        self.ca.issue_implicit(Draft::end_entity(&format!("vehicle {number}"), &[32, 131]))
    }
}

fn validity(start: i64, duration: Duration) -> ValidityPeriod {
    ValidityPeriod { start: Time32(((NOW / SECOND) as i64 + start) as u32), duration }
}

pub fn permission(psid: u32, ssp: Option<ServiceSpecificPermissions>) -> PsidSsp {
    PsidSsp { psid: Psid(psid.into()), ssp }
}

/// `None` lists nothing, and means `all`.
pub fn group(
    listed: Option<Vec<(u32, Option<SspRange>)>>,
    min_length: i64,
    range: i64,
) -> PsidGroupPermissions {
    let entry = |(psid, ssp_range): (u32, _)| PsidSspRange { psid: Psid(psid.into()), ssp_range };
    let explicit = |listed: Vec<_>| {
        SubjectPermissions::Explicit(SequenceOfPsidSspRange(
            listed.into_iter().map(entry).collect(),
        ))
    };
    PsidGroupPermissions {
        subject_permissions: listed.map_or(SubjectPermissions::All(()), explicit),
        min_chain_length: min_length.into(),
        chain_length_range: range.into(),
        ee_type: end_entity_type(0x80),
    }
}

pub fn end_entity_type(bits: u8) -> EndEntityType {
    EndEntityType(FixedBitString::<8>::new([bits, 0, 0, 0, 0, 0, 0, 0]))
}

/// From degrees.
pub fn place(latitude: f64, longitude: f64) -> TwoDLocation {
    let bytes = [latitude, longitude].map(|degrees| ((degrees * 1e7).round() as i32).to_be_bytes());
    rasn::coer::decode(bytes.as_flattened()).unwrap()
}
