//! RSA and DSA from the RustCrypto crates, at the sizes that the pairing paper compares with.

use anyhow::Result;
use dsa::signature::{Keypair, SignatureEncoding, Signer, Verifier};
use sha2::Sha256;
use wayseal_pairing::Rng;

use crate::Meter;
use crate::host::stopwatch::Stopwatch;

const MESSAGE: &[u8] = &[0x20; 32];

pub(super) fn measure(rounds: usize, rng: Rng) -> Result<Stopwatch> {
    let mut meter = Stopwatch::new("", rounds);
    // Keys come from a search for primes, which takes far longer than using them.
    let mut slow = Stopwatch::new("", rounds);
    slow.shorten();
    for bits in [1024, 2048] {
        let name = format!("RSA-{bits}");
        let key = slow.time(&format!("{name} key generation"), || {
            rsa::pkcs1v15::SigningKey::<Sha256>::random(rng, bits)
        })?;
        let signature = meter.time(&format!("{name} sign"), || key.try_sign(MESSAGE))?;
        let public = key.verifying_key();
        meter.time(&format!("{name} verify"), || public.verify(MESSAGE, &signature))?;
        meter.size(&name, signature.encoded_len());
    }

    let Ok(key) = slow.time("DSA-1024 key generation", || {
        #[allow(deprecated, reason = "the paper's signatures of 40 bytes have this size")]
        let size = dsa::KeySize::DSA_1024_160;
        let components = dsa::Components::try_generate_from_rng_with_key_size(rng, size)?;
        dsa::SigningKey::try_generate_from_rng_with_components(rng, components)
    });
    let signature: dsa::Signature = meter.time("DSA-1024 sign", || key.try_sign(MESSAGE))?;
    meter.time("DSA-1024 verify", || key.verifying_key().verify(MESSAGE, &signature))?;
    meter.size(
        "DSA-1024",
        2 * key.verifying_key().components().q().bit_width().div_ceil(8) as usize,
    );
    meter.operations_us.0.append(&mut slow.operations_us.0);
    Ok(meter)
}
