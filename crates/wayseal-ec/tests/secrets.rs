//! Signing and ECQV, beside the RustCrypto crates' ECDSA.

mod common;

use elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use wayseal_ec::ecqv::{self, CertificateHash, Issued, Response};
use wayseal_ec::{Backend, Curve, EncodedPoint, PublicKey, SecretKey, Signature};

const CURVES: [Curve; 3] = [Curve::NistP256, Curve::Secp256k1, Curve::BrainpoolP256r1];

fn verifies_elsewhere(key: &PublicKey, digest: &[u8], signature: Signature) -> bool {
    fn on<C>(key: &[u8], digest: &[u8], signature: &[u8]) -> bool
    where
        C: ecdsa::EcdsaCurve
            + elliptic_curve::CurveArithmetic<
                AffinePoint: FromSec1Point<C> + ToSec1Point<C>,
                FieldBytesSize: ModulusSize,
            >,
    {
        let key = elliptic_curve::PublicKey::<C>::from_sec1_bytes(key).unwrap().to_projective();
        ecdsa::hazmat::verify_prehashed::<C>(
            &key,
            digest,
            &ecdsa::Signature::from_slice(signature).unwrap().normalize_s(),
        )
        .is_ok()
    }
    let check = match key.curve() {
        Curve::NistP256 => on::<p256::NistP256>,
        Curve::Secp256k1 => on::<k256::Secp256k1>,
        Curve::BrainpoolP256r1 => on::<bp256::BrainpoolP256r1>,
        _ => on::<p384::NistP384>,
    };
    check(key.to_sec1().as_ref(), digest, &[signature.r.x(), signature.s].concat())
}

struct Download {
    issuer: PublicKey,
    secrets: Vec<SecretKey>,
    issued: Vec<Issued>,
}

fn hash_of(value: &PublicKey) -> CertificateHash {
    CertificateHash::ieee_1609_2(value.to_sec1().as_ref(), b"the issuer's certificate")
}

impl Download {
    fn new(curve: Curve, count: usize) -> Self {
        let rng = &mut common::rng();
        let issuer = SecretKey::generate(curve, rng);
        let (secrets, requests): (Vec<_>, Vec<_>) =
            (0..count).map(|_| ecqv::request(curve, rng)).unzip();
        let issued = requests
            .iter()
            .map(|request| ecqv::issue(&issuer, request, rng, hash_of).unwrap())
            .collect();
        Self { issuer: issuer.public_key(), secrets, issued }
    }

    fn responses(&self) -> Vec<Response<'_>> {
        let pairs = self.secrets.iter().zip(&self.issued);
        pairs
            .map(|(request_secret, Issued { reconstruction, contribution, .. })| Response {
                request_secret,
                reconstruction: reconstruction.point(),
                hash: hash_of(reconstruction),
                contribution,
            })
            .collect()
    }

    /// The keys, or the first bad response. Every back end must agree.
    fn validate(&self, responses: &[Response]) -> Result<Vec<Vec<u8>>, usize> {
        let on = |backend: Backend| {
            let mut keys = Vec::new();
            let result =
                ecqv::validate_batch(backend, &self.issuer, responses, &mut common::rng(), |key| {
                    keys.push(key.expose_bytes().to_vec())
                });
            assert!(result.is_ok() || keys.is_empty());
            result.map(|()| keys).map_err(|refused| refused.first_bad)
        };
        let result = on(Backend::PORTABLE);
        Backend::all().skip(1).for_each(|backend| assert_eq!(on(backend), result));
        result
    }
}

#[test]
fn our_signatures_verify_elsewhere() {
    let rng = &mut common::rng();
    for curve in CURVES.into_iter().chain([Curve::NistP384]) {
        for digest in (0..20).map(|i| vec![i * 13; curve.field_len()]) {
            let secret = SecretKey::generate(curve, rng);
            let key = secret.public_key();
            let signature = secret.sign(&digest, rng);
            assert!(verifies_elsewhere(&key, &digest, signature.x_only()));
            assert!(
                key.verify_vartime(&digest, signature.whole())
                    && !key.verify_vartime(&[1], signature.whole())
            );
        }
    }
}

#[test]
fn a_generator_that_repeats_does_not_repeat_a_nonce() {
    let keys = [1, 2].map(|byte| SecretKey::from_bytes(Curve::NistP256, &[byte; 32]).unwrap());
    let r = |key: usize, digest: u8| {
        keys[key].sign(&[digest; 32], &mut common::rng()).x_only().r.x().to_vec()
    };
    assert!(r(0, 0) == r(0, 0) && r(0, 0) != r(0, 1) && r(0, 0) != r(1, 0));
    let rng = &mut common::rng();
    assert_ne!(keys[0].sign(&[0; 32], rng), keys[0].sign(&[0; 32], rng));
}

