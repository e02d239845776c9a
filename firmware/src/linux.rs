//! Linux under qemu-user. Nothing here allocates, since one image counts its use of the heap.

extern crate std;

use core::hint::black_box;
use std::fs::File;
use std::io::{Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::OnceLock;

use crate::meter::Cost;
use crate::provisioning::LEN;

pub(crate) fn exit(has_succeeded: bool) -> ! {
    std::process::exit((!has_succeeded).into())
}

fn standard_stream(descriptor: i32) -> ManuallyDrop<File> {
    // SAFETY: the standard streams are open, and this never closes them.
    ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
}

pub(crate) fn output() -> impl FnMut(&str) {
    |text| standard_stream(1).write_all(text.as_bytes()).unwrap_or_default()
}

/// Standard input, which must be a file.
pub(crate) fn provisioning() -> &'static [u8] {
    static DATA: OnceLock<[u8; LEN]> = OnceLock::new();
    DATA.get_or_init(|| {
        let mut data = [0; LEN];
        assert!(standard_stream(0).read(&mut data).is_ok_and(|len| len < LEN));
        data
    })
}

/// The cost is left at zero: `cargo xtask arm-linux` counts what the emulator runs between the marks.
pub fn cost_of<R>(work: impl FnOnce() -> R) -> (R, Cost) {
    #[inline(never)]
    #[unsafe(no_mangle)]
    fn count_from_here() {
        black_box(0);
    }
    #[inline(never)]
    #[unsafe(no_mangle)]
    fn count_to_here() {
        black_box(1);
    }
    count_from_here();
    let result = black_box(black_box(work)());
    count_to_here();
    (result, Cost { instructions: 0, stack_bytes: 0 })
}
