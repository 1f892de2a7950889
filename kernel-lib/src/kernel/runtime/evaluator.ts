import { join } from "node:path";
import { runInThisContext, Script } from "node:vm";
import { unlessAborted } from "../../system/unless-aborted";
import type { Compiler } from "../compiler/compiler";
import type { CellHooks, Hooks } from "../compiler/hooks";
import { CompileError } from "../traceback";
import type { InterruptFlags } from "../wire/interrupt-flags";
import { cellTimers, Interrupted, interruptionHooks, runOwnedBy } from "./interruption";
import { asNamespace, Modules } from "./modules";
import { Sources } from "./sources";
import { Variables } from "./variables";

/** A cell's last expression. It is boxed because it may be a promise. */
export type CellValue = { value: unknown } | undefined;

const ENTRY = "hop-inspector.entry";
const callEntry = new Script(`globalThis[Symbol.for("${ENTRY}")]()`);

/** Runs cells in the kernel's own realm, so that the library's dates and byte arrays are theirs too. */
export class Evaluator {
  readonly sources = new Sources();
  private readonly variables: Variables;
  private readonly modules: Modules;
  private readonly require: NodeJS.Require;
  private scripts = 0;

  constructor(
    private readonly compiler: Compiler,
    private readonly interrupts: InterruptFlags,
    globals: object,
    providedModules: Map<string, () => unknown>,
  ) {
    this.modules = new Modules(providedModules, this.sources, (file) => this.hooksFor(file));
    this.require = this.modules.requireFrom(join(process.cwd(), "cell.ts"));
    this.variables = new Variables({
      ...cellTimers,
      require: this.require,
      __dirname: process.cwd(),
      ...globals,
    });
  }

  async evaluate(code: string, label: string, signal: AbortSignal): Promise<CellValue> {
    const compiled = await unlessAborted(this.compiler.ask("compile", code, this.variables.names), signal);
    if ("diagnostics" in compiled) throw new CompileError(compiled.diagnostics, label, code);
    const script = `<cell ${++this.scripts}>`;
    this.sources.add(script, { label, code, sourceMap: compiled.sourceMap });
    const body: (hooks: CellHooks) => Promise<CellValue> = runInThisContext(compiled.javascript, {
      filename: script,
      lineOffset: -1,
    });
    this.modules.noticeEdits();
    try {
      const running = runOwnedBy(signal, () => this.breakable(() => body(this.cellHooksFor(script))));
      const last = await unlessAborted(running, signal);
      // The caller reports its rejection. A call's own `then` would count as its result being asked for.
      if (last?.value instanceof Promise) void Promise.prototype.then.call(last.value, undefined, () => {});
      return last;
    } finally {
      await this.compiler.ask("commit", this.variables.settle());
    }
  }

  lastExpression(code: string): Promise<string | undefined> {
    return this.compiler.ask("lastExpression", code);
  }

  /** Lets SIGINT end the cell's code up to its first await, even inside a package or a regular expression. */
  private breakable<Result>(work: () => Result): Result {
    Reflect.set(globalThis, Symbol.for(ENTRY), work);
    this.interrupts.breakable = true;
    try {
      return callEntry.runInThisContext({ breakOnSigint: true }) as Result;
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_INTERRUPTED"
        ? new Interrupted()
        : error;
    } finally {
      this.interrupts.breakable = false;
      Reflect.deleteProperty(globalThis, Symbol.for(ENTRY));
    }
  }

  private hooksFor(script: string): Hooks {
    return interruptionHooks(this.interrupts, (error, line) =>
      this.sources.blame(error, [this.sources.place(script, line)], "await"),
    );
  }

  private cellHooksFor(script: string): CellHooks {
    const load = (specifier: string): unknown => asNamespace(this.require(specifier));
    return {
      ...this.hooksFor(script),
      variables: this.variables.byName,
      declare: (bindings) => this.variables.declare(bindings),
      import: load,
      importLater: async (specifier) => load(specifier),
    };
  }
}
