//! The templates of `formatString`.
//!
//! ```text
//! template = { text | "\${" | "${" [expr] "}" }
//! expr     = "${" [expr] "}" | string | number | true | false | null | call | path
//! call     = name "(" { name ":" [expr] [","] } ")"
//! ```

use unicode_ident::{is_xid_continue, is_xid_start};

/// The function that fills a template in, and the one that gives a row's number.
pub const FORMAT_STRING: &str = "formatString";
pub const ROW_INDEX: &str = "@index";

// The official renderer's limits.
const MAX_UTF16_UNITS: usize = 10_000;
const MAX_PARTS: usize = 1_000;
const MAX_DEPTH: usize = 100;

/// One part of a template, in the order of its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part<'a> {
    /// Text outside any `${…}`, or a number or a boolean as it is written.
    Text(&'a str),
    /// The inside of a quoted string, with its escapes.
    Quoted(&'a str),
    Path(&'a str),
    /// The start of a call. Its arguments follow, and then `EndCall`.
    Call(&'a str),
    /// The name of an argument. Its value follows, unless that is empty or `null`.
    Argument(&'a str),
    EndCall,
}

/// What the inside of a quoted string says.
pub fn unquote(quoted: &str) -> String {
    let mut text = String::new();
    let mut chars = quoted.chars();
    while let Some(c) = chars.next() {
        text.push(match c {
            '\\' => match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                escaped => escaped.unwrap_or(c),
            },
            c => c,
        });
    }
    text
}

/// What is wrong with a template, and the text from there on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Malformed<'a> {
    pub why: &'static str,
    pub rest: &'a str,
    /// It is past one of the renderer's limits.
    pub is_too_large: bool,
}

/// Whether a name is an identifier by UAX #31, as the official SDKs want of ids and function names.
pub fn is_identifier(name: &str) -> bool {
    let mut chars = name.chars();
    chars
        .next()
        .is_some_and(|first| first == '_' || is_xid_start(first))
        && chars.all(is_xid_continue)
}

/// Parses a template, passing on its parts.
pub fn parse<'a>(template: &'a str, found: impl FnMut(Part<'a>)) -> Result<(), Malformed<'a>> {
    let mut parser = Parser {
        rest: template,
        found,
    };
    if template.len() > MAX_UTF16_UNITS && template.encode_utf16().count() > MAX_UTF16_UNITS {
        return parser.outgrow("is longer than 10,000 characters");
    }
    let mut parts = 0;
    while let Some(at) = parser
        .rest
        .match_indices('$')
        .map(|(at, _)| at)
        .find(|&at| parser.rest[at..].starts_with("${"))
    {
        let text = &parser.rest[..at];
        parser.rest = &parser.rest[at..];
        parts += 1 + usize::from(!matches!(text, "" | "\\"));
        if let Some(text) = text.strip_suffix('\\') {
            parser.text(text);
            parser.text("${");
            parser.eat("${");
        } else {
            parser.text(text);
            parser.expression(0)?;
        }
        if parts + usize::from(!parser.rest.is_empty()) > MAX_PARTS {
            return parser.outgrow("has more than 1,000 parts");
        }
    }
    parser.text(parser.rest);
    Ok(())
}

struct Parser<'a, F> {
    rest: &'a str,
    found: F,
}

impl<'a, F: FnMut(Part<'a>)> Parser<'a, F> {
    fn text(&mut self, text: &'a str) {
        if !text.is_empty() {
            (self.found)(Part::Text(text));
        }
    }

    fn fail(&self, why: &'static str) -> Result<(), Malformed<'a>> {
        Err(Malformed {
            why,
            rest: self.rest,
            is_too_large: false,
        })
    }

    fn outgrow(&self, why: &'static str) -> Result<(), Malformed<'a>> {
        Err(Malformed {
            why,
            rest: self.rest,
            is_too_large: true,
        })
    }

    fn eat(&mut self, word: &str) -> bool {
        self.rest
            .strip_prefix(word)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn take(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.find(|c| !test(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn expression(&mut self, depth: usize) -> Result<(), Malformed<'a>> {
        if depth > MAX_DEPTH {
            return self.outgrow("nests more than 100 deep");
        }
        self.spaces();
        if self.eat("${") {
            self.expression(depth + 1)?;
            self.spaces();
            return match self.eat("}") {
                true => Ok(()),
                false if self.rest.is_empty() => self.fail("has a ${ that is never closed"),
                false => self.fail("holds more than a path, a value or a call"),
            };
        }
        let unsigned = self.rest.strip_prefix(['+', '-']).unwrap_or(self.rest);
        if unsigned
            .strip_prefix('.')
            .unwrap_or(unsigned)
            .starts_with(|c: char| c.is_ascii_digit())
        {
            return self.number(unsigned);
        }
        if let Some(quote) = self.rest.chars().next().filter(|c| matches!(c, '\'' | '"')) {
            return self.string(quote);
        }
        let mut keywords = ["true", "false", "null"]
            .into_iter()
            .filter_map(|word| self.rest.strip_prefix(word));
        if let Some(rest) = keywords.find(|rest| !rest.starts_with(is_xid_continue)) {
            let word = &self.rest[..self.rest.len() - rest.len()];
            if word != "null" {
                self.text(word);
            }
            self.rest = rest;
            return Ok(());
        }
        let start = self.rest;
        let system = self.eat("@");
        let length = self
            .take(|c| is_xid_continue(c) || matches!(c, '/' | '.' | '-'))
            .len();
        let name = &start[..length + usize::from(system)];
        self.spaces();
        if self.rest.starts_with('(') {
            return self.call(name, depth);
        }
        if system {
            return self.fail("names a system function without calling it");
        }
        if !name.is_empty() {
            (self.found)(Part::Path(name));
        }
        Ok(())
    }

    fn number(&mut self, unsigned: &'a str) -> Result<(), Malformed<'a>> {
        let start = std::mem::replace(&mut self.rest, unsigned);
        self.take(|c| c.is_ascii_digit() || c == '.');
        if self.eat("e") || self.eat("E") {
            _ = self.eat("+") || self.eat("-");
            self.take(|c| c.is_ascii_digit());
        }
        let number = &start[..start.len() - self.rest.len()];
        if number.parse().is_ok_and(f64::is_finite) {
            self.text(number);
            return Ok(());
        }
        Err(Malformed {
            why: "has a bad number",
            rest: start,
            is_too_large: false,
        })
    }

    fn string(&mut self, quote: char) -> Result<(), Malformed<'a>> {
        let mut chars = self.rest[1..].chars();
        while let Some(c) = chars.next() {
            if c == quote {
                let end = self.rest.len() - chars.as_str().len() - 1;
                (self.found)(Part::Quoted(&self.rest[1..end]));
                self.rest = chars.as_str();
                return Ok(());
            }
            if c == '\\' {
                chars.next();
            }
        }
        self.fail("has a string that is never closed")
    }

    fn call(&mut self, name: &'a str, depth: usize) -> Result<(), Malformed<'a>> {
        if !is_identifier(name.strip_prefix('@').unwrap_or(name)) {
            return self.fail("calls something that is not a function name");
        }
        (self.found)(Part::Call(name));
        self.eat("(");
        loop {
            self.spaces();
            if self.eat(")") {
                (self.found)(Part::EndCall);
                return Ok(());
            }
            let start = self.rest;
            let argument = self.take(is_xid_continue);
            self.spaces();
            if !(is_identifier(argument) && self.eat(":")) {
                let closed = !start.is_empty() && !start.starts_with('}');
                let why = if closed {
                    "has an argument with no name"
                } else {
                    "has a call that is never closed"
                };
                return Err(Malformed {
                    why,
                    rest: start,
                    is_too_large: false,
                });
            }
            (self.found)(Part::Argument(argument));
            self.expression(depth + 1)?;
            self.spaces();
            self.eat(",");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(template: &str) -> Result<Vec<Part<'_>>, &'static str> {
        let mut parts = Vec::new();
        parse(template, |part| parts.push(part))
            .map(|()| parts)
            .map_err(|malformed| malformed.why)
    }

    #[test]
    fn paths_and_calls_are_found_at_any_depth() {
        use Part::*;
        let call = [
            Call("f"),
            Argument("x"),
            Path("b/c"),
            Argument("y"),
            Quoted("}"),
            Argument("w"),
            Call("g"),
        ];
        let expected = [
            &[Path("/a"), Text(" "), Text("${"), Text("/no} ")],
            &call[..],
            &[EndCall, EndCall, Text(" $5")],
        ];
        assert_eq!(
            parts("${/a} \\${/no} ${f(x: ${b/c}, y: '}' w: g())} $5${}"),
            Ok(expected.concat())
        );
    }

    #[test]
    fn what_the_renderer_throws_on_is_refused() {
        for template in [
            "${/a",
            "${/a + 1}",
            "${f(/a)}",
            "${0/x}",
            "${f(a: 1}",
            "${'a}",
            "${@index}",
            "${a.b(c: 1)}",
            "${1e}",
        ] {
            assert!(parts(template).is_err(), "{template}");
        }
        assert_eq!(parts(&"${".repeat(200)), Err("nests more than 100 deep"));
    }
}
