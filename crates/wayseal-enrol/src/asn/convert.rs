//! Between the ASN.1 types and those of the other crates. Whatever comes in is checked.

use std::time::Duration;

use rasn::prelude::*;
use rasn_its::ieee1609dot2::base_types as its;
use wayseal::Time;
use wayseal::ec::{self, Curve, EncodedPoint, NoncePoint, OwnedSignature, PublicKey};
use wayseal::issue::Area;
use wayseal::wire::{Ssp, Validity};
use wayseal_pki::Permit;

use super::base::*;
use super::{List, decode, encode};
use crate::{Error, Refusal, Result};

const OTHER_CURVE: Error = Error::Invalid("a key is on a curve that cannot be used there");
/// More would not fit into a certificate that a small receiver keeps.
const MAX_PERMITS: usize = 64;
const MAX_SSP_LEN: usize = 64;
const MAX_REGION_LEN: usize = 2048;

pub(crate) fn fixed<const N: usize>(bytes: &[u8]) -> FixedOctetString<N> {
    bytes.last_chunk().copied().unwrap_or([0; N]).into()
}

pub(crate) fn time32(time: Time) -> Result<Time32> {
    time.to_time32().ok_or(Error::Invalid("a time must lie between 2004 and 2140"))
}

/// The two sizes of point have the same alternatives.
macro_rules! points {
    ($kind:ident, $write:ident, $read:ident, $x_of:ident) => {
        fn $write(point: EncodedPoint) -> $kind {
            let form = if point.y_is_odd() { $kind::CompressedY1 } else { $kind::CompressedY0 };
            form(fixed(point.x()))
        }

        fn $read(point: &$kind) -> Option<EncodedPoint<'_>> {
            match point {
                $kind::CompressedY0(x) => {
                    Some(EncodedPoint::Compressed { x: &x[..], y_is_odd: false })
                }
                $kind::CompressedY1(x) => {
                    Some(EncodedPoint::Compressed { x: &x[..], y_is_odd: true })
                }
                $kind::Uncompressed(it) => {
                    Some(EncodedPoint::Uncompressed { x: &it.x[..], y: &it.y[..] })
                }
                _ => None,
            }
        }

        fn $x_of(point: &$kind) -> Option<&[u8]> {
            if let $kind::XOnly(x) = point {
                Some(&x[..])
            } else {
                $read(point).map(EncodedPoint::x)
            }
        }
    };
}

points!(EccP256CurvePoint, write_256, read_256, x_of_256);
points!(EccP384CurvePoint, write_384, read_384, x_of_384);

fn key_on(curve: Curve, point: Option<EncodedPoint>) -> Result<PublicKey> {
    Ok(point.and_then(|point| PublicKey::decode_vartime(curve, point)).ok_or(Refusal::BadKey)?)
}

pub(crate) fn write_key(key: &PublicKey) -> Result<PublicVerificationKey> {
    Ok(match key.curve() {
        Curve::NistP256 => PublicVerificationKey::EcdsaNistP256(write_256(key.point())),
        Curve::BrainpoolP256r1 => {
            PublicVerificationKey::EcdsaBrainpoolP256r1(write_256(key.point()))
        }
        Curve::BrainpoolP384r1 => {
            PublicVerificationKey::EcdsaBrainpoolP384r1(write_384(key.point()))
        }
        Curve::NistP384 => PublicVerificationKey::EcdsaNistP384(write_384(key.point())),
        _ => return Err(OTHER_CURVE),
    })
}

pub(crate) fn read_key(key: &PublicVerificationKey) -> Result<PublicKey> {
    match key {
        PublicVerificationKey::EcdsaNistP256(it) => key_on(Curve::NistP256, read_256(it)),
        PublicVerificationKey::EcdsaBrainpoolP256r1(it) => {
            key_on(Curve::BrainpoolP256r1, read_256(it))
        }
        PublicVerificationKey::EcdsaBrainpoolP384r1(it) => {
            key_on(Curve::BrainpoolP384r1, read_384(it))
        }
        PublicVerificationKey::EcdsaNistP384(it) => key_on(Curve::NistP384, read_384(it)),
        _ => Err(Refusal::BadKey.into()),
    }
}

/// The key that a certificate is requested for.
pub(crate) fn requested_key(certificate: &ToBeSignedCertificate) -> Result<PublicKey> {
    let VerificationKeyIndicator::VerificationKey(key) = &certificate.key else {
        return Err(Refusal::BadKey.into());
    };
    read_key(key)
}

pub(crate) fn write_encryption_key(key: &PublicKey) -> Result<PublicEncryptionKey> {
    let form = match key.curve() {
        Curve::NistP256 => BasePublicEncryptionKey::EciesNistP256,
        Curve::BrainpoolP256r1 => BasePublicEncryptionKey::EciesBrainpoolP256r1,
        _ => return Err(OTHER_CURVE),
    };
    let public_key = form(write_256(key.point()));
    Ok(PublicEncryptionKey { supported_symm_alg: its::SymmAlgorithm::Aes128Ccm, public_key })
}

pub(crate) fn read_encryption_key(key: &PublicEncryptionKey) -> Result<PublicKey> {
    match &key.public_key {
        _ if key.supported_symm_alg != its::SymmAlgorithm::Aes128Ccm => Err(Refusal::BadKey.into()),
        BasePublicEncryptionKey::EciesNistP256(it) => key_on(Curve::NistP256, read_256(it)),
        BasePublicEncryptionKey::EciesBrainpoolP256r1(it) => {
            key_on(Curve::BrainpoolP256r1, read_256(it))
        }
        _ => Err(Refusal::BadKey.into()),
    }
}

