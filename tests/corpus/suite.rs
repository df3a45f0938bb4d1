//! The JSON Schema test suite.

use emitgate::{CatalogFile, Catalogs, Framing, Gate};

use crate::{
    common::{files, options, read_json, turn},
    corpus,
};

#[test]
#[ignore = "needs the corpus"]
fn the_suite_passes_whole_and_byte_by_byte() {
    let (jsonl, mut count) = (options(|options| options.framing = Framing::Jsonl), 0);
    for file in files(&corpus("json-schema-suite")) {
        for group in read_json(&file).as_array().unwrap() {
            let catalogs =
                match Catalogs::schema(CatalogFile::new("schema", group["schema"].clone())) {
                    Ok(catalogs) => catalogs,
                    Err(_)
                        if group["schema"]
                            .to_string()
                            .contains("http://localhost:1234/") =>
                    {
                        continue;
                    }
                    Err(error) => panic!("{file:?}, {}: {error}", group["description"]),
                };
            for case in group["tests"].as_array().unwrap() {
                if case["description"]
                    .as_str()
                    .unwrap()
                    .contains("only an annotation")
                {
                    continue;
                }
                let text = case["data"].to_string();
                for size in [1, usize::MAX] {
                    let outcome = turn(
                        &mut Gate::new(&catalogs, jsonl.clone()),
                        text.as_bytes().chunks(size),
                    );
                    assert_eq!(
                        outcome.summary.accepted == 1,
                        case["valid"],
                        "{file:?}: {case}"
                    );
                }
                count += 1;
            }
        }
    }
    assert!(count > 1200, "{count}");
}
