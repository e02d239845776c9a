//! Signed messages.

use crate::asn::*;
use crate::{Credential, RForm, encode};

/// A message that is not signed yet.
#[derive(Clone)]
pub struct Outgoing<'a> {
    sender: &'a Credential,
    pub header: HeaderInfo,
    pub content: Ieee1609Dot2Content,
    pub signer: SignerIdentifier,
    pub r_form: RForm,
    pub negated: bool,
}

impl Credential {
    /// With the certificate attached and R compressed.
    pub fn message(&self, psid: u32, time64: u64) -> Outgoing<'_> {
        let header =
            HeaderInfo::builder().psid(Psid(psid.into())).generation_time(Time64(time64)).build();
        let content = unsecured(b"payload");
        let signer = SignerIdentifier::SelfSigned(());
        Outgoing {
            sender: self,
            header,
            content,
            signer,
            r_form: RForm::Compressed,
            negated: false,
        }
        .with_chain(&[self])
    }
}

fn unsecured(payload: &[u8]) -> Ieee1609Dot2Content {
    Ieee1609Dot2Content::UnsecuredData(Opaque(payload.to_vec().into()))
}

impl Outgoing<'_> {
    pub fn with_chain(self, chain: &[&Credential]) -> Self {
        let chain = chain.iter().map(|it| rasn::coer::decode(&it.bytes).unwrap()).collect();
        Self { signer: SignerIdentifier::Certificate(SequenceOfCertificate(chain)), ..self }
    }

    pub fn by_digest(self) -> Self {
        Self { signer: SignerIdentifier::Digest(HashedId8(self.sender.id().into())), ..self }
    }

    pub fn payload(self, payload: &[u8]) -> Self {
        Self { content: unsecured(payload), ..self }
    }

    pub fn r(self, r_form: RForm) -> Self {
        Self { r_form, ..self }
    }

    pub fn at(mut self, TwoDLocation { latitude, longitude }: TwoDLocation) -> Self {
        self.header.generation_location =
            Some(ThreeDLocation { latitude, longitude, elevation: Elevation(0) });
        self
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn sign(self) -> Vec<u8> {
        let sender = self.sender;
        self.sign_digest(|data| sender.key.curve.signed_digest(data, &sender.bytes))
    }

    /// Signs whatever `digest` makes of the encoded `tbsData`.
    pub fn sign_digest(self, digest: impl FnOnce(&[u8]) -> Vec<u8>) -> Vec<u8> {
        let data = Ieee1609Dot2Data { protocol_version: 3, content: self.content };
        let tbs_data = ToBeSignedData {
            payload: SignedDataPayload::builder().data(data).build().unwrap(),
            header_info: self.header,
        };
        let key = &self.sender.key;
        let signature = key.sign(&digest(&encode(&tbs_data)), self.r_form, self.negated);
        let signed =
            SignedData { hash_id: key.curve.hash_id(), tbs_data, signer: self.signer, signature };
        encode(&Ieee1609Dot2Data {
            protocol_version: 3,
            content: Ieee1609Dot2Content::SignedData(signed.into()),
        })
    }

    /// Signed, with the last bit of `s` flipped.
    pub fn sign_badly(self) -> Vec<u8> {
        let mut bytes = self.sign();
        *bytes.last_mut().unwrap() ^= 1;
        bytes
    }
}
