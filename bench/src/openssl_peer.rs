//! The system's OpenSSL: ECDSA as a peer, and RSA and DSA as baselines.

use openssl::bn::{BigNum, BigNumContext};
use openssl::dsa::Dsa;
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::ecdsa::EcdsaSig;
use openssl::hash::MessageDigest;
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};
use openssl::rsa::Rsa;
use openssl::sign::{Signer, Verifier};

use crate::Contender;
use crate::inputs::Signed;

fn signing_and_verifying<'a>(
    name: &str,
    key: PKey<Private>,
    message: &'a [u8],
) -> [Contender<'a>; 2] {
    const COUNT: usize = 4;
    let sign = move |key: &PKey<Private>| {
        Signer::new(MessageDigest::sha256(), key).unwrap().sign_oneshot_to_vec(message).unwrap()
    };
    let signature = sign(&key);
    let signing_key = key.clone();
    let verify = move || {
        Verifier::new(MessageDigest::sha256(), &key)
            .unwrap()
            .verify_oneshot(&signature, message)
            .unwrap()
    };
    [
        Contender::new(format!("OpenSSL: {name} sign"), COUNT, move || {
            assert!((0..COUNT).all(|_| !sign(&signing_key).is_empty()))
        }),
        Contender::new(format!("OpenSSL: {name} verify"), COUNT, move || {
            assert!((0..COUNT).all(|_| verify()))
        }),
    ]
}

pub fn contenders(signed: &[Signed]) -> Vec<Contender<'_>> {
    let [p256, brainpool] = [Nid::X9_62_PRIME256V1, Nid::BRAINPOOL_P256R1]
        .map(|nid| EcGroup::from_curve_name(nid).unwrap());
    let parse = |it: &Signed| {
        let point = EcPoint::from_bytes(
            &p256,
            it.key.to_sec1().as_ref(),
            &mut BigNumContext::new().unwrap(),
        )
        .unwrap();
        let [r, s] = [it.signature.x_only().r.x(), it.signature.x_only().s]
            .map(|bytes| BigNum::from_slice(bytes).unwrap());
        (
            it.digest,
            EcKey::from_public_key(&p256, &point).unwrap(),
            EcdsaSig::from_private_components(r, s).unwrap(),
        )
    };
    let parsed: Vec<_> = signed.iter().map(parse).collect();
    let mut all = vec![Contender::new("OpenSSL: P-256 verify", parsed.len(), move || {
        parsed
            .iter()
            .for_each(|(digest, key, signature)| assert!(signature.verify(digest, key).unwrap()));
    })];
    let keys = [
        ("brainpoolP256r1", EcKey::generate(&brainpool).and_then(PKey::from_ec_key)),
        ("RSA-2048", Rsa::generate(2048).and_then(PKey::from_rsa)),
        ("DSA-2048", Dsa::generate(2048).and_then(PKey::from_dsa)),
    ];
    all.extend(
        keys.into_iter()
            .flat_map(|(name, key)| signing_and_verifying(name, key.unwrap(), &signed[0].message)),
    );
    all
}
