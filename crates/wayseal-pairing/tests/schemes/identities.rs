use wayseal_pairing::curve::Element;
use wayseal_pairing::ibe::{bb1, bf};
use wayseal_pairing::{Curve, Decode, Encode, Error, Result, ibs};

use crate::{NO_POINT, by_curve, cancelling, flipped, identity_encoding, rng, with};

on_both_curves!(boneh_franklin, boneh_boyen, cha_cheon);

/// `ciphertext` is some points and then 32 bytes.
fn attack<C: Curve>(ciphertext: &[u8], opens: impl Fn(&[u8]) -> Result<[u8; 32]>) {
    let points = (0..ciphertext.len() - 32).step_by(C::G1::LEN);
    let doubled =
        points.clone().fold(ciphertext.to_vec(), |bytes, at| with(&bytes, at, C::G1::double));
    assert_eq!(opens(&doubled), Err(Error::Undecryptable));
    assert_eq!(opens(&flipped(ciphertext, ciphertext.len() - 1)), Err(Error::Undecryptable));
    for at in points {
        assert_eq!(opens(&with(ciphertext, at, |it: C::G1| -it)), Err(Error::Undecryptable));
        assert_eq!(opens(&flipped(ciphertext, at + 9)).err(), Some(NO_POINT));
    }
    assert!(
        opens(&[&identity_encoding::<C, C::G1>(), &ciphertext[C::G1::LEN..]].concat()).is_err()
    );
}

fn boneh_franklin<C: Curve>() {
    let rng = &mut rng();
    let master = bf::MasterKey::<C>::generate(rng);
    let public = master.public_key();
    let key = master.extract(b"a");
    let (shared, ciphertext) = public.encapsulate(b"a", rng);
    let opens =
        |bytes: &[u8]| key.decapsulate(&public, b"a", &Decode::from_bytes(bytes)?).map(|it| *it);
    assert_eq!(ciphertext.to_bytes().len(), by_curve::<C, _>(80, 64));
    assert_eq!(opens(&ciphertext.to_bytes()), Ok(*shared));
    assert_ne!(public.encapsulate(b"a", rng).0, shared);
    assert_eq!(
        master.extract(b"b").decapsulate(&public, b"a", &ciphertext).err(),
        Some(Error::Undecryptable)
    );
    assert_eq!(
        master.extract(b"b").decapsulate(&public, b"b", &ciphertext).err(),
        Some(Error::Undecryptable)
    );
    attack::<C>(&ciphertext.to_bytes(), opens);
}

fn boneh_boyen<C: Curve>() {
    let rng = &mut rng();
    let master = bb1::MasterKey::<C>::generate(rng);
    let public = bb1::PublicKey::from_bytes(&master.public_key().to_bytes()).unwrap();
    let key = master.extract(b"a", rng);
    let other = master.extract(b"b", rng);
    let (shared, ciphertext) = public.encapsulate(b"a", rng);
    let opens =
        |bytes: &[u8]| key.decapsulate(&public, b"a", &Decode::from_bytes(bytes)?).map(|it| *it);
    assert_eq!(ciphertext.to_bytes().len(), by_curve::<C, _>(128, 96));
    assert_eq!(opens(&ciphertext.to_bytes()), Ok(*shared));
    assert_eq!(other.decapsulate(&public, b"a", &ciphertext).err(), Some(Error::Undecryptable));
    assert_eq!(other.decapsulate(&public, b"b", &ciphertext).err(), Some(Error::Undecryptable));
    attack::<C>(&ciphertext.to_bytes(), opens);
    let trivial = with(&public.to_bytes(), 2 * C::G1::LEN, |_| C::Gt::default());
    assert_eq!(bb1::PublicKey::<C>::from_bytes(&trivial).err(), Some(NO_POINT));
}

fn cha_cheon<C: Curve>() {
    let rng = &mut rng();
    let master = ibs::MasterKey::<C>::generate(rng);
    let public = master.public_key();
    let [a, b, c] = [b"a", b"b", b"c"].map(|id| master.extract(id).sign(&public, id, "m", rng));
    assert_eq!(a.to_bytes().len(), by_curve::<C, _>(96, 64));
    assert_eq!(public.verify(b"a", "m", &a), Ok(()));
    assert_eq!(public.verify(b"b", "m", &a).err(), Some(Error::BadSignature));
    assert_eq!(public.verify(b"a", "n", &a).err(), Some(Error::BadSignature));
    let batch = |a, b| {
        public
            .verify_batch(&[(b"a", b"m", a), (b"b", b"m", b), (b"c", b"m", &c)], &mut crate::rng())
    };
    assert_eq!(batch(&a, &b), [true; 3]);
    let shifted = cancelling::<C>(&a.to_bytes(), &b.to_bytes(), C::G1::LEN)
        .map(|it| Decode::from_bytes(&it).unwrap());
    assert_eq!(batch(&shifted[0], &shifted[1]), [false, false, true]);

    // A generator that repeats must not repeat r, which would reveal the key.
    let u = |message: &str| {
        master.extract(b"a").sign(&public, b"a", message, &mut crate::rng()).to_bytes()[..32]
            .to_vec()
    };
    assert_ne!(u("one"), u("two"));
}
