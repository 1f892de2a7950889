import { PathExt } from "@jupyterlab/coreutils";
import type { CacheMethods, Provenance } from "../../../kernel-lib/src/protocol/caches-panel";
import { cacheCall, type Code, layerCode } from "../../../kernel-lib/src/protocol/cell-code";
import type { PipelineMethods } from "../../../kernel-lib/src/protocol/pipeline-panel";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import type { KernelLink, RequestChannel } from "./kernel-link";

/** Calls a method that a panel's protocol file declares. */
type Ask<Methods extends Record<keyof Methods, (params: never) => unknown>> = <
  Method extends keyof Methods & string,
>(
  link: RequestChannel,
  method: Method,
  params: Parameters<Methods[Method]>[0],
  signal?: AbortSignal,
  onEvent?: (event: unknown) => void,
) => Promise<ReturnType<Methods[Method]>>;

export const askCaches: Ask<CacheMethods> = (link, method, params, signal, onEvent) =>
  link.request({ panel: "caches", method, params }, signal, onEvent) as never;

export const askPipeline: Ask<PipelineMethods> = (link, method, params, signal, onEvent) =>
  link.request({ panel: "pipeline", method, params }, signal, onEvent) as never;

/** What the kernel knows of a layer's making, with paths from the server's root. A cache can always be opened by its id. */
export async function provenanceOf(
  { id, kind, stream }: LayerInfo,
  link: KernelLink | null,
): Promise<Provenance> {
  const { file, code }: Provenance = link?.isReady ? await askCaches(link, "provenance", { id }) : {};
  if (!link || !code)
    return { file, code: kind === "cache" ? layerCode(cacheCall(id), [{ stream }], 0) : undefined };
  return { file, code: fromRoot(code, link) };
}

/** A kernel's code has paths from its own folder, and a cell is inserted with paths from the server's root. */
export function fromRoot(code: Code, link: KernelLink): Code {
  const folder = PathExt.dirname(link.path);
  // On Windows no relative path leads to another drive.
  const rooted = (path: string): string => (/^([A-Za-z]:)?\//.test(path) ? path : PathExt.join(folder, path));
  return [code].flat().map((part) => (typeof part === "string" ? part : { path: rooted(part.path) }));
}
