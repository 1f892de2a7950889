import { InspectorError } from "../../../errors";
import { inBatches } from "../../../formats/features/reading";
import { openDocument } from "../../../formats/geojson/root-ends";
import { decodedFields, decodeFeature } from "../geojson/decode";
import { fileOptions } from "../geojson/options";
import type { VectorSource } from "./vector-source";

/** The layer name and the CRS override do not apply. */
export const geoJsonSource: VectorSource = (
  { path, geometryField },
  settings,
  { variables, environment },
) => {
  const options = fileOptions(settings, variables, geometryField ?? "geometry", "AUTO");
  return {
    files: () => [path],
    describe: () =>
      Promise.resolve({
        fields: decodedFields(options, environment),
        async *batches() {
          const { root, features } = await openDocument(path);
          const isCollection = Array.isArray(root.parsed.features);
          if (root.parsed.type !== (isCollection ? "FeatureCollection" : "Feature")) {
            throw new InspectorError(
              `${path} holds neither a Feature nor a FeatureCollection with its features.`,
            );
          }
          yield* inBatches(
            features((feature) => decodeFeature(feature, isCollection ? root : undefined, options)),
          );
        },
      }),
  };
};
