//! Points, keys and signatures.

use wayseal_ec::{Curve, EncodedPoint, NoncePoint, PublicKey, Signature};

use super::Sink;
use super::flaw::Flaw;
use super::reader::{Decode, Decoded, Reader};
use crate::HashAlgorithm;

/// In the order of the CHOICEs that name a curve. The 384-bit ones are extensions.
const CURVES: [Curve; 4] =
    [Curve::NistP256, Curve::BrainpoolP256r1, Curve::BrainpoolP384r1, Curve::NistP384];

/// Whether IEEE 1609.2 can name the curve.
pub(crate) fn is_standard(curve: Curve) -> bool {
    CURVES.contains(&curve)
}

/// An EccP256CurvePoint or EccP384CurvePoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurvePoint<'a> {
    XOnly(&'a [u8]),
    Fill,
    Whole(EncodedPoint<'a>),
}

impl<'a> CurvePoint<'a> {
    pub(super) fn decode(reader: &mut Reader<'a>, len: usize) -> Decoded<Self> {
        Ok(match reader.choice()? {
            0 => Self::XOnly(reader.take(len)?),
            1 => Self::Fill,
            form @ (2 | 3) => {
                Self::Whole(EncodedPoint::Compressed { x: reader.take(len)?, y_is_odd: form == 3 })
            }
            4 => Self::Whole(EncodedPoint::Uncompressed {
                x: reader.take(len)?,
                y: reader.take(len)?,
            }),
            _ => return reader.malformed(Flaw::UnknownPointForm),
        })
    }

    /// The point, unless it is in a form that a key may not have.
    pub fn whole(self) -> Option<EncodedPoint<'a>> {
        if let Self::Whole(point) = self { Some(point) } else { None }
    }

    /// Compresses a point of one of `curves`. Any other keeps its y, and so its certificate keeps
    /// a hash of its own: a spoiled copy cannot stand in for the real one in a store.
    fn canonical(self, curves: &[Curve]) -> Self {
        match self {
            Self::Whole(point @ EncodedPoint::Uncompressed { x, .. })
                if curves
                    .iter()
                    .any(|&curve| PublicKey::decode_vartime(curve, point).is_some()) =>
            {
                Self::Whole(EncodedPoint::Compressed { x, y_is_odd: point.y_is_odd() })
            }
            _ => self,
        }
    }

    pub(crate) fn encode(self, sink: &mut dyn Sink) {
        let (form, x, y) = self.parts();
        sink.choice(form);
        sink.put(x);
        sink.put(y);
    }

    fn parts(self) -> (u8, &'a [u8], &'a [u8]) {
        match self {
            Self::XOnly(x) => (0, x, &[]),
            Self::Fill => (1, &[], &[]),
            Self::Whole(EncodedPoint::Compressed { x, y_is_odd }) => {
                (2 + u8::from(y_is_odd), x, &[])
            }
            Self::Whole(EncodedPoint::Uncompressed { x, y }) => (4, x, y),
        }
    }

    /// Writes a CHOICE of curve that holds this point and then `rest`.
    fn encode_on(self, curve: Curve, rest: &[u8], sink: &mut dyn Sink) {
        sink.choice(CURVES.iter().position(|&known| known == curve).unwrap_or(CURVES.len()) as u8);
        if curve.field_len() > 32 {
            let (_, x, y) = self.parts();
            sink.put(&[(1 + x.len() + y.len() + rest.len()) as u8]);
        }
        self.encode(sink);
        sink.put(rest);
    }
}

fn decode_on_curve<'a, T>(
    reader: &mut Reader<'a>,
    read: impl FnOnce(&mut Reader<'a>, Curve) -> Decoded<T>,
) -> Decoded<T> {
    match CURVES.get(usize::from(reader.choice()?)) {
        Some(&curve) if curve.field_len() == 32 => read(reader, curve),
        Some(&curve) => reader.wrapped(|reader| read(reader, curve)),
        None => reader.unsupported(Flaw::UnknownSignatureAlgorithm),
    }
}

/// A Signature, with the curve that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CurveSignature<'a> {
    pub curve: Curve,
    pub value: Signature<'a>,
}

