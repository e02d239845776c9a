//! ECDSA on digests.

use wayseal::ec::{
    Backend, Check, Curve, HAS_SMALL_STACK, Key, NoncePoint, Outcome, PublicKey, Signature,
};

use crate::bytes::{array, outputs, wayseal_buffer, wayseal_bytes};
use crate::keys::curve_of;
use crate::random::{Generator, wayseal_random};
use crate::status::{Result, given, guard, wayseal_status};

const BATCH: usize = if HAS_SMALL_STACK { 4 } else { 256 };

/// One signature to verify.
#[repr(C)]
pub struct wayseal_check<'a> {
    /// The signer's public key, or the reconstruction value of its implicit certificate.
    key: wayseal_bytes<'a>,
    /// Empty, or the 32 bytes of `wayseal_ecqv_hash` for an implicit certificate.
    certificate_hash: wayseal_bytes<'a>,
    digest: wayseal_bytes<'a>,
    /// `r` and `s`, or the compressed point R and `s`. Only the second form gains from a batch.
    signature: wayseal_bytes<'a>,
}

impl<'a> wayseal_check<'a> {
    fn read(&self, curve: Curve, issuer: Option<&'a PublicKey>) -> Result<Check<'a>> {
        let key = if self.certificate_hash.get()?.is_empty() {
            Key::Encoded(curve, self.key.point()?)
        } else {
            let reconstruction = self.key.point()?;
            let hash = *self.certificate_hash.exactly()?;
            Key::Implicit {
                reconstruction,
                hash,
                issuer: issuer.ok_or(wayseal_status::BadKey)?,
                issuer_table: None,
            }
        };
        let bytes = self.signature.get()?;
        let (r, s) = bytes.split_at(bytes.len().saturating_sub(curve.field_len()));
        let r = match r.split_first() {
            Some((tag @ (2 | 3), x)) if x.len() == s.len() => {
                NoncePoint::Whole { x, y_is_odd: *tag == 3 }
            }
            _ if r.len() == s.len() => NoncePoint::XOnly(r),
            _ => return Err(wayseal_status::BadSignature),
        };
        Ok(Check::new(key, self.digest.get()?, Signature { r, s }))
    }
}

fn result_of(check: &Check) -> Result {
    match check.outcome() {
        Some(Outcome::Valid) => Ok(()),
        Some(Outcome::InvalidKey) => Err(wayseal_status::BadKey),
        _ => Err(wayseal_status::BadSignature),
    }
}

fn issuer_of(curve: Curve, key: wayseal_bytes) -> Result<Option<PublicKey>> {
    (!key.get()?.is_empty()).then(|| key.public_key(curve)).transpose()
}

/// Signs a digest. The signature is the compressed point R, then `s`: 65 bytes on a 256-bit curve.
/// Without its first byte it is plain `r` and `s`, except with a probability near 2^-128.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_ecdsa_sign(
    random: Option<&wayseal_random>,
    signature: Option<&mut wayseal_buffer>,
    curve: i32,
    secret_key: wayseal_bytes,
    digest: wayseal_bytes,
) -> wayseal_status {
    guard(|| {
        let signed = secret_key
            .secret_key(curve_of(curve)?)?
            .sign(digest.get()?, &mut Generator::new(random)?.0);
        let Signature { r, s } = signed.whole();
        let y_is_odd = matches!(r, NoncePoint::Whole { y_is_odd: true, .. });
        given(signature)?.put(&[&[2 + u8::from(y_is_odd)], r.x(), s])
    })
}

/// Succeeds only if the signature verifies. `issuer_key` is empty unless the key is implicit.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_ecdsa_verify(
    curve: i32,
    issuer_key: wayseal_bytes,
    check: Option<&wayseal_check>,
) -> wayseal_status {
    guard(|| {
        let curve = curve_of(curve)?;
        let issuer = issuer_of(curve, issuer_key)?;
        let mut checks = [given(check)?.read(curve, issuer.as_ref())?];
        Backend::PORTABLE.verify_each_vartime(&mut checks);
        result_of(&checks[0])
    })
}

/// Sets each of `count` results as `wayseal_ecdsa_verify` would, faster. It succeeds only if all
/// signatures verify. After any error but `WAYSEAL_STATUS_BAD_SIGNATURE`, no result is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wayseal_ecdsa_verify_batch(
    random: Option<&wayseal_random>,
    results: *mut wayseal_status,
    curve: i32,
    issuer_key: wayseal_bytes,
    checks: *const wayseal_check,
    count: usize,
) -> wayseal_status {
    guard(|| {
        // SAFETY: the header's promise.
        let (results, checks) = unsafe { (outputs(results, count)?, array(checks, count)?) };
        let curve = curve_of(curve)?;
        let mut rng = Generator::new(random)?;
        let issuer = issuer_of(curve, issuer_key)?;
        let mut all = Ok(());
        for (results, checks) in results.chunks_mut(BATCH).zip(checks.chunks(BATCH)) {
            let read = checks.iter().map(|check| check.read(curve, issuer.as_ref()));
            let mut batch: heapless::Vec<_, BATCH> = read.clone().flatten().collect();
            Backend::detect().verify_batch_vartime(&mut batch, &mut rng.0);
            let mut outcomes = batch.iter().map(result_of);
            for (out, check) in results.iter_mut().zip(read) {
                let result =
                    check.and_then(|_| outcomes.next().unwrap_or(Err(wayseal_status::Internal)));
                all = all.and(result.or(Err(wayseal_status::BadSignature)));
                out.write(result.err().unwrap_or(wayseal_status::Ok));
            }
        }
        all
    })
}
