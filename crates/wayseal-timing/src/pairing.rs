//! The operations in Tables 2 and 4 of Andreica, Groza and Murvay. Verifying includes decoding.

use wayseal_pairing::curve::Point;
use wayseal_pairing::group::{Manager, Scheme, bbs04, linkable};
use wayseal_pairing::ibe::{bb1, bf};
use wayseal_pairing::{Curve, Decode, Encode, Error, Name, Result, Rng, bls, ibs};

use crate::Meter;

const MESSAGE: &[u8] = &[0x20; 32];
const IDENTITY: &[u8] = b"DE:B-AB-12";

/// Measures every scheme on one curve. It fails if an operation gives a wrong result.
pub fn measure<C: Curve>(meter: &mut impl Meter, rng: Rng) -> Result {
    signatures::<C>(meter, rng)?;
    encapsulation::<C>(meter, rng)?;
    bbs04::<C>(meter, &"group".parse()?, rng)?;
    linkable::<C>(meter, &"group".parse()?, rng)
}

fn expect(holds: bool) -> Result {
    if holds { Ok(()) } else { Err(Error::Invalid("an operation gave a wrong result")) }
}

#[inline(never)]
fn signatures<C: Curve>(meter: &mut impl Meter, rng: Rng) -> Result {
    let pair = core::hint::black_box((C::G1::generator(), C::G2::generator()));
    expect(measure!(meter, "pairing", C::pair(&[pair])) != C::Gt::default())?;

    let (public, secret) = measure!(meter, "bls_key_generation", {
        let secret = bls::SecretKey::<C>::generate(rng);
        (secret.public_key(), secret)
    });
    let signature = measure!(meter, "bls_sign", secret.sign(MESSAGE)).to_bytes();
    measure!(meter, "bls_verify", public.verify(MESSAGE, &Decode::from_bytes(&signature)?))?;
    meter.size("bls_signature", signature.len());

    let master = ibs::MasterKey::<C>::generate(rng);
    let public = master.public_key();
    let key = measure!(meter, "ibs_extract", master.extract(IDENTITY));
    let signature =
        measure!(meter, "ibs_sign", key.sign(&public, IDENTITY, MESSAGE, rng)).to_bytes();
    measure!(
        meter,
        "ibs_verify",
        public.verify(IDENTITY, MESSAGE, &Decode::from_bytes(&signature)?)
    )?;
    meter.size("ibs_signature", signature.len());
    Ok(())
}

#[inline(never)]
fn encapsulation<C: Curve>(meter: &mut impl Meter, rng: Rng) -> Result {
    let (public, master) = measure!(meter, "bb1_setup", {
        let master = bb1::MasterKey::<C>::generate(rng);
        (master.public_key(), master)
    });
    let key = measure!(meter, "bb1_extract", master.extract(IDENTITY, rng));
    let (sent, ciphertext) = measure!(meter, "bb1_encapsulate", public.encapsulate(IDENTITY, rng));
    let bytes = ciphertext.to_bytes();
    expect(
        sent == measure!(
            meter,
            "bb1_decapsulate",
            key.decapsulate(&public, IDENTITY, &Decode::from_bytes(&bytes)?)
        )?,
    )?;
    meter.size("bb1_ciphertext", bytes.len());

    let master = bf::MasterKey::<C>::generate(rng);
    let public = master.public_key();
    let key = measure!(meter, "bf_extract", master.extract(IDENTITY));
    let (sent, ciphertext) = measure!(meter, "bf_encapsulate", public.encapsulate(IDENTITY, rng));
    let bytes = ciphertext.to_bytes();
    expect(
        sent == measure!(
            meter,
            "bf_decapsulate",
            key.decapsulate(&public, IDENTITY, &Decode::from_bytes(&bytes)?)
        )?,
    )?;
    meter.size("bf_ciphertext", bytes.len());
    Ok(())
}

#[inline(never)]
fn bbs04<C: Curve>(meter: &mut impl Meter, name: &Name, rng: Rng) -> Result {
    let (public, issuer, opener) = measure!(meter, "bbs04_setup", bbs04::setup::<C>(name, rng));
    let member = measure!(meter, "bbs04_join", issuer.issue(&public, rng));
    let signature = measure!(meter, "bbs04_sign", member.sign(&public, &MESSAGE, rng));
    let bytes = signature.to_bytes();
    measure!(meter, "bbs04_verify", public.verify(&MESSAGE, &Decode::from_bytes(&bytes)?))?;
    let credential = measure!(meter, "bbs04_open", opener.open(&public, &MESSAGE, &signature))?;
    meter.size("bbs04_signature", bytes.len());
    expect(member.to_bytes().starts_with(&credential.to_bytes()))
}

#[inline(never)]
fn linkable<C: Curve>(meter: &mut impl Meter, name: &Name, rng: Rng) -> Result {
    let (public, issuer, ..) = measure!(meter, "linkable_setup", linkable::setup::<C>(name, rng));
    let identity = bls::SecretKey::generate(rng);
    let invitation =
        Manager::found(name, Scheme::Linkable, rng).invite(name, identity.public_key(), rng)?;
    let member = measure!(meter, "linkable_join", {
        let (secret, request) = linkable::JoinSecret::request(&public, &invitation, &identity, rng);
        secret.accept(&public, &issuer.admit(&public, &public, &request, rng)?.0)
    })?;
    let bytes = measure!(meter, "linkable_sign", member.sign(&public, &MESSAGE, rng)).to_bytes();
    meter.size("linkable_signature", bytes.len());
    measure!(meter, "linkable_verify", public.verify(&MESSAGE, &Decode::from_bytes(&bytes)?))
}
