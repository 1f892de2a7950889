/** Gives memory that is not zeroed, aligned for any typed array. */
export type Allocate = (size: number) => Buffer;

export const allocateOwn: Allocate = (size) => Buffer.allocUnsafeSlow(size);

const ARENA_BYTES = 4 * 1024 * 1024;

/** Memory for one synchronous piece of work. V8 collects its whole heap whenever some 64 MB of new buffers add up. */
export class Arena {
  private memory?: Buffer;
  private used = 0;

  readonly allocate: Allocate = (size) => {
    const start = this.used;
    if (start + size > ARENA_BYTES) return allocateOwn(size);
    this.used += size + (-size & 7);
    return (this.memory ??= allocateOwn(ARENA_BYTES)).subarray(start, start + size);
  };

  /** All that it gave so far may be given again. */
  clear(): void {
    this.used = 0;
  }
}

export function integersIn(allocate: Allocate, length: number): Int32Array {
  const { buffer, byteOffset } = allocate(4 * length);
  return new Int32Array(buffer, byteOffset, length);
}

export function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}
