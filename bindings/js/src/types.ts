import type { Settings } from "./settings.js";

export type { Settings };
export type Protocol = NonNullable<Settings["protocol"]>;

/** A message that a renderer can safely apply. */
export interface Message {
  event: "message";
  /** JSON text, on one line. */
  json: string;
  /** Whether that is the model's own bytes. It is not if it was repaired or salvaged, is a piece, or carries stand-ins. */
  verbatim: boolean;
  /** The key that says what it does, such as `updateComponents`. Under a plain schema there is none. */
  kind?: string;
  /** The id of the surface that it is for, if it names one. */
  surface?: string;
}

/** What the gate does about a fault. A later fault in the same component or message may cost more. */
export type Remedy =
  | "repaired"
  | "dropped"
  | "dropped-or-stand-in"
  | "stand-in"
  | "trimmed"
  | "restarted"
  | "rejected"
  | "held"
  | "standing";

/** Something wrong with the model's text. Offsets count its UTF-8 bytes from the start of the turn. */
export interface Fault {
  event: "fault";
  code: string;
  class: "syntax" | "envelope" | "catalog" | "surface" | "data" | "safety" | "provider" | "contract";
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
  /** An error that costs no message has none, nor has a warning unless it was repaired. */
  remedy?: Remedy;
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
  /** Messages that had an error, and were forwarded as far as they were sound. */
  salvaged: number;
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

/** A fault without its place, since the text that it was in may be gone from the model's history. */
export interface Reason {
  /** There is none for an error that the renderer has reported. */
  code: string | null;
  message: string;
  hint: string | null;
}

/** The sorts of thing that can be owed. */
export type Owed =
  /** A component that has a stand-in, has lost a property, or never came. */
  | { owed: "component"; id: string }
  /** A data update that was rejected. The path is empty if it is not known. */
  | { owed: "data"; path: string }
  /** Any other message that was rejected, or that is missing. */
  | { owed: "message"; kind: string | null }
  /** The rest of an answer that was cut short, or of a message that broke off. */
  | { owed: "rest" }
  /** The whole answer, since it was held back. */
  | { owed: "answer" };

/** One thing that the model must still send. It lasts across turns and through saved state. */
export type Debt = Owed & {
  surface: string | null;
  /** What the model wrote for it, on one line. A long text is cut short. */
  written: string | null;
  reasons: Reason[];
};

export interface Turn {
  /** The last events: the faults that were only "not yet" until now, stand-ins, and what was held back. */
  events: Event[];
  summary: Summary;
  stop: Stop;
  /** What the model must still send for the screen to be the one that it meant, from this turn and earlier ones. */
  owed: Debt[];
  /** What to tell the model for a retry, or null if nothing is owed. */
  feedback: string | null;
  /** The text to put in the chat: the prose, and the messages as they were forwarded. None past 1 MiB or under `faultsOnly`. */
  history: string | null;
}

/** What the renderer holds for one surface, as far as the gate knows. */
export interface Snapshot {
  id: string;
  catalog: string | null;
  /** The id of its root, which may not have come. A v0.8 surface has none until it is named. */
  root: string | null;
  /** Its components as they were forwarded, by id. */
  components: Record<string, Record<string, unknown>>;
  data: unknown;
}

/** A piece of an answer: text, bytes, why the model stopped, nothing, a parsed message, or under `from` an event of that vendor's SDK. */
export type Chunk = string | ArrayBufferView | Stop | object | null | undefined;

/** What to ask the model. */
export interface Request {
  /** Which answer this asks for, from 1. */
  attempt: number;
  /** What to add to the end of the chat: each earlier answer, and the feedback on it. There are none at first. */
  messages: { role: "assistant" | "user"; content: string }[];
  /** The last feedback alone, for a framework that keeps the chat itself. */
  feedback: string | null;
  /** Aborted if the answer is given up before its end. Pass it on to `fetch` or to an SDK. */
  signal: AbortSignal;
}

/** How an exchange has ended. */
export interface Outcome {
  event: "outcome";
  /** Whether the screen has all that the model meant, some of it, or none. */
  status: "shown" | "partial" | "failed";
  attempts: number;
  /** What its answers still owe. */
  owed: Debt[];
  /** Why the last answer ended. */
  stop: Stop;
  /** The one text to put in the chat for all its answers. */
  history: string | null;
  /** The prose of the last answer if that was a retry, which no event holds. It may say why the model gave up. */
  reply: string;
}

/** A catalog with more to be said of it than its JSON. */
export interface CatalogSource {
  json: object;
  /** Another id than its own. */
  id?: string;
  /** It has another's components and functions too: `"basic"`, `"ops"`, or the id of one that comes before it. */
  extends?: string;
  /** What its relative `$ref`s refer to, by name. */
  documents?: Record<string, object>;
}

/** A catalog's JSON, a live `Catalog` of `@a2ui/web_core`, a source, or `"ops"` for the built-in one for dashboards. */
export type Catalog = object | CatalogSource | "ops";

/** What takes the place of a broken component, where the gate's own choice will not do. */
export interface StandIns {
  /** What the gate's own choice says, in the place of "Something is missing here." */
  words?: string;
  /** A component without its id. It is used on each surface whose catalog allows it. */
  text?: object;
  /** The same for one that holds others, with `"$children"` where they go. */
  container?: object;
}

export interface CatalogOptions {
  /** Check each top-level JSON value against this JSON Schema instead of A2UI. */
  schema?: object | boolean;
  /** For each component type, plain string properties that refer to children. */
  childProperties?: Record<string, string[]>;
  standIns?: StandIns;
}
