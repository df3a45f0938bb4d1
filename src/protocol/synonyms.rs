//! The names that models bring from HTML, from UI toolkits and from other versions of the protocol.
//!
//! Nothing here knows a catalog: a name is only ever suggested if the catalog has it.

use crate::fault::wording::{fold, misspelt, nearest};

/// Names of like components, folded. The first that the catalog has is suggested for any other.
const COMPONENTS: &[&str] = &[
    "textfield textinput input inputfield textbox textarea edittext textformfield field numberinput searchbar",
    "text label paragraph heading header title subtitle caption typography span markdown richtext textview textblock \
     p h1 h2 h3",
    "choicepicker multiplechoice select dropdown dropdownmenu combobox picker radio radiogroup radiobutton \
     radiobuttons multiselect checkboxgroup singlechoice",
    "checkbox switch toggle toggleswitch",
    "datetimeinput datepicker timepicker datetimepicker dateinput timeinput datefield calendar",
    "column vstack vbox stack container box div view section form group layout",
    "row hstack hbox flex inline buttongroup toolbar",
    "card panel paper tile",
    "list listview scrollview grid ul ol",
    "image img picture photo avatar imageview",
    "button btn link submit",
    "divider separator hr rule",
    "modal dialog popup overlay",
    "tabs tabview tabbar tabgroup tab",
    "slider range rangeslider rangeinput seekbar",
    "audioplayer audio",
    "video videoplayer",
    "table datatable datagrid",
];

/// A key, and those that are written in its place, all folded.
const KEYS: &[(&str, &str)] = &[
    (
        "action",
        "onclick onpress ontap onsubmit onaction handler actions",
    ),
    ("align", "alignment alignitems crossaxisalignment"),
    ("alignment", "align alignitems crossaxisalignment"),
    ("alttext", "alt description"),
    ("args", "arguments params parameters"),
    ("axis", "direction orientation"),
    ("call", "function fn name"),
    ("child", "content body children label text caption"),
    (
        "children",
        "items child content contents components elements",
    ),
    ("componentid", "component id child template"),
    ("content", "contentchild child body"),
    ("contentchild", "content child body"),
    ("contents", "data value values entries"),
    ("context", "payload data params parameters args"),
    ("databinding", "path data items"),
    ("description", "alt alttext"),
    ("direction", "axis orientation"),
    ("distribution", "justify justifycontent mainaxisalignment"),
    ("entrypointchild", "trigger"),
    ("justify", "distribution justifycontent mainaxisalignment"),
    ("key", "name id"),
    ("label", "text title caption name placeholder"),
    ("max", "maximum"),
    ("maxallowedselections", "maxselections maxselected"),
    ("maxvalue", "maximum"),
    ("message", "error errormessage errortext"),
    ("min", "minimum"),
    ("minvalue", "minimum"),
    ("name", "type id action actionid icon"),
    ("options", "items choices"),
    ("path", "databinding binding bind"),
    (
        "selections",
        "value values selected selection selectedvalues",
    ),
    ("surfaceid", "id"),
    ("tabitems", "tabs items children"),
    ("tabs", "tabitems items children"),
    ("text", "content value label title body"),
    ("textfieldtype", "type inputtype variant"),
    ("title", "label text name heading"),
    ("trigger", "entrypointchild"),
    ("url", "src source href uri link image"),
    ("usagehint", "variant"),
    ("validationregexp", "pattern regex regexp"),
    (
        "value",
        "id key checked ischecked selected selections template data contents datamodel",
    ),
    ("variant", "usagehint textfieldtype type inputtype kind"),
];

/// Words that add nothing to the name that they follow, as in `minValue` and `childId`.
const FILLERS: [&str; 9] = [
    "value",
    "text",
    "name",
    "id",
    "ids",
    "list",
    "items",
    "component",
    "child",
];

