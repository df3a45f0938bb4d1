//! The definition of the render tool, for a model's list of tools.

use serde_json::json;

/// The tool as JSON. The pack describes the components, so this only names them.
///
/// It is written as text to keep `surfaceId` first: models follow the order, and the gate waits for that key.
pub fn definition(name: &str, components: &[&str]) -> String {
    let name = json!(name);
    let components = json!(components);
    format!(
        r#"{{
  "name": {name},
  "description": "Shows the user a screen, or changes one that is shown. The instructions list each component's properties.",
  "parameters": {{
    "type": "object",
    "properties": {{
      "surfaceId": {{
        "type": "string",
        "description": "Names the screen. Use the same name again to change it."
      }},
      "components": {{
        "type": "array",
        "description": "A flat list in which parents name their children by id. A new screen needs one with the id root.",
        "items": {{
          "type": "object",
          "properties": {{
            "id": {{ "type": "string" }},
            "component": {{ "type": "string", "enum": {components} }}
          }},
          "required": ["id", "component"],
          "additionalProperties": true
        }}
      }},
      "data": {{
        "type": "object",
        "description": "All the data that the components are bound to. It replaces what the screen had.",
        "additionalProperties": true
      }}
    }},
    "required": ["surfaceId", "components"]
  }}
}}
"#
    )
}
