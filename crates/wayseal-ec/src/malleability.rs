//! The second form that every ECDSA signature has.

use crate::curves::P256Order;
use crate::field::{Modulus, limbs};
use crate::foreign::with_foreign_curve;
use crate::key::MAX_FIELD_LEN;
use crate::{Curve, Signature};

impl Signature<'_> {
    /// `n − s`, with which the signature verifies too. Anyone can compute it, so a signature
    /// identifies nothing. `None` if `s` is out of range, or the build leaves the curve out.
    pub fn negated_s_vartime<'b>(
        &self,
        curve: Curve,
        room: &'b mut [u8; MAX_FIELD_LEN],
    ) -> Option<&'b [u8]> {
        let negated = &mut room[..curve.field_len()];
        with_foreign_curve!(
            curve,
            C => crate::foreign::negate_vartime::<C>(self.s, negated),
            else negate_on_p256_vartime(self.s, negated),
            absent None
        )?;
        Some(negated)
    }
}

fn negate_on_p256_vartime(scalar: &[u8], negated: &mut [u8]) -> Option<()> {
    let scalar = limbs::from_be_bytes(scalar.try_into().ok()?);
    let is_in_range = !limbs::is_zero(&scalar) && limbs::is_less(&scalar, &P256Order::PRIME);
    negated.copy_from_slice(&limbs::to_be_bytes(&limbs::sub(&P256Order::PRIME, &scalar).0));
    is_in_range.then_some(())
}
