import { quoted } from "../../../engine/value-words";
import { InspectorError } from "../../../errors";
import type { Shape } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { countLabel } from "../../../protocol/labels";
import { newField } from "../../../values/field";
import type { Row } from "../../../values/value";
import { findPeer, requireText, textsOf } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import { GeometryInput, joinedFields, putAfter } from "./fields";
import type { Geos, Prepared, Relation } from "./geos";
import { loadLibraries } from "./libraries";
import { choiceOf, distanceOf, NO_DISTANCE, operationOf } from "./options";
import { type Feature, type IndexedLayer, layerPassages, SecondaryLayer } from "./secondary-layer";

interface Predicate {
  /** Of a secondary geometry to the primary one. Without it, the distance decides. */
  readonly relation?: Relation;
  /** A row matches if no secondary geometry does. */
  readonly isNegated?: boolean;
}

const PREDICATES: Record<string, Predicate> = {
  intersects: { relation: "Intersects" },
  contains: { relation: "Within" },
  within: { relation: "Contains" },
  touches: { relation: "Touches" },
  crosses: { relation: "Crosses" },
  overlaps: { relation: "Overlaps" },
  disjoint: { relation: "Intersects", isNegated: true },
  distance_lte: {},
  distance_gte: { isNegated: true },
};

/** GEOS has its own, smaller memory, so it keeps only this many secondary geometries ready. */
const MAX_PREPARED = 20_000;

class Matcher {
  private readonly prepared = new Map<Feature, Prepared>();

  constructor(
    private readonly geos: Geos,
    private readonly layer: IndexedLayer,
    private readonly relation: Relation | undefined,
  ) {}

  hits(shape: Shape, distance: number, limit: number): Feature[] {
    const hits: Feature[] = [];
    const candidates = this.layer.near(shape, distance);
    if (candidates.length === 0) return hits;
    return this.geos.with(shape, (own) => {
      for (const candidate of candidates) {
        const other = this.prepare(candidate);
        if (this.relation ? other.has(this.relation, own) : other.isWithinDistance(own, distance))
          hits.push(candidate);
        if (hits.length === limit) break;
      }
      return hits;
    });
  }

  release(): void {
    for (const prepared of this.prepared.values()) prepared.release();
    this.prepared.clear();
  }

  private prepare(feature: Feature): Prepared {
    let prepared = this.prepared.get(feature);
    if (!prepared) {
      if (this.prepared.size === MAX_PREPARED) this.release();
      this.prepared.set(feature, (prepared = this.geos.prepare(feature.shape)));
    }
    return prepared;
  }
}

const MODES = ["BOOLEAN_COLUMN", "INNER_JOIN", "KEEP_MATCHED", "KEEP_UNMATCHED"] as const;

function readPredicate(settings: XmlElement): { id: string; mode: (typeof MODES)[number] } {
  return { id: operationOf(settings, PREDICATES), mode: choiceOf(settings, "resultMode", MODES) };
}

export const spatialPredicate = rowByRow({
  ids: ["SPATIAL_PREDICATE_TRANSFORM"],
  label: "Spatial Predicate",
  family: "geometry",
  nature: "pure",
  passes(step, planned) {
    const { id, mode } = readPredicate(step.settings);
    const keepsMatches = mode !== "KEEP_UNMATCHED";
    return layerPassages(step, planned, {
      isJoined: mode === "INNER_JOIN",
      why: (layer) =>
        `Its geometry ${keepsMatches ? "fails" : "meets"} the predicate ${quoted(id)} against ${layer}${keepsMatches ? "" : ", and only other rows are kept"}.`,
      multiplies: (layer, count) => `Its geometry meets ${quoted(id)} with ${countLabel(count)} of ${layer}.`,
    });
  },
  ports: (settings) => ({
    infos: textsOf([settings.child("infoTransformName")]),
    looksUp: true,
    targets: textsOf([settings.child("rejectTransformName")]),
    copiesMain: true,
  }),
  configure(settings, context) {
    const { id, mode } = readPredicate(settings);
    const { relation, isNegated = false } = PREDICATES[id];
    const distance = relation ? NO_DISTANCE : distanceOf(settings, context);
    if (mode === "INNER_JOIN" && isNegated) throw new InspectorError(`${id} has no rows to join.`);
    const flag = mode === "BOOLEAN_COLUMN" && requireText(settings, "booleanFieldName", "Boolean field");
    return (row, neighbours) => {
      const secondary = new SecondaryLayer(settings, neighbours);
      const primary = new GeometryInput(row.input, settings.text("primaryGeometryFieldName"));
      const reach = distance(row.input);
      const reads = [primary.position, ...reach.reads];
      let matcher: Matcher;
      row.around = async (run, handleRows) => {
        primary.announce(run);
        const { jts, geos } = await loadLibraries();
        matcher = new Matcher(geos, await secondary.load(run, jts), relation);
        await handleRows().finally(() => matcher.release());
      };
      function hitsOf(cells: Row, limit: number): Feature[] | null {
        const [shape, distance] = [primary.linear(cells[0]), Math.abs(reach.of(cells[1]))];
        return shape && matcher.hits(shape, distance, limit);
      }
      const matches = (_: Row, cells: Row): boolean => hitsOf(cells, 1)?.length === (isNegated ? 0 : 1);
      if (flag) putAfter(row, newField(flag, "Boolean"), row.compute(reads, matches));
      else if (mode === "INNER_JOIN") {
        const joined = joinedFields(
          row.input,
          secondary.fields,
          settings.text("fieldPrefix")?.trim() || "b_",
        );
        row.addRepeated(joined, reads, (_, cells) => hitsOf(cells, Infinity)?.map((hit) => hit.row) ?? []);
      } else {
        const rejects = [findPeer(neighbours.successors, settings.text("rejectTransformName")) ?? []].flat();
        row.route(reads, (values, cells) =>
          matches(values, cells) === (mode === "KEEP_MATCHED") ? undefined : rejects,
        );
      }
    };
  },
});
