import type { Transform } from "../../engine/transform";

export const dummy: Transform = {
  ids: ["Dummy"],
  configure: () => ({
    effects: {},
    open: ({ inputFields }) => ({
      fields: inputFields,
      onlyAdds: { lookingAt: [] },
      run: ({ input, output }) => input.forEach(output.put),
    }),
  }),
};
