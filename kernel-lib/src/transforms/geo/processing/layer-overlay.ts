import { quoted } from "../../../engine/value-words";
import { geometryOf } from "../../../formats/features/reshape";
import { isEmpty, type Shape } from "../../../geometry/shape";
import { countLabel } from "../../../protocol/labels";
import { newField } from "../../../values/field";
import { concatRows } from "../../../values/value";
import { requireText, textOr, textsOf } from "../../options/settings";
import { rowByRow } from "../../steps/row-by-row";
import { GeometryInput, joinedFields } from "./fields";
import { type Libraries, loadLibraries } from "./libraries";
import { operationOf, overlayScaleOf } from "./options";
import { combined, membersOf } from "./parts";
import { type Feature, type IndexedLayer, layerPassages, SecondaryLayer } from "./secondary-layer";

/** A part of a primary geometry, and the secondary feature that it lies in. */
interface Piece {
  readonly shape: Shape;
  readonly feature?: Feature;
}

type Cutter = (
  layer: IndexedLayer,
  libraries: Libraries,
  scale: number | undefined,
) => (shape: Shape) => Piece[];

const intersection: Cutter =
  (layer, { geos }, scale) =>
  (shape) => {
    let near = layer.near(shape);
    if (scale && near.length > 0) {
      // On a grid, shapes that only come near each other would meet.
      const prepared = geos.prepare(shape);
      try {
        near = near.filter((feature) =>
          geos.with(feature.shape, (other) => prepared.has("Intersects", other)),
        );
      } finally {
        prepared.release();
      }
    }
    return near
      .map((feature) => ({ shape: geos.overlay("Intersection", shape, feature.shape, scale), feature }))
      .filter((piece) => !isEmpty(piece.shape));
  };

const identity: Cutter = (layer, libraries, scale) => {
  const intersect = intersection(layer, libraries, scale);
  return (shape) => {
    const pieces = intersect(shape);
    if (pieces.length === 0) return [{ shape }];
    const covered = libraries.geos.union(
      pieces.map(({ feature }) => (feature as Feature).shape),
      scale,
    );
    return [...pieces, { shape: libraries.geos.overlay("Difference", shape, covered, scale) }];
  };
};

/** Against the union of the whole layer, of which only the parts nearby can matter. */
const masking =
  (kind: "Intersection" | "Difference"): Cutter =>
  (layer, { jts, geos }, scale) => {
    const whole = geos.union(
      layer.features.map(({ shape }) => shape),
      scale,
    );
    if (isEmpty(whole)) return (shape) => (kind === "Difference" ? [{ shape }] : []);
    const parts = membersOf(whole);
    const index = new jts.SpatialIndex<number>();
    parts.forEach((part, place) => index.add(part, place));
    return (shape) => {
      layer.requireSameSrid(shape);
      const near = index.near(shape, scale ? 2 / scale : 0).sort((a, b) => a - b);
      // An overlay with a part that is far away still gives the vertex order of any other.
      const mask = combined((near.length > 0 ? near : [0]).map((place) => parts[place]));
      return [{ shape: geos.overlay(kind, shape, mask, scale) }];
    };
  };

const OPERATIONS = { intersection, identity, clip: masking("Intersection"), erase: masking("Difference") };

export const layerOverlay = rowByRow({
  ids: ["LAYER_OVERLAY_TRANSFORM"],
  label: "Layer Overlay",
  family: "geometry",
  nature: "pure",
  passes(step, planned) {
    const operation = quoted(textOr(step.settings, "operationId", ""));
    return layerPassages(step, planned, {
      isJoined: true,
      why: (layer) => `Nothing is left of its geometry after ${operation} with ${layer}.`,
      multiplies: (layer, count) =>
        `The overlay ${operation} with ${layer} cuts it into ${countLabel(count, "piece")}.`,
    });
  },
  ports: (settings) => ({ infos: textsOf([settings.child("infoTransformName")]), looksUp: true }),
  configure(settings, context) {
    const cutter = OPERATIONS[operationOf(settings, OPERATIONS)];
    const scale = overlayScaleOf(settings, context);
    const result = newField(requireText(settings, "outputFieldName", "Output field"), "Geometry");
    return (row, neighbours) => {
      const secondary = new SecondaryLayer(settings, neighbours);
      const primary = new GeometryInput(row.input, settings.text("primaryGeometryFieldName"));
      const joined = joinedFields(row.input, secondary.fields, settings.text("fieldPrefix") ?? "b_");
      const unmatched = secondary.fields.map(() => null);
      let cut: ReturnType<Cutter>;
      row.around = async (run, handleRows) => {
        primary.announce(run);
        const libraries = await loadLibraries();
        cut = cutter(await secondary.load(run, libraries.jts), libraries, scale);
        await handleRows();
      };
      row.addRepeated([...joined, result], [primary.position], ([value]) => {
        const whole = primary.linear(value);
        return (whole ? cut(whole) : [])
          .filter(({ shape }) => !isEmpty(shape))
          .map(({ shape, feature }) => concatRows(feature?.row ?? unmatched, [geometryOf(shape)]));
      });
    };
  },
});
