import type { QuickJSContext, QuickJSHandle, QuickJSSyncVariant } from "quickjs-emscripten-core";
import { FatalError, InspectorError, unlessFaulty } from "../../errors";
import { isRejectable } from "../faults";
import { GUEST_SOURCE } from "./guest";
import type { ScriptValue } from "./script-values";

export interface Limits {
  readonly memoryMiB: number;
  /** For one script on one row. */
  readonly seconds: number;
}

const LIMITS: Limits = { memoryMiB: 256, seconds: 60 };

const STACK_BYTES = 256 * 1024;
const PAGES_PER_MIB = 16;
const INITIAL_MIB = 16;

/** Node has WebAssembly, but its types come only with those of a browser. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

/** For each row in turn: its status, and after CONTINUE_PIPELINE its results. */
export type Answers = readonly ScriptValue[];

export interface Host {
  call(name: string, values: ScriptValue[]): ScriptValue;
  /** Comes before each call, with the answers for the rows before the one that calls. Its failure is fatal. */
  catchUp(answers: Answers): void;
}

/** QuickJS in a WebAssembly instance of its own. Nothing reaches it but its `Host`. It needs no closing. */
export class Sandbox {
  private readonly dispatch: QuickJSHandle;
  private deadline = Infinity;
  /** A failure that the script must not be able to catch. */
  private fatal?: unknown;

  static async create(host: Host, limits = LIMITS): Promise<Sandbox> {
    const { newQuickJSWASMModuleFromVariant, newVariant } = await import("quickjs-emscripten-core");
    const build = await import("@jitl/quickjs-wasmfile-release-sync");
    const variant = (
      "default" in build.default ? build.default.default : build.default
    ) as QuickJSSyncVariant;
    const wasmMemory = new WebAssembly.Memory({
      initial: INITIAL_MIB * PAGES_PER_MIB,
      maximum: limits.memoryMiB * PAGES_PER_MIB,
    });
    const module = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
    return new Sandbox(module.newContext(), host, limits);
  }

  private constructor(
    private readonly context: QuickJSContext,
    host: Host,
    private readonly limits: Limits,
  ) {
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => this.mustStop());
    const entry = onlyHostFunction(context, (json) => this.answer(host, json));
    const guest = context.unwrapResult(context.evalCode(GUEST_SOURCE, "guest", { type: "global" }));
    this.dispatch = context.unwrapResult(context.callFunction(guest, context.undefined, entry));
  }

  /** Runs one of the guest's commands. */
  send<T = null>(command: string, argument: unknown = null): T {
    this.deadline = Date.now() + this.limits.seconds * 1000;
    let answer: { text: string } | { thrown: unknown };
    try {
      answer = this.exchange(command, JSON.stringify(argument));
    } catch (error) {
      // The instance itself ran out of room, and cannot go on.
      throw this.fatal ?? this.limitError(String(error)) ?? this.limitError("out of memory");
    }
    if (this.fatal) throw this.fatal;
    if ("text" in answer) return JSON.parse(answer.text) as T;
    const description = describe(answer.thrown);
    throw this.limitError(description) ?? new InspectorError(`The script failed: ${description}`);
  }

  /** After a command has failed: the answers for the rows before that, unless the instance is broken. */
  salvage(): Answers {
    const { fatal } = this;
    this.fatal = undefined;
    const answers = unlessFaulty(() => this.send<Answers>("takeAnswers"));
    this.fatal = fatal;
    return answers ?? [];
  }

  private exchange(command: string, json: string): { text: string } | { thrown: unknown } {
    const { context } = this;
    const handles = [command, json].map((text) => context.newString(text));
    const result = context.callFunction(this.dispatch, context.undefined, handles);
    for (const handle of handles) handle.dispose();
    if (result.error) return { thrown: result.error.consume(context.dump) };
    return { text: result.value.consume((handle) => context.getString(handle)) };
  }

  /** A number, or after "=" a plain text, after "!" an error that the script may catch, or else JSON. Undefined stops. */
  private answer(host: Host, json: string): number | string | undefined {
    try {
      const [name, answers, ...values] = JSON.parse(json) as [string, Answers, ...ScriptValue[]];
      host.catchUp(answers);
      if (this.mustStop()) return undefined;
      try {
        const value = host.call(name, values);
        if (typeof value === "number" && Number.isFinite(value)) return value + 0;
        return typeof value === "string" && !/[\0\p{Cs}]/u.test(value) ? `=${value}` : JSON.stringify(value);
      } catch (error) {
        if (!isRejectable(error)) throw error;
        return `!${JSON.stringify(`${name}: ${error.message}`)}`;
      }
    } catch (error) {
      this.fatal ??= error;
      return undefined;
    }
  }

  private mustStop(): boolean {
    if (Date.now() > this.deadline)
      this.fatal ??= new FatalError(
        `The script was stopped after ${this.limits.seconds} s on one row. It may be in an endless loop.`,
      );
    return this.fatal !== undefined;
  }

  private limitError(description: string): FatalError | undefined {
    if (/^(InternalError: stack overflow|RangeError: Maximum call stack)/.test(description))
      return new FatalError("The script's calls nest too deeply. It may be in an endless recursion.");
    // Without memory for an error, QuickJS throws null.
    if (/^((InternalError: )?out of memory|null$)/.test(description))
      return new FatalError(`The script needs more than its ${this.limits.memoryMiB} MiB of memory.`);
    return undefined;
  }
}

function describe(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null || !("message" in thrown)) return String(thrown);
  const { name, message, stack } = thrown as Record<string, unknown>;
  const line = /<input>:(\d+)/.exec(String(stack))?.[1];
  return `${name}: ${message}${line ? ` (line ${line})` : ""}`;
}

/** What the library keeps to itself. All numbers are addresses in the sandbox's memory. */
interface Internals {
  readonly cToHostCallbacks: {
    callFunction(context: number, self: number, count: number, values: number): number;
  };
  readonly memory: { consumeJSCharPointer(text: number): string };
  readonly ffi: {
    QTS_ArgvGetJSValueConstPointer(values: number, index: number): number;
    QTS_GetString(context: number, value: number): number;
  };
}

/** A function of one text, and the only one that the context can have. The library's own way takes a generator for each call. */
function onlyHostFunction(
  context: QuickJSContext,
  answer: (text: string) => number | string | undefined,
): QuickJSHandle {
  const { cToHostCallbacks, memory, ffi } = context as unknown as Internals;
  cToHostCallbacks.callFunction = (own, _, __, values) => {
    const value = answer(
      memory.consumeJSCharPointer(ffi.QTS_GetString(own, ffi.QTS_ArgvGetJSValueConstPointer(values, 0))),
    );
    if (value === undefined) return 0;
    // The sandbox takes the new value over, and frees it.
    return (typeof value === "number" ? context.newNumber(value) : context.newString(value)).value;
  };
  return context.newFunction("host", () => {});
}
