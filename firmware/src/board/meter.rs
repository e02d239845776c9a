//! Counts instructions with a timer that the emulator drives, and finds the stack's peak.

use core::hint::black_box;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cortex_m::register::msp;

use crate::meter::Cost;

/// CMSDK timer 0: control, value, reload. It counts down.
const TIMER: *mut u32 = 0x4000_0000 as *mut u32;
const TICK_NANOS: u64 = 40;
/// With `-icount shift=7`. Several ticks to an instruction make the count exact.
const INSTRUCTION_NANOS: u64 = 128;
const PAINT: u32 = 0xa5c3_5a3c;

static LOWEST_TOUCHED: AtomicUsize = AtomicUsize::new(usize::MAX);

unsafe extern "C" {
    static _stack_start: u32;
}

pub fn cost_of<R>(work: impl FnOnce() -> R) -> (R, Cost) {
    #[inline(never)]
    fn below<R>(work: impl FnOnce() -> R) -> R {
        black_box(work)()
    }
    paint();
    let top = msp::read() as usize;
    // SAFETY: these are the timer's registers, which nothing else uses.
    let (result, ticks) = unsafe {
        TIMER.write_volatile(0);
        TIMER.add(2).write_volatile(u32::MAX);
        TIMER.add(1).write_volatile(u32::MAX);
        TIMER.write_volatile(1);
        let result = black_box(below(work));
        (result, u32::MAX - TIMER.add(1).read_volatile())
    };
    let instructions = (u64::from(ticks) * TICK_NANOS + INSTRUCTION_NANOS / 2) / INSTRUCTION_NANOS;
    let instructions = instructions as u32; // Fewer than the ticks.
    (result, Cost { instructions, stack_bytes: top - lowest_touched() })
}

/// The deepest that the stack has been in any measured work, its callers included.
pub fn stack_peak() -> usize {
    &raw const _stack_start as usize - LOWEST_TOUCHED.load(Relaxed)
}

#[inline(never)]
fn paint() {
    let mut word = cortex_m_rt::heap_start();
    while (word as u32) < msp::read() {
        // SAFETY: the RAM between the statics and the stack pointer is unused, and no interrupt is on.
        unsafe { word.write_volatile(PAINT) };
        word = word.wrapping_add(1);
    }
}

fn lowest_touched() -> usize {
    let mut word = cortex_m_rt::heap_start();
    // SAFETY: this reads painted RAM, and stops at the latest in the caller's own frame.
    while unsafe { word.read_volatile() } == PAINT {
        word = word.wrapping_add(1);
    }
    assert!(word != cortex_m_rt::heap_start(), "the stack overflowed");
    LOWEST_TOUCHED.fetch_min(word as usize, Relaxed);
    word as usize
}
