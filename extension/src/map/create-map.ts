import { shiftKeyOnly } from "ol/events/condition";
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
      // Small steps let the centre reach a feature, and Shift is for covering ground.
      new KeyboardPan({ pixelDelta: 12, duration: 0 }),
      new KeyboardPan({ condition: shiftKeyOnly }),
      new KeyboardZoom(),
      new MouseWheelZoom({
        condition: ({ originalEvent: event }) => event.ctrlKey || event.metaKey || hasFocus(),
      }),
      new DragZoom(),
    ],
  });
}

/** Calls back whenever the window moves to a screen of another density, or the page is zoomed. */
export function watchPixelRatio(onChange: () => void): { dispose(): void } {
  const watching = new AbortController();
  const watch = (): void =>
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      "change",
      () => {
        watch();
        onChange();
      },
      { once: true, signal: watching.signal },
    );
  watch();
  return { dispose: () => watching.abort() };
}
