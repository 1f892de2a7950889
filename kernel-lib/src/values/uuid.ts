import { InspectorError } from "../errors";
import { compareNaturally } from "./text";

const GROUP_WIDTHS = [8, 4, 4, 4, 12];

/** Java pads short groups and keeps the end of long ones, so 1-2-3-4-5 is a UUID. */
export function parseUuid(text: string): string {
  const groups = text.length <= 36 ? text.toLowerCase().split("-") : [];
  if (groups.length !== 5 || !groups.every((group) => /^\+?0*[0-7]?[\da-f]{1,15}$/.test(group))) {
    throw new InspectorError("it is not a UUID");
  }
  return GROUP_WIDTHS.map((width, index) =>
    groups[index].replace("+", "").padStart(width, "0").slice(-width),
  ).join("-");
}

/** Java compares the two halves as signed numbers. */
export function compareUuids(a: string, b: string): number {
  const signed = (uuid: string): string => {
    const flipped = (index: number): string => (parseInt(uuid[index], 16) ^ 8).toString(16);
    return (flipped(0) + uuid.slice(1, 19) + flipped(19) + uuid.slice(20)).toLowerCase();
  };
  return compareNaturally(signed(a), signed(b));
}
