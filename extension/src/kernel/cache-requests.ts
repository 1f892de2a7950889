import type { CacheMethods, Provenance } from "../../../kernel-lib/src/protocol/caches-panel";
import { cacheCall, layerCode } from "../../../kernel-lib/src/protocol/cell-code";
import type { LayerInfo } from "../../../kernel-lib/src/protocol/result";
import { fromRoot } from "./code-paths";
import type { KernelLink } from "./kernel-link";

export function askCaches<Method extends keyof CacheMethods>(
  link: KernelLink,
  method: Method,
  params: Parameters<CacheMethods[Method]>[0],
  signal?: AbortSignal,
): Promise<ReturnType<CacheMethods[Method]>> {
  return link.request({ panel: "caches", method, params }, signal) as Promise<
    ReturnType<CacheMethods[Method]>
  >;
}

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
