//! Public keys: as received, validated, implicit, and precomputed.

use core::fmt;

use subtle::ConstantTimeEq;
use zeroize::Zeroize;

use crate::field::TableEntry;
use crate::mul::comb::{MAX_TEETH, MIN_TEETH, Shape};

pub(crate) const MAX_FIELD_LEN: usize = 48;

/// A named curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Curve {
    /// NIST P-256.
    NistP256,
    /// brainpoolP256r1.
    BrainpoolP256r1,
    /// brainpoolP384r1.
    BrainpoolP384r1,
    /// NIST P-384.
    NistP384,
    /// secp256k1, which IEEE 1609.2 does not use.
    Secp256k1,
}

impl Curve {
    /// The bytes in a coordinate or a scalar.
    pub const fn field_len(self) -> usize {
        match self {
            Self::BrainpoolP384r1 | Self::NistP384 => 48,
            _ => 32,
        }
    }

    /// Whether this build has the curve. P-256 it always has; the others are Cargo features. No key
    /// on an absent curve is valid.
    pub const fn is_built(self) -> bool {
        match self {
            Self::NistP256 => true,
            Self::BrainpoolP256r1 => cfg!(feature = "brainpool-p256"),
            Self::BrainpoolP384r1 => cfg!(feature = "brainpool-p384"),
            Self::NistP384 => cfg!(feature = "nist-p384"),
            Self::Secp256k1 => cfg!(feature = "secp256k1"),
        }
    }

    /// Whether keys on this curve can have a [`KeyTable`].
    pub const fn has_tables(self) -> bool {
        matches!(self, Self::NistP256 | Self::BrainpoolP256r1) && self.is_built()
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NistP256 => "nistP256",
            Self::BrainpoolP256r1 => "brainpoolP256r1",
            Self::BrainpoolP384r1 => "brainpoolP384r1",
            Self::NistP384 => "nistP384",
            Self::Secp256k1 => "secp256k1",
        })
    }
}

/// Big-endian coordinates that may or may not be a point of any curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum EncodedPoint<'a> {
    Compressed { x: &'a [u8], y_is_odd: bool },
    Uncompressed { x: &'a [u8], y: &'a [u8] },
}

impl<'a> EncodedPoint<'a> {
    /// Splits a SEC 1 encoding, compressed or not.
    pub fn from_sec1(bytes: &'a [u8]) -> Option<Self> {
        match bytes.split_first()? {
            (tag @ (2 | 3), x) => Some(Self::Compressed { x, y_is_odd: *tag == 3 }),
            (4, both) => {
                let (x, y) = both.split_at(both.len() / 2);
                Some(Self::Uncompressed { x, y })
            }
            _ => None,
        }
    }

    /// The x coordinate.
    pub fn x(self) -> &'a [u8] {
        let (Self::Compressed { x, .. } | Self::Uncompressed { x, .. }) = self;
        x
    }

    /// Whether the y coordinate is odd.
    pub fn y_is_odd(self) -> bool {
        match self {
            Self::Compressed { y_is_odd, .. } => y_is_odd,
            Self::Uncompressed { y, .. } => y.last().is_some_and(|byte| byte & 1 == 1),
        }
    }
}

/// A point that is on its curve and is not the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey {
    curve: Curve,
    x: [u8; MAX_FIELD_LEN],
    y: [u8; MAX_FIELD_LEN],
}

impl PublicKey {
    pub(crate) fn new(curve: Curve, x: &[u8], y: &[u8]) -> Self {
        let mut key = Self { curve, x: [0; MAX_FIELD_LEN], y: [0; MAX_FIELD_LEN] };
        key.x[..x.len()].copy_from_slice(x);
        key.y[..y.len()].copy_from_slice(y);
        key
    }

    /// Compares in constant time, for a point that may still be secret.
    pub(crate) fn equals(&self, other: &Self) -> bool {
        (self.x.ct_eq(&other.x) & self.y.ct_eq(&other.y)).unwrap_u8() == 1
    }

    pub(crate) fn zeroize(&mut self) {
        self.x.zeroize();
        self.y.zeroize();
    }

