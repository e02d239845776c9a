//! Intel's crypto_mb, eight operations a call. It can neither decompress nor add points.

use std::ptr::{null, null_mut};

use libloading::Library;
use wayseal::ec::{EncodedPoint, PublicKey};

use crate::Contender;
use crate::inputs::Signed;

type Bytes = *const [*const u8; 8];
type Words = *const [*const u64; 8];
/// r, s, digest, x, y, z, scratch.
type Verify = unsafe extern "C" fn(Bytes, Bytes, Bytes, Words, Words, Words, *mut u8) -> u32;
/// Shared secret, own key, x, y, z, scratch.
type Ecdh = unsafe extern "C" fn(*const [*mut u8; 8], Words, Words, Words, Words, *mut u8) -> u32;

fn words(bytes: &[u8]) -> [u64; 4] {
    std::array::from_fn(|i| u64::from_be_bytes(bytes.as_chunks().0[3 - i]))
}

fn coordinates(key: &PublicKey) -> [[u64; 4]; 2] {
    let EncodedPoint::Uncompressed { x, y } = key.point() else { unreachable!() };
    [words(x), words(y)]
}

fn lanes<T, U>(group: &[T; 8], field: impl Fn(&T) -> *const U) -> [*const U; 8] {
    group.each_ref().map(field)
}

pub fn contenders(signed: &[Signed]) -> Vec<Contender<'_>> {
    // SAFETY: this is Intel's library, which is never unloaded, and the types are its header's.
    let (verify, ecdh) = unsafe {
        let library = Box::leak(Box::new(
            Library::new("libcrypto_mb.so").expect("`cargo xtask bench` fetches crypto_mb"),
        ));
        (
            *library.get::<Verify>(b"mbx_nistp256_ecdsa_verify_mb8").unwrap(),
            *library.get::<Ecdh>(b"mbx_nistp256_ecdh_mb8").unwrap(),
        )
    };
    let signatures: Vec<_> = signed.iter().map(|it| (it, coordinates(&it.key))).collect();
    let exchange = |it: &Signed| {
        let shared = it.request_secret.diffie_hellman(&it.key).unwrap().expose_bytes().to_vec();
        (words(it.request_secret.expose_bytes()), coordinates(&it.key), shared)
    };
    let exchanges: Vec<_> = signed.iter().map(exchange).collect();
    vec![
        Contender::new("crypto_mb: verify", signed.len(), move || {
            for group in signatures.as_chunks().0 {
                let r = lanes(group, |(it, _)| it.signature.x_only().r.x().as_ptr());
                let s = lanes(group, |(it, _)| it.signature.x_only().s.as_ptr());
                let digest = lanes(group, |(it, _)| it.digest.as_ptr());
                let [x, y] = [0, 1].map(|axis| lanes(group, |(_, key)| key[axis].as_ptr()));
                // SAFETY: each lane points at 32 live bytes. Null means affine keys and no scratch.
                assert_eq!(unsafe { verify(&r, &s, &digest, &x, &y, null(), null_mut()) }, 0);
            }
        }),
        Contender::new("crypto_mb: ECDH", signed.len(), move || {
            for group in exchanges.as_chunks().0 {
                let mut shared = [[0u8; 32]; 8];
                let secrets = lanes(group, |it| it.0.as_ptr());
                let [x, y] = [0, 1].map(|axis| lanes(group, |it| it.1[axis].as_ptr()));
                let outputs = shared.each_mut().map(|it| it.as_mut_ptr());
                // SAFETY: as above, and each output has room for 32 bytes.
                assert_eq!(unsafe { ecdh(&outputs, &secrets, &x, &y, null(), null_mut()) }, 0);
                assert!(shared.iter().zip(group).all(|(theirs, it)| *theirs == *it.2));
            }
        }),
    ]
}