pub(crate) fn write_signature(signature: &OwnedSignature) -> Result<Signature> {
    let ec::Signature { r, s } = signature.x_only();
    let short = || its::EcdsaP256Signature {
        r_sig: EccP256CurvePoint::XOnly(fixed(r.x())),
        s_sig: fixed(s),
    };
    let long = || its::EcdsaP384Signature {
        r_sig: EccP384CurvePoint::XOnly(fixed(r.x())),
        s_sig: fixed(s),
    };
    Ok(match signature.curve() {
        Curve::NistP256 => Signature::EcdsaNistP256(short()),
        Curve::BrainpoolP256r1 => Signature::EcdsaBrainpoolP256r1(short()),
        Curve::BrainpoolP384r1 => Signature::EcdsaBrainpoolP384r1(long()),
        Curve::NistP384 => Signature::EcdsaNistP384(long()),
        _ => return Err(OTHER_CURVE),
    })
}

pub(crate) fn read_signature(signature: &Signature) -> Result<(Curve, ec::Signature<'_>)> {
    let (curve, r, s) = match signature {
        Signature::EcdsaNistP256(it) => (Curve::NistP256, x_of_256(&it.r_sig), &it.s_sig[..]),
        Signature::EcdsaBrainpoolP256r1(it) => {
            (Curve::BrainpoolP256r1, x_of_256(&it.r_sig), &it.s_sig[..])
        }
        Signature::EcdsaBrainpoolP384r1(it) => {
            (Curve::BrainpoolP384r1, x_of_384(&it.r_sig), &it.s_sig[..])
        }
        Signature::EcdsaNistP384(it) => (Curve::NistP384, x_of_384(&it.r_sig), &it.s_sig[..]),
        _ => return Err(Refusal::BadSignature.into()),
    };
    Ok((curve, ec::Signature { r: NoncePoint::XOnly(r.ok_or(Refusal::BadSignature)?), s }))
}

pub(crate) fn write_hash_of(curve: Curve) -> HashAlgorithm {
    if curve.field_len() > 32 { HashAlgorithm::Sha384 } else { HashAlgorithm::Sha256 }
}

pub(crate) fn write_permits(permits: &[Permit]) -> List<PsidSsp> {
    let ssp = |ssp| match ssp {
        Ssp::Bitmap(bits) => ServiceSpecificPermissions::BitmapSsp(its::BitmapSsp(bits.into())),
        other => ServiceSpecificPermissions::Opaque(other.bytes().into()),
    };
    permits
        .iter()
        .map(|it| PsidSsp { psid: Psid(it.psid.into()), ssp: it.as_wire().ssp.map(ssp) })
        .collect()
}

pub(crate) fn read_permits(permissions: Option<&List<PsidSsp>>) -> Result<Vec<Permit>> {
    let all = permissions.filter(|it| !it.0.is_empty()).ok_or(Refusal::Incomplete)?;
    let permit = |it: &PsidSsp| {
        let psid = u32::try_from(&it.psid.0).ok().filter(|_| all.0.len() <= MAX_PERMITS)?;
        match &it.ssp {
            None => Some(Permit::new(psid)),
            Some(ServiceSpecificPermissions::BitmapSsp(bits)) if bits.0.len() < 32 => {
                Some(Permit::bitmap(psid, &bits.0))
            }
            Some(ServiceSpecificPermissions::Opaque(ssp)) if ssp.len() <= MAX_SSP_LEN => {
                Some(Permit::opaque(psid, ssp))
            }
            Some(_) => None,
        }
    };
    Ok(all.0.iter().map(permit).collect::<Option<_>>().ok_or(Refusal::Permissions)?)
}

pub(crate) fn write_region(area: Option<&Area>) -> Result<Option<Region>> {
    area.map(|it| decode(it.as_bytes())).transpose()
}

pub(crate) fn read_region(region: Option<&Region>) -> Result<Option<Area>> {
    let area = |region| {
        let bytes = encode(region).ok().filter(|it| it.len() <= MAX_REGION_LEN);
        Ok(bytes.and_then(Area::from_bytes).ok_or(Refusal::Region)?)
    };
    region.map(area).transpose()
}

pub(crate) fn write_validity(validity: Validity) -> Result<ValidityPeriod> {
    use its::Duration::*;
    let seconds = validity.end.since(validity.start).as_secs();
    let count =
        |unit: u64| u16::try_from(seconds / unit).ok().filter(|_| seconds.is_multiple_of(unit));
    let duration = count(3600).map(Hours).or(count(60).map(Minutes)).or(count(1).map(Seconds));
    let duration =
        duration.ok_or(Error::Invalid("a lifetime is up to 65535 hours, minutes or seconds"))?;
    Ok(ValidityPeriod { start: its::Time32(time32(validity.start)?), duration })
}

pub(crate) fn read_validity(period: &ValidityPeriod) -> Validity {
    use its::Duration::*;
    let (count, unit) = match period.duration {
        Microseconds(count) => (count, Duration::from_micros(1)),
        Milliseconds(count) => (count, Duration::from_millis(1)),
        Seconds(count) => (count, Duration::from_secs(1)),
        Minutes(count) => (count, Duration::from_secs(60)),
        Hours(count) => (count, Duration::from_secs(3600)),
        SixtyHours(count) => (count, Duration::from_secs(60 * 3600)),
        Years(count) => (count, Duration::from_secs(31_556_952)),
    };
    let start = Time::from_time32(period.start.0);
    Validity { start, end: start + unit * count.into() }
}
