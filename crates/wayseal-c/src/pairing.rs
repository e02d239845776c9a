//! Signed CAN FD frames and group-signed software updates.

use core::ffi::c_void;

use wayseal_pairing::file::{self, Kind, Stored};
use wayseal_pairing::group::{Group, Pin};
use wayseal_pairing::update::{ImageHasher, Update};
use wayseal_pairing::{Curve, Error, bls, can, on_curve};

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

impl From<Error> for wayseal_status {
    fn from(error: Error) -> Self {
        match error {
            Error::BadSignature | Error::BadProof(_) => Self::BadSignature,
            Error::TooLong { .. } => Self::BadArgument,
            Error::Replay => Self::Replay,
            Error::OtherGroup | Error::OtherCurve { .. } => Self::OtherGroup,
            Error::OlderEpoch { .. } => Self::OlderEpoch,
            Error::NewerEpoch { .. } => Self::NewerEpoch,
            Error::GroupExpired { .. } => Self::GroupExpired,
            Error::Expired { .. } => Self::Expired,
            Error::OtherTarget => Self::OtherTarget,
            Error::Rollback { .. } => Self::Rollback,
            Error::ChangedImage => Self::ChangedImage,
            _ => Self::Malformed,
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
        let (last, frame) = (given(last_counter)?, given(frame)?);
        let (stream, key) =
            (can::Stream { bus: text(frame.bus)?, id: frame.id }, frame.public_key.get()?);
        let (payload_len, data) = (frame.payload_len, frame.data.get()?);
        on_curve!(file::curve_of(key, Kind::BlsPublicKey).or(Err(wayseal_status::BadKey))?, C => {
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
        let (pin, version, update) = (given(pin)?, given(version)?, given(update)?);
        *version = on_curve!(file::curve_of(update.group.get()?, Kind::Group)?, C => update.verify::<C>(pin))?;
        Ok(())
    })
}

impl wayseal_update<'_> {
    #[inline(never)]
    fn verify<C: Curve>(&self, pin: &mut wayseal_pin) -> Result<u64> {
        let (next_piece, target) = (given(self.next_piece)?, text(self.target)?);
        let now = u64::try_from(self.now).or(Err(wayseal_status::BadArgument))?;
        let group = Group::<C>::from_file(self.group.get()?)?;
        if pin.issuer != [0; 32] {
            Pin { issuer: pin.issuer, epoch: pin.epoch }.admits(group.pin())?;
        }
        (pin.issuer, pin.epoch) = (group.pin().issuer, group.pin().epoch);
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
