//! What a stream may carry.

use bytes::{Bytes, BytesMut};

use crate::{Event, Gate};

/// A piece of an answer: bytes, text, or a `Result` of either.
pub trait Chunk {
    /// What the guarded stream gives: an [`Event`], or a `Result` of one.
    type Output;

    #[doc(hidden)]
    fn push_to(self, gate: &mut Gate) -> Result<Vec<Event>, Self::Output>;

    #[doc(hidden)]
    fn wrap(event: Event) -> Self::Output;
}

macro_rules! plain_chunks {
    ($($type:ty),*) => {$(
        impl Chunk for $type {
            type Output = Event;

            #[inline]
            fn push_to(self, gate: &mut Gate) -> Result<Vec<Event>, Event> {
                Ok(gate.push(self.as_ref()))
            }

            fn wrap(event: Event) -> Event {
                event
            }
        }
    )*};
}

plain_chunks!(Bytes, BytesMut, Vec<u8>, String, &[u8], &str);

impl<T: AsRef<[u8]>, E> Chunk for Result<T, E> {
    type Output = Result<Event, E>;

    #[inline]
    fn push_to(self, gate: &mut Gate) -> Result<Vec<Event>, Self::Output> {
        self.map(|chunk| gate.push(chunk.as_ref())).map_err(Err)
    }

    fn wrap(event: Event) -> Self::Output {
        Ok(event)
    }
}
