//! The official schemas, cases and examples.

use emitgate::{Catalogs, Code, Dialect};
use jsonschema::{Registry, Validator};
use serde_json::{Value, json};

use crate::{
    common::{check, check_with, files, oracle, random, read, read_json},
    corpus, examples,
};

pub const FOLDERS: [(&str, Dialect); 4] = [
    ("v0.8", Dialect::V0_8),
    ("v0.9", Dialect::V0_9),
    ("v1.0-draft", Dialect::V1Draft),
    ("1.0", Dialect::V1),
];

const ENTRY: &str = "/properties/dataModelUpdate/properties/contents/items";

/// The 1.0 renderer reads the keys that components share without their `@` too, which the schema forbids.
fn allow_bare_keys(defs: &mut Value) {
    for name in ["ComponentCommon", "Checkable"] {
        let properties = defs[name]["properties"].as_object_mut().unwrap();
        for (key, schema) in properties.clone() {
            properties.insert(key.trim_start_matches('@').to_owned(), schema);
        }
    }
}

/// The validator for one of a dialect's official schemas, with the basic catalog in place. It is changed where ours
/// depart from them on purpose.
pub fn official(folder: &str, name: &str) -> Validator {
    let file = |name: &str| read_json(corpus(&format!("spec/{folder}/{name}.json")));
    let mut schema = file(name);
    if folder == "v0.8" {
        // That schema asks for exactly one kind only in its description.
        (schema["minProperties"], schema["maxProperties"]) = (1.into(), 1.into());
        // Its copy of the catalog lacks two properties of `MultipleChoice`.
        if let Some(types) = schema.pointer_mut(
            "/properties/surfaceUpdate/properties/components/items/properties/component",
        ) {
            types["properties"] = file("standard_catalog_definition")["components"].take();
        }
        // The official processor and examples nest entries, which the schema forbids, and need one value in each.
        if let Some(entry) = schema.pointer_mut(ENTRY) {
            let values = ["valueString", "valueNumber", "valueBoolean", "valueMap"];
            entry["properties"]["valueMap"]["items"] = json!({ "$ref": format!("#{ENTRY}") });
            entry["oneOf"] = values
                .iter()
                .map(|value| json!({ "required": [value] }))
                .collect();
        }
    }
    let mut registry = Registry::new();
    if let Some((base, _)) = schema["$id"].as_str().and_then(|id| id.rsplit_once('/')) {
        for name in ["catalog", "common_types"] {
            let (mut document, uri) = (file(name), format!("{base}/{name}.json"));
            document["$id"] = uri.clone().into();
            if (folder, name) == ("1.0", "common_types") {
                allow_bare_keys(&mut document["$defs"]);
            }
            registry = registry.add(uri, document).unwrap();
        }
    }
    let registry = registry.prepare().unwrap();
    jsonschema::options()
        .should_validate_formats(true)
        .with_registry(&registry)
        .build(&schema)
        .unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn every_official_case_gets_the_official_verdict() {
    let mut count = 0;
    for (folder, dialect) in &FOLDERS[1..3] {
        for file in files(&corpus(&format!("spec/{folder}/cases"))) {
            for case in read_json(&file)["tests"].as_array().unwrap() {
                let outcome = check_with(
                    &Catalogs::builtin(),
                    &oracle::stateless(*dialect),
                    case["data"].to_string(),
                );
                assert_eq!(
                    outcome.errors().is_empty(),
                    case["valid"],
                    "{file:?}: {}",
                    case["description"]
                );
                count += 1;
            }
        }
    }
    assert_eq!(count, 176);
}

#[test]
#[ignore = "needs the corpus"]
fn the_official_examples_have_no_fault() {
    for (folder, _) in FOLDERS {
        for file in files(&corpus(&format!("spec/{folder}/examples"))) {
            assert_eq!(check(read(&file)).faults, [], "{file:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn edited_messages_get_the_verdict_of_the_official_schemas() {
    let (catalogs, later) = (Catalogs::builtin(), "agent_to_renderer");
    let envelopes = [
        "server_to_client_with_standard_catalog",
        "server_to_client",
        later,
        later,
    ];
    for ((folder, dialect), envelope) in FOLDERS.into_iter().zip(envelopes) {
        let (validator, messages) = (official(folder, envelope), examples(folder).concat());
        oracle::assert_agree(&catalogs, dialect, &validator, 4000, |rng| {
            random::pick(rng, &messages).clone()
        });
        let ours = catalogs
            .effective_schema(dialect.basic_catalog_id(), dialect)
            .unwrap();
        oracle::assert_agree(&catalogs, dialect, &validator, 6000, |rng| {
            // The schemas of v0.9 do not know v0.9.1, which differs in nothing else.
            oracle::draw_message(rng, &ours)
                .to_string()
                .replace("v0.9.1", "v0.9")
                .parse()
                .unwrap()
        });
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_flutter_samples_have_only_their_known_faults() {
    let (mut broken, mut warned) = (Vec::new(), Vec::new());
    for file in files(&corpus("flutter")) {
        let (outcome, name) = (
            check(read(&file)),
            file.file_stem().unwrap().to_str().unwrap().to_owned(),
        );
        let mut warnings = outcome.faults.iter().filter(|fault| !fault.is_error());
        warned.extend(
            warnings
                .any(|fault| fault.code != Code::CatalogAlias)
                .then(|| name.clone()),
        );
        broken.extend((outcome.summary.errors > 0).then_some(name));
    }
    assert_eq!(
        broken,
        [
            "cinemaSeatSelection",
            "dogBreedGenerator",
            "standardFunctions",
            "weatherForecast"
        ]
    );
    assert_eq!(
        warned,
        [
            "jobApplication",
            "productGallery",
            "profileEditor",
            "surveyForm"
        ]
    );
}
