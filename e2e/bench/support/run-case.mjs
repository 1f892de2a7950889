// Each case has a process of its own, so that its memory is not counted in the next.
import { Bench } from "./bench.mjs";

const { name, ...settings } = JSON.parse(process.argv[2]);
const { default: run } = await import(`../cases/${name}.mjs`);
await run(new Bench(settings, (line) => process.send(line)));
// The compiler's thread would keep the process alive.
process.send("done", () => process.exit(0));