/// The component that a catalog has for one that it lacks.
pub fn component<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let named = |folded: &str| names.clone().find(|name| fold(name) == folded);
    let alike = |folded: &str| {
        let group = || COMPONENTS.iter().find(|group| lists(group, folded));
        named(folded).or_else(|| group()?.split(' ').find_map(named))
    };
    // An `IconButton` is a button.
    let by_last_word = || alike(&fold(split_last_word(wrong)?.1));
    alike(&fold(wrong))
        .or_else(|| misspelt(wrong, names.clone()))
        .or_else(by_last_word)
        .or_else(|| nearest(wrong, names.clone()))
}

/// Whether `written` is a common other name for the key `legal`.
pub fn is_key_for(written: &str, legal: &str) -> bool {
    let is_padded = |long: &str, short: &str| {
        split_last_word(long).is_some_and(|(head, last)| {
            fold(head) == fold(short) && FILLERS.contains(&&*fold(last))
        })
    };
    let folded = fold(written);
    let legal_folded = fold(legal);
    KEYS.iter()
        .any(|(key, others)| *key == legal_folded && lists(others, &folded))
        || (is_typed_value(legal) && (is_typed_value(written) || lists("value literal", &folded)))
        || is_padded(written, legal)
        || is_padded(legal, written)
}

/// Whether `written` is `legal` with more words before it, as `imageUrl` is.
pub fn is_qualified(written: &str, legal: &str) -> bool {
    split_last_word(written).is_some_and(|(_, last)| fold(last) == fold(legal))
}

/// Whether a key holds words to be shown.
pub fn holds_text(key: &str) -> bool {
    lists("label text caption", &fold(key))
}

/// Whether a key names or describes something, and so is not what the user types into it.
pub fn is_caption(key: &str) -> bool {
    let captions = "label title caption name heading placeholder hint hinttext helpertext description \
                    alt tooltip id key";
    lists(captions, &fold(key))
}

/// Whether a key is one under which toolkits gather a component's properties.
pub fn holds_properties(key: &str) -> bool {
    let last_word = split_last_word(key).map_or(key, |(_, last)| last);
    lists(
        "props properties attributes attrs config settings",
        &fold(last_word),
    )
}

/// Whether a key is for the words that a component shows, whatever they are.
pub fn is_for_words(key: &str) -> bool {
    lists(
        "text label title caption heading message content body description",
        &fold(key),
    )
}

/// Whether a key means something else than a component's own words, even where the catalog lacks it.
pub fn is_beside_words(key: &str) -> bool {
    let last_word = split_last_word(key).map_or(key, |(_, last)| last);
    let words = "tooltip placeholder alt confirm format type kind icon role id key bind binding path source ref \
                 error unit prefix suffix";
    lists(words, &fold(last_word))
}

/// Whether a key is about looks. It is then no slip for another, as `height` would seem for `weight`.
pub fn is_styling(key: &str) -> bool {
    let last_word = split_last_word(key).map_or(key, |(_, last)| last);
    let words = "color colour background style styles class classname css size width height weight \
                 font family margin padding gap spacing border radius opacity align theme hint variant level";
    lists(words, &fold(last_word)) || lists(words, &fold(key))
}

/// Whether a name or a value says that what is typed must not be shown.
pub fn is_for_secrets(name: &str) -> bool {
    let name = fold(name);
    let words = ["password", "passcode", "secret", "secure", "obscur", "mask"];
    words.iter().any(|word| name.contains(word))
}

/// Whether a key is like v0.8's `literalString` and `valueNumber`.
fn is_typed_value(key: &str) -> bool {
    split_last_word(key).is_some_and(|(head, last)| {
        lists("literal value", head)
            && lists("string number boolean bool int array list map", &fold(last))
    })
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// A name in camel, snake or kebab case, cut before its last word.
fn split_last_word(name: &str) -> Option<(&str, &str)> {
    let is_start = |pair: &[u8]| {
        b"_-".contains(&pair[0]) || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    name.split_at_checked(name.as_bytes().windows(2).rposition(is_start)? + 1)
}
