//! The types of IEEE 1609.2 that requests and responses embed.
//!
//! A field with a default is optional here, so that a certificate which writes one out keeps its bytes.

use rasn::prelude::*;
pub(crate) use rasn_its::ieee1609dot2::base_types::{
    BasePublicEncryptionKey, BitmapSspRange, CircularRegion, EccP256CurvePoint, EccP384CurvePoint,
    EncryptionKey, HashAlgorithm, Psid, PsidSsp, PublicEncryptionKey, PublicVerificationKey,
    RectangularRegion, ServiceSpecificPermissions, Signature, ThreeDLocation, TwoDLocation,
    ValidityPeriod,
};
pub(crate) use rasn_its::ieee1609dot2::{
    CertificateId, CertificateType, HashedData, IssuerIdentifier, MissingCrlIdentifier,
    RecipientInfo, SymmetricCiphertext, VerificationKeyIndicator,
};

use super::List;

pub(crate) type Id8 = FixedOctetString<8>;
pub(crate) type Time32 = u32;

asn! {
    /// Ieee1609Dot2Data.
    pub(crate) struct Spdu {
        pub(crate) version: u8,
        pub(crate) content: Content,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Content {
        Unsecured(OctetString),
        Signed(Box<SignedData>),
        Encrypted(EncryptedData),
        CertificateRequest(OctetString),
    }

    pub(crate) struct SignedData {
        pub(crate) hash: HashAlgorithm,
        pub(crate) to_be_signed: ToBeSignedData,
        pub(crate) signer: Signer,
        pub(crate) signature: Signature,
    }

    pub(crate) struct ToBeSignedData {
        pub(crate) payload: Payload,
        pub(crate) header: Header,
    }

    #[non_exhaustive]
    pub(crate) struct Payload {
        pub(crate) data: Option<UnsecuredSpdu>,
        pub(crate) external_hash: Option<HashedData>,
    }

    /// Neither protocol signs anything else, so nothing here can nest.
    pub(crate) struct UnsecuredSpdu {
        pub(crate) version: u8,
        pub(crate) content: UnsecuredContent,
    }

    #[rasn(choice)]
    pub(crate) enum UnsecuredContent {
        Unsecured(OctetString),
    }

    #[non_exhaustive]
    pub(crate) struct Header {
        pub(crate) psid: Psid,
        pub(crate) generation_time: Option<u64>,
        pub(crate) expiry_time: Option<u64>,
        pub(crate) location: Option<ThreeDLocation>,
        pub(crate) learning_request: Option<FixedOctetString<3>>,
        pub(crate) missing_crl: Option<MissingCrlIdentifier>,
        pub(crate) encryption_key: Option<EncryptionKey>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Signer {
        Digest(Id8),
        Certificates(List<Certificate>),
        Own(()),
    }

    pub(crate) struct EncryptedData {
        pub(crate) recipients: List<RecipientInfo>,
        pub(crate) ciphertext: SymmetricCiphertext,
    }

    pub(crate) struct Certificate {
        pub(crate) version: u8,
        pub(crate) kind: CertificateType,
        pub(crate) issuer: IssuerIdentifier,
        pub(crate) to_be_signed: ToBeSignedCertificate,
        pub(crate) signature: Option<Signature>,
    }

    #[non_exhaustive]
    pub(crate) struct ToBeSignedCertificate {
        pub(crate) id: CertificateId,
        pub(crate) craca: FixedOctetString<3>,
        pub(crate) crl_series: u16,
        pub(crate) validity: ValidityPeriod,
        pub(crate) region: Option<Region>,
        pub(crate) assurance_level: Option<u8>,
        pub(crate) app_permissions: Option<List<PsidSsp>>,
        pub(crate) issue_permissions: Option<List<PermissionGroup>>,
        pub(crate) request_permissions: Option<List<PermissionGroup>>,
        pub(crate) can_request_rollover: Option<()>,
        pub(crate) encryption_key: Option<PublicEncryptionKey>,
        pub(crate) key: VerificationKeyIndicator,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Region {
        Circle(CircularRegion),
        Rectangles(List<RectangularRegion>),
        Polygon(List<TwoDLocation>),
        Identified(List<IdentifiedRegion>),
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum IdentifiedRegion {
        Country(u16),
        Regions(CountryAndRegions),
        Subregions(CountryAndSubregions),
    }

    pub(crate) struct CountryAndRegions {
        pub(crate) country: u16,
        pub(crate) regions: List<u8>,
    }

    pub(crate) struct CountryAndSubregions {
        pub(crate) country: u16,
        pub(crate) regions: List<RegionAndSubregions>,
    }

    pub(crate) struct RegionAndSubregions {
        pub(crate) region: u8,
        pub(crate) subregions: List<u16>,
    }

    pub(crate) struct PermissionGroup {
        pub(crate) permissions: SubjectPermissions,
        pub(crate) min_chain_length: Option<Integer>,
        pub(crate) chain_length_range: Option<Integer>,
        pub(crate) end_entities: Option<u8>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum SubjectPermissions {
        Listed(List<PsidSspRange>),
        All(()),
    }

    pub(crate) struct PsidSspRange {
        pub(crate) psid: Psid,
        pub(crate) range: Option<SspRange>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum SspRange {
        Opaque(List<OctetString>),
        All(()),
        #[rasn(extension_addition)]
        Bitmap(BitmapSspRange),
    }
}
