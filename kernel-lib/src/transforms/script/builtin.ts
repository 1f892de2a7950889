import { InspectorError } from "../../errors";
import { isRejectable } from "../faults";
import { isKind, type ScriptValue, UNDEFINED } from "./script-values";

export type Builtin = (...values: ScriptValue[]) => ScriptValue;
export type Builtins = Record<string, Builtin>;

export function taking(fewest: number, most: number, compute: Builtin): Builtin {
  return (...values) => {
    if (values.length >= fewest && values.length <= most) return compute(...values);
    throw new InspectorError(`it does not take ${values.length} arguments`);
  };
}

/** Gives `whenNull` if one of the first `checked` arguments is null, and passes undefined on. */
export function nullSafe(whenNull: ScriptValue, compute: Builtin, checked = Infinity): Builtin {
  return (...values) => {
    const leading = values.slice(0, checked);
    if (leading.includes(null)) return whenNull;
    return leading.some((value) => isKind(value, "undefined")) ? UNDEFINED : compute(...values);
  };
}

/** For a function that gives text or null, and so cannot pass undefined on. */
export function givingText(compute: Builtin, checked = Infinity): Builtin {
  const safe = nullSafe(null, compute, checked);
  return (...values) => {
    const result = safe(...values);
    if (isKind(result, "undefined")) throw new InspectorError("an argument is undefined");
    return result;
  };
}

const MOST_REMEMBERED = 200;

/** Compiles a mask or pattern once, though a script gives it anew for each row. */
export function remembering<K extends unknown[], T>(compile: (...key: K) => T): (...key: K) => T {
  const known = new Map<string, T>();
  return (...key) => {
    const id = key.length === 1 && typeof key[0] === "string" ? `"${key[0]}` : JSON.stringify(key);
    if (!known.has(id)) {
      if (known.size >= MOST_REMEMBERED) known.clear();
      known.set(id, compile(...key));
    }
    return known.get(id) as T;
  };
}

/** What `compute` gives, or `fallback` where it fails as it does in Hop. */
export function orElse(fallback: ScriptValue, compute: Builtin): Builtin {
  return (...values) => {
    try {
      return compute(...values);
    } catch (error) {
      if (isRejectable(error)) return fallback;
      throw error;
    }
  };
}
