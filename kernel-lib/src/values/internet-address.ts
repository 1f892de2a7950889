import { InspectorError, Refusal } from "../errors";

/** The address as Java writes it: 10.0.0.1, or all eight groups of an IPv6 address. */
export function parseAddress(text: string): string {
  const version4 = readVersion4(text);
  if (version4 !== undefined) return version4Text(version4);
  const version6 = readVersion6(text.replace(/^\[(.*)\]$/, "$1"));
  if (version6 !== undefined) return version6Text(version6);
  if (/^(localhost|([\w-]+\.)+[a-z][\w-]+\.?|[\da-f:]+%\w+)$/i.test(text)) {
    throw new Refusal(
      `Hop would look up the Internet Address "${text}". Only numeric addresses are supported.`,
    );
  }
  throw new InspectorError("it is not an IP address");
}

export function addressNumber(address: string): bigint {
  const number = readVersion4(address) ?? readVersion6(address);
  if (number === undefined) throw new InspectorError("it is not an IP address");
  return number;
}

export function addressInteger(address: string): bigint {
  if (address.includes(":")) throw new InspectorError("an IPv6 address does not fit into 64 bits");
  return addressNumber(address);
}

/** Hop repeats a number above 32 bits in both halves of an IPv6 address. */
export function addressOfInteger(value: bigint): string {
  return value < 2n ** 32n ? version4Text(BigInt.asUintN(32, value)) : version6Text((value << 64n) | value);
}

/** The last of fewer than four parts fills the remaining bytes: 10.1 is 10.0.0.1. */
function readVersion4(text: string): bigint | undefined {
  if (text.length > 15 || !/^\d+(\.\d+){0,3}$/.test(text)) return undefined;
  const parts = text.split(".").map(Number);
  const last = parts.pop() ?? 0;
  if (parts.some((part) => part > 255) || last >= 256 ** (4 - parts.length)) return undefined;
  return BigInt(parts.reduce((sum, part, index) => sum + part * 256 ** (3 - index), last));
}

function readVersion6(text: string): bigint | undefined {
  const hexOnly = text.replace(/(?<=:)\d+(\.\d+){3}$/, (dotted) => {
    const number = readVersion4(dotted);
    return number === undefined
      ? dotted
      : `${(number >> 16n).toString(16)}:${(number & 0xffffn).toString(16)}`;
  });
  const sides = hexOnly.split("::").map((side) => (side ? side.split(":") : []));
  const missing = 8 - sides.flat().length;
  if (sides.length > 2 || (sides.length === 2 ? missing < 1 : missing !== 0)) return undefined;
  const groups = [...sides[0], ...Array<string>(missing).fill("0"), ...(sides[1] ?? [])];
  if (!groups.every((group) => /^0*[\da-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((sum, group) => (sum << 16n) | BigInt(`0x${group}`), 0n);
}

function version4Text(number: bigint): string {
  return [24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 0xffn).join(".");
}

function version6Text(number: bigint): string {
  if (number >> 32n === 0xffffn) return version4Text(number);
  return Array.from({ length: 8 }, (_, index) =>
    ((number >> BigInt(112 - 16 * index)) & 0xffffn).toString(16),
  ).join(":");
}
