import DoubleClickZoom from "ol/interaction/DoubleClickZoom";
import DragPan from "ol/interaction/DragPan";
import DragZoom from "ol/interaction/DragZoom";
import KeyboardPan from "ol/interaction/KeyboardPan";
import KeyboardZoom from "ol/interaction/KeyboardZoom";
import MouseWheelZoom from "ol/interaction/MouseWheelZoom";
import PinchZoom from "ol/interaction/PinchZoom";
import OlMap from "ol/Map";

/** A map that leaves the wheel and a swipe to the notebook until it has the focus. */
export function createMap(target: HTMLElement): OlMap {
  const hasFocus = (): boolean => target.contains(document.activeElement);
  return new OlMap({
    target,
    controls: [],
    // A hand that shakes a little still clicks.
    moveTolerance: 3,
    interactions: [
      new DoubleClickZoom(),
      new DragPan({
        condition: ({ originalEvent: event }) =>
          event instanceof PointerEvent &&
          event.button === 0 &&
          !event.shiftKey &&
          (event.pointerType !== "touch" || hasFocus()),
      }),
      new PinchZoom(),
      new KeyboardPan(),
      new KeyboardZoom(),
      new MouseWheelZoom({
        condition: ({ originalEvent: event }) => event.ctrlKey || event.metaKey || hasFocus(),
      }),
      new DragZoom(),
    ],
  });
}
