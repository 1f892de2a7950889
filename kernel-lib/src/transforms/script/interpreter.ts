/** What runs the guest's code. */
export interface Interpreter {
  /** Hands the guest a command. It throws only if it cannot go on. */
  exchange(command: string, json: string): { text: string } | { thrown: unknown };
}

export interface Limits {
  readonly memoryMiB: number;
  /** For one script on one row. */
  readonly seconds: number;
}

/** The one way out of the sandbox. */
export interface Outside {
  /** It gets a list, or its JSON. */
  answer(call: string | unknown[]): number | string | undefined;
  mustStop(): boolean;
}
