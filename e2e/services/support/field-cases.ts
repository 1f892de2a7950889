import type { Case } from "./differential";

export type Settings = Case["transforms"][string];

// prettier-ignore
export const AWKWARD_TEXTS = [
  "a", "Zürich", " two words ", "o'brien-mc_x:y,z", "ÀB ß ǆ", "a1b22٣", "12", "x\r\ny\tz\n", "😀 a", " ",
  '<a href="x">&amp; é €</a>', "&lt;&#65;&#x42;&euro;&nbsp;&apos;&lang;&nope;&#;", "a+b%20c%C3%A9~*", "100%", "\u0085\u0090",
];

export function through(Source: Settings, Edit: Settings): Case {
  return { transforms: { Source, Edit } };
}

/** With an error hop, whose descriptions are in our own words. */
export function caught(Source: Settings, Edit: Settings): Case {
  return {
    transforms: { Source, Edit, Good: { type: "Dummy" }, Bad: { type: "Dummy" } },
    hops: ["Source > Edit > Good", "Edit > Bad"],
    errors: [
      {
        source_transform: "Edit",
        target_transform: "Bad",
        nr_valuename: "count",
        descriptions_valuename: "why",
        fields_valuename: "where",
        codes_valuename: "code",
      },
    ],
    opaque: ["why"],
  };
}
