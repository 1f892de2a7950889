import type { Binding } from "../compiler/hooks";

function isInitialised(binding: Binding): boolean {
  try {
    binding.get();
    return true;
  } catch {
    return false;
  }
}

/** The names that cells share. They stay off `globalThis`, where `const URL = …` would break the library. */
export class Variables {
  readonly values: Record<string, unknown>;
  private declared: { name: string; binding: Binding; earlier?: PropertyDescriptor }[] = [];

  constructor(globals: object) {
    this.values = Object.assign(Object.create(null), globals);
  }

  get names(): string[] {
    return Object.keys(this.values);
  }

  /** Until the running cell reaches a declaration, earlier cells' functions still see the earlier value. */
  declare(bindings: Record<string, Binding>): void {
    for (const [name, binding] of Object.entries(bindings)) {
      const earlier = Object.getOwnPropertyDescriptor(this.values, name);
      this.declared.push({ name, binding, earlier });
      this.define(name, {
        get: () => (!earlier || isInitialised(binding) ? binding.get() : (earlier.get?.() ?? earlier.value)),
        set: (value) => (!earlier?.set || isInitialised(binding) ? binding.set(value) : earlier.set(value)),
      });
    }
  }

  /** Ends a cell's run. Returns the names that it did not reach, which keep their earlier values. */
  settle(): string[] {
    const unreached: string[] = [];
    for (const { name, binding, earlier } of this.declared.splice(0)) {
      if (isInitialised(binding)) {
        this.define(name, binding);
        continue;
      }
      unreached.push(name);
      if (earlier) this.define(name, earlier);
      else delete this.values[name];
    }
    return unreached;
  }

  private define(name: string, descriptor: PropertyDescriptor): void {
    Object.defineProperty(this.values, name, { ...descriptor, configurable: true, enumerable: true });
  }
}
