//! QEMU's MPS2 boards, which talk to the host by semihosting.

pub(crate) mod meter;

use cortex_m_semihosting::{debug, hio};

pub(crate) fn exit(has_succeeded: bool) -> ! {
    loop {
        debug::exit(if has_succeeded { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

pub(crate) fn output() -> impl FnMut(&str) {
    let mut out = hio::hstdout();
    move |text| out.iter_mut().for_each(|out| out.write_all(text.as_bytes()).unwrap_or_default())
}

pub(crate) fn provisioning() -> &'static [u8] {
    unsafe extern "C" {
        static _provisioning: [u8; crate::provisioning::LEN];
    }
    // SAFETY: memory.x sets this much flash aside, and nothing writes to it.
    unsafe { &_provisioning }
}

/// Ignoring the message lets the linker drop every panic's text.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    crate::print(&["panic"], &[]);
    exit(false)
}

// A stack that overflows ends here.
#[cortex_m_rt::exception]
unsafe fn HardFault(frame: &cortex_m_rt::ExceptionFrame) -> ! {
    crate::print(&["hard fault at"], &[frame.pc()]);
    exit(false)
}
