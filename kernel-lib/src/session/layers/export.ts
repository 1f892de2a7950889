import type { LayerParams, SelectionParams } from "../../query/query-service";
import type { Session } from "../session";

/** `onMap` is the field that a format with one geometry column takes. */
export async function exportLayer(
  session: Session,
  id: string,
  wish: Omit<SelectionParams, keyof LayerParams> & { path: string; fields?: number[] },
  onMap: number | undefined,
  signal: AbortSignal,
): Promise<{ rows: number; notes: string[] }> {
  const { layer, workFolder } = await session.paramsOf(id);
  const geometryFields = layer.info.geometryFields.toSorted(
    (a, b) => Number(b === onMap) - Number(a === onMap),
  );
  const params = { layer: { ...layer, info: { ...layer.info, geometryFields } }, workFolder, ...wish };
  return session.querier.call("export", params, { signal });
}
