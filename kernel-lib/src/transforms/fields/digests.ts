import { crc32 } from "node:zlib";

export interface Digest<T> {
  update(content: string | Uint8Array): unknown;
  digest(): T;
}

const ADLER_MODULUS = 65_521;

function adler32(content: string | Uint8Array, sum: number): number {
  let [low, high] = [sum & 0xffff, sum >>> 16];
  for (const byte of typeof content === "string" ? Buffer.from(content) : content) {
    low = (low + byte) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return high * 0x10000 + low;
}

export function createChecksum(algorithm: "CRC32" | "ADLER32"): Digest<bigint> {
  const add = algorithm === "CRC32" ? crc32 : adler32;
  let sum = algorithm === "CRC32" ? 0 : 1;
  return { update: (content) => (sum = add(content, sum)), digest: () => BigInt(sum) };
}

/** Node's name for MD5, SHA1 or SHA-1, and so on. */
export const hashId = (algorithm: string): string => algorithm.replace("-", "").toLowerCase();
