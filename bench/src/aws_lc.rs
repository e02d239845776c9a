//! AWS-LC, through its C interface. It gets digests and parsed values, which favours it.
//!
//! Objects are made once and live until the process ends.

use std::ptr::{null, null_mut};

use aws_lc_sys::*;

use crate::Contender;
use crate::inputs::Signed;

/// Calls into the library.
macro_rules! call {
    ($body:expr) => {
        // SAFETY: every object pointer comes from the library and is never freed, or is null where
        // the library allows that, and every buffer goes with its own length.
        unsafe { $body }
    };
}

fn number(bytes: &[u8]) -> *mut BIGNUM {
    call!(BN_bin2bn(bytes.as_ptr(), bytes.len(), null_mut()))
}

#[derive(Clone, Copy)]
struct Curve(*const EC_GROUP);

impl Curve {
    fn point(self) -> *mut EC_POINT {
        call!(EC_POINT_new(self.0))
    }

    fn decode(self, point: *mut EC_POINT, sec1: &[u8]) -> *mut EC_POINT {
        assert_eq!(
            call!(EC_POINT_oct2point(self.0, point, sec1.as_ptr(), sec1.len(), null_mut())),
            1
        );
        point
    }

    fn key(self) -> *mut EC_KEY {
        call!(EC_KEY_new_by_curve_name(NID_X9_62_prime256v1))
    }
}

#[derive(Clone, Copy)]
struct Item<'a> {
    signed: &'a Signed,
    key: *mut EC_KEY,
    signature: *mut ECDSA_SIG,
    hash: *mut BIGNUM,
    secret: *mut BIGNUM,
}

impl<'a> Item<'a> {
    fn new(curve: Curve, signed: &'a Signed) -> Self {
        let key = curve.key();
        let signature = call!(ECDSA_SIG_new());
        let secret = number(signed.secret.expose_bytes());
        let values = signed.signature.x_only();
        call!({
            assert_eq!(
                EC_KEY_set_public_key(
                    key,
                    curve.decode(curve.point(), signed.key.to_sec1().as_ref())
                ),
                1
            );
            assert_eq!(EC_KEY_set_private_key(key, secret), 1);
            assert_eq!(ECDSA_SIG_set0(signature, number(values.r.x()), number(values.s)), 1);
        });
        Self { signed, key, signature, hash: number(&signed.hash.0), secret }
    }

    fn verify(&self, key: *mut EC_KEY) {
        assert_eq!(call!(ECDSA_do_verify(self.signed.digest.as_ptr(), 32, self.signature, key)), 1);
    }
}

pub fn contenders(signed: &[Signed]) -> Vec<Contender<'_>> {
    let curve = Curve(call!(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)));
    let issuer = curve.decode(curve.point(), signed[0].issuer.to_sec1().as_ref());
    let extracted = curve.point();
    let own = curve.point();
    let fresh_key = curve.key();
    let extract = move |item: &Item| {
        curve.decode(extracted, item.signed.reconstruction());
        assert_eq!(
            call!(EC_POINT_mul(curve.0, extracted, null(), extracted, item.hash, null_mut())),
            1
        );
        assert_eq!(call!(EC_POINT_add(curve.0, extracted, extracted, issuer, null_mut())), 1);
    };
    let each = |name: &str, work: Box<dyn Fn(&Item)>| {
        let items: Vec<_> = signed.iter().map(|signed| Item::new(curve, signed)).collect();
        Contender::new(format!("AWS-LC: {name}"), items.len(), move || items.iter().for_each(&work))
    };
    let sign = |item: &Item| {
        let signature = call!(ECDSA_do_sign(item.signed.digest.as_ptr(), 32, item.key));
        assert!(!signature.is_null());
        // SAFETY: the library has just made this signature, and nothing else refers to it.
        unsafe { ECDSA_SIG_free(signature) };
    };
    let extract_and_verify = move |item: &Item| {
        extract(item);
        assert_eq!(call!(EC_KEY_set_public_key(fresh_key, extracted)), 1);
        item.verify(fresh_key);
    };
    let validate = move |item: &Item| {
        extract(item);
        assert_eq!(call!(EC_POINT_mul(curve.0, own, item.secret, null(), null(), null_mut())), 1);
        assert_eq!(call!(EC_POINT_cmp(curve.0, own, extracted, null_mut())), 0);
    };
    vec![
        each("verify", Box::new(|item| item.verify(item.key))),
        each("sign", Box::new(sign)),
        each("extract and verify", Box::new(extract_and_verify)),
        each("validate", Box::new(validate)),
    ]
}