    /// The curve that the key is on.
    pub fn curve(&self) -> Curve {
        self.curve
    }

    /// Both coordinates.
    pub fn point(&self) -> EncodedPoint<'_> {
        let [x, y] = self.coordinates();
        EncodedPoint::Uncompressed { x, y }
    }

    pub(crate) fn coordinates(&self) -> [&[u8]; 2] {
        [&self.x, &self.y].map(|coordinate| &coordinate[..self.curve.field_len()])
    }

    /// x, and the parity of y.
    pub fn compressed(&self) -> EncodedPoint<'_> {
        EncodedPoint::Compressed { x: self.point().x(), y_is_odd: self.point().y_is_odd() }
    }

    /// The compressed SEC 1 encoding.
    pub fn to_sec1(&self) -> impl AsRef<[u8]> + use<> {
        let point = self.point();
        let tag = 2 + u8::from(point.y_is_odd());
        [tag].iter().chain(point.x()).copied().collect::<heapless::Vec<u8, { MAX_FIELD_LEN + 1 }>>()
    }
}

/// The size of a [`KeyTable`]. A larger one takes longer to fill and verifies faster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TableSize(Shape);

impl TableSize {
    /// The largest size that fits in `bytes`: a power of two from 2 KiB to 512 KiB, or to 8 KiB
    /// with [a small stack](crate::HAS_SMALL_STACK).
    pub const fn at_most(bytes: usize) -> Option<Self> {
        let mut teeth = MAX_TEETH;
        while teeth >= MIN_TEETH {
            let shape = Shape::with_teeth(teeth);
            if shape.len() <= bytes / size_of::<TableEntry>() {
                return Some(Self(shape));
            }
            teeth -= 1;
        }
        None
    }

    /// How many [`TableEntry`] values a table takes.
    pub const fn entries(self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_exact(entries: &[TableEntry]) -> bool {
        entries.len().is_power_of_two()
            && (Shape::with_teeth(MIN_TEETH).len()..=Shape::with_teeth(MAX_TEETH).len())
                .contains(&entries.len())
    }
}

/// Precomputed multiples of one key, in storage that the caller owns.
#[derive(Clone, Copy)]
pub struct KeyTable<'a> {
    pub(crate) curve: Curve,
    pub(crate) entries: &'a [TableEntry],
}

impl<'a> KeyTable<'a> {
    /// A view of storage that [`Backend::fill_tables_vartime`](crate::Backend::fill_tables_vartime)
    /// was given for a key on `curve`. `None` if it was not filled.
    #[inline]
    pub fn new(curve: Curve, entries: &'a [TableEntry]) -> Option<Self> {
        (curve.has_tables() && TableSize::is_exact(entries) && entries[0].0 != TableEntry::EMPTY.0)
            .then_some(Self { curve, entries })
    }
}

/// The key that a signature is checked under.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Key<'a> {
    /// A key as received. It is validated on the way.
    Encoded(Curve, EncodedPoint<'a>),
    /// The key `hash·reconstruction + issuer` of an ECQV certificate. Extraction is fused into
    /// verification, so `hash` must cover the issuer's key and differ from any message's digest,
    /// as it does in IEEE 1609.2.
    Implicit {
        /// The certificate's public reconstruction value.
        reconstruction: EncodedPoint<'a>,
        /// The certificate's hash, as a big-endian integer.
        hash: [u8; 32],
        /// The issuer's key.
        issuer: &'a PublicKey,
        /// The table of that key, if there is one.
        issuer_table: Option<KeyTable<'a>>,
    },
    /// A key that has a table: several times faster than the others.
    Table(KeyTable<'a>),
}

impl<'a> From<&'a PublicKey> for Key<'a> {
    fn from(key: &'a PublicKey) -> Self {
        Self::Encoded(key.curve, key.point())
    }
}

impl Key<'_> {
    /// The curve that the key is on.
    pub fn curve(&self) -> Curve {
        match self {
            Self::Encoded(curve, _) => *curve,
            Self::Implicit { issuer, .. } => issuer.curve,
            Self::Table(table) => table.curve,
        }
    }
}
