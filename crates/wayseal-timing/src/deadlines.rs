//! The deadlines of safety applications.

/// The latency classes of the NHTSA's Vehicle Safety Communications project, and the
/// high-priority applications in each, as listed by Pollicino et al.
pub const DEADLINES: [(u32, &[&str]); 5] = [
    (20, &["pre-crash sensing"]),
    (
        100,
        &[
            "traffic signal violation warning",
            "emergency electronic brake lights",
            "cooperative forward collision warning",
            "left turn assistant",
            "lane change warning",
            "stop sign movement assistance",
        ],
    ),
    (500, &[]),
    (1000, &["curve speed warning"]),
    (5000, &[]),
];