#[test]
fn secret_keys_are_in_range_and_never_print() {
    let order =
        hex::decode("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551").unwrap();
    for bad in [&[0; 32][..], &order, &[0xff; 32], &[1; 31]] {
        assert!(SecretKey::from_bytes(Curve::NistP256, bad).is_none());
    }
    assert_eq!(
        format!("{:?}", SecretKey::from_bytes(Curve::NistP256, &[9; 32]).unwrap()),
        "SecretKey(nistP256)"
    );
}

#[test]
fn a_validated_key_signs_for_the_extracted_one() {
    for curve in CURVES {
        let download = Download::new(curve, 3);
        let responses = download.responses();
        for (response, batched) in responses.iter().zip(download.validate(&responses).unwrap()) {
            let key = ecqv::validate(&download.issuer, response).unwrap();
            let extracted =
                ecqv::extract_vartime(&download.issuer, response.reconstruction, response.hash)
                    .unwrap();
            assert_eq!(key.expose_bytes(), batched);
            assert!(verifies_elsewhere(
                &extracted,
                &[5; 32],
                key.sign(&[5; 32], &mut common::rng()).x_only()
            ));
        }
        let wrong_rule = Response { hash: CertificateHash::sec_4(b"certificate"), ..responses[1] };
        assert_eq!(download.validate(&[responses[0], wrong_rule]), Err(1));
    }
}

#[test]
fn issuing_refuses_a_zero_hash_and_mixed_curves() {
    let rng = &mut common::rng();
    let issuer = SecretKey::generate(Curve::NistP256, rng);
    assert!(
        ecqv::issue(&issuer, &issuer.public_key(), rng, |_| CertificateHash([0; 32])).is_none()
    );
    assert!(ecqv::issue(&issuer, &ecqv::request(Curve::Secp256k1, rng).1, rng, hash_of).is_none());
}

#[test]
fn batches_of_every_size_name_their_bad_response() {
    let download = Download::new(Curve::NistP256, 300);
    let all = download.responses();
    for count in (0..42).chain([300]) {
        let mut responses = all[..count].to_vec();
        assert_eq!(download.validate(&responses).map(|keys| keys.len()), Ok(count));
        if let Some(last) = responses.last_mut() {
            last.contribution = last.request_secret;
            assert_eq!(download.validate(&responses), Err(count - 1));
        }
    }
    let off_curve = Response {
        reconstruction: EncodedPoint::Compressed { x: &[0xff; 32], y_is_odd: true },
        ..all[0]
    };
    assert_eq!(download.validate(&[&all[1..9], &[off_curve]].concat()), Err(8));
    assert_eq!(download.validate(&[all[0]; 40]).map(|keys| keys.len()), Ok(40));
}

#[test]
fn responses_matched_to_the_wrong_requests_are_refused() {
    let mut download = Download::new(Curve::NistP256, 20);
    download.secrets.rotate_left(1);
    assert_eq!(download.validate(&download.responses()), Err(0));
}

#[test]
fn errors_that_cancel_in_a_plain_sum_are_refused() {
    use elliptic_curve::ops::Reduce;
    let scalar = |bytes: &[u8]| p256::Scalar::reduce(&p256::FieldBytes::try_from(bytes).unwrap());
    let mut download = Download::new(Curve::NistP256, 20);
    // The unweighted equation sees only Σ s/h.
    let plain_sum = |download: &Download| -> p256::Scalar {
        download
            .responses()
            .iter()
            .map(|it| scalar(it.contribution.expose_bytes()) * scalar(&it.hash.0).invert().unwrap())
            .sum()
    };
    let honest = plain_sum(&download);
    for (index, shift) in [(4, p256::Scalar::ONE), (11, -p256::Scalar::ONE)] {
        let issued = &mut download.issued[index];
        let shifted = scalar(issued.contribution.expose_bytes())
            + shift * scalar(&hash_of(&issued.reconstruction).0);
        issued.contribution = SecretKey::from_bytes(Curve::NistP256, &shifted.to_bytes()).unwrap();
    }
    assert_eq!(plain_sum(&download), honest);
    assert_eq!(download.validate(&download.responses()), Err(4));
}
