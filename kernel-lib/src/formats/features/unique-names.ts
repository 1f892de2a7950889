/** Names for a format that ignores case and needs a name for every column. A clash gets a suffix. */
export function uniqueNames(names: readonly string[], notes: string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const used = new Set<string>();
  return names.map((name, index) => {
    const stem = name.toWellFormed().replaceAll("\0", "") || `field_${index + 1}`;
    let unique = stem;
    const isTaken = (): boolean =>
      used.has(unique.toLowerCase()) || (unique !== name && given.has(unique.toLowerCase()));
    for (let suffix = 1; isTaken(); suffix++) unique = `${stem}_${suffix}`;
    used.add(unique.toLowerCase());
    if (unique !== name) {
      notes.push(
        `The field "${name}" is named "${unique}": each column needs a name of its own, in any case.`,
      );
    }
    return unique;
  });
}
