//! The types of IEEE 1609.2.1 that pass between a unit and its authorities.

use rasn::prelude::*;
use zeroize::Zeroize;

use super::List;
use super::base::*;

/// The version of an ScmsPdu, and of the structures in it.
pub(crate) const VERSION: u8 = 2;

/// The alternatives of ScmsPdu that concern a unit.
#[derive(AsnType, Decode, Encode, Clone)]
#[rasn(choice)]
#[non_exhaustive]
pub(crate) enum Interface {
    #[rasn(tag(0))]
    Issuer(IssuerMessage),
    #[rasn(tag(4))]
    Management(ManagementMessage),
    #[rasn(tag(5))]
    Enrolment(EnrolmentMessage),
    #[rasn(tag(7))]
    Registration(RegistrationMessage),
}

impl Drop for Expansion {
    fn drop(&mut self) {
        let Self::Aes128(key) = self;
        key.zeroize();
    }
}

asn! {
    pub(crate) struct Pdu {
        pub(crate) version: u8,
        pub(crate) content: Interface,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum IssuerMessage {
        Response(CertificateResponse),
    }

    /// AcaEeCertResponse.
    #[non_exhaustive]
    pub(crate) struct CertificateResponse {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) certificate: Certificate,
        pub(crate) contribution: Option<FixedOctetString<32>>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum EnrolmentMessage {
        Request(EnrolmentRequest),
        Response(EnrolmentResponse),
    }

    /// EeEcaCertRequest.
    #[non_exhaustive]
    pub(crate) struct EnrolmentRequest {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) kind: CertificateType,
        pub(crate) certificate: ToBeSignedCertificate,
        /// An IA5String, which OER writes as its bytes.
        pub(crate) canonical_id: Option<OctetString>,
    }

    /// EcaEeCertResponse.
    #[non_exhaustive]
    pub(crate) struct EnrolmentResponse {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) request_hash: Id8,
        pub(crate) chain: List<Certificate>,
        pub(crate) certificate: Certificate,
        pub(crate) contribution: Option<FixedOctetString<32>>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum RegistrationMessage {
        Request(Box<CertificateRequest>),
        Acknowledgement(Acknowledgement),
        Information(Information),
        Download(DownloadRequest),
    }

    /// EeRaCertRequest.
    #[non_exhaustive]
    pub(crate) struct CertificateRequest {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) kind: CertificateType,
        pub(crate) certificate: ToBeSignedCertificate,
        pub(crate) parameters: Option<Parameters>,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Parameters {
        Original(Butterfly),
        Unified(Expansion),
        CompactUnified(Expansion),
        ResponseKey(PublicEncryptionKey),
    }

    pub(crate) struct Butterfly {
        pub(crate) signing_expansion: Expansion,
        pub(crate) encryption_key: PublicEncryptionKey,
        pub(crate) encryption_expansion: Expansion,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum Expansion {
        Aes128(FixedOctetString<16>),
    }

    /// RaEeCertAck.
    #[non_exhaustive]
    pub(crate) struct Acknowledgement {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) request_hash: Id8,
        pub(crate) first_week: Option<u16>,
        pub(crate) next_download: Time32,
    }

    /// RaEeCertInfo.
    #[non_exhaustive]
    pub(crate) struct Information {
        pub(crate) version: u8,
        pub(crate) generation_time: Time32,
        pub(crate) week: u16,
        pub(crate) request_hash: Id8,
        pub(crate) next_download: Time32,
        pub(crate) activation_tree: Option<Id8>,
    }

    #[non_exhaustive]
    pub(crate) struct DownloadRequest {
        pub(crate) generation_time: Time32,
        pub(crate) file_name: Utf8String,
    }

    /// What follows the request in a SignedCertificateRequest.
    pub(crate) struct RequestSignature {
        pub(crate) signer: Signer,
        pub(crate) signature: Signature,
    }

    #[rasn(choice)]
    #[non_exhaustive]
    pub(crate) enum ManagementMessage {
        CompositeCrl(CompositeCrl),
        Chain(Chain),
        TrustList(MultiSignedList),
        ListSignature(ListSignature),
        Status(Status),
    }

    #[non_exhaustive]
    pub(crate) struct CompositeCrl {
        pub(crate) lists: List<Spdu>,
        pub(crate) trust_list: Spdu,
    }

    #[non_exhaustive]
    pub(crate) struct Chain {
        pub(crate) trust_list: Spdu,
        pub(crate) certificates: List<Certificate>,
    }

    /// MultiSignedCtl. OER writes its two open types as octet strings.
    pub(crate) struct MultiSignedList {
        pub(crate) kind: u8,
        pub(crate) list: OctetString,
        pub(crate) certificates: OctetString,
        pub(crate) signatures: List<Spdu>,
    }

    /// FullIeeeTbsCtl.
    #[non_exhaustive]
    pub(crate) struct TrustList {
        pub(crate) kind: u8,
        pub(crate) series: Id8,
        pub(crate) sequence: u16,
        pub(crate) effective: Time32,
        pub(crate) electors: List<FixedOctetString<48>>,
        pub(crate) removed_electors: List<FixedOctetString<48>>,
        pub(crate) roots: List<FixedOctetString<32>>,
        pub(crate) removed_roots: List<FixedOctetString<32>>,
        #[rasn(extension_addition)]
        pub(crate) quorum: Option<Integer>,
    }

    /// ToBeSignedCtlSignature.
    pub(crate) struct ListSignature {
        pub(crate) series: Id8,
        pub(crate) kind: u8,
        pub(crate) sequence: u16,
        pub(crate) hash: FixedOctetString<48>,
    }

    /// CertificateManagementInfoStatus.
    #[non_exhaustive]
    pub(crate) struct Status {
        pub(crate) revocation_lists: List<RevocationStatus>,
        pub(crate) trust_lists: List<TrustStatus>,
        pub(crate) chain_file: Time32,
        pub(crate) misbehaviour_authorities: List<MisbehaviourStatus>,
        pub(crate) registration_authority: Option<Time32>,
    }

    #[non_exhaustive]
    pub(crate) struct RevocationStatus {
        pub(crate) craca: Id8,
        pub(crate) series: u16,
        pub(crate) issued: Time32,
    }

    #[non_exhaustive]
    pub(crate) struct TrustStatus {
        pub(crate) series: Id8,
        pub(crate) sequence: u16,
        pub(crate) updated: Time32,
    }

    #[non_exhaustive]
    pub(crate) struct MisbehaviourStatus {
        pub(crate) psids: List<Psid>,
        pub(crate) updated: Time32,
    }
}
