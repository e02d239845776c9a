//! Validating many issued certificates at once. With random weights z and private keys α:
//!
//! ```text
//! (Σ z·α/h)·G = (Σ z/h)·U + Σ z·V
//! ```
//!
//! The left scalar would reveal the keys, so that side runs in constant time, apart from the right.
//! Without weights, two wrong responses can be made to cancel, and swapped ones go unnoticed.

use rand_core::CryptoRng;
use zeroize::Zeroizing;

use super::{Response, validate};
use crate::curves::P256Prime;
use crate::declassify;
use crate::field::limbs;
use crate::mul::multi::{SMALL_STACK_TERMS, Weight};
use crate::mul::sum;
use crate::mul::window::Windowed;
use crate::point::{Jacobian, total_vartime};
use crate::secret::group::{Group, SecretScalar, multiply_add_plain};
use crate::verify::p256::{self, ORDER, Scalar};
use crate::{Backend, Curve, PublicKey, SecretKey};

/// Responses that share one chain of doublings.
const CHUNK: usize = if crate::HAS_SMALL_STACK { SMALL_STACK_TERMS - 1 } else { 512 };

/// A batch of responses holds a bad one, so none is to be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("response {first_bad} does not give the key of its certificate")]
#[non_exhaustive]
pub struct Refused {
    /// The index of the first bad response. [`validate`] names any others.
    pub first_bad: usize,
}

/// Validates all responses, and only then hands `keep` their private keys in order.
///
/// On P-256 that is one equation, which bad responses pass with a probability of about 2^-128,
/// provided that **the issuer cannot predict `rng`**: it gives each response's weight. On other
/// curves each response is validated alone. Only the outcome depends on the secrets.
pub fn validate_batch(
    backend: Backend,
    issuer: &PublicKey,
    responses: &[Response],
    rng: &mut impl CryptoRng,
    keep: impl FnMut(SecretKey),
) -> Result<(), Refused> {
    let curve = issuer.curve();
    if (curve != Curve::NistP256 || equation_holds(backend, issuer, responses, rng) != Some(true))
        && let Some(first_bad) =
            responses.iter().position(|response| validate(issuer, response).is_none())
    {
        return Err(Refused { first_bad });
    }
    responses.iter().filter_map(|response| response.key(curve)).for_each(keep);
    Ok(())
}

/// `None` if the equation could not be formed.
#[inline(never)]
fn equation_holds(
    backend: Backend,
    issuer: &PublicKey,
    responses: &[Response],
    rng: &mut dyn CryptoRng,
) -> Option<bool> {
    let mut generator_scalar = Zeroizing::new([0; 4]);
    let mut issuer_scalar = Scalar::ZERO;
    let mut right = None;
    let issuer = p256::entry_of(issuer);
    let chunks = responses.len().div_ceil(CHUNK);
    for number in 0..chunks {
        let chunk =
            &responses[responses.len() * number / chunks..responses.len() * (number + 1) / chunks];
        let encoded: heapless::Vec<_, CHUNK> =
            chunk.iter().map(|response| response.reconstruction).collect();
        let mut weighted = heapless::Vec::<_, CHUNK>::new();
        p256::decode_all_vartime(backend, &encoded, &mut |_, point| {
            weighted.extend([(point, Weight::random(rng))])
        });
        let hash_of = |it: &Response| Scalar::from_integer(&limbs::from_be_bytes(&it.hash.0));
        let mut inverses: heapless::Vec<_, CHUNK> = chunk.iter().map(hash_of).collect();
        if weighted.len() < chunk.len() || inverses.iter().any(|hash| hash.is_zero()) {
            return None;
        }
        let hashes = inverses.clone();
        Scalar::invert_all_vartime(&mut inverses);

        for (((response, (_, weight)), &inverse), hash) in
            chunk.iter().zip(&weighted).zip(&inverses).zip(hashes)
        {
            let factor = weight.to_scalar() * inverse;
            let key = multiply_add_plain(
                hash.for_secrets(),
                response.request_secret,
                response.contribution,
            );
            if !response.is_on(Curve::NistP256) || declassify(limbs::is_zero(&key)) {
                return None;
            }
            *generator_scalar = SecretScalar::add_integers(
                &generator_scalar,
                &factor.for_secrets().times_integer(&key),
            );
            issuer_scalar = issuer_scalar + factor;
        }
        // One at a time, the issuer's term can share the last chunk's doublings. In lanes it cannot.
        let shared = (number + 1 == chunks && backend == Backend::PORTABLE)
            .then(|| (issuer, issuer_scalar.to_integer()));
        let parts = backend.multi_sum_vartime(shared.as_slice(), &weighted).ok()?;
        right = total_vartime(parts.into_iter().chain(right.as_ref().map(Jacobian::from_affine)));
    }
    if backend != Backend::PORTABLE {
        let term = Windowed::new_vartime(
            &issuer.coordinates(),
            [issuer_scalar.to_integer()].into_iter(),
            ORDER,
        );
        let parts = [sum::interleaved_vartime(&[term], &[])];
        right = total_vartime(parts.into_iter().chain(right.as_ref().map(Jacobian::from_affine)));
    }
    let left = P256Prime::times_generator(
        Curve::NistP256,
        &Zeroizing::new(SecretScalar::from_integer(&generator_scalar)),
        None,
    )?;
    Some(declassify(left.equals(&p256::public_key(right?))))
}
