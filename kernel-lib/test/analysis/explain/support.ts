export const grouping = (keys: string[], aggregates: Record<string, string>, more = {}) => ({
  type: "MemoryGroupBy",
  group: { field: keys.map((name) => ({ name })) },
  fields: {
    field: Object.entries(aggregates).map(([aggregate, call]) => {
      const [, type, subject] = /^(\w+)\((.*)\)$/.exec(call)!;
      return { aggregate, type, subject };
    }),
  },
  ...more,
});

/** Each line is "name CODE a b", and is temporary if its name starts with an underscore. */
export const calculating = (...lines: string[]) => ({
  type: "Calculator",
  calculation: lines.map((line) => {
    const [field_name, calc_type, field_a, field_b] = line.split(" ");
    return { field_name, calc_type, field_a, field_b, value_type: "Integer", remove: field_name[0] === "_" };
  }),
});

export const lookingUp = (from: string, key: string, value: string, fallback?: number) => ({
  type: "StreamLookup",
  from,
  lookup: { key: { name: key, field: key }, value: { name: value, type: "Integer", default: fallback } },
});

export const fieldsOf = (...specs: string[]) => ({
  field: specs.map((spec) => ({ name: spec.split(":")[0], type: spec.split(":")[1] ?? "String" })),
});
