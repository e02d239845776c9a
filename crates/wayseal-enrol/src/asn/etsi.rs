//! The types of ETSI TS 102 941, version 1.3.1.

use rasn::prelude::*;

use super::List;
use super::base::*;

/// Declares response codes, which display as the standard spells them.
macro_rules! codes {
    ($($name:ident { $($variant:ident $text:literal,)* })*) => {$(
        #[derive(AsnType, Decode, Encode, Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
        #[rasn(enumerated)]
        #[non_exhaustive]
        pub(crate) enum $name {
            $(#[strum(serialize = $text)] $variant,)*
        }
    )*};
}

codes! {
    EnrolmentCode {
        Ok "ok", CantParse "cantparse", BadContentType "badcontenttype",
        NotTheRecipient "imnottherecipient", UnknownAlgorithm "unknownencryptionalgorithm",
        DecryptionFailed "decryptionfailed", UnknownStation "unknownits",
        InvalidSignature "invalidsignature", InvalidEncryptionKey "invalidencryptionkey",
        BadStatus "baditsstatus", Incomplete "incompleterequest",
        DeniedPermissions "deniedpermissions", InvalidKeys "invalidkeys", Denied "deniedrequest",
    }
    AuthorizationCode {
        Ok "ok", CantParse "its-aa-cantparse", BadContentType "its-aa-badcontenttype",
        NotTheRecipient "its-aa-imnottherecipient",
        UnknownAlgorithm "its-aa-unknownencryptionalgorithm",
        DecryptionFailed "its-aa-decryptionfailed", KeysDontMatch "its-aa-keysdontmatch",
        Incomplete "its-aa-incompleterequest", InvalidEncryptionKey "its-aa-invalidencryptionkey",
        OutOfSync "its-aa-outofsyncrequest", UnknownEa "its-aa-unknownea",
        InvalidEa "its-aa-invalidea", DeniedPermissions "its-aa-deniedpermissions",
        CantReachEa "aa-ea-cantreachea", EaCantParse "ea-aa-cantparse",
        EaBadContentType "ea-aa-badcontenttype", EaNotTheRecipient "ea-aa-imnottherecipient",
        EaUnknownAlgorithm "ea-aa-unknownencryptionalgorithm",
        EaDecryptionFailed "ea-aa-decryptionfailed", InvalidAa "invalidaa",
        InvalidAaSignature "invalidaasignature", WrongEa "wrongea", UnknownStation "unknownits",
        InvalidSignature "invalidsignature", EaInvalidEncryptionKey "invalidencryptionkey",
        EaDeniedPermissions "deniedpermissions", TooMany "deniedtoomanycerts",
    }
    ValidationCode {
        Ok "ok", CantParse "cantparse", BadContentType "badcontenttype",
        NotTheRecipient "imnottherecipient", UnknownAlgorithm "unknownencryptionalgorithm",
        DecryptionFailed "decryptionfailed", InvalidAa "invalidaa",
        InvalidAaSignature "invalidaasignature", WrongEa "wrongea", UnknownStation "unknownits",
        InvalidSignature "invalidsignature", InvalidEncryptionKey "invalidencryptionkey",
        DeniedPermissions "deniedpermissions", TooMany "deniedtoomanycerts", Denied "deniedrequest",
    }
}

pub(crate) type RequestHash = FixedOctetString<16>;
/// An IA5String, which OER writes as its bytes.
pub(crate) type Url = OctetString;

asn! {
    /// EtsiTs102941Data.
    pub(crate) struct Data {
        pub(crate) version: u8,
        pub(crate) content: Message,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Message {
        EnrolmentRequest(Spdu),
        EnrolmentResponse(EnrolmentResponse),
        AuthorizationRequest(AuthorizationRequest),
        AuthorizationResponse(AuthorizationResponse),
        RevocationList(RevocationList),
        ManagerList(TrustList),
        RootList(TrustList),
        ValidationRequest(ValidationRequest),
        ValidationResponse(ValidationResponse),
    }

    pub(crate) struct PublicKeys {
        pub(crate) verification: PublicVerificationKey,
        pub(crate) encryption: Option<PublicEncryptionKey>,
    }

    /// CertificateSubjectAttributes.
    #[derive(Default)]
    #[non_exhaustive]
    pub(crate) struct Attributes {
        pub(crate) id: Option<CertificateId>,
        pub(crate) validity: Option<ValidityPeriod>,
        pub(crate) region: Option<Region>,
        pub(crate) assurance_level: Option<u8>,
        pub(crate) app_permissions: Option<List<PsidSsp>>,
        pub(crate) issue_permissions: Option<List<PermissionGroup>>,
    }

    /// InnerEcRequest.
    #[non_exhaustive]
    pub(crate) struct EnrolmentRequest {
        pub(crate) station: OctetString,
        pub(crate) certificate_format: u8,
        pub(crate) keys: PublicKeys,
        pub(crate) attributes: Attributes,
    }

    #[non_exhaustive]
    pub(crate) struct EnrolmentResponse {
        pub(crate) request_hash: RequestHash,
        pub(crate) code: EnrolmentCode,
        pub(crate) certificate: Option<Certificate>,
    }

    /// InnerAtRequest.
    #[non_exhaustive]
    pub(crate) struct AuthorizationRequest {
        pub(crate) keys: PublicKeys,
        pub(crate) hmac_key: FixedOctetString<32>,
        pub(crate) shared: SharedRequest,
        pub(crate) signature: StationSignature,
    }

    /// SharedAtRequest: what both authorities see.
    #[non_exhaustive]
    pub(crate) struct SharedRequest {
        pub(crate) enrolment_authority: Id8,
        pub(crate) key_tag: FixedOctetString<16>,
        pub(crate) certificate_format: u8,
        pub(crate) attributes: Attributes,
    }

    /// EcSignature.
    #[rasn(choice)]
    pub(crate) enum StationSignature {
        Encrypted(Spdu),
        Plain(Spdu),
    }

    #[non_exhaustive]
    pub(crate) struct AuthorizationResponse {
        pub(crate) request_hash: RequestHash,
        pub(crate) code: AuthorizationCode,
        pub(crate) certificate: Option<Certificate>,
    }

    #[non_exhaustive]
    pub(crate) struct ValidationRequest {
        pub(crate) shared: SharedRequest,
        pub(crate) signature: StationSignature,
    }

    #[non_exhaustive]
    pub(crate) struct ValidationResponse {
        pub(crate) request_hash: RequestHash,
        pub(crate) code: ValidationCode,
        pub(crate) confirmed: Option<Attributes>,
    }

    #[non_exhaustive]
    pub(crate) struct RevocationList {
        pub(crate) version: Integer,
        pub(crate) this_update: Time32,
        pub(crate) next_update: Time32,
        pub(crate) entries: List<Id8>,
    }

    /// CtlFormat.
    #[non_exhaustive]
    pub(crate) struct TrustList {
        pub(crate) version: Integer,
        pub(crate) next_update: Time32,
        pub(crate) is_full: bool,
        pub(crate) sequence: u8,
        pub(crate) commands: List<Command>,
    }

    /// Only full lists are written, and `wayseal::wire` reads the others.
    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Command {
        Add(Entry),
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Entry {
        Root(RootEntry),
        Enrolment(EnrolmentEntry),
        Authorization(AuthorizationEntry),
        Centre(CentreEntry),
        Manager(ManagerEntry),
    }

    pub(crate) struct RootEntry {
        pub(crate) certificate: Certificate,
        pub(crate) link: Option<Box<Certificate>>,
    }

    pub(crate) struct EnrolmentEntry {
        pub(crate) certificate: Certificate,
        pub(crate) for_authorities: Url,
        pub(crate) for_stations: Option<Url>,
    }

    pub(crate) struct AuthorizationEntry {
        pub(crate) certificate: Certificate,
        pub(crate) url: Url,
    }

    pub(crate) struct CentreEntry {
        pub(crate) url: Url,
        pub(crate) roots: List<Id8>,
    }

    pub(crate) struct ManagerEntry {
        pub(crate) certificate: Certificate,
        pub(crate) link: Option<Box<Certificate>>,
        pub(crate) url: Url,
    }
}
