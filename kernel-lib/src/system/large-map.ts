/** Half of what V8 lets one Map hold. */
const ENTRIES_PER_MAP = 2 ** 23;

export type MapKey = string | number | null;

/** A Map that only memory limits. */
export class LargeMap<V extends NonNullable<unknown>> {
  private readonly maps = [new Map<MapKey, V>()];

  /** Of a key that was set several times, the last value. */
  get(key: MapKey): V | undefined {
    for (const map of this.maps) {
      const value = map.get(key);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  set(key: MapKey, value: V): void {
    if (this.maps[0].size === ENTRIES_PER_MAP) this.maps.unshift(new Map());
    this.maps[0].set(key, value);
  }
}
