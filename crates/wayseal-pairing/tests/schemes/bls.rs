use wayseal_pairing::bls::{PublicKey, SecretKey, Signature, verify_batch};
use wayseal_pairing::file::Stored;
use wayseal_pairing::{Bls12381, Bn254, Curve, Decode, Encode, Error};

use crate::{NO_POINT, identity_encoding, rng, with};

on_both_curves!(
    an_identity_key_is_refused,
    batches_find_exactly_the_bad,
    aggregates,
    joint_signatures
);

fn keys<C: Curve, const N: usize>() -> [(SecretKey<C>, PublicKey<C>); N] {
    let rng = &mut rng();
    [(); N].map(|()| SecretKey::generate(rng)).map(|key| (key.clone(), key.public_key()))
}

fn an_identity_key_is_refused<C: Curve>() {
    assert_eq!(PublicKey::<C>::from_bytes(&identity_encoding::<C, C::G2>()).err(), Some(NO_POINT));
    assert_eq!(Signature::<C>::from_bytes(&identity_encoding::<C, C::G1>()).err(), Some(NO_POINT));
    let zero = SecretKey::<C>::from_bytes(&[0; 32]).unwrap();
    let key = zero.public_key();
    let signature = zero.sign("any");
    assert_eq!(key.verify("any", &signature), Err(Error::BadSignature));
    assert_eq!(verify_batch(&[(&key, &b"any"[..], signature); 2], &mut rng()), [false; 2]);
    assert_eq!(signature.verify_aggregate(&[(&key, b"any")]).err(), Some(Error::BadSignature));
}

fn batches_find_exactly_the_bad<C: Curve>() {
    let keys = keys::<C, 2>();
    let rng = &mut rng();
    let messages: Vec<_> = (0..9).map(|i| [i]).collect();
    let good: Vec<_> = messages
        .iter()
        .map(|message| (&keys[usize::from(message[0] > 5)], &message[..]))
        .map(|((secret, public), message)| (public, message, secret.sign(message)))
        .collect();
    assert!(verify_batch::<C>(&[], rng).is_empty());
    for bad in [0u16, 1, 1 << 4, 1 << 8, 0b1_0001_0010, 0b0_0000_1111, 0x1ff] {
        let expected: Vec<_> = (0..9).map(|i| bad >> i & 1 == 0).collect();
        let mut items = good.clone();
        (0..9).filter(|&i| !expected[i]).for_each(|i| items[i].1 = b"other");
        assert_eq!(verify_batch(&items, rng), expected);
    }
    // Without weights, swapped signatures would pass.
    let mut swapped = good[..3].to_vec();
    swapped[0].2 = good[1].2;
    swapped[1].2 = good[0].2;
    assert_eq!(verify_batch(&swapped, rng), [false, false, true]);
}

fn aggregates<C: Curve>() {
    let [(a, a_public), (b, b_public)] = keys::<C, 2>();
    let sum = Signature::aggregate(&[a.sign("one"), b.sign("two")]).unwrap();
    assert_eq!(sum.verify_aggregate(&[(&a_public, b"one"), (&b_public, b"two")]), Ok(()));
    assert_eq!(
        sum.verify_aggregate(&[(&a_public, b"two"), (&b_public, b"one")]).err(),
        Some(Error::BadSignature)
    );
    assert_eq!(sum.verify_aggregate(&[]).err(), Some(Error::BadSignature));
    assert_eq!(
        Signature::<C>::aggregate(&[]).err(),
        Some(Error::Invalid("there is nothing to aggregate"))
    );
    let same = Signature::aggregate(&[a.sign("one"), b.sign("one")]).unwrap();
    assert_eq!(
        same.verify_aggregate(&[(&a_public, b"one"), (&b_public, b"one")]).err(),
        Some(Error::Invalid("two messages are the same"))
    );
}

fn joint_signatures<C: Curve>() {
    let [(a, a_public), (b, b_public)] = keys::<C, 2>();
    let proven = [(&a, a_public), (&b, b_public)]
        .map(|(key, public)| public.check_possession(&key.prove_possession()).unwrap());
    let sum = Signature::aggregate(&[a.sign_jointly(b"m"), b.sign_jointly(b"m")]).unwrap();
    assert_eq!(sum.verify_joint(&proven, b"m"), Ok(()));
    assert_eq!(sum.verify_joint(&proven[..1], b"m").err(), Some(Error::BadSignature));
    assert_eq!(sum.verify_joint(&[], b"m").err(), Some(Error::BadSignature));

    let victim = C::G2::from_bytes(&a_public.to_bytes()).unwrap();
    let rogue = PublicKey::<C>::from_bytes(&with(&b_public.to_bytes(), 0, |it: C::G2| it - victim))
        .unwrap();
    assert_eq!(rogue.check_possession(&b.prove_possession()).err(), Some(Error::BadSignature));
    assert_eq!(b_public.check_possession(&b.sign(&b_public)).err(), Some(Error::BadSignature));
}

#[test]
fn a_file_names_what_is_wrong_with_it() {
    let [(secret, public)] = keys::<Bls12381, 1>();
    let error = |bytes: &[u8]| PublicKey::<Bls12381>::from_file(bytes).unwrap_err().to_string();
    assert_eq!(PublicKey::from_file(&public.to_file()), Ok(public));
    assert_eq!(error(&secret.to_file()), "this is a BLS secret key, not a BLS public key");
    assert_eq!(
        error(&keys::<Bn254, 1>()[0].1.to_file()),
        "this is for the curve bn254, not bls12-381"
    );
    assert!(error(&with(&public.to_file(), 5, |_: u8| 2)).contains("format version 2"));
    assert_eq!(error(&public.to_file()[..50]), "it is cut short");
    assert_eq!(format!("{secret:?}"), "SecretKey { .. }");
}
