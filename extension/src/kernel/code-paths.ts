import { PathExt } from "@jupyterlab/coreutils";
import type { Code } from "../../../kernel-lib/src/protocol/cell-code";
import type { KernelLink } from "./kernel-link";

/** A kernel's code has paths from its own folder, and a cell is inserted with paths from the server's root. */
export function fromRoot(code: Code, link: KernelLink): Code {
  const folder = PathExt.dirname(link.path);
  // On Windows no relative path leads to another drive.
  const rooted = (path: string): string => (/^([A-Za-z]:)?\//.test(path) ? path : PathExt.join(folder, path));
  return [code].flat().map((part) => (typeof part === "string" ? part : { path: rooted(part.path) }));
}
