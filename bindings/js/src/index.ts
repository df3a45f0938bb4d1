export { preload } from "./engine.js";
export { exchange, type Answer, type ExchangeOptions } from "./exchange.js";
export { Catalogs, Gate, a2aPart, check, stopOf, validationFailed, type Options } from "./gate.js";
export { guard, type GuardOptions } from "./guard.js";
export type * from "./types.js";
