import type { Flow } from "../lineage/flow";
import { inputsOf } from "../lineage/transform-input";

/** The sources' fields that bear on which rows reach a transform, in which order and with which partners. By source. */
export function decidingFields(flow: Flow, last: string): Map<string, string[]> {
  const { graph } = flow.topology.pipeline;
  const above = graph.upstream([last]);
  const wanted = new Map(graph.order.map((name) => [name, new Set<number>()]));
  const found = new Map<string, string[]>();
  for (const name of graph.order.filter((each) => above.has(each)).reverse()) {
    const positions = [...(wanted.get(name) ?? [])].sort((a, b) => a - b);
    const [inputs, outputs] = [inputsOf(flow, name), flow.outputs(name)];
    const reads = flow.topology.declarationOf(name)?.origin !== undefined;
    const own = positions.filter((at) => inputs.length === 0 || (reads && inputs[0].makes(outputs[0], at)));
    const names = own.flatMap((at) => outputs[0].fields[at]?.name ?? []);
    if (names.length > 0) found.set(name, names);
    for (const input of inputs) {
      const { makes = [], decidedBy = [], sources } = input.passage;
      // A value that cannot be worked on sends its row to the error hop.
      const risky =
        makes === "anything"
          ? [...input.received.fields.keys()]
          : graph.get(name).errorHandling
            ? makes.flatMap((each) => each ?? [])
            : [];
      const behind = outputs.flatMap((stream) =>
        positions.flatMap((at) => (at < stream.fields.length ? input.fieldsBehind(stream, at) : [])),
      );
      for (const source of sources)
        for (const at of [...decidedBy, ...risky, ...behind]) wanted.get(source)?.add(at);
    }
  }
  return new Map([...found].reverse());
}
