import { type Difference, DIFFERENCES } from "./differences";

export const HOP_VERSIONS = ["2.15", "2.16", "2.17", "2.18", "2.19", "2.20"];

/** The release whose rows are wanted, if one is known. */
export interface HopRelease {
  /** Such as "2.19", "2.19.0" or "2.20.0-SNAPSHOT". */
  readonly hopVersion?: string;
  /** Told of each difference that the rows depend on. */
  readonly onDifference?: (difference: Difference) => void;
}

/** Asking marks the rows as depending on the release, so ask last: once the answer is sure to matter. */
export function hopDoes({ hopVersion, onDifference }: HopRelease, difference: Difference): boolean {
  onDifference?.(difference);
  const [, releases, byDefault] = DIFFERENCES[difference];
  if (hopVersion === undefined) return byDefault;
  const [first, last] = releases.split("-");
  return !(first && isNewer(first, hopVersion)) && !(last && isNewer(hopVersion, last));
}

/** A patch release counts as its minor one. */
export function isNewer(version: string, other: string): boolean {
  const [[major, minor], [otherMajor, otherMinor]] = [version, other].map((text) =>
    text.split(".").map((part) => parseInt(part)),
  );
  return (major - otherMajor || minor - otherMinor) > 0;
}

export const areOtherReleases = (a: string, b: string): boolean => isNewer(a, b) || isNewer(b, a);

/** An absent setting is worth a note only with a release that has no default for it. */
export function differenceNotes(differences: Iterable<Difference>, hopVersion: string | undefined): string[] {
  return [...differences]
    .filter((difference) => !difference.startsWith("absent") || hopDoes({ hopVersion }, difference))
    .map((difference) => differenceNote(difference, hopVersion));
}

function differenceNote(difference: Difference, hopVersion: string | undefined): string {
  const [does, releases] = DIFFERENCES[difference];
  const [first, last] = releases.split("-");
  const span = !first ? `up to ${last}` : !last ? `from ${first}` : [...new Set([first, last])].join(" to ");
  const choice = hopVersion
    ? `This follows ${hopVersion}`
    : `This follows ${hopDoes({}, difference) ? "that" : "the others"}; the option hopVersion names yours`;
  return `The result depends on the release: only Hop ${span} ${does}. ${choice}.`;
}
