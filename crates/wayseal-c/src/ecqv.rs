//! ECQV implicit certificates.

use core::ffi::c_void;

use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{Backend, Curve, HAS_SMALL_STACK, PublicKey, SecretKey};
use wayseal::signature::implicit_hash;
use wayseal::wire::Certificate;
use zeroize::Zeroize;

use crate::bytes::{array, wayseal_buffer, wayseal_bytes};
use crate::keys::curve_of;
use crate::random::{Generator, wayseal_random};
use crate::status::{Result, given, guard, wayseal_status};

const BATCH: usize = if HAS_SMALL_STACK { 10 } else { 256 };

/// An issuer's answer, as the requester holds it.
#[repr(C)]
pub struct wayseal_response<'a> {
    /// The secret key of the request.
    request_secret: wayseal_bytes<'a>,
    /// From the certificate.
    reconstruction: wayseal_bytes<'a>,
    /// 32 bytes.
    certificate_hash: wayseal_bytes<'a>,
    /// The issuer's contribution to the secret key.
    contribution: wayseal_bytes<'a>,
}

impl wayseal_response<'_> {
    fn secrets(&self, curve: Curve) -> Result<[SecretKey; 2]> {
        Ok([self.request_secret.secret_key(curve)?, self.contribution.secret_key(curve)?])
    }

    fn with<'a>(
        &'a self,
        [request_secret, contribution]: &'a [SecretKey; 2],
    ) -> Result<Response<'a>> {
        let hash = CertificateHash(*self.certificate_hash.exactly()?);
        Ok(Response {
            request_secret,
            reconstruction: self.reconstruction.point()?,
            hash,
            contribution,
        })
    }
}

impl<'a> wayseal_bytes<'a> {
    pub(crate) fn certificate(self) -> Result<Certificate<'a>> {
        Certificate::parse(self.get()?).or(Err(wayseal_status::BadCertificate))
    }
}

/// The 32 bytes that tie a key to a certificate of any format, by the rule of IEEE 1609.2.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_ecqv_hash(
    hash: Option<&mut wayseal_buffer>,
    to_be_signed: wayseal_bytes,
    issuer_certificate: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        given(hash)?.put(&[&CertificateHash::ieee_1609_2(
            to_be_signed.get()?,
            issuer_certificate.get()?,
        )
        .0])
    })
}

/// The same hash, from a whole IEEE 1609.2 certificate and its issuer's.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_certificate_hash(
    hash: Option<&mut wayseal_buffer>,
    certificate: wayseal_bytes,
    issuer_certificate: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        let found = implicit_hash(&certificate.certificate()?, &issuer_certificate.certificate()?);
        given(hash)?.put(&[&found.ok_or(wayseal_status::UnsupportedCurve)?.0])
    })
}

/// The public key of an explicit IEEE 1609.2 certificate, or the reconstruction value of an
/// implicit one. Nothing is verified.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_certificate_point(
    point: Option<&mut wayseal_buffer>,
    certificate: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        given(point)?.put_point(
            certificate.certificate()?.key().point().whole().ok_or(wayseal_status::BadKey)?,
        )
    })
}

/// Answers a request. `certify` makes the certificate that holds the reconstruction value, and
/// writes the 32 bytes of its hash; its last call counts. **A generator that repeats reveals the
/// issuer's key.**
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_ecqv_issue(
    random: Option<&wayseal_random>,
    contribution: Option<&mut wayseal_buffer>,
    curve: i32,
    issuer_secret: wayseal_bytes,
    request: wayseal_bytes,
    certify: Option<
        unsafe extern "C" fn(context: *mut c_void, hash: *mut u8, reconstruction: wayseal_bytes),
    >,
    context: *mut c_void,
) -> wayseal_status {
    guard(|| {
        let curve = curve_of(curve)?;
        let certify = given(certify)?;
        let contribution = given(contribution)?;
        contribution.claim(curve.field_len())?;
        let hash_of = |value: &PublicKey| {
            let mut hash = [0; 32];
            // SAFETY: the function gets its own context, and the room that the header names.
            unsafe {
                certify(context, hash.as_mut_ptr(), wayseal_bytes::new(value.to_sec1().as_ref()))
            };
            CertificateHash(hash)
        };
        let issuer = issuer_secret.secret_key(curve)?;
        let request = request.public_key(curve)?;
        let issued = ecqv::issue(&issuer, &request, &mut Generator::new(random)?.0, hash_of);
        contribution.put(&[issued.ok_or(wayseal_status::BadArgument)?.contribution.expose_bytes()])
    })
}

