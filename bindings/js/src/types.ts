export type Protocol = "v0.8" | "v0.9" | "v1.0-draft" | "v1.0-sdk" | "1.0";

/** A message that a renderer can safely apply. */
export interface Message {
  event: "message";
  /** The model's own JSON text, on one line. */
  json: string;
  /** The key that says what it does, such as `updateComponents`. Under a plain schema there is none. */
  kind?: string;
  /** The id of the surface that it is for, if it names one. */
  surface?: string;
}

/** Something wrong with the model's text. Offsets count its UTF-8 bytes from the start of the turn. */
export interface Fault {
  event: "fault";
  code: string;
  class: "syntax" | "envelope" | "catalog" | "surface" | "data" | "safety" | "provider";
  severity: "error" | "warning";
  line: number;
  column: number;
  start: number;
  end: number;
  /** How many bytes had to be read for the fault to be certain. */
  known_at: number;
  surface?: string;
  component?: string;
  /** The type of that component, such as `Button`. */
  component_type?: string;
  /** The property of that component, or of the message's body, that the fault is in. */
  property?: string;
  pointer?: string;
  message: string;
  hint?: string;
  repaired?: true;
}

/** Prose, in whole characters. */
export interface Text {
  event: "text";
  text: string;
}

export type Event = Message | Fault | Text;

export interface Summary {
  messages: number;
  accepted: number;
  rejected: number;
  errors: number;
  warnings: number;
  blank_surfaces: string[];
}

/** Why an answer ended, with the vendor's own word or message. */
export interface Stop {
  stop: "finished" | "cut" | "refused" | "failed";
  reason: string;
}

export interface Turn {
  /** The last events, among them the faults that were only "not yet" until now. */
  events: Event[];
  summary: Summary;
  stop: Stop;
  /** What to tell the model for a retry, or null if it made no error. */
  feedback: string | null;
}

/** A catalog with more to be said of it than its JSON. */
export interface CatalogSource {
  json: object;
  /** Another id than its own. */
  id?: string;
  /** It has the built-in components and functions too. */
  extends?: "basic";
  /** What its relative `$ref`s refer to, by name. */
  documents?: Record<string, object>;
}

/** A catalog's JSON, a source, or `"ops"` for the built-in one for dashboards. */
export type Catalog = object | CatalogSource | "ops";

export interface CatalogOptions {
  /** Check each top-level JSON value against this JSON Schema instead of A2UI. */
  schema?: object | boolean;
  /** For each component type, plain string properties that refer to children. */
  childProperties?: Record<string, string[]>;
}

export interface Settings {
  protocol?: Protocol;
  framing?: "auto" | "jsonl";
  /** The input is this vendor's event stream. */
  from?: "openai" | "openai-responses" | "anthropic" | "gemini" | "ollama";
  /** Judge each message alone, by syntax and schema only. */
  stateless?: boolean;
  /** The input starts in mid-conversation. */
  continued?: boolean;
  repair?: boolean;
  progressive?: boolean;
  failFast?: boolean;
  /** A turn with no message is the fault `no-messages`. */
  requireMessages?: boolean;
  /** Give no events for messages or prose. */
  faultsOnly?: boolean;
  rules?: Record<string, "allow" | "warn" | "deny">;
  limits?: Partial<Record<"messageBytes" | "nesting" | "treeDepth" | "treeNodes" | "stateBytes" | "faults", number>>;
}
