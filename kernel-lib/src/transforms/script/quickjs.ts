import type { QuickJSContext, QuickJSHandle, QuickJSSyncVariant } from "quickjs-emscripten-core";
import { GUEST_SOURCE } from "./guest";
import type { Interpreter, Limits, Outside } from "./interpreter";

const STACK_BYTES = 256 * 1024;
const PAGES_PER_MIB = 16;
const INITIAL_MIB = 16;

/** Node has WebAssembly, but its types come only with those of a browser. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => never };

/** QuickJS in a WebAssembly instance of its own, which is safe for any script. It needs no closing. */
export async function startQuickJs(outside: Outside, limits: Limits): Promise<Interpreter> {
  const { newQuickJSWASMModuleFromVariant, newVariant } = await import("quickjs-emscripten-core");
  const build = await import("@jitl/quickjs-wasmfile-release-sync");
  const variant = ("default" in build.default ? build.default.default : build.default) as QuickJSSyncVariant;
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MIB * PAGES_PER_MIB,
    maximum: limits.memoryMiB * PAGES_PER_MIB,
  });
  const context = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newContext();
  context.runtime.setMaxStackSize(STACK_BYTES);
  context.runtime.setInterruptHandler(outside.mustStop);
  const entry = onlyHostFunction(context, outside.answer);
  const guest = context.unwrapResult(context.evalCode(GUEST_SOURCE, "guest", { type: "global" }));
  const dispatch = context.unwrapResult(context.callFunction(guest, context.undefined, entry));
  return {
    exchange(command, json) {
      const handles = [command, json].map((text) => context.newString(text));
      const result = context.callFunction(dispatch, context.undefined, handles);
      for (const handle of handles) handle.dispose();
      if (result.error) return { thrown: result.error.consume(context.dump) };
      return { text: result.value.consume((handle) => context.getString(handle)) };
    },
  };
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
