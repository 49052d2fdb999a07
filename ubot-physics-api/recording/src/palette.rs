//! The default colours, in sRGB.

/// The colour of a static body.
pub const STATIC_COLOR: [u8; 3] = [176, 180, 186];

/// The colour of the movable body, or the group of them, with this number.
pub fn movable_color(number: u64) -> [u8; 3] {
    // Okabe and Ito's palette, which colour-blind readers can tell apart.
    const COLORS: [[u8; 3]; 7] = [
        [230, 159, 0],
        [0, 114, 178],
        [0, 158, 115],
        [213, 94, 0],
        [86, 180, 233],
        [204, 121, 167],
        [240, 228, 66],
    ];
    COLORS[(number % COLORS.len() as u64) as usize]
}
