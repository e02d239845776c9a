//! Against libraries that share no code with ours: `bls12_381`, arkworks and `halo2curves`.

use ark_ec::pairing::Pairing;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField};
use bls12_381::hash_to_curve::{ExpandMsgXmd, HashToCurve};
use bls12_381::{G1Affine, G1Projective, G2Affine, G2Projective};
use halo2curves::group::Curve as _;
use halo2curves::{CurveExt, bn256};
use wayseal_pairing::curve::{Point, Scalar};
use wayseal_pairing::{Bls12381, Bn254, Curve, Decode, Encode, bls, can};

use crate::rng;

type Xmd = ExpandMsgXmd<sha2_010::Sha256>;

fn messages() -> impl Iterator<Item = Vec<u8>> {
    (0..24).map(|len| vec![len as u8; len * len]).chain([b"abc".to_vec()])
}

fn their_hash(message: &[u8], tag: &str) -> G1Projective {
    <G1Projective as HashToCurve<Xmd>>::hash_to_curve([message], tag.as_bytes())
}

fn their_scalar(key: &bls::SecretKey<Bls12381>) -> bls12_381::Scalar {
    let mut bytes: [u8; 32] = key.to_bytes().try_into().unwrap();
    bytes.reverse();
    bls12_381::Scalar::from_bytes(&bytes).unwrap()
}

#[test]
fn bls12_381_hashes_agree() {
    for message in messages() {
        let g2 = <G2Projective as HashToCurve<Xmd>>::hash_to_curve([&message], b"tag");
        let ours = <Bls12381 as Curve>::G2::hash(&"tag", &&message[..]);
        assert_eq!(ours.to_bytes(), G2Affine::from(g2).to_compressed());
        let ours = <Bls12381 as Curve>::G1::hash(&"tag", &&message[..]);
        assert_eq!(ours.to_bytes(), G1Affine::from(their_hash(&message, "tag")).to_compressed());
    }
}

#[test]
fn bls12_381_signatures_and_frames_agree() {
    let key = bls::SecretKey::<Bls12381>::generate(&mut rng());
    let secret = their_scalar(&key);
    let public = key.public_key().to_bytes();
    let sign = |message: &[u8], start: &str, end: &str| {
        let tag = format!("BLS_{start}_BLS12381G1_XMD:SHA-256_SSWU_RO_{end}_");
        G1Affine::from(their_hash(message, &tag) * secret).to_compressed()
    };
    assert_eq!(public, G2Affine::from(G2Affine::generator() * secret).to_compressed());
    assert_eq!(key.prove_possession().to_bytes(), sign(&public, "POP", "POP"));
    for message in messages().take(4) {
        assert_eq!(key.sign(&message[..]).to_bytes(), sign(&message, "SIG", "NUL"));
        assert_eq!(key.sign_jointly(&message).to_bytes(), sign(&message, "SIG", "POP"));
    }

    let frame =
        can::Stream { bus: "can0", id: 0x8000_0123 }.sign(&key, (7 << 32) + 9, b"go").unwrap();
    let field = b"go\0\0\0\0\0\0\0\0\0\0";
    let head = b"\0\0\0\x0aV2X-V1-CAN\0\0\0\x04can0\0\0\0\x04\x80\0\x01\x23";
    let message = [&head[..], b"\0\0\0\x08\0\0\0\x07\0\0\0\x09\0\0\0\x0c", field].concat();
    assert_eq!(frame[..], [&field[..], &[0, 0, 0, 9], &sign(&message, "SIG", "NUL")].concat());
}

#[test]
fn key_generation_agrees_with_blst() {
    for seed in [[0; 32], [7; 32], [0xff; 32]] {
        let theirs = blst::min_sig::SecretKey::key_gen(&seed, &[]).unwrap();
        assert_eq!(bls::SecretKey::<Bls12381>::from_seed(&seed).to_bytes(), theirs.to_bytes());
    }
}

