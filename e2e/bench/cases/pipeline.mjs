// CSV, filter, calculate, look up and record, beside a real Hop.
import { compareWithHop } from "../support/beside-hop.mjs";
import { enrichment } from "../support/orders.mjs";

export default async function (bench) {
  const rows = bench.rows(5_000_000);
  await compareWithHop(bench, "Filter, calculate, look up", 0.7, await enrichment(bench.data, rows));
  const lazily = await enrichment(bench.data, rows, { lazy_conversion: "Y" });
  await compareWithHop(bench, "The same with lazy conversion", 0.7, lazily);
}
