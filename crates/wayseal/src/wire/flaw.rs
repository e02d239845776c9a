//! What is wrong with an encoding. A program that never displays one is spared the texts.

/// The detail of a [`DecodeFault`](super::DecodeFault).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    #[error("an unknown kind of issuer")]
    UnknownIssuerKind,
    #[error("an unknown unit of duration")]
    UnknownDurationUnit,
    #[error("a name that is not up to 255 characters of UTF-8")]
    BadName,
    #[error("a binary id of a wrong size")]
    BinaryIdSize,
    #[error("an unknown kind of certificate id")]
    UnknownIdKind,
    #[error("a certificate version other than 3")]
    CertificateVersion,
    #[error("an unknown certificate type")]
    UnknownCertificateType,
    #[error("a certificate without permissions")]
    NoPermissions,
    #[error("a certificate of more than 8192 bytes")]
    CertificateTooLong,
    #[error("a next list that is due no later than this one")]
    NextListNotLater,
    #[error("a CRL version other than 1")]
    CrlVersion,
    #[error("bytes follow the end")]
    BytesAfterEnd,
    #[error("an unknown kind of CRL")]
    UnknownCrlKind,
    #[error("revocation by a single linkage seed")]
    SingleSeed,
    #[error("an unknown kind of recipient")]
    UnknownRecipientKind,
    #[error("another kind of TS 102 941 content")]
    OtherEtsiContent,
    #[error("a TS 102 941 version other than 1")]
    EtsiVersion,
    #[error("an unknown kind of trust list entry")]
    UnknownListEntry,
    #[error("an unknown kind of trust list deletion")]
    UnknownListDeletion,
    #[error("an unknown trust list command")]
    UnknownListCommand,
    #[error("a boolean that is not canonical")]
    BadBoolean,
    #[error("an entry that this kind of trust list may not have")]
    ForbiddenListEntry,
    #[error("an unknown form of point")]
    UnknownPointForm,
    #[error("an unknown signature algorithm")]
    UnknownSignatureAlgorithm,
    #[error("a signature without r")]
    NoR,
    #[error("an unknown kind of verification key")]
    UnknownVerificationKey,
    #[error("an enumerated value out of range")]
    EnumerationRange,
    #[error("an unknown hash algorithm")]
    UnknownHash,
    #[error("a PSID of more than 32 bits")]
    PsidTooLarge,
    #[error("a bitmap SSP of more than 31 bytes")]
    SspTooLong,
    #[error("an unknown kind of SSP")]
    UnknownSspKind,
    #[error("a bitmap SSP range of a wrong size")]
    SspRangeSize,
    #[error("an unknown kind of SSP range")]
    UnknownSspRangeKind,
    #[error("an unknown kind of subject permissions")]
    UnknownPermissionsKind,
    #[error("a length not in its shortest form")]
    LengthNotShortest,
    #[error("an integer not in its shortest form")]
    IntegerNotShortest,
    #[error("an unused preamble bit is set")]
    UnusedPreambleBit,
    #[error("a choice tag of the wrong class")]
    TagClass,
    #[error("an extension longer than its length")]
    ExtensionTooLong,
    #[error("an extension shorter than its length")]
    ExtensionTooShort,
    #[error("a bad extension bitmap")]
    BadExtensionBitmap,
    #[error("an integer of more than 64 bits")]
    IntegerTooLarge,
    #[error("a latitude or longitude out of range")]
    PositionRange,
    #[error("an unknown kind of identified region")]
    UnknownIdentifiedRegion,
    #[error("a polygon of fewer than three corners")]
    TooFewCorners,
    #[error("an unknown kind of region")]
    UnknownRegionKind,
    #[error("a protocol version other than 3")]
    ProtocolVersion,
    #[error("signed data nested more than 4 deep")]
    NestedTooDeep,
    #[error("an unknown kind of content")]
    UnknownContentKind,
    #[error("a hashId that does not match the signature's curve")]
    HashOfOtherCurve,
    #[error("an unknown hash of external data")]
    UnknownExternalHash,
    #[error("signed data without a payload")]
    NoPayload,
    #[error("an unknown kind of encryption key")]
    UnknownEncryptionKey,
    #[error("a chain of more than 8 certificates")]
    ChainTooLong,
    #[error("a signer with no certificate")]
    NoCertificate,
    #[error("an unknown kind of signer")]
    UnknownSignerKind,
}
