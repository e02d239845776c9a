//! P-256 keys as a large sum needs them: decoded, but neither extracted nor given a table.

use alloc::vec::Vec;

use super::p256::{self, Scalar};
use crate::field::limbs::{self, Limbs};
use crate::{Backend, Curve, Key};

/// A P-256 key that is ready for [`Backend::accept_by_sum_vartime`]. Keeping it saves a square root.
#[derive(Clone, Copy)]
pub struct PreparedKey {
    /// The key itself, or a reconstruction value.
    pub(super) point: [Limbs; 2],
    /// With a reconstruction value: the hash that multiplies it, and the issuer's key.
    pub(super) implicit: Option<(Scalar, [Limbs; 2])>,
}

impl Backend {
    /// Prepares each key. A table, a key on another curve and one that is not valid give `None`.
    pub fn prepare_keys_vartime(self, keys: &[Key]) -> Vec<Option<PreparedKey>> {
        let mut positions = Vec::with_capacity(keys.len());
        let mut points = Vec::with_capacity(keys.len());
        for (position, key) in keys.iter().enumerate().filter(|it| it.1.curve() == Curve::NistP256)
        {
            if let Key::Encoded(_, point) | Key::Implicit { reconstruction: point, .. } = key {
                positions.push(position);
                points.push(*point);
            }
        }
        let mut prepared = alloc::vec![None; keys.len()];
        p256::decode_all_vartime(self, &points, &mut |number, point| {
            let implicit = match &keys[positions[number]] {
                Key::Implicit { hash, issuer, .. } => Some((
                    Scalar::from_integer(&limbs::from_be_bytes(hash)),
                    p256::entry_of(issuer).0,
                )),
                _ => None,
            };
            if implicit.is_none_or(|(hash, _)| !hash.is_zero()) {
                prepared[positions[number]] = Some(PreparedKey { point: point.0, implicit });
            }
        });
        prepared
    }
}
