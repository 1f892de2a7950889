/** Gives memory that is not zeroed, aligned for any typed array. */
export type Allocate = (size: number) => Buffer;

export const allocateOwn: Allocate = (size) => Buffer.allocUnsafeSlow(size);

const [FIRST_BLOCK_BYTES, LARGEST_BLOCK_BYTES] = [16 * 1024, 4 * 1024 * 1024];

/** Memory that is used again and again. V8 collects its whole heap whenever some 64 MB of new buffers add up. */
export class Arena {
  private readonly blocks: Buffer[] = [];
  private current = 0;
  private used = 0;

  readonly allocate: Allocate = (size) => {
    if (size > LARGEST_BLOCK_BYTES / 4) return allocateOwn(size);
    for (; ; this.current++, this.used = 0) {
      const block = (this.blocks[this.current] ??= allocateOwn(
        Math.min(FIRST_BLOCK_BYTES * 2 ** this.current, LARGEST_BLOCK_BYTES),
      ));
      const start = this.used;
      this.used += size + (-size & 7);
      if (start + size <= block.length) return block.subarray(start, start + size);
    }
  };

  /** All that it gave so far may be given again. */
  clear(): void {
    this.current = this.used = 0;
  }
}

export function integersIn(allocate: Allocate, length: number): Int32Array {
  const { buffer, byteOffset } = allocate(4 * length);
  return new Int32Array(buffer, byteOffset, length);
}

export function viewOf({ buffer, byteOffset, byteLength }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, byteLength);
}
