import { messageOf } from "../errors";

export interface CallContext {
  readonly signal: AbortSignal;
  /** Tells the caller something before the call ends. */
  emit(event: unknown): void;
}

/** An object whose members are all methods that a parent process can call. */
export type Service<S> = { [M in keyof S]: (params: never, context: CallContext) => unknown };

export type WorkerRequest = { id: number; method: string; params: unknown } | { cancel: number };

export type WorkerReply = { id: number } & (
  { event: unknown } | { result: unknown } | { error: { name: string; message: string } }
);

/** Makes this process answer a `WorkerProcess`. */
export function serve<S extends Service<S>>(service: S): void {
  const running = new Map<number, AbortController>();
  const send = (reply: WorkerReply): void => void process.send?.(reply);

  async function answer(id: number, method: string, params: unknown): Promise<void> {
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const context = { signal: controller.signal, emit: (event: unknown) => send({ id, event }) };
      send({ id, result: await service[method as keyof S](params as never, context) });
    } catch (error) {
      send({ id, error: { name: (error as Error | undefined)?.name ?? "Error", message: messageOf(error) } });
    } finally {
      running.delete(id);
    }
  }

  process.on("message", (request: WorkerRequest) => {
    if ("cancel" in request) running.get(request.cancel)?.abort();
    else void answer(request.id, request.method, request.params);
  });
  // Ctrl+C and Jupyter's interrupt reach the whole process group. The parent decides what to cancel.
  process.on("SIGINT", () => {});
  // A plain exit would wait for native queries to end.
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
}
