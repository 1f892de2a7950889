// Sort rows and Group by, beside a real Hop.
import { compareWithHop } from "../support/beside-hop.mjs";
import { places } from "../support/data.mjs";
import { ordersInput, sortAndGroup } from "../support/orders.mjs";
import { csvInput } from "../support/project.mjs";

export default async function (bench) {
  const orders = await ordersInput(bench.data, bench.rows(5_000_000));
  // Once it spills, Hop reorders equal rows, which would change the last digits of a sum of prices.
  const totals = [
    ["SUM", "quantity"],
    ["MIN", "price"],
    ["MAX", "ordered"],
    ["COUNT_ALL", "id"],
  ];
  await compareWithHop(bench, "Sort and group by a number", 1, sortAndGroup(orders, ["customer"], totals));
  await compareWithHop(
    bench,
    "Sort and group by a text and a number",
    1,
    sortAndGroup(orders, ["product", "quantity"], totals),
  );

  const { csv, types } = await places(bench.data);
  const byName = sortAndGroup(
    csvInput(csv, types),
    ["name"],
    [
      ["AVERAGE", "latitude"],
      ["COUNT_ALL", "country"],
    ],
  );
  await compareWithHop(bench, "Sort and group GeoNames' places", 1, byName);
}
