use sha2::{Digest, Sha256};
use wayseal_pairing::curve::{Element, Point, Scalar};
use wayseal_pairing::{Bls12381, Bn254, Curve, Decode, Encode, Error};

use crate::{NO_POINT, by_curve, flipped, identity_encoding, rng};

on_both_curves!(
    the_pairing_is_pinned,
    the_pairing_is_bilinear,
    decoding_is_strict,
    hashes_are_pinned
);

fn base<C: Curve>() -> C::Gt {
    C::pair(&[(C::G1::generator(), C::G2::generator())])
}

fn the_pairing_is_pinned<C: Curve>() {
    let expected = by_curve::<C, _>(
        "06fa588b89fdfb034dbc1c163ecb3dfac228f552b643c7294cc5f2c4dc170b84",
        "0bba4b90ae9272717a283b7701bd9dfe6bb325e4842ec179c194a282ba90940d",
    );
    assert_eq!(hex::encode(Sha256::digest(base::<C>().to_bytes())), expected);
}

/// `oracles.rs` compares these hashes with other libraries. The pins carry that to other processors.
fn hashes_are_pinned<C: Curve>() {
    let both = [C::G1::hash(&"tag", &"abc").to_bytes(), C::G2::hash(&"tag", &"abc").to_bytes()];
    let expected = by_curve::<C, _>(
        "b1701ed63a64882de93093e1386215351d489f75a6b31496cb60c7cba509256b",
        "81f61a0ad5ab13aa1cebed5623d3ea40d5c869b87bd47a0c66c3847dc0ac8d19",
    );
    assert_eq!(hex::encode(Sha256::digest(both.concat())), expected);
}

fn the_pairing_is_bilinear<C: Curve>() {
    let rng = &mut rng();
    let a = Scalar::<C>::random(rng);
    let b = Scalar::random(rng);
    let p = C::G1::generator();
    let q = C::G2::generator();
    assert!(C::pair(&[(p * a, q * b)]) == base::<C>() * (a * b));
    assert!(C::pair(&[(p, q); 6]) == base::<C>() * Scalar::from(6));
    assert!(C::pair(&[(C::G1::default(), q), (p, q), (p, C::G2::default())]) == base::<C>());
    assert!(C::pair(&[]) == C::Gt::default() && base::<C>() != C::Gt::default());
    assert!(p * a * a.inverse() == p);
}

fn round_trip<C: Curve, E: Element<C>>(generator: E) {
    for element in [generator, -generator, generator * Scalar::random(&mut rng())] {
        let bytes = element.to_bytes();
        assert_eq!(bytes.len(), E::LEN);
        assert!(E::from_bytes(&bytes).unwrap() == element);
        assert!(
            E::from_bytes(&bytes[1..]).is_err()
                && E::from_bytes(&[&bytes[..], &[0]].concat()).is_err()
        );
    }
    for bytes in [E::default().to_bytes(), vec![0; E::LEN], vec![0xff; E::LEN]] {
        assert!(matches!(E::from_bytes(&bytes).err(), Some(Error::Malformed(_))));
    }
}

fn decoding_is_strict<C: Curve>() {
    round_trip::<C, _>(C::G1::generator());
    round_trip::<C, _>(C::G2::generator());
    round_trip::<C, _>(base::<C>());
    assert_eq!(
        [C::G1::LEN, C::G2::LEN, C::Gt::LEN],
        by_curve::<C, _>([48, 96, 576], [32, 64, 384])
    );
    // About half of these are on the curve, and none is in the subgroup.
    let g2 = C::G2::generator().to_bytes();
    let gt = base::<C>().to_bytes();
    for at in 1..17 {
        assert_eq!(C::G2::from_bytes(&flipped(&g2, at)).err(), Some(NO_POINT));
        assert_eq!(C::Gt::from_bytes(&flipped(&gt, at)).err(), Some(NO_POINT));
    }
    let mut uncompressed = C::G1::generator().to_bytes();
    uncompressed[0] &= 0x3f;
    assert_eq!(C::G1::from_bytes(&uncompressed).err(), Some(NO_POINT));
    assert_eq!(C::G1::from_bytes(&identity_encoding::<C, C::G1>()).err(), Some(NO_POINT));

    let mut order = (-Scalar::<C>::from(1)).to_bytes();
    assert!(Scalar::<C>::from_bytes(&order).is_ok());
    order[31] += 1;
    assert_eq!(
        Scalar::<C>::from_bytes(&order).err(),
        Some(Error::Malformed("a number is out of range"))
    );
}

#[test]
fn a_point_of_order_three_is_refused() {
    let mut zero_x = [0; 48];
    zero_x[0] = 0x80;
    assert_eq!(<Bls12381 as Curve>::G1::from_bytes(&zero_x).err(), Some(NO_POINT));
}

#[test]
fn bn254_points_carry_their_flags_and_are_reduced() {
    type G1 = <Bn254 as Curve>::G1;
    assert_eq!(hex::encode(G1::generator().to_bytes()), format!("80{}01", "00".repeat(30)));
    assert_eq!(hex::encode((-G1::generator()).to_bytes()), format!("c0{}01", "00".repeat(30)));
    let p_plus_one = "b0644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd48";
    assert_eq!(
        G1::from_bytes(&hex::decode(p_plus_one).unwrap()).err(),
        Some(Error::Malformed("a number is out of range"))
    );
}
