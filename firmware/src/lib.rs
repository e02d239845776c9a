//! What the images need from QEMU's MPS2 boards.
#![no_std]

pub mod meter;
mod provisioning;
mod random;

use cortex_m_semihosting::{debug, hio};
pub use provisioning::Provisioning;
pub use random::Generator;

/// Ends the emulator with success.
pub fn finish() -> ! {
    exit(debug::EXIT_SUCCESS)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

/// Ends the emulator with a failure unless `holds`. `number` tells a vector or a message.
pub fn check(holds: bool, what: &str, number: u64) {
    if !holds {
        print(&["failed: ", what], &[number.try_into().unwrap_or(u32::MAX)]);
        exit(debug::EXIT_FAILURE)
    }
}

/// Prints a line. It does without `core::fmt` and 64-bit division, which would count against the
/// image's flash.
pub fn print(texts: &[&str], numbers: &[u32]) {
    let Ok(mut out) = hio::hstdout() else { return };
    let mut write = |text: &str| out.write_all(text.as_bytes()).unwrap_or_default();
    texts.iter().for_each(|text| write(text));
    for number in numbers {
        write(" ");
        write(itoa::Buffer::new().format(*number));
    }
    write("\n");
}

/// Ignoring the message lets the linker drop every panic's text.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    print(&["panic"], &[]);
    exit(debug::EXIT_FAILURE)
}

// A stack that overflows ends here.
#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    print(&["hard fault at"], &[frame.pc()]);
    exit(debug::EXIT_FAILURE)
}
