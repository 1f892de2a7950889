import type { PipelineMethods } from "../../../kernel-lib/src/protocol/pipeline-panel";
import type { RequestChannel } from "../kernel/kernel-link";

/** Calls a method of the kernel's pipeline panel. */
export function ask<Method extends keyof PipelineMethods>(
  link: RequestChannel,
  method: Method,
  params: Parameters<PipelineMethods[Method]>[0],
  signal?: AbortSignal,
  onEvent?: (event: unknown) => void,
): Promise<ReturnType<PipelineMethods[Method]>> {
  return link.request({ panel: "pipeline", method, params }, signal, onEvent) as Promise<
    ReturnType<PipelineMethods[Method]>
  >;
}
