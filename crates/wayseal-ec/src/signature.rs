//! ECDSA signatures as they travel.

use crate::key::MAX_FIELD_LEN;
use crate::{Curve, PublicKey};

/// What a signature says about its nonce point R. All integers are big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoncePoint<'a> {
    /// Only `r`, which must already be below the group order.
    XOnly(&'a [u8]),
    /// The whole point, with `r` being `x` modulo the group order. The parity is a hint that can
    /// speed verification up. A wrong one never changes the outcome.
    Whole {
        /// R's x coordinate.
        x: &'a [u8],
        /// Whether R's y coordinate is odd.
        y_is_odd: bool,
    },
}

impl<'a> NoncePoint<'a> {
    /// `r`, or R's x coordinate.
    pub fn x(self) -> &'a [u8] {
        let (Self::XOnly(x) | Self::Whole { x, .. }) = self;
        x
    }
}

/// An ECDSA signature whose values have not been checked. A high `s` is as good as a low one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature<'a> {
    /// `r`, or the point that it comes from.
    pub r: NoncePoint<'a>,
    /// `s`, big-endian, as long as the curve's field.
    pub s: &'a [u8],
}

/// A signature that was made here, and can be sent in either form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnedSignature {
    pub(crate) point: PublicKey,
    pub(crate) r: [u8; MAX_FIELD_LEN],
    pub(crate) s: [u8; MAX_FIELD_LEN],
}

impl OwnedSignature {
    /// The curve of the key that made it.
    pub fn curve(&self) -> Curve {
        self.point.curve()
    }

    /// Plain ECDSA: `r` and `s`.
    pub fn x_only(&self) -> Signature<'_> {
        let len = self.point.curve().field_len();
        Signature { r: NoncePoint::XOnly(&self.r[..len]), s: &self.s[..len] }
    }

    /// With the whole R, which lets receivers verify in batches.
    pub fn whole(&self) -> Signature<'_> {
        let point = self.point.point();
        Signature {
            r: NoncePoint::Whole { x: point.x(), y_is_odd: point.y_is_odd() },
            ..self.x_only()
        }
    }
}

/// The result of a [`Check`](crate::Check).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The signature verifies.
    Valid,
    /// The key is sound and the signature does not verify.
    InvalidSignature,
    /// The key or its reconstruction value is not a point of the curve.
    InvalidKey,
}

impl Outcome {
    pub(crate) fn of(verifies: bool) -> Self {
        if verifies { Self::Valid } else { Self::InvalidSignature }
    }
}
