//! Macros through which all instructions are written.

/// Assembles instructions, separated by semicolons, into an [`super::Assembler`].
macro_rules! a64 {
    ($asm:expr; $($code:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($asm.buffer; .arch aarch64; $($code)*)
    }};
}

/// Like `a64!`, for code that is the same at both sizes: `R` stands for `W` or `X`, `RSP` for `WSP` or `XSP`, and
/// `F` for `S` or `D`.
macro_rules! sized {
    (@ $asm:expr, $r:ident $rsp:ident $f:ident [$($done:tt)*]) => {
        a64!($asm; $($done)*)
    };
    (@ $asm:expr, $r:ident $rsp:ident $f:ident [$($done:tt)*] R $($rest:tt)*) => {
        sized!(@ $asm, $r $rsp $f [$($done)* $r] $($rest)*)
    };
    (@ $asm:expr, $r:ident $rsp:ident $f:ident [$($done:tt)*] RSP $($rest:tt)*) => {
        sized!(@ $asm, $r $rsp $f [$($done)* $rsp] $($rest)*)
    };
    (@ $asm:expr, $r:ident $rsp:ident $f:ident [$($done:tt)*] F $($rest:tt)*) => {
        sized!(@ $asm, $r $rsp $f [$($done)* $f] $($rest)*)
    };
    (@ $asm:expr, $r:ident $rsp:ident $f:ident [$($done:tt)*] $other:tt $($rest:tt)*) => {
        sized!(@ $asm, $r $rsp $f [$($done)* $other] $($rest)*)
    };
    ($asm:expr, $size:expr; $($code:tt)*) => {
        match $size {
            $crate::asm::Size::Bits32 => sized!(@ $asm, W WSP S [] $($code)*),
            $crate::asm::Size::Bits64 => sized!(@ $asm, X XSP D [] $($code)*),
        }
    };
}
