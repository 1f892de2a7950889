// Follows a field through the graph.
import { type FieldUse, USE_KINDS, type UseGraph, type UseStop } from "../../protocol/uses";
import { ANY, type FieldNode, type Place } from "./field-graph";

/** A field that has come to a node. */
export interface Arrival {
  readonly node: FieldNode;
  readonly name: string;
  /** Among a file's columns. */
  readonly position?: number;
  readonly isCertain: boolean;
  readonly from: { readonly arrival: Arrival; readonly isDoubtful: boolean }[];
}

export interface PlacedUse extends Omit<FieldUse, "file" | "step"> {
  readonly place: Place;
}

/** The certain ones come first. */
export function follow(starts: readonly { node: FieldNode; name: string }[]): Arrival[] {
  const arrivals: Arrival[] = [];
  const seen = new Map<FieldNode, Map<string, Arrival>>();
  const arrive = (next: Omit<Arrival, "from">): Arrival => {
    const byName = seen.get(next.node) ?? new Map<string, Arrival>();
    const key = `${next.position} ${next.name.toLowerCase()}`;
    const arrival = byName.get(key) ?? { ...next, from: [] };
    if (!byName.has(key)) arrivals.push(arrival);
    seen.set(next.node, byName.set(key, arrival));
    return arrival;
  };
  const advance = (
    arrival: Arrival,
    takesDoubtful: (isDoubtful: boolean) => boolean,
    isCertain: boolean,
  ): void => {
    for (const { to, takes, as, position, isDoubtful = false } of arrival.node.links) {
      if (!takesDoubtful(isDoubtful) || takes?.(arrival.name, arrival.position) === false) continue;
      const kept = position ?? (to.place.storage ? arrival.position : undefined);
      const next = {
        node: to,
        name: to.name ?? as ?? arrival.name,
        position: kept !== undefined && kept >= 0 ? kept : undefined,
      };
      arrive({ ...next, isCertain }).from.push({ arrival, isDoubtful });
    }
  };
  for (const start of starts) arrive({ ...start, isCertain: true });
  for (const arrival of arrivals) advance(arrival, (isDoubtful) => !isDoubtful, true);
  for (const arrival of arrivals) advance(arrival, (isDoubtful) => isDoubtful || !arrival.isCertain, false);
  return arrivals;
}

/** A step that only passes a field on is left out. */
export function usesAmong(arrivals: readonly Arrival[]): PlacedUse[] {
  const uses = new Map<string, PlacedUse>();
  const keyOf = ({ place, field }: PlacedUse): string =>
    JSON.stringify([place.file, place.name, field.toLowerCase()]);
  const add = (use: PlacedUse): void => {
    const key = `${keyOf(use)} ${use.use} ${use.storage}`;
    const known = uses.get(key) ?? use;
    uses.set(key, {
      ...known,
      from: [...new Set([...known.from, ...use.from])],
      isCertain: known.isCertain || use.isCertain,
    });
  };
  for (const { node, name, isCertain, from } of arrivals) {
    const { place, facts } = node;
    if (!facts.use) continue;
    const sources = from.filter(
      ({ arrival }) => arrival.name !== name && arrival.name !== ANY && (arrival.isCertain || !isCertain),
    );
    for (const { arrival } of sources.filter(({ arrival }) => !arrival.node.place.storage))
      add({ place, field: arrival.name, use: "reads", from: [], isCertain: arrival.isCertain });
    add({
      place,
      field: name,
      ...facts,
      use: facts.use,
      from: sources.map(({ arrival }) => arrival.name),
      isCertain,
    });
  }
  const isPlain = ({ use, storage }: PlacedUse): boolean => use === "reads" && storage === undefined;
  const told = new Set([...uses.values()].filter((use) => !isPlain(use)).map(keyOf));
  return [...uses.values()].filter((use) => !isPlain(use) || !told.has(keyOf(use)));
}

/** The steps that use a field and the storages between them, each with a link from the nearest before it. */
export function graphOf(
  arrivals: readonly Arrival[],
): Omit<UseGraph, "stops"> & { stops: (UseStop & Place)[] } {
  const stops = new Map<string, UseStop & Place & { position: number }>();
  const stopOf = ({ node: { place } }: Arrival): string =>
    JSON.stringify([place.file, place.name, place.storage]);
  const isStop = ({ node }: Arrival): boolean => Boolean(node.facts.use ?? node.place.storage);
  for (const arrival of arrivals.filter(isStop)) {
    const { place, facts } = arrival.node;
    const stop = stops.get(stopOf(arrival)) ?? { ...place, fields: [], position: stops.size };
    // A stop shows the fields of its strongest use.
    const use = USE_KINDS.findLast((kind) => kind === stop.use || kind === facts.use);
    if (use !== stop.use) Object.assign(stop, { use, fields: [] });
    if (use === facts.use && !stop.fields.some((name) => name.toLowerCase() === arrival.name.toLowerCase()))
      stop.fields.push(arrival.name);
    stops.set(stopOf(arrival), stop);
  }
  const links = new Map<string, UseGraph["links"][number]>();
  for (const arrival of arrivals.filter(isStop)) {
    const to = stops.get(stopOf(arrival))?.position ?? 0;
    const reached = new Map([[arrival, true]]);
    for (const [each, isCertain] of reached) {
      // A field that passes a stop on its way comes from there.
      const from = stops.get(stopOf(each))?.position ?? to;
      if (from !== to)
        links.set(`${from} ${to}`, {
          from,
          to,
          isCertain: links.get(`${from} ${to}`)?.isCertain || (isCertain && each.isCertain),
        });
      else
        for (const step of each.from)
          if (!reached.has(step.arrival)) reached.set(step.arrival, isCertain && !step.isDoubtful);
    }
  }
  return { stops: [...stops.values()], links: [...links.values()] };
}
