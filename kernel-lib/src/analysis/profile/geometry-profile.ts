import { extentOrNull, growExtent, noExtent } from "../../geometry/shape";
import type { Figure, GeometryProfile } from "../../protocol/profile";
import type { TraitClass } from "../../query/geometry-traits";

const MOST_FIGURES = 50;
const STATES = ["valid", "invalid", "empty", "malformed"];

export function geometryProfile(classes: readonly TraitClass[]): GeometryProfile {
  const counts = new Map<string, number>();
  for (const { traits, count } of classes)
    for (const trait of traits) counts.set(trait, (counts.get(trait) ?? 0) + count);
  const figure = (label: string): Figure => ({
    label,
    count: counts.get(label) ?? 0,
    filters: [{ operator: "is", value: label }],
  });
  const commonest = (pattern: RegExp): Figure[] =>
    [...counts.keys()]
      .filter((trait) => pattern.test(trait))
      .map(figure)
      .sort((a, b) => b.count - a.count)
      .slice(0, MOST_FIGURES);
  return {
    types: commonest(/^[A-Z][a-z]/),
    dimensions: commonest(/^XY/),
    srids: commonest(/^(no )?SRID/).map((srid) => {
      const whole = noExtent();
      for (const { traits, extent } of classes)
        if (traits.includes(srid.label)) growExtent(whole, extentOrNull(extent) ?? [], 2);
      return { ...srid, extent: extentOrNull(whole) };
    }),
    states: STATES.map(figure),
    reasons: commonest(/^(invalid|malformed): /),
  };
}
