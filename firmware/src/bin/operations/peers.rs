//! The same operations in micro-ecc and `p256-cortex-m4`. Each verifies a signature of ours, and
//! we verify one of each.

use core::ffi::{c_int, c_uint, c_void};

use wayseal::ec::{EncodedPoint, NoncePoint, OwnedSignature, PublicKey, Signature};
use wayseal_firmware::measure;

use crate::{CURVE, DIGEST};

/// x and y, or r and s.
type Pair = [[u8; 32]; 2];

unsafe extern "C" {
    #[cfg_attr(feature = "secp256k1", link_name = "uECC_secp256k1")]
    #[cfg_attr(not(feature = "secp256k1"), link_name = "uECC_secp256r1")]
    safe fn curve() -> *const c_void;
    safe fn uECC_set_rng(fill: unsafe extern "C" fn(*mut u8, c_uint) -> c_int);
    fn uECC_make_key(public: &mut Pair, secret: &mut [u8; 32], curve: *const c_void) -> c_int;
    fn uECC_sign(
        secret: &[u8; 32],
        digest: &[u8; 32],
        len: c_uint,
        out: &mut Pair,
        curve: *const c_void,
    ) -> c_int;
    fn uECC_verify(
        public: &Pair,
        digest: &[u8; 32],
        len: c_uint,
        signature: &Pair,
        curve: *const c_void,
    ) -> c_int;
}

macro_rules! micro_ecc {
    () => {
        concat!(crate::prefix!(), "micro_ecc_")
    };
}

/// Not random at all, which is as fast as a generator can be.
unsafe extern "C" fn fill(out: *mut u8, len: c_uint) -> c_int {
    // SAFETY: micro-ecc passes a buffer and its length.
    unsafe { out.write_bytes(0x6b, len as usize) };
    1
}

fn we_accept([x, y]: &Pair, [r, s]: &Pair) -> bool {
    PublicKey::decode_vartime(CURVE, EncodedPoint::Uncompressed { x, y })
        .is_some_and(|key| key.verify_vartime(&DIGEST, Signature { r: NoncePoint::XOnly(r), s }))
}

pub(crate) fn measure(key: &PublicKey, signature: &OwnedSignature) {
    let EncodedPoint::Uncompressed { x, y } = key.point() else { unreachable!() };
    let pair = |halves: [&[u8]; 2]| halves.map(|half| *half.first_chunk().unwrap());
    let key = pair([x, y]);
    let signature = pair([signature.x_only().r.x(), signature.x_only().s]);
    measure_micro_ecc(&key, &signature);
    #[cfg(all(cortex_m4, not(feature = "secp256k1")))]
    measure_p256_cortex_m4(&key, &signature);
}

fn measure_micro_ecc(our_key: &Pair, our_signature: &Pair) {
    let mut key = Pair::default();
    let mut secret = [0; 32];
    let mut signature = Pair::default();
    uECC_set_rng(fill);
    // SAFETY: every buffer has the length that micro-ecc asks for on a 256-bit curve.
    let results = unsafe {
        [
            measure!(micro_ecc!(), "key_generation", uECC_make_key(&mut key, &mut secret, curve())),
            measure!(
                micro_ecc!(),
                "sign",
                uECC_sign(&secret, &DIGEST, 32, &mut signature, curve())
            ),
            measure!(
                micro_ecc!(),
                "verify",
                uECC_verify(our_key, &DIGEST, 32, our_signature, curve())
            ),
        ]
    };
    assert!(results == [1; 3] && we_accept(&key, &signature));
}

#[cfg(all(cortex_m4, not(feature = "secp256k1")))]
fn measure_p256_cortex_m4(our_key: &Pair, our_signature: &Pair) {
    use p256_cortex_m4_sys::{p256_keygen, p256_sign, p256_verify};
    use wayseal::ec::rand_core::Rng;
    use wayseal_firmware::Generator;

    let words = |bytes: &[u8; 32]| -> [u32; 8] {
        core::array::from_fn(|i| u32::from_be_bytes(bytes.as_chunks().0[7 - i]))
    };
    let bytes = |words: [u32; 8]| core::array::from_fn(|i| words[7 - i / 4].to_be_bytes()[i % 4]);
    let rng = &mut Generator::new([2; 32]);
    let [secret, nonce]: [[u32; 8]; 2] = [(); 2].map(|()| core::array::from_fn(|_| rng.next_u32()));
    let [our_x, our_y] = our_key.each_ref().map(words);
    let [our_r, our_s] = our_signature.each_ref().map(words);
    let [mut x, mut y, mut r, mut s] = [[0; 8]; 4];
    let digest = DIGEST.as_ptr();
    // SAFETY: every integer is eight words, as the library asks, and the digest is 32 bytes.
    let results = unsafe {
        [
            measure!(
                "p256_cortex_m4_",
                "key_generation",
                p256_keygen(x.as_mut_ptr(), y.as_mut_ptr(), secret.as_ptr())
            ),
            measure!(
                "p256_cortex_m4_",
                "sign",
                p256_sign(
                    r.as_mut_ptr(),
                    s.as_mut_ptr(),
                    digest,
                    32,
                    secret.as_ptr(),
                    nonce.as_ptr()
                )
            ),
            measure!(
                "p256_cortex_m4_",
                "verify",
                p256_verify(
                    our_x.as_ptr(),
                    our_y.as_ptr(),
                    digest,
                    32,
                    our_r.as_ptr(),
                    our_s.as_ptr()
                )
            ),
        ]
    };
    assert!(results == [true; 3] && we_accept(&[x, y].map(bytes), &[r, s].map(bytes)));
}
