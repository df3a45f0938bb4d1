//! A gate's events as text again.
//!
//! While all is sound, the text is the model's own, given as far as the gate has accepted it. From the first error on
//! it is written from the events, going on within whatever list, fence or tags the model had opened.

use super::{
    has_sign_of_ui, spoils,
    wrapper::{self, Wrapper},
};
use crate::{Event, Message, frame::Form};

/// How the tag around messages begins.
const TAG: &str = "<a2ui-json";

#[derive(Debug, Default)]
pub struct Transcript {
    /// The model's text, and how much of it has been given.
    written: String,
    sent: usize,
    is_spoilt: bool,
    /// Whether anything has been given that is not the model's own text.
    has_parted: bool,
    /// Events whose place in the text is not sure. They count only if an error follows.
    waiting: Vec<Event>,
    open: Wrapping,
    /// Where the wrapper starts that has been given in part.
    begun_wrapper: Option<usize>,
    /// The wrapper that the first error was in, which takes all events from then on.
    wrapper: Option<Wrapper>,
    in_mid_line: bool,
    has_given_message: bool,
    /// Whether the last that was given is a message.
    is_after_message: bool,
    /// How many bytes of the tag the prose so far ends with.
    tag_length: usize,
    is_after_backtick: bool,
    /// What is ready.
    pub text: String,
}

/// What has been opened around messages, and not closed.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
struct Wrapping {
    closers: Vec<char>,
    is_fenced: bool,
    is_tagged: bool,
}

impl Wrapping {
    /// Follows text that stands between messages.
    fn follow(&mut self, text: &str) {
        for letter in text.split('"').step_by(2).flat_map(str::chars) {
            match letter {
                '[' => self.closers.push(']'),
                '{' => self.closers.push('}'),
                ']' | '}' => _ = self.closers.pop(),
                _ => {}
            }
        }
        self.is_fenced ^= text.matches("```").count() % 2 == 1;
        let text = text.to_ascii_lowercase();
        if let Some(at) = text.rfind("a2ui-json") {
            self.is_tagged = !text[..at].ends_with('/');
        }
    }

    fn closing(self) -> String {
        let fence = if self.is_fenced { "\n```" } else { "" };
        let tag = if self.is_tagged { "\n</a2ui-json>" } else { "" };
        String::from_iter(self.closers.iter().rev()) + fence + tag
    }
}

/// Whether text that the gate has given no event for can hold no message, and more can be written after it.
fn is_wrapping(text: &str) -> bool {
    let opens_list = text.trim_end().ends_with('[');
    let opens_string = text.matches('"').count() % 2 == 1;
    let braces = text.matches('{').count();
    !text.contains("surfaceId") && !opens_string && braces <= usize::from(opens_list)
}

impl Transcript {
    /// Takes more of the first answer's text.
    pub fn hear(&mut self, text: &str) {
        if !self.has_parted {
            self.written += text;
        }
    }

    /// Takes an event, with the form that the model writes in.
    pub fn take(&mut self, mut event: Event, form: &Form) {
        let has_draft = match &mut event {
            Event::Text(prose) => self.rename_tags(prose),
            _ => false,
        };
        if has_draft || spoils(&event) || matches!(&event, Event::Message(it) if !it.is_verbatim())
        {
            if !self.is_spoilt {
                let is_wrapper =
                    |start: &usize| form.is_wrapped || wrapper::has_string(&self.written[*start..]);
                self.wrapper = self.wrapper_start().filter(is_wrapper).map(Wrapper::at);
            }
            self.is_spoilt = true;
            for earlier in std::mem::take(&mut self.waiting) {
                self.write(earlier, form);
            }
        }
        if self.is_spoilt {
            self.write(event, form);
        } else if !self.waiting.is_empty() || self.copy(&event).is_none() {
            self.waiting.push(event);
        }
    }

    /// A client would draw what follows a tag in prose, such as a draft in a thought, though the gate has not checked
    /// it. Tells whether there was any.
    fn rename_tags(&mut self, prose: &mut String) -> bool {
        let mut renamed = String::with_capacity(prose.len());
        for letter in prose.chars() {
            renamed.push(letter);
            // Inline code only speaks of the tag.
            let is_in_code = std::mem::replace(&mut self.is_after_backtick, letter == '`');
            if is_in_code {
                self.tag_length = 0;
                continue;
            }
            self.tag_length = match TAG[self.tag_length..].starts_with(letter.to_ascii_lowercase())
            {
                true => self.tag_length + 1,
                false => usize::from(letter == '<'),
            };
            if self.tag_length == TAG.len() {
                renamed += "-draft";
            }
        }
        let has_tag = renamed.len() > prose.len();
        *prose = renamed;
        has_tag
    }

