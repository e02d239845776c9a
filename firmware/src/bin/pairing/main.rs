//! Verifies a CAN frame and a software update, then measures the pairing schemes, on one curve.
#![no_std]
#![no_main]

#[cfg(not(feature = "bn254"))]
macro_rules! prefix {
    () => {
        "bls12_381_"
    };
}
#[cfg(feature = "bn254")]
macro_rules! prefix {
    () => {
        "bn254_"
    };
}

macro_rules! measure {
    ($name:literal, $work:expr) => {
        wayseal_firmware::measure!(prefix!(), $name, $work)
    };
}

mod heap;

use core::sync::atomic::Ordering::Relaxed;

use wayseal_firmware::{Generator, Provisioning, check, print};
#[cfg(not(feature = "bn254"))]
use wayseal_pairing::Bls12381 as Curve;
#[cfg(feature = "bn254")]
use wayseal_pairing::Bn254 as Curve;
use wayseal_pairing::file::Stored;
use wayseal_pairing::group::Group;
use wayseal_pairing::update::{ImageHasher, Update};
use wayseal_pairing::{Error, Result, bls, can};

/// Counts instructions and stack.
struct Counter;

impl wayseal_timing::Meter for Counter {
    fn time<T>(&mut self, name: &str, work: impl FnMut() -> T) -> T {
        let (result, cost) = wayseal_firmware::meter::cost_of(work);
        cost.report(prefix!(), name);
        result
    }

    fn size(&mut self, name: &str, bytes: usize) {
        print(&[prefix!(), name], &[bytes as u32]);
    }
}

wayseal_firmware::entry!(run);

fn run() {
    let provisioning = &mut Provisioning::open();
    check(verify_frame(provisioning).is_ok(), "the CAN frame", 0);
    check(verify_update(provisioning).is_ok(), "the update", 0);
    let used = heap::USED_WORDS.load(Relaxed);
    check(used == 0, "verifying took words of heap:", used as u64);
    check(
        wayseal_timing::pairing::measure::<Curve>(&mut Counter, &mut Generator::new([2; 32]))
            .is_ok(),
        "an operation",
        0,
    );
}

#[inline(never)]
fn verify_frame(provisioning: &mut Provisioning) -> Result {
    let key = &bls::PublicKey::<Curve>::from_file(provisioning.bytes())?;
    let data = provisioning.bytes();
    let frame =
        can::Received { stream: can::Stream { bus: "can0", id: 0x123 }, key, payload_len: 2, data };
    let mut last = 0;
    let accepted = measure!("can_verify", frame.verify(&mut last))?;
    check(accepted.payload == b"go" && last == 7, "the frame's counter is", last);
    check(frame.verify(&mut last) == Err(Error::Replay), "a replay passed", last);
    Ok(())
}

#[inline(never)]
fn verify_update(provisioning: &mut Provisioning) -> Result {
    let [_before_revocation, group, signature, image] = [(); 4].map(|()| provisioning.bytes());
    let now = provisioning.number();
    let group = measure!("group_load", Group::<Curve>::from_file(group))?;
    let verify = |image: &[u8]| {
        let update = Update::from_file(signature)?;
        let mut hasher = ImageHasher::default();
        let approved = update.verify(&group, "brake", 4, now)?;
        hasher.update(image);
        approved.check_image(hasher.finish()).map(|manifest| manifest.version)
    };
    check(measure!("update_verify", verify(image))? == 5, "the version", 0);
    check(verify(&image[1..]) == Err(Error::ChangedImage), "a changed image passed", 0);
    Ok(())
}
