//! Macros that declare a type together with its encoding.

/// Declares a struct that is encoded as its fields in order. `Debug` shows its name alone, since
/// the fields may be secret.
macro_rules! encoded {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident $(<$curve:ident>)? {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $kind:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone)]
        $visibility struct $name $(<$curve: $crate::Curve>)? {
            $($(#[$field_meta])* $field_visibility $field: $kind),*
        }

        impl $(<$curve: $crate::Curve>)? $crate::Encode for $name $(<$curve>)? {
            fn encode(&self, out: &mut dyn FnMut(&[u8])) {
                $($crate::Encode::encode(&self.$field, out);)*
            }

            fn encoded_len(&self) -> usize {
                0 $(+ $crate::Encode::encoded_len(&self.$field))*
            }
        }

        impl $(<$curve: $crate::Curve>)? $crate::Decode for $name $(<$curve>)? {
            fn decode(input: &mut &[u8]) -> $crate::Result<Self> {
                Ok(Self { $($field: $crate::Decode::decode(input)?),* })
            }
        }

        impl $(<$curve: $crate::Curve>)? core::fmt::Debug for $name $(<$curve>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Declares an enum that is encoded as a tag byte and its variant's value.
macro_rules! encoded_choice {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident<$curve:ident> {
        $($(#[$variant_meta:meta])* $variant:ident($kind:ty) = $tag:literal),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        $visibility enum $name<$curve: $crate::Curve> {
            $($(#[$variant_meta])* $variant($kind)),*
        }

        impl<$curve: $crate::Curve> $crate::Encode for $name<$curve> {
            fn encode(&self, out: &mut dyn FnMut(&[u8])) {
                match self {
                    $(Self::$variant(value) => joined![[$tag], value].encode(out)),*
                }
            }
        }

        impl<$curve: $crate::Curve> $crate::Decode for $name<$curve> {
            fn decode(input: &mut &[u8]) -> $crate::Result<Self> {
                match u8::decode(input)? {
                    $($tag => $crate::Decode::decode(input).map(Self::$variant),)*
                    _ => Err($crate::Error::Malformed("its scheme is unknown")),
                }
            }
        }
    };
}
