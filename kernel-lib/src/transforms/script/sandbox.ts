import { FatalError, InspectorError, unlessFaulty } from "../../errors";
import { isRejectable } from "../faults";
import type { Interpreter, Limits, Outside } from "./interpreter";
import { startPlainly } from "./plain-scripts";
import { startQuickJs } from "./quickjs";
import type { ScriptValue } from "./script-values";

export const LIMITS: Limits = { memoryMiB: 256, seconds: 60 };

/** For each row in turn: its status, and after CONTINUE_PIPELINE its results. */
export type Answers = readonly ScriptValue[];

export interface Host {
  call(name: string, values: ScriptValue[]): ScriptValue;
  /** Comes before each call, with the answers for the rows before the one that calls. Its failure is fatal. */
  catchUp(answers: Answers): void;
}

/** Where a transform's scripts run. Nothing reaches it but its `Host`. It needs no closing. */
export class Sandbox {
  private interpreter!: Interpreter;
  private deadline = Infinity;
  /** A failure that the script must not be able to catch. */
  private fatal?: unknown;

  /** `isPlain` says that `arePlain` has passed all that it will be sent. */
  static async create(host: Host, limits = LIMITS, isPlain = false): Promise<Sandbox> {
    const sandbox = new Sandbox(limits);
    const outside: Outside = {
      answer: (call) => sandbox.answer(host, call),
      mustStop: () => sandbox.mustStop(),
    };
    sandbox.interpreter = isPlain ? startPlainly(outside, limits) : await startQuickJs(outside, limits);
    return sandbox;
  }

  private constructor(private readonly limits: Limits) {}

  /** Runs one of the guest's commands. */
  send<T = null>(command: string, argument: unknown = null): T {
    this.deadline = Date.now() + this.limits.seconds * 1000;
    let answer: { text: string } | { thrown: unknown };
    try {
      answer = this.interpreter.exchange(command, JSON.stringify(argument));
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

  /** A number, or after "=" a plain text, after "!" an error that the script may catch, or else JSON. Undefined stops. */
  private answer(host: Host, call: string | unknown[]): number | string | undefined {
    try {
      const [name, answers, ...values] = (typeof call === "string" ? JSON.parse(call) : call) as [
        string,
        Answers,
        ...ScriptValue[],
      ];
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
  const line = /<(?:input|anonymous)>:(\d+)/.exec(String(stack))?.[1];
  return `${name}: ${message}${line ? ` (line ${line})` : ""}`;
}
