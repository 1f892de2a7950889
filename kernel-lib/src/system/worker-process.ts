import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { InspectorError, Refusal, UsageError } from "../errors";
import type { Service, WorkerError, WorkerReply, WorkerRequest } from "./worker-port";

/** How long a cancelled call may stay silent. */
const GRACE_MILLISECONDS = 5000;

/** It would keep memory for each thread, and large buffers after they are freed. */
const THRIFTY_GLIBC = { MALLOC_ARENA_MAX: "2", MALLOC_MMAP_THRESHOLD_: "262144" };

/** The process ended, or had to be killed, before it answered. */
export class WorkerLost extends InspectorError {}

export interface CallOptions {
  signal?: AbortSignal;
  onEvent?: (event: unknown) => void;
  /** Kills the process if, after `signal`, it neither ends the call nor sends events. */
  killIfStuck?: boolean;
}

interface PendingCall {
  resolve(result: unknown): void;
  reject(error: Error): void;
  onEvent?: (event: unknown) => void;
}

const startedAhead = new Map<string, ChildProcess>();

/** For the first `WorkerProcess` with this script, so that it loads while its parent does. */
export function startAhead(script: string): void {
  const child = forkWorker(script).on("error", () => {});
  child.unref();
  child.channel?.unref();
  startedAhead.set(script, child);
}

function forkWorker(script: string): ChildProcess {
  const child = fork(script, {
    serialization: "advanced",
    // With a smaller start, the buffers of rows set off one full garbage collection after another.
    execArgv: ["--initial-old-space-size=128"],
    stdio: ["pipe", "ignore", "ignore", "ipc"],
    // Each running query takes one of libuv's threads, and files need some too.
    env: { ...THRIFTY_GLIBC, ...process.env, UV_THREADPOOL_SIZE: "16" },
  });
  (child.stdin as Socket | null)?.unref();
  return child;
}

/** A child process that serves `S`. It starts on demand, stays warm, and never keeps its parent alive when idle. */
export class WorkerProcess<S extends Service<S>> {
  private child?: ChildProcess;
  private readonly pending = new Map<number, PendingCall>();
  private nextId = 0;
  private clearing?: Promise<void>;

  constructor(
    private readonly script: string,
    /** For messages, such as "The process that runs pipelines". */
    private readonly role: string,
    /** Removes what a child left behind. The calls that died with it end after that. */
    private readonly clearAfter?: (pid: number) => Promise<void>,
  ) {}

  start(): ChildProcess {
    if (this.child) return this.child;
    const early = startedAhead.get(this.script);
    startedAhead.delete(this.script);
    const child = early?.connected ? early : forkWorker(this.script);
    child.on("message", (reply: WorkerReply) => this.receive(child, reply));
    child.on("error", (error) => this.lose(child, `failed: ${error.message}`));
    child.on("exit", (code, signal) => {
      const hint = signal === "SIGABRT" || signal === "SIGKILL" ? " It may have run out of memory." : "";
      this.lose(child, `ended unexpectedly (${signal ?? `exit code ${code}`}).${hint}`);
      if (child.pid !== undefined) this.clearing = this.clearAfter?.(child.pid);
    });
    this.child = child;
    this.holdParent();
    return child;
  }

  async call<M extends keyof S & string>(
    method: M,
    params: Parameters<S[M]>[0],
    { signal, onEvent, killIfStuck }: CallOptions = {},
  ): Promise<Awaited<ReturnType<S[M]>>> {
    signal?.throwIfAborted();
    const child = this.start();
    const id = this.nextId++;
    const send = (request: WorkerRequest): void => void child.send(request);
    let killer: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      send({ cancel: id });
      if (killIfStuck)
        killer = setTimeout(() => this.lose(child, "did not stop, and was killed."), GRACE_MILLISECONDS);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return (await new Promise((resolve, reject) => {
        const hear = (event: unknown): void => {
          killer?.refresh();
          onEvent?.(event);
        };
        this.pending.set(id, { resolve, reject, onEvent: hear });
        this.holdParent();
        send({ id, method, params });
      })) as Awaited<ReturnType<S[M]>>;
    } finally {
      clearTimeout(killer);
      signal?.removeEventListener("abort", cancel);
      this.pending.delete(id);
      this.holdParent();
      await this.clearing;
    }
  }

  async stop(): Promise<void> {
    const { child } = this;
    if (!child) return;
    child.ref();
    const exited = once(child, "exit");
    this.lose(child, "was stopped.");
    await exited;
  }

  /** For a parent that is exiting and cannot wait. */
  kill(): void {
    this.child?.kill("SIGKILL");
  }

  private receive(child: ChildProcess, reply: WorkerReply): void {
    if ("crash" in reply) return this.lose(child, `ended with an uncaught ${reply.crash}`);
    const call = this.pending.get(reply.id);
    if ("event" in reply) call?.onEvent?.(reply.event);
    else if ("result" in reply) call?.resolve(reply.result);
    else call?.reject(reviveError(reply.error));
  }

  private lose(child: ChildProcess, how: string): void {
    if (this.child !== child) return;
    this.child = undefined;
    child.kill("SIGKILL");
    for (const call of this.pending.values()) call.reject(new WorkerLost(`${this.role} ${how}`));
  }

  private holdParent(): void {
    const method = this.pending.size > 0 ? "ref" : "unref";
    this.child?.[method]();
    this.child?.channel?.[method]();
  }
}

function reviveError({ name, message: text, frames }: WorkerError): Error {
  // In the message, since a notebook shows only the user's own lines of a stack.
  const message = text + frames;
  if (name === "Refusal") return new Refusal(message);
  if (name === "UsageError") return new UsageError(message);
  if (name === "InspectorError" || !frames) return new InspectorError(message);
  return Object.assign(new Error(message), { name, stack: `${name}: ${message}` });
}
