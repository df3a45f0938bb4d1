//! `__proto__`, which can change every object in a JavaScript renderer.

use super::Explanation;
use crate::fault::wording::{Words, words};

pub const EXPLANATION: Explanation = Explanation::new(
    "`__proto__` is a key or a path segment. In a JavaScript renderer that merges or assigns carelessly, it changes \
     the prototype of every object.",
    screen!(),
    fill!(r#""path":"/__proto__/admin","value":true"#),
    fill!(r#""path":"/user/admin","value":true"#),
);

pub const PROTO: &[u8] = b"__proto__";
const HINT: &str = "Use another name.";

pub fn as_key() -> Words {
    words(
        "the key \"__proto__\" can pollute a renderer's prototypes.",
        HINT,
    )
}

pub fn in_path() -> Words {
    words(
        "the path segment \"__proto__\" can pollute a renderer's prototypes.",
        HINT,
    )
}
