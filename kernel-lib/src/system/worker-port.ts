import { Worker } from "node:worker_threads";
import { defectFrames, messageOf } from "../errors";
import { collectGarbage } from "./memory-guard";

const WORTH_COLLECTING_BYTES = 48 * 1024 * 1024;

export interface CallContext {
  readonly signal: AbortSignal;
  /** Tells the caller something before the call ends. */
  emit(event: unknown): void;
}

/** An object whose members are all methods that a parent process can call. */
export type Service<S> = { [M in keyof S]: (params: never, context: CallContext) => unknown };

export type WorkerRequest = { id: number; method: string; params: unknown } | { cancel: number };

export interface WorkerError {
  name: string;
  message: string;
  /** The stack, if the error is a defect of ours; otherwise empty. */
  frames: string;
}

export type WorkerReply =
  ({ id: number } & ({ event: unknown } | { result: unknown } | { error: WorkerError })) | { crash: string };

/**
 * The input closes when the parent ends, however it does. A thread waits for that, since the main one may be
 * stuck in synchronous code. A plain exit would wait for native queries to end.
 */
const END_WITH_PARENT = `
const die = () => process.kill(process.pid, "SIGKILL");
new (require("node:net").Socket)({ fd: 0, writable: false }).on("error", die).on("close", die).resume();`;

/** Makes this process answer a `WorkerProcess`. */
export function serve<S extends Service<S>>(service: S): void {
  const running = new Map<number, AbortController>();
  const send = (reply: WorkerReply): void => void process.send?.(reply);
  /** Of resident memory, since the last collection. */
  let leastBytes = Infinity;

  /** V8 is in no hurry, and does not see the closed databases that its garbage keeps alive. */
  function shedGarbage(): void {
    if (running.size > 0 || process.memoryUsage.rss() - leastBytes < WORTH_COLLECTING_BYTES) return;
    collectGarbage();
    leastBytes = Infinity;
  }

  async function answer(id: number, method: string, params: unknown): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    leastBytes = Math.min(leastBytes, process.memoryUsage.rss());
    try {
      const context = { signal: controller.signal, emit: (event: unknown) => send({ id, event }) };
      send({ id, result: await service[method as keyof S](params as never, context) });
    } catch (error) {
      send({ id, error: describe(error) });
    } finally {
      running.delete(id);
      setImmediate(shedGarbage);
    }
  }

  process.on("message", (request: WorkerRequest) => {
    if ("cancel" in request) running.get(request.cancel)?.abort();
    else void answer(request.id, request.method, request.params);
  });
  // Ctrl+C and Jupyter's interrupt reach the whole process group. The parent decides what to cancel.
  process.on("SIGINT", () => {});
  process.on("uncaughtException", (error) => {
    // Without its message, in which nobody has masked the secrets.
    const { name, frames } = describe(error);
    send({ crash: name + frames });
  });
  new Worker(END_WITH_PARENT, { eval: true });
}

function describe(error: unknown): WorkerError {
  const name = (error as Error | undefined)?.name ?? "Error";
  return { name, message: messageOf(error), frames: defectFrames(error) };
}
