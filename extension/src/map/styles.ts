import { asArray } from "ol/color";
import { getCenter, getHeight, getWidth } from "ol/extent";
import type { FeatureLike } from "ol/Feature";
import Point from "ol/geom/Point";
import CircleStyle from "ol/style/Circle";
import Fill from "ol/style/Fill";
import Stroke from "ol/style/Stroke";
import Style, { type StyleFunction } from "ol/style/Style";
import type { PictureStyle } from "./picture";

/** A canvas ignores CSS, so the theme's colours are read from the variables in style/map.css. */
export interface MapTheme {
  water: string;
  land: string;
  border: string;
  halo: string;
  selection: string;
  casing: string;
}

export function readTheme(): MapTheme {
  const style = getComputedStyle(document.body);
  const colour = (name: keyof MapTheme): string => style.getPropertyValue(`--hop-map-${name}`).trim();
  return {
    water: colour("water"),
    land: colour("land"),
    border: colour("border"),
    halo: colour("halo"),
    selection: colour("selection"),
    casing: colour("casing"),
  };
}

function fillOf(colour: string, opacity: number): Fill {
  return new Fill({ color: [...asArray(colour).slice(0, 3), opacity] });
}

/** A line or polygon too small to see is drawn as a dot, so that every feature shows at every zoom. */
function withDotWhenTiny(styles: Style[], dot: CircleStyle, pixels: number): StyleFunction {
  const extentOf = (feature: FeatureLike): number[] => feature.getGeometry()?.getExtent() ?? [0, 0, 0, 0];
  const dotStyle = new Style({ image: dot, geometry: (feature) => new Point(getCenter(extentOf(feature))) });
  return (feature, resolution) => {
    const extent = extentOf(feature);
    const isTiny = Math.max(getWidth(extent), getHeight(extent)) < pixels * resolution;
    return isTiny && feature.getGeometry()?.getType() !== "MultiPoint" ? dotStyle : styles;
  };
}

/** `colours` are by class, and the last is also for no class. Symbols shrink as they crowd, or they would be one blot. */
export function layerStyle(
  colours: string[],
  theme: MapTheme,
  shapeCount: number,
  isEmphasised: boolean,
): PictureStyle {
  const isSparse = shapeCount <= 200;
  const halo = new Stroke({ color: theme.halo, width: isSparse || isEmphasised ? 1 : 0.5 });
  const styles = colours.map((colour) => {
    const dot = (radius: number): CircleStyle =>
      new CircleStyle({ radius: radius + (isEmphasised ? 3 : 0), fill: fillOf(colour, 0.9), stroke: halo });
    const style = new Style({
      image: dot(isSparse ? 5 : 3),
      stroke: new Stroke({ color: colour, width: isSparse ? 1.75 : 1 }),
      // A class must be told from its fill.
      fill: fillOf(colour, colours.length > 1 ? 0.5 : 0.18),
    });
    return withDotWhenTiny([style], dot(isSparse ? 4 : 2.5), isEmphasised ? 10 : 3);
  });
  const last = styles.length - 1;
  return {
    colours,
    dotSize: isEmphasised ? 8 : 2.5,
    shapes: (feature, resolution) =>
      styles[Math.min(last, (feature.get("class") as number | undefined) ?? last)](feature, resolution),
  };
}

/** Larger and outlined as well as yellow, so that it does not rest on colour alone. */
export function selectionStyle(theme: MapTheme): PictureStyle {
  const dot = new CircleStyle({
    radius: 7,
    fill: new Fill({ color: theme.selection }),
    stroke: new Stroke({ color: theme.casing, width: 2 }),
  });
  const casing = new Style({
    stroke: new Stroke({ color: theme.casing, width: 5 }),
    fill: fillOf(theme.selection, 0.3),
  });
  const core = new Style({ image: dot, stroke: new Stroke({ color: theme.selection, width: 3 }), zIndex: 1 });
  return {
    shapes: withDotWhenTiny([casing, core], dot, 6),
    colours: [theme.selection],
    dotSize: 5,
    casing: theme.casing,
  };
}
