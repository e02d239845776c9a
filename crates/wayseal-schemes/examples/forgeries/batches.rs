//! The equations of Bottinelli and Lambert, on the `p256` crate. G is the generator, U the issuer's
//! key, V a reconstruction value and h its certificate's hash. All keys here are thrown away.

use p256::elliptic_curve::bigint::{NonZero, U256};
use p256::elliptic_curve::group::GroupEncoding;
use p256::elliptic_curve::ops::Reduce;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::{Curve as _, Field};
use p256::{NistP256, ProjectivePoint as Point, Scalar};
use rand_chacha::ChaCha20Rng;
use sha2::{Digest, Sha256};
use wayseal::ec::ecqv::{self, CertificateHash, Response};
use wayseal::ec::{
    Backend, Check, Curve, EncodedPoint, Key, NoncePoint, Outcome, PublicKey, SecretKey, Signature,
};

use crate::{Accepted, Result};

const G: Point = Point::GENERATOR;
const MESSAGES: [&str; 2] = ["hard braking ahead", "the road is clear"];

fn hash(bytes: impl AsRef<[u8]>) -> Scalar {
    Scalar::reduce(&Sha256::digest(bytes))
}

fn inverse(value: Scalar) -> Scalar {
    value.invert().unwrap_or(Scalar::ZERO)
}

fn x_of(point: Point) -> Scalar {
    Scalar::reduce(&point.to_affine().x())
}

fn encoded(bytes: &[u8]) -> Result<EncodedPoint<'_>> {
    Ok(EncodedPoint::from_sec1(bytes).ok_or("no point")?)
}

/// An issued certificate, with the secrets of its holder.
struct Certificate {
    issuer: Point,
    value: Point,
    hash: Scalar,
    request_secret: Scalar,
    contribution: Scalar,
}

impl Certificate {
    fn issue(issuer_secret: Scalar, rng: &mut ChaCha20Rng) -> Self {
        let [request_secret, nonce] = [(); 2].map(|()| Scalar::random(rng));
        let value = G * (request_secret + nonce);
        let hash = hash(value.to_bytes());
        let contribution = hash * nonce + issuer_secret;
        Self { issuer: G * issuer_secret, value, hash, request_secret, contribution }
    }

    fn issuer_key(&self) -> Result<PublicKey> {
        let key = PublicKey::decode_vartime(Curve::NistP256, encoded(&self.issuer.to_bytes())?);
        Ok(key.ok_or("no key")?)
    }

    fn public_key(&self) -> Point {
        self.value * self.hash + self.issuer
    }

    fn sign(&self, message: &str, rng: &mut ChaCha20Rng) -> Signed {
        let secret = self.hash * self.request_secret + self.contribution;
        let nonce = Scalar::random(rng);
        let point = G * nonce;
        Signed { point, s: (hash(message) + x_of(point) * secret) * inverse(nonce) }
    }
}

pub(crate) fn cancelling_responses(rng: &mut ChaCha20Rng) -> Result<[Accepted; 2]> {
    let issuer_secret = Scalar::random(rng);
    let mut batch = [(); 2].map(|()| Certificate::issue(issuer_secret, rng));
    let honest = validate(&batch, rng)?;
    // Anyone on the path can do this, and both private keys are then useless.
    for (certificate, shift) in batch.iter_mut().zip([Scalar::ONE, -Scalar::ONE]) {
        certificate.contribution += certificate.hash * shift;
    }
    Ok([honest, validate(&batch, rng)?])
}

fn validate(batch: &[Certificate; 2], rng: &mut ChaCha20Rng) -> Result<Accepted> {
    let left = batch.iter().map(|it| G * (it.request_secret + it.contribution * inverse(it.hash)));
    let right = batch.iter().map(|it| it.value + it.issuer * inverse(it.hash));

    let secret =
        |it: Scalar| SecretKey::from_bytes(Curve::NistP256, &it.to_bytes()).ok_or("no secret");
    let mut parts = Vec::new();
    for it in batch {
        parts.push((secret(it.request_secret)?, it.value.to_bytes(), secret(it.contribution)?));
    }
    let mut responses = Vec::new();
    for ((request_secret, value, contribution), certificate) in parts.iter().zip(batch) {
        let hash = CertificateHash(certificate.hash.to_bytes().into());
        responses.push(Response {
            request_secret,
            reconstruction: encoded(value)?,
            hash,
            contribution,
        });
    }
    let ours =
        ecqv::validate_batch(Backend::detect(), &batch[0].issuer_key()?, &responses, rng, drop);
    Ok(Accepted { by_paper: left.sum::<Point>() == right.sum::<Point>(), by_wayseal: ours.is_ok() })
}

/// A signature with its whole R.
#[derive(Clone, Copy)]
struct Signed {
    point: Point,
    s: Scalar,
}

/// The weight that an equation gives a signature.
type Weight = fn(&Certificate, &Signed) -> Scalar;