/// Our encoding of a point, from its coordinates' coefficients in little-endian tower order.
fn compressed(mut x: Vec<u8>, mut y: Vec<u8>, mut minus_y: Vec<u8>) -> Vec<u8> {
    [&mut x, &mut y, &mut minus_y].into_iter().for_each(|bytes| bytes.reverse());
    x[0] |= if y > minus_y { 0xc0 } else { 0x80 };
    x
}

#[test]
fn bn254_hashes_and_signatures_agree() {
    let g1 = |it: bn256::G1| {
        let it = it.to_affine();
        compressed(it.x.to_bytes().into(), it.y.to_bytes().into(), (-it.y).to_bytes().into())
    };
    for message in messages() {
        let theirs = bn256::G1::hash_to_curve("T-")(&message);
        let ours = <Bn254 as Curve>::G1::hash(&"T-BN254G1_XMD:SHA-256_SVDW_RO_", &&message[..]);
        assert_eq!(ours.to_bytes(), g1(theirs));
        let it = bn256::G2::hash_to_curve("T-")(&message).to_affine();
        let ours = <Bn254 as Curve>::G2::hash(&"T-BN254G2_XMD:SHA-256_SVDW_RO_", &&message[..]);
        assert_eq!(
            ours.to_bytes(),
            compressed(it.x.to_bytes().into(), it.y.to_bytes().into(), (-it.y).to_bytes().into())
        );
    }
    // `halo2curves` cannot end a tag in `NUL_`, so it multiplies the hash that agreed above.
    let key =
        bls::SecretKey::<Bn254>::from_bytes(&Scalar::<Bn254>::from(u128::MAX).to_bytes()).unwrap();
    let hash = <Bn254 as Curve>::G1::hash(&"BLS_SIG_BN254G1_XMD:SHA-256_SVDW_RO_NUL_", &"abc");
    let mut x: [u8; 32] = hash.to_bytes().try_into().unwrap();
    x[0] &= 0x3f;
    x.reverse();
    let x = bn256::Fq::from_bytes(&x).unwrap();
    let y = halo2curves::ff::Field::sqrt(&(x * x * x + bn256::Fq::from(3))).unwrap();
    let mut points = [y, -y].into_iter().map(|y| bn256::G1::from(bn256::G1Affine { x, y }));
    let theirs = points.find(|&it| g1(it) == hash.to_bytes()).unwrap();
    assert_eq!(
        key.sign("abc").to_bytes(),
        g1(theirs * bn256::Fr::from_raw([u64::MAX, u64::MAX, 0, 0]))
    );
}

#[test]
fn bn254_multiples_and_pairings_agree() {
    fn bytes<F: Field>(value: F) -> Vec<u8> {
        value.to_base_prime_field_elements().flat_map(|it| it.into_bigint().to_bytes_le()).collect()
    }
    let rng = &mut rng();
    for round in 0..6 {
        let [a, b] =
            [(); 2].map(|()| if round == 0 { 1.into() } else { Scalar::<Bn254>::random(rng) });
        let theirs = |it: Scalar<Bn254>| ark_bn254::Fr::from_be_bytes_mod_order(&it.to_bytes());
        let p = (ark_bn254::G1Affine::generator() * theirs(a)).into_affine();
        let q = (ark_bn254::G2Affine::generator() * theirs(b)).into_affine();
        let ours = (<Bn254 as Curve>::G1::generator() * a, <Bn254 as Curve>::G2::generator() * b);
        assert_eq!(ours.0.to_bytes(), compressed(bytes(p.x), bytes(p.y), bytes(-p.y)));
        assert_eq!(ours.1.to_bytes(), compressed(bytes(q.x), bytes(q.y), bytes(-q.y)));
        let mut expected = bytes(ark_bn254::Bn254::pairing(p, q).0);
        expected.chunks_mut(32).for_each(<[u8]>::reverse);
        assert_eq!(Bn254::pair(&[ours]).to_bytes(), expected);
    }
}
