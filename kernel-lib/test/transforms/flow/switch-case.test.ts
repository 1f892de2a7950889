import { grid, runStreams } from "../../support/pipelines";

const dummy = { type: "Dummy" };

async function route(
  settings: object,
  cases: [string | null, string][],
  hops = ["Switch > A", "Switch > B", "Switch > Rest"],
) {
  const list = cases.map(([value, target_transform]) => ({ value, target_transform }));
  const Switch = {
    type: "SwitchCase",
    fieldname: "s",
    default_target_transform: "Rest",
    cases: { case: list },
    ...settings,
  };
  const transforms = {
    Grid: grid(["s"], [["1"], ["01"], ["12"], [null]]),
    Switch,
    A: dummy,
    B: dummy,
    Rest: dummy,
  };
  const { streams } = await runStreams({ transforms, hops: ["Grid > Switch", ...hops] }, ["A", "B", "Rest"]);
  return streams.map(({ rows }) => rows.flat());
}

test("compares in the type of the cases, and sends a row to each of its targets once", async () => {
  expect(
    await route({ case_value_type: "Integer" }, [
      ["1", "A"],
      ["1", "A"],
      ["1", "B"],
    ]),
  ).toEqual([
    ["1", "01"],
    ["1", "01"],
    ["12", null],
  ]);
});

test("takes the first case that is contained, and an empty one for null", async () => {
  expect(
    await route({ use_contains: true }, [
      ["2", "A"],
      ["1", "B"],
      [null, "A"],
    ]),
  ).toEqual([["12", null], ["1", "01"], []]);
});

test("drops rows behind a disabled default hop, but fails for a disabled case", async () => {
  expect(await route({}, [["1", "A"]], ["Switch > A", "Switch x Rest"])).toEqual([["1"], [], []]);
  await expect(route({}, [["1", "A"]], ["Switch x A", "Switch > Rest"])).rejects.toThrow(
    /no enabled hop leads to its target "A"/,
  );
});
