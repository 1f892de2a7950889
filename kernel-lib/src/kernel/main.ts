import * as library from "../index";
import { defaultHost } from "../session/default-session";
import { cellGlobals } from "../session/globals";
import { Kernel } from "./kernel";

const [connectionFile] = process.argv.slice(2);
if (!connectionFile) {
  console.error("Jupyter starts this kernel, with the path of a connection file.");
  process.exit(2);
}
new Kernel(connectionFile, defaultHost(), { globals: cellGlobals, exports: library }).start();
