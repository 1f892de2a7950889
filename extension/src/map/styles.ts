import { asArray } from "ol/color";
import { getCenter, getHeight, getWidth } from "ol/extent";
import type { FeatureLike } from "ol/Feature";
import Point from "ol/geom/Point";
import CircleStyle from "ol/style/Circle";
import Fill from "ol/style/Fill";
import Stroke from "ol/style/Stroke";
import Style, { type StyleFunction } from "ol/style/Style";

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

/** Symbols shrink as they crowd, or a thousand places would be one blot. */
export function layerStyle(colour: string, theme: MapTheme, featureCount: number): StyleFunction {
  const isSparse = featureCount <= 200;
  const halo = new Stroke({ color: theme.halo, width: isSparse ? 1 : 0.5 });
  const dot = (radius: number): CircleStyle =>
    new CircleStyle({ radius, fill: fillOf(colour, 0.9), stroke: halo });
  const style = new Style({
    image: dot(isSparse ? 5 : 3),
    stroke: new Stroke({ color: colour, width: isSparse ? 1.75 : 1 }),
    fill: fillOf(colour, 0.18),
  });
  return withDotWhenTiny([style], dot(isSparse ? 4 : 2.5), 3);
}

/** Larger and outlined as well as yellow, so that it does not rest on colour alone. */
export function selectionStyle(theme: MapTheme): StyleFunction {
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
  return withDotWhenTiny([casing, core], dot, 6);
}