/// The public key of an implicit certificate. Any point yields one: the certificate is genuine
/// only once a signature under that key verifies.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_ecqv_extract(
    public_key: Option<&mut wayseal_buffer>,
    curve: i32,
    issuer_key: wayseal_bytes,
    reconstruction: wayseal_bytes,
    certificate_hash: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        let issuer = issuer_key.public_key(curve_of(curve)?)?;
        let hash = CertificateHash(*certificate_hash.exactly()?);
        let key = ecqv::extract_vartime(&issuer, reconstruction.point()?, hash);
        given(public_key)?.put_point(key.ok_or(wayseal_status::BadKey)?.point())
    })
}

/// The requester's secret key, if it is the one that others will extract from the certificate.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_ecqv_validate(
    secret_key: Option<&mut wayseal_buffer>,
    curve: i32,
    issuer_key: wayseal_bytes,
    response: Option<&wayseal_response>,
) -> wayseal_status {
    guard(|| {
        let curve = curve_of(curve)?;
        let response = given(response)?;
        let key = ecqv::validate(
            &issuer_key.public_key(curve)?,
            &response.with(&response.secrets(curve)?)?,
        );
        given(secret_key)?.put(&[key.ok_or(wayseal_status::BadResponse)?.expose_bytes()])
    })
}

/// Validates `count` responses together, and writes their secret keys one after another. If one
/// is bad, no key is left in the buffer, and `wayseal_ecqv_validate` tells which it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_ecqv_validate_batch(
    random: Option<&wayseal_random>,
    secret_keys: Option<&mut wayseal_buffer>,
    curve: i32,
    issuer_key: wayseal_bytes,
    responses: *const wayseal_response,
    count: usize,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        let responses = unsafe { array(responses, count) }?;
        let issuer = issuer_key.public_key(curve_of(curve)?)?;
        let mut rng = Generator::new(random)?;
        let len = issuer.curve().field_len();
        let keys = given(secret_keys)?.claim(count.saturating_mul(len))?;
        let mut batches = responses.chunks(BATCH).zip(keys.chunks_mut(BATCH * len));
        let result = batches
            .try_for_each(|(responses, keys)| validate_some(&issuer, responses, &mut rng, keys));
        result.inspect_err(|_| keys.zeroize())
    })
}

fn validate_some(
    issuer: &PublicKey,
    given: &[wayseal_response],
    rng: &mut Generator,
    keys: &mut [u8],
) -> Result {
    let secrets = given.iter().map(|response| response.secrets(issuer.curve()));
    let secrets = secrets.collect::<Result<heapless::Vec<_, BATCH>>>()?;
    let responses = given.iter().zip(&secrets).map(|(response, secrets)| response.with(secrets));
    let responses = responses.collect::<Result<heapless::Vec<_, BATCH>>>()?;
    let mut slots = keys.chunks_mut(issuer.curve().field_len());
    let keep = |key: SecretKey| {
        slots.next().into_iter().for_each(|slot| slot.copy_from_slice(key.expose_bytes()))
    };
    ecqv::validate_batch(Backend::detect(), issuer, &responses, &mut rng.0, keep)
        .or(Err(wayseal_status::BadResponse))
}
