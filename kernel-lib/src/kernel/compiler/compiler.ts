import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { CellCompiler } from "./cell-compiler";

export interface CompilerThreadData {
  globalNames: string[];
}

export interface CompilerRequest {
  method: keyof CellCompiler;
  args: unknown[];
}

export type CompilerReply = { result: unknown } | { error: Error };

/** A CellCompiler in a thread of its own, so that the widget never waits for it. */
export class Compiler {
  private readonly thread: Worker;
  private readonly waiting: ((reply: CompilerReply) => void)[] = [];
  private failure: Error | undefined;

  constructor(globalNames: string[]) {
    const workerData: CompilerThreadData = { globalNames };
    this.thread = new Worker(join(__dirname, "compiler-thread.js"), { workerData });
    this.thread.on("message", (reply: CompilerReply) => this.waiting.shift()?.(reply));
    this.thread.on("error", (cause) => {
      const error = new Error(`The compiler has stopped, so restart the kernel: ${cause.message}`);
      this.failure = error;
      for (const settle of this.waiting.splice(0)) settle({ error });
    });
  }

  /** Requests are answered in the order made. */
  async ask<Method extends keyof CellCompiler>(
    method: Method,
    ...args: Parameters<CellCompiler[Method]>
  ): Promise<ReturnType<CellCompiler[Method]>> {
    if (this.failure) throw this.failure;
    this.thread.postMessage({ method, args } satisfies CompilerRequest);
    const reply = await new Promise<CompilerReply>((resolve) => this.waiting.push(resolve));
    if ("error" in reply) throw reply.error;
    return reply.result as ReturnType<CellCompiler[Method]>;
  }
}
