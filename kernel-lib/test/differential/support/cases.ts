import { grid } from "../../support/pipelines";
import type { Case } from "./case";

export type Settings = Case["transforms"][string];

// prettier-ignore
export const AWKWARD_TEXTS = [
  "a", "Zürich", " two words ", "o'brien-mc_x:y,z", "ÀB ß ǆ", "a1b22٣", "12", "x\r\ny\tz\n", "😀 a", " ",
  '<a href="x">&amp; é €</a>', "&lt;&#65;&#x42;&euro;&nbsp;&apos;&lang;&nope;&#;", "a+b%20c%C3%A9~*", "100%", "\u0085\u0090",
];

export function through(Source: Settings, Edit: Settings): Case {
  return { transforms: { Source, Edit } };
}

/** Every field that an error hop can add. */
export const ERROR_FIELDS = {
  nr_valuename: "count",
  descriptions_valuename: "why",
  fields_valuename: "where",
  codes_valuename: "code",
};

/** A chain of transforms whose last one gets an error hop. Its descriptions are in our own words. */
export function withErrorHop(spec: Case, errorFields: object = ERROR_FIELDS): Case {
  const names = Object.keys(spec.transforms);
  const last = names.at(-1);
  return {
    ...spec,
    transforms: { ...spec.transforms, Good: { type: "Dummy" }, Bad: { type: "Dummy" } },
    hops: [[...names, "Good"].join(" > "), `${last} > Bad`],
    errors: [{ source_transform: last, target_transform: "Bad", ...errorFields }],
    opaque: ["why"],
  };
}

export function caught(Source: Settings, Edit: Settings): Case {
  return withErrorHop(through(Source, Edit));
}

/** A CSVInput of the project's in.csv with lazy conversion. Its fields are as in `grid`. */
export function lazyCsv(...fields: (string | object)[]) {
  return {
    type: "CSVInput",
    filename: "${PROJECT_HOME}/in.csv",
    lazy_conversion: true,
    fields: grid(fields, []).fields,
  };
}

/** A Dummy without `how`. */
export function sortBy(names: string[], how?: object | null) {
  return how
    ? { type: "SortRows", fields: { field: names.map((name) => ({ name, ...how })) } }
    : { type: "Dummy" };
}

/** A Row denormaliser that makes the field t of v, where k is "a". */
export function pivot(target: object) {
  const field = { field_name: "v", key_value: "a", target_name: "t", ...target };
  return { type: "Denormaliser", key_field: "k", fields: { field } };
}