impl<'a> Decode<'a> for CurveSignature<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        decode_on_curve(reader, |reader, curve| {
            let r = match CurvePoint::decode(reader, curve.field_len())? {
                CurvePoint::XOnly(r) => NoncePoint::XOnly(r),
                CurvePoint::Whole(point) => {
                    NoncePoint::Whole { x: point.x(), y_is_odd: point.y_is_odd() }
                }
                CurvePoint::Fill => return reader.malformed(Flaw::NoR),
            };
            Ok(Self { curve, value: Signature { r, s: reader.take(curve.field_len())? } })
        })
    }
}

impl CurveSignature<'_> {
    pub(super) fn canonical(self) -> Self {
        Self { value: Signature { r: NoncePoint::XOnly(self.value.r.x()), ..self.value }, ..self }
    }

    pub(crate) fn encode(self, sink: &mut dyn Sink) {
        let r = match self.value.r {
            NoncePoint::XOnly(r) => CurvePoint::XOnly(r),
            NoncePoint::Whole { x, y_is_odd } => {
                CurvePoint::Whole(EncodedPoint::Compressed { x, y_is_odd })
            }
        };
        r.encode_on(self.curve, self.value.s, sink);
    }
}

/// A VerificationKeyIndicator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyIndicator<'a> {
    Key(Curve, CurvePoint<'a>),
    /// A point on the curve of the issuer's key.
    Reconstruction(CurvePoint<'a>),
}

impl<'a> Decode<'a> for KeyIndicator<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        match reader.choice()? {
            0 => decode_on_curve(reader, |reader, curve| {
                Ok(Self::Key(curve, CurvePoint::decode(reader, curve.field_len())?))
            }),
            1 => CurvePoint::decode(reader, 32).map(Self::Reconstruction),
            _ => reader.unsupported(Flaw::UnknownVerificationKey),
        }
    }
}

impl<'a> KeyIndicator<'a> {
    pub fn point(self) -> CurvePoint<'a> {
        let (Self::Key(_, point) | Self::Reconstruction(point)) = self;
        point
    }

    /// The hash of a certificate with this key, and of all that the key signs.
    pub fn hash_algorithm(self) -> HashAlgorithm {
        match self {
            Self::Key(curve, _) => HashAlgorithm::of(curve),
            Self::Reconstruction(_) => HashAlgorithm::Sha256,
        }
    }

    pub(super) fn canonical(self) -> Self {
        match self {
            Self::Key(curve, point) => Self::Key(curve, point.canonical(&[curve])),
            Self::Reconstruction(point) => Self::Reconstruction(point.canonical(&CURVES[..2])),
        }
    }

    pub(crate) fn encode(self, sink: &mut dyn Sink) {
        sink.choice(matches!(self, Self::Reconstruction(_)).into());
        match self {
            Self::Key(curve, point) => point.encode_on(curve, &[], sink),
            Self::Reconstruction(point) => point.encode(sink),
        }
    }
}

/// A PublicEncryptionKey for ECIES with AES-128-CCM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncryptionKey<'a> {
    pub curve: Curve,
    pub point: CurvePoint<'a>,
}

/// A key for other algorithms is not critical, and decodes as `None`.
impl<'a> Decode<'a> for Option<EncryptionKey<'a>> {
    fn decode(reader: &mut Reader<'a>) -> Decoded<Self> {
        let cipher = decode_enumerated(reader)?;
        let Some(&curve) = CURVES[..2].get(usize::from(reader.choice()?)) else {
            return reader.skip_wrapped().map(|()| None);
        };
        let point = CurvePoint::decode(reader, 32)?;
        Ok((cipher == 0).then_some(EncryptionKey { curve, point }))
    }
}

impl EncryptionKey<'_> {
    pub(super) fn canonical(self) -> Self {
        Self { point: self.point.canonical(&[self.curve]), ..self }
    }

    pub(crate) fn encode(self, sink: &mut dyn Sink) {
        sink.put(&[0]);
        self.point.encode_on(self.curve, &[], sink);
    }
}

pub(super) fn decode_enumerated(reader: &mut Reader) -> Decoded<u8> {
    let value = reader.get()?;
    reader.require(value < 0x80, Flaw::EnumerationRange)?;
    Ok(value)
}

impl Decode<'_> for HashAlgorithm {
    #[inline]
    fn decode(reader: &mut Reader) -> Decoded<Self> {
        match decode_enumerated(reader)? {
            0 => Ok(Self::Sha256),
            1 => Ok(Self::Sha384),
            _ => reader.unsupported(Flaw::UnknownHash),
        }
    }
}
