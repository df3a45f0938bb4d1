import { join } from "node:path";

// An application gets "emitgate" from its node_modules, and needs no settings.
export default { resolve: { alias: { emitgate: join(import.meta.dirname, "../lib/web.js") } }, server: { host: "127.0.0.1" } };
