//! The pairing schemes' operations on secrets.

use std::hint::black_box;

use wayseal_pairing::curve::{Point, Scalar};
use wayseal_pairing::group::{Group, Manager, Scheme, bbs04};
use wayseal_pairing::ibe::{bb1, bf};
use wayseal_pairing::ring::{Draft, Lea, Profile, SecurityModule, Trc, VehicleKeys};
use wayseal_pairing::{Curve, Decode, Encode, EpochLength, Name, Rng, bls, ibs};

use crate::memcheck::published;

/// Sends a value, and reads it back.
fn sent<T: Encode + Decode>(value: &T) -> T {
    let bytes: Vec<_> = value.to_bytes().into_iter().map(published).collect();
    T::from_bytes(&bytes).expect("our own encoding is read")
}

pub(crate) fn run<C: Curve>(rng: Rng) {
    let scalar = Scalar::<C>::random(rng);
    let base = C::pair(&[(C::G1::generator(), C::G2::generator())]);
    black_box((C::G1::generator() * scalar, C::G2::generator() * scalar.inverse(), base * scalar));

    let key = bls::SecretKey::<C>::from_bytes(&bls::SecretKey::<C>::generate(rng).to_bytes())
        .expect("a stored key loads");
    assert!(sent(&key.public_key()).verify("m", &sent(&key.sign("m"))).is_ok());

    let master = ibs::MasterKey::<C>::generate(rng);
    let public = sent(&master.public_key());
    assert!(
        public
            .verify(b"id", "m", &sent(&master.extract(b"id").sign(&public, b"id", "m", rng)))
            .is_ok()
    );

    let master = bf::MasterKey::<C>::generate(rng);
    let public = sent(&master.public_key());
    assert!(
        master
            .extract(b"id")
            .decapsulate(&public, b"id", &sent(&public.encapsulate(b"id", rng).1))
            .is_ok()
    );

    let master = bb1::MasterKey::<C>::generate(rng);
    let public = sent(&master.public_key());
    let key = master.extract(b"id", rng);
    assert!(key.decapsulate(&public, b"id", &sent(&public.encapsulate(b"id", rng).1)).is_ok());

    let name = "group".parse().expect("it is a name");
    let (public, issuer, opener) = bbs04::setup::<C>(&name, rng);
    let public = sent(&public);
    assert!(
        opener
            .open(&public, &"m", &sent(&issuer.issue(&public, rng).sign(&public, &"m", rng)))
            .is_ok()
    );

    rings::<C>(&name, rng);
    let manager = Manager::<C>::found(&name, Scheme::Linkable, rng);
    let file: Vec<_> = manager.publish(1).into_iter().map(published).collect();
    let group = Group::<C>::from_file(&file).expect("our own file is read");
    let identity = bls::SecretKey::generate(rng);
    let invitation =
        sent(&manager.invite(&name, identity.public_key(), rng).expect("it is linkable"));
    let (secret, request) =
        wayseal_pairing::group::Member::request(&group, &invitation, &identity, rng)
            .expect("it is linkable");
    let (grant, _) = manager.admit(&sent(&request), rng).expect("the request is right");
    let mut member = wayseal_pairing::group::Member::accept(&group, &secret, &grant)
        .expect("the grant is right");
    assert!(
        group
            .verify(&"m", &sent(&member.sign(&group, &"m", rng).expect("it is a member")), 0)
            .is_ok()
    );
}

/// The signer's own pid comes from the generator and stays secret, while the ring has a public copy.
/// So its place in the ring is a secret too.
fn rings<C: Curve>(name: &Name, rng: Rng) {
    let trc = Trc::<C>::generate(rng);
    let (lea, parameters) =
        Lea::join(&sent(&trc.offer(name, EpochLength::DAY, rng)), rng).expect("the offer is right");
    let parameters = sent(&parameters);
    let keys: VehicleKeys<C> =
        trc.issue(&parameters, 0..1, 1, rng).expect("they are its parameters");
    let own = keys.pseudonyms().next().expect("there is one");
    let ring = [[0; 16], published(own.pid), [0xff; 16]];
    for profile in [Profile::A, Profile::H] {
        let message =
            keys.sign(own, &Draft::new(profile, own, 0, &ring, b"m"), rng).expect("it is a member");
        let message: Vec<_> = message.into_iter().map(published).collect();
        let share = sent(&lea.share(&parameters, &message, rng).expect("the message is valid"));
        // In profile A the centre goes on to check its own share, which is no secret.
        assert!(profile == Profile::A || trc.trace(&parameters, &message, &share, rng).is_ok());
    }
}