/// Eq. 4 draws a random weight, but divides it out again. What is left is the ν of
/// ν/δ = s/(r·h), which the sender chooses.
fn weight_of_equation_4(certificate: &Certificate, signed: &Signed) -> Scalar {
    let ratio = signed.s * inverse(x_of(signed.point) * certificate.hash);
    let mut remainders = (NistP256::ORDER.get(), U256::from(ratio));
    let mut sign = Scalar::ONE;
    // Euclid's algorithm, stopped half-way. Each step changes the sign of δ.
    while let Some(divisor) =
        NonZero::new(remainders.1).into_option().filter(|it| it.bit_width() > 128)
    {
        remainders = (remainders.1, remainders.0.rem(&divisor));
        sign = -sign;
    }
    Scalar::reduce(&remainders.1) * sign
}

fn paper_accepts(certificate: &Certificate, pair: &[Signed; 2], weight: Weight) -> bool {
    let error = |(signed, message): (&Signed, &str)| {
        let expected = G * hash(message) + certificate.public_key() * x_of(signed.point);
        (signed.point - expected * inverse(signed.s)) * weight(certificate, signed)
    };
    pair.iter().zip(MESSAGES).map(error).sum::<Point>() == Point::IDENTITY
}

/// Whether any of the pair passes, hidden among enough honest signatures to make a batch.
fn wayseal_accepts(
    certificate: &Certificate,
    pair: &[Signed; 2],
    rng: &mut ChaCha20Rng,
) -> Result<bool> {
    let messages = MESSAGES.into_iter().cycle();
    let mut batch = pair.to_vec();
    batch.extend(messages.clone().take(18).map(|it| certificate.sign(it, rng)));
    let batch: Vec<_> = batch.iter().map(|it| (it.point.to_bytes(), it.s.to_bytes())).collect();
    let value = certificate.value.to_bytes();
    let key = Key::Implicit {
        reconstruction: encoded(&value)?,
        hash: certificate.hash.to_bytes().into(),
        issuer: &certificate.issuer_key()?,
        issuer_table: None,
    };
    let mut checks = Vec::new();
    for ((point, s), message) in batch.iter().zip(messages) {
        let r = NoncePoint::Whole { x: &point[1..], y_is_odd: point[0] == 3 };
        checks.push(Check::new(key, &Sha256::digest(message), Signature { r, s }));
    }
    Backend::detect().verify_batch_vartime(&mut checks, rng);
    Ok(checks[..2].iter().any(|it| it.outcome() == Some(Outcome::Valid)))
}

fn compare(
    certificate: &Certificate,
    forged: [Signed; 2],
    weight: Weight,
    rng: &mut ChaCha20Rng,
) -> Result<[Accepted; 2]> {
    let honest = MESSAGES.map(|it| certificate.sign(it, rng));
    let [honest, forged] = [honest, forged].map(|pair| {
        let by_paper = paper_accepts(certificate, &pair, weight);
        wayseal_accepts(certificate, &pair, rng).map(|by_wayseal| Accepted { by_paper, by_wayseal })
    });
    Ok([honest?, forged?])
}

/// The authors show this one themselves, as the reason for Eq. 4.
pub(crate) fn appendix_pair(rng: &mut ChaCha20Rng) -> Result<[Accepted; 2]> {
    let victim = Certificate::issue(Scalar::random(rng), rng);
    let nonces = [(); 2].map(|()| Scalar::random(rng));
    let points = nonces.map(|it| G * it);
    let [r1, r2] = points.map(x_of);
    let [e1, e2] = MESSAGES.map(hash);
    // These make the terms in the victim's key cancel.
    let s1 = (r2 * e1 - r1 * e2) * inverse(r2 * (nonces[0] + nonces[1]));
    let s2 = -s1 * r2 * inverse(r1);
    let forged = [Signed { point: points[0], s: s1 }, Signed { point: points[1], s: s2 }];
    compare(&victim, forged, |_, _| Scalar::ONE, rng)
}

pub(crate) fn chosen_weights(rng: &mut ChaCha20Rng) -> Result<[Accepted; 2]> {
    let victim = Certificate::issue(Scalar::random(rng), rng);
    let h = victim.hash;
    // With R = a·G + Q/h, and the ratios γ and 1/γ, the terms in the victim's key Q cancel. γ then
    // makes those in G cancel. It works if the verifier splits both ratios into the same two halves.
    let attempt = || {
        let [a1, a2] = [(); 2].map(|()| Scalar::random(rng));
        let points = [a1, a2].map(|a| G * a + victim.public_key() * inverse(h));
        let [rh1, rh2] = points.map(|it| x_of(it) * h);
        let [c1, c2] = [hash(MESSAGES[0]) * inverse(rh1), hash(MESSAGES[1]) * inverse(rh2)];
        let gamma = (c1 - a2) * inverse(a1 - c2);
        [
            Signed { point: points[0], s: gamma * rh1 },
            Signed { point: points[1], s: inverse(gamma) * rh2 },
        ]
    };
    let mut attempts = std::iter::repeat_with(attempt).take(200);
    let forged = attempts.find(|it| paper_accepts(&victim, it, weight_of_equation_4));
    compare(&victim, forged.ok_or("no attempt passed")?, weight_of_equation_4, rng)
}