    /// Whether the text that has not been given shows that the model meant UI.
    pub fn has_sign_of_ui(&self) -> bool {
        has_sign_of_ui(&self.written[self.sent..])
    }

    pub fn is_rewritten(&self) -> bool {
        self.is_spoilt
    }

    /// Whether more messages could still be added within the list, fence or tags of the last.
    pub fn is_open(&self) -> bool {
        self.open != Wrapping::default() || !self.waiting.is_empty()
    }

    /// Says that no more is to come.
    pub fn end(&mut self, form: &Form) {
        if let Some(wrapper) = self.wrapper.take() {
            self.end_wrapper(wrapper);
        } else if self.is_spoilt && form.is_list && form.tool.is_none() && !self.has_given_message {
            // Its client still looks for a list.
            let (opening, _) = form.around();
            self.begin(&opening);
        }
        let rest = match self.is_spoilt {
            true => std::mem::take(&mut self.open).closing(),
            false => self.written.split_off(self.sent),
        };
        self.text += &rest;
    }

    fn wrapper_start(&self) -> Option<usize> {
        let next = || Some(self.sent + self.written[self.sent..].find('{')?);
        self.begun_wrapper.or_else(next)
    }

    fn end_wrapper(&mut self, wrapper: Wrapper) {
        let is_begun = self.begun_wrapper.is_some();
        if is_begun {
            self.open.closers.clear();
        } else {
            let opening = self.written[self.sent..wrapper.start].to_owned();
            self.open.follow(&opening);
            self.give(&opening);
        }
        let (text, prose) = wrapper.finish(&self.written, is_begun);
        self.give(&text);
        self.is_after_message = true;
        if !prose.is_empty() {
            self.write(Event::Text(prose), &Form::default());
        }
    }

    /// The text between what has been given and a message, if that is only wrapping.
    fn before(&self, message: &Message) -> Option<&str> {
        let text = self.written.get(self.sent..message.span().start as usize);
        text.filter(|it| is_wrapping(it))
    }

    /// Gives the model's text up to the end of an event, if nothing unchecked can stand before that.
    fn copy(&mut self, event: &Event) -> Option<()> {
        let mut open = self.open.clone();
        let end = match event {
            Event::Message(message) => {
                open.follow(self.before(message)?);
                message.span().end as usize
            }
            Event::Text(prose) => {
                let (before, _) = self.written[self.sent..].split_once(prose)?;
                open.follow(before);
                (is_wrapping(before) && open.closers.is_empty())
                    .then_some(self.sent + before.len() + prose.len())?
            }
            Event::Fault(_) => return Some(()),
        };
        let text = self.written.get(self.sent..end)?.to_owned();
        self.begun_wrapper = match open.closers.contains(&'}') {
            true => self.wrapper_start(),
            false => None,
        };
        self.sent = end;
        self.open = open;
        self.give(&text);
        self.is_after_message = matches!(event, Event::Message(_));
        self.has_given_message |= self.is_after_message;
        Some(())
    }

    fn write(&mut self, event: Event, form: &Form) {
        if let Some(wrapper) = &mut self.wrapper {
            return wrapper.take(event);
        }
        match event {
            Event::Fault(_) => return,
            Event::Text(prose) => {
                self.close();
                if self.is_after_message && !prose.starts_with('\n') {
                    self.give("\n");
                }
                self.give(&prose);
                self.is_after_message = false;
            }
            Event::Message(message) => {
                self.make_way(&message, form);
                self.give(message.as_str());
                self.is_after_message = true;
                self.has_given_message = true;
            }
        }
        self.has_parted = true;
    }

    fn make_way(&mut self, message: &Message, form: &Form) {
        if self.open.closers.last() == Some(&']') {
            return self.give(",\n");
        }
        // A fence may hold lines, but a client parses all that is between two tags.
        if self.open.is_fenced && !self.open.is_tagged && self.open.closers.is_empty() {
            return self.give("\n");
        }
        let is_first = !self.has_parted && self.open == Wrapping::default();
        match self
            .before(message)
            .filter(|it| is_first && it.contains('['))
        {
            Some(own) => {
                let own = own.to_owned();
                self.open.follow(&own);
                self.give(&own);
            }
            None => {
                self.close();
                let (opening, _) = form.around();
                self.begin(&opening);
            }
        }
    }

    /// Gives what opens a list or a block, on a line of its own.
    fn begin(&mut self, opening: &str) {
        if self.in_mid_line {
            self.give("\n");
        }
        self.open.follow(opening);
        self.give(opening);
    }

    fn close(&mut self) {
        let closing = std::mem::take(&mut self.open).closing();
        self.give(&closing);
    }

    fn give(&mut self, text: &str) {
        if !text.is_empty() {
            self.in_mid_line = !text.ends_with('\n');
            self.text += text;
        }
    }
}
