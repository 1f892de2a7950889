/** The name under which compiled code finds its `Hooks`. */
export const HOOKS = "$kernel";

/** Node's messages quote compiled code, as in "(0 , $kernel.variables.f.value) is not a function". */
export function withUsersNames(message: string): string {
  return message.replace(
    /\(0 , \$kernel\.variables\.([^.]+)\.value\)|\$kernel\.variables\.([^.]+)\.value/g,
    "$1$2",
  );
}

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
  readonly variables: Record<string, { value: unknown }>;
  declare(bindings: Record<string, Binding>): void;
  /** A module's exports, as `import * as` gives them. */
  import(specifier: string): unknown;
  importLater(specifier: string): Promise<unknown>;
}
