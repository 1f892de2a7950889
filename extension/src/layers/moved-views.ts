import type { KernelLink } from "../kernel/kernel-link";
import type { LiveConnection } from "../kernel/live-connection";
import type { LayerModel } from "./layer-model";
import type { LayerSet } from "./layer-set";
import { restoreLayerState, saveLayerState } from "./layer-state";

const REMEMBERED_OUTPUTS = 50;

type Restore = (layers: LayerSet, connections: Connections) => void;
type Connections = ReadonlyMap<LayerModel, LiveConnection>;

/** By notebook, and there by output. */
const views = new WeakMap<KernelLink, Map<string, Restore>>();

/**
 * JupyterLab moves a cell by making it anew. This gives an output the view that it last had in its notebook,
 * and returns the function that notes the view when the output goes.
 */
export function keepView(link: KernelLink, layers: LayerSet, connections: Connections): () => void {
  const own = [...connections.keys()];
  const key = own.map(({ info, snapshot }) => `${info.id} ${snapshot.viewId}`).join();
  const known = views.get(link) ?? new Map<string, Restore>();
  views.set(link, known);
  known.get(key)?.(layers, connections);
  known.delete(key);

  return () => {
    const { mapState, active, all } = layers;
    const states = own.map((layer) => ({
      ...saveLayerState(layer),
      selection: connections.get(layer)?.selection ?? [],
      position: all.indexOf(layer),
      isActive: layer === active,
    }));
    known.set(key, restorer(states, mapState));
    if (known.size > REMEMBERED_OUTPUTS) known.delete([...known.keys()][0]);
  };
}

function restorer(
  states: (ReturnType<typeof saveLayerState> & {
    selection: number[];
    position: number;
    isActive: boolean;
  })[],
  mapState: LayerSet["mapState"],
): Restore {
  return (layers, connections) => {
    const pairs = [...connections].map(([layer, connection], index) => ({
      layer,
      connection,
      state: states[index],
    }));
    for (const { layer, connection, state } of pairs.sort((a, b) => a.state.position - b.state.position)) {
      restoreLayerState(layer, state);
      connection.selection = state.selection;
      layers.move(layer, layers.all.length - 1);
      if (state.isActive) layers.activate(layer);
    }
    layers.setMapState(mapState);
  };
}
