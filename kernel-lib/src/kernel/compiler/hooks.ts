/** The name under which compiled code finds its `Hooks`. */
export const HOOKS = "$kernel";

/** What compiled code calls in the kernel. */
export interface Hooks {
  /** The first element is not 0 while an interrupt waits. */
  readonly interrupt: Int32Array;
  stop(): never;
  /** Stands between `await` and its operand. */
  wait(value: unknown, line: number): Promise<unknown>;
  /** Stands between `for await` and its operand. */
  waitEach(values: unknown, line: number): unknown;
}

export interface Binding {
  get(): unknown;
  set(value: unknown): void;
}

export interface CellHooks extends Hooks {
  /** What earlier cells have declared, and the globals. */
  readonly variables: object;
  declare(bindings: Record<string, Binding>): void;
  /** A module's exports, as `import * as` gives them. */
  import(specifier: string): unknown;
  importLater(specifier: string): Promise<unknown>;
}
