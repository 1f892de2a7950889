import type { QuickJSContext, QuickJSHandle } from "quickjs-emscripten-core";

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
export function onlyHostFunction(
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
