// Written from the Rust type Options by src/gate/declarations.rs. Do not edit it.

export interface Settings {
  /** The input starts in mid-conversation: a surface that it never creates exists, with contents unknown. */
  continued?: boolean;
  /** Read and forward nothing more of a turn after its first error. */
  failFast?: boolean;
  /** Build no events for accepted messages or prose. The summary still counts the messages. */
  faultsOnly?: boolean;
  /** How messages are told from the text around them. */
  framing?: "auto" | "jsonl";
  /** The input is this vendor's or framework's events or whole reply, not plain model text. */
  from?: "openai" | "openai-responses" | "anthropic" | "gemini" | "ollama" | "a2a" | "adk" | "ag-ui" | "ai-sdk";
  /** The bounds on what the stream may cost. */
  limits?: Partial<Record<"faults" | "messageBytes" | "nesting" | "stateBytes" | "treeDepth" | "treeNodes", number>>;
  /** What is forwarded after an error: all that is sound (the default), every other message, or nothing of the turn. */
  onError?: "salvage" | "reject" | "hold";
  /** Forward each valid component in a message of its own as soon as it closes. */
  progressive?: boolean;
  /** The dialect to hold the stream to. By default it is read from the stream. */
  protocol?: "v0.8" | "v0.9" | "v1.0-draft" | "v1.0-sdk" | "1.0";
  /** Mend punctuation, quotes, and the names and places of keys, where exactly one reading gives a valid message. The faults of a message then come when it ends. */
  repair?: boolean;
  /** A turn with no message, and no empty list of them, is the fault `no-messages`. */
  requireMessages?: boolean;
  /** The rules whose level is not the default. */
  rules?: Record<string, "allow" | "warn" | "deny">;
  /** Judge each message alone, by syntax and schema only. */
  stateless?: boolean;
  /** Another name for the tool `render_a2ui`, whose arguments are a surface's id, components and data. */
  tool?: string;
  /** The id of the catalog that its surfaces have. By default that is the first that was given, or else the basic one. */
  toolCatalog?: string;
}
