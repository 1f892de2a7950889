import type OlMap from "ol/Map";
import type { BoxSelector } from "./box-selector";
import type { Camera } from "./camera";
import type { MapStatus } from "./map-status";
import type { Picker } from "./picker";

const MODIFIERS = ["Control", "Meta", "Shift", "Alt"];

interface MapParts {
  map: OlMap;
  /** The whole pane, and the part of it that shows the map and takes the focus. */
  node: HTMLElement;
  target: HTMLElement;
  camera: Camera;
  picker: Picker;
  box: BoxSelector;
  status: MapStatus;
}

/** The pointer and the keys that OpenLayers does not handle itself. */
export function listenToInput(
  { map, node, target, camera, picker, box, status }: MapParts,
  onPick: () => void,
): void {
  function pick(coordinate: number[] | undefined, adds: boolean, takesFocus: boolean): void {
    onPick();
    if (coordinate && camera.sight) picker.pick(coordinate, camera.sight, adds, takesFocus);
  }

  /** True if the key was ours. */
  function handleKey(event: KeyboardEvent): boolean {
    const { key, shiftKey, ctrlKey } = event;
    if (key === "Escape" && !picker.node.hidden) {
      picker.close();
      return true;
    }
    if (event.target !== target) return false;
    if (key.startsWith("Arrow")) status.showPointer(null);
    if (box.handleKey(event)) return true;
    const picks = key === " " || (key === "Enter" && !shiftKey && !ctrlKey);
    if (picks) pick(camera.state?.centre, key === " ", true);
    return picks;
  }

  map.on("click", ({ coordinate, originalEvent: event }) =>
    pick(coordinate, event.ctrlKey || event.metaKey, false),
  );
  map.on("pointerdrag", () => picker.close());
  map.on("pointermove", ({ coordinate }) => status.showPointer(coordinate));
  target.addEventListener("pointerleave", () => status.showPointer(null));
  target.addEventListener("pointerdown", ({ pointerType }) => {
    node.classList.remove("hop-mod-keys");
    // OpenLayers cancels the event that would give the focus.
    if (pointerType !== "touch") target.focus({ preventScroll: true });
  });
  node.addEventListener("keyup", ({ key }) => {
    if (!MODIFIERS.includes(key)) node.classList.add("hop-mod-keys");
  });
  // While capturing, so that the box's keys never reach OpenLayers.
  node.addEventListener(
    "keydown",
    (event) => {
      if (!handleKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
