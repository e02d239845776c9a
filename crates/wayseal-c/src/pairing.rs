//! Signed CAN FD frames and group-signed software updates.

use core::ffi::c_void;

use wayseal_pairing::file::{self, FileKind, Stored};
use wayseal_pairing::group::{Group, Pin};
use wayseal_pairing::update::{ImageHasher, Update};
use wayseal_pairing::{Curve, Error, Verdict, bls, can, on_curve};

use crate::bytes::wayseal_bytes;
use crate::status::{Result, given, guard, wayseal_status};

/// A CAN FD frame as it arrived, and what the configuration says of its ID.
#[repr(C)]
pub struct wayseal_can_frame<'a> {
    /// The content of the sender's `.pub` file.
    public_key: wayseal_bytes<'a>,
    /// The bus's name, without a final NUL.
    bus: wayseal_bytes<'a>,
    /// With the top bit set if it is extended.
    id: u32,
    /// The payload is the first this many bytes of `data`.
    payload_len: usize,
    data: wayseal_bytes<'a>,
}

/// What a device remembers of its group, across resets. All zeros pins the first group that it sees.
#[repr(C)]
pub struct wayseal_pin {
    issuer: [u8; 32],
    epoch: u32,
}

/// A software update, and the device that it is offered to.
#[repr(C)]
pub struct wayseal_update<'a> {
    /// The content of `group.pub`.
    group: wayseal_bytes<'a>,
    /// The content of the image's `.sig` file.
    signature: wayseal_bytes<'a>,
    /// The device's target name, without a final NUL.
    target: wayseal_bytes<'a>,
    installed_version: u64,
    now: i64,
    /// Gives the image's next piece, which must last until the next call, and an empty one at its
    /// end. It is called only if the manifest passes.
    next_piece: Option<unsafe extern "C" fn(context: *mut c_void) -> wayseal_bytes<'a>>,
    context: *mut c_void,
}

/// The status of each verdict. Its length makes a new one fail to compile.
const STATUSES: [(Verdict, wayseal_status); Verdict::ALL.len()] = [
    (Verdict::Valid, wayseal_status::Ok),
    (Verdict::NotV2x, wayseal_status::Malformed),
    (Verdict::Unsigned, wayseal_status::Malformed),
    (Verdict::Malformed, wayseal_status::Malformed),
    (Verdict::Unsupported, wayseal_status::Malformed),
    (Verdict::BadSignature, wayseal_status::BadSignature),
    (Verdict::Encrypted, wayseal_status::Malformed),
    (Verdict::Stale, wayseal_status::Malformed),
    (Verdict::Future, wayseal_status::Malformed),
    (Verdict::Replay, wayseal_status::Replay),
    (Verdict::OutsideValidity, wayseal_status::Malformed),
    (Verdict::Revoked, wayseal_status::Malformed),
    (Verdict::RevocationUnknown, wayseal_status::Malformed),
    (Verdict::OtherGroup, wayseal_status::OtherGroup),
    (Verdict::OlderEpoch, wayseal_status::OlderEpoch),
    (Verdict::NewerEpoch, wayseal_status::NewerEpoch),
    (Verdict::GroupExpired, wayseal_status::GroupExpired),
    (Verdict::Expired, wayseal_status::Expired),
    (Verdict::OtherTarget, wayseal_status::OtherTarget),
    (Verdict::Rollback, wayseal_status::Rollback),
    (Verdict::ChangedImage, wayseal_status::ChangedImage),
    (Verdict::Untraceable, wayseal_status::Malformed),
    (Verdict::NotPermitted, wayseal_status::Malformed),
    (Verdict::NoRing, wayseal_status::Malformed),
];

impl From<Error> for wayseal_status {
    fn from(error: Error) -> Self {
        match error {
            Error::TooLong { .. } => Self::BadArgument,
            Error::OtherCurve { .. } => Self::OtherGroup,
            _ => {
                STATUSES.iter().find(|it| it.0 == error.verdict()).map_or(Self::Internal, |it| it.1)
            }
        }
    }
}

fn text(bytes: wayseal_bytes<'_>) -> Result<&str> {
    str::from_utf8(bytes.get()?).or(Err(wayseal_status::BadArgument))
}

/// Verifies a frame, and only then raises `last_counter`. Keep one for each bus and ID, from 0 and
/// across resets. It needs the feature `pairing`.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_can_verify(
    last_counter: Option<&mut u64>,
    frame: Option<&wayseal_can_frame>,
) -> wayseal_status {
    guard(|| {
        let last = given(last_counter)?;
        let frame = given(frame)?;
        let stream = can::Stream { bus: text(frame.bus)?, id: frame.id };
        let key = frame.public_key.get()?;
        let payload_len = frame.payload_len;
        let data = frame.data.get()?;
        on_curve!(file::curve_of(key, FileKind::BlsPublicKey).or(Err(wayseal_status::BadKey))?, C => {
            let key = &bls::PublicKey::<C>::from_file(key).or(Err(wayseal_status::BadKey))?;
            can::Received { stream, key, payload_len, data }.verify(last)?;
        });
        Ok(())
    })
}

/// Verifies an update and gives its version. Store `pin` afterwards whatever the result, since it
/// may have moved to a newer epoch. It needs the feature `pairing`.
#[unsafe(no_mangle)]
pub extern "C" fn wayseal_update_verify(
    pin: Option<&mut wayseal_pin>,
    version: Option<&mut u64>,
    update: Option<&wayseal_update>,
) -> wayseal_status {
    guard(|| {
        let pin = given(pin)?;
        let version = given(version)?;
        let update = given(update)?;
        *version = on_curve!(file::curve_of(update.group.get()?, FileKind::Group)?, C => update.verify::<C>(pin))?;
        Ok(())
    })
}

impl wayseal_update<'_> {
    #[inline(never)]
    fn verify<C: Curve>(&self, pin: &mut wayseal_pin) -> Result<u64> {
        let next_piece = given(self.next_piece)?;
        let target = text(self.target)?;
        let now = u64::try_from(self.now).or(Err(wayseal_status::BadArgument))?;
        let group = Group::<C>::from_file(self.group.get()?)?;
        if pin.issuer != [0; 32] {
            Pin { issuer: pin.issuer, epoch: pin.epoch }.admits(group.pin())?;
        }
        pin.issuer = group.pin().issuer;
        pin.epoch = group.pin().epoch;
        let update = Update::from_file(self.signature.get()?)?;
        let approved = update.verify(&group, target, self.installed_version, now)?;
        let mut image = ImageHasher::default();
        // SAFETY: C promises that the function takes its context.
        while let piece @ [_, ..] = unsafe { next_piece(self.context) }.get()? {
            image.update(piece);
        }
        Ok(approved.check_image(image.finish())?.version)
    }
}

/// `blst` demands an allocator, and nothing here calls it.
#[cfg(target_os = "none")]
#[global_allocator]
static NO_HEAP: NoHeap = NoHeap;

#[cfg(target_os = "none")]
struct NoHeap;

// SAFETY: it refuses every request.
#[cfg(target_os = "none")]
unsafe impl core::alloc::GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: core::alloc::Layout) -> *mut u8 {
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: core::alloc::Layout) {}
}
