//! What the images need from an emulated board, or from Linux under emulation.
#![no_std]

pub mod meter;
#[cfg_attr(target_os = "none", path = "board/mod.rs")]
#[cfg_attr(not(target_os = "none"), path = "linux.rs")]
mod platform;
mod provisioning;
mod random;

pub use provisioning::Provisioning;
pub use random::Generator;

/// Has an image start with this function, on either platform.
#[macro_export]
macro_rules! entry {
    ($run:ident) => {
        #[cfg_attr(target_os = "none", cortex_m_rt::entry)]
        #[cfg_attr(not(target_os = "none"), unsafe(no_mangle))]
        fn main() -> ! {
            $run();
            $crate::finish()
        }
    };
}

/// Ends the emulator with success.
pub fn finish() -> ! {
    platform::exit(true)
}

/// Ends the emulator with a failure unless `holds`. `number` tells a vector or a message.
pub fn check(holds: bool, what: &str, number: u64) {
    if !holds {
        print(&["failed: ", what], &[number.try_into().unwrap_or(u32::MAX)]);
        platform::exit(false)
    }
}

/// Prints a line. It does without `core::fmt` and 64-bit division, which would count against the
/// image's flash.
pub fn print(texts: &[&str], numbers: &[u32]) {
    let mut write = platform::output();
    texts.iter().for_each(|text| write(text));
    for number in numbers {
        write(" ");
        write(itoa::Buffer::new().format(*number));
    }
    write("\n");
}
