import { esriRecord, isNorthFirst } from "../features/esri-record";

type Json = Record<string, unknown>;

/** EPSG's parameters by their code, with the names that Esri's WKT has for them. */
const LATITUDE = ["Latitude_Of_Origin", "Latitude_Of_Center"];
const LONGITUDE = ["Central_Meridian", "Longitude_Of_Origin", "Longitude_Of_Center"];
const PARAMETERS: Record<number, [name: string, unit: "angle" | "length" | "scale", esri: string[]]> = {
  1036: ["Co-latitude of cone axis", "angle", ["Azimuth"]],
  1039: ["Projection plane origin height", "length", ["Height"]],
  8801: ["Latitude of natural origin", "angle", LATITUDE],
  8802: ["Longitude of natural origin", "angle", LONGITUDE],
  8805: ["Scale factor at natural origin", "scale", ["Scale_Factor"]],
  8806: ["False easting", "length", ["False_Easting"]],
  8807: ["False northing", "length", ["False_Northing"]],
  8811: ["Latitude of projection centre", "angle", LATITUDE],
  8812: ["Longitude of projection centre", "angle", LONGITUDE],
  8813: ["Azimuth at projection centre", "angle", ["Azimuth"]],
  8814: ["Angle from Rectified to Skew Grid", "angle", ["XY_Plane_Rotation", "Azimuth"]],
  8815: ["Scale factor at projection centre", "scale", ["Scale_Factor"]],
  8816: ["Easting at projection centre", "length", ["False_Easting"]],
  8817: ["Northing at projection centre", "length", ["False_Northing"]],
  8818: ["Latitude of pseudo standard parallel", "angle", ["Pseudo_Standard_Parallel_1"]],
  8819: ["Scale factor on pseudo standard parallel", "scale", ["Scale_Factor"]],
  8821: ["Latitude of false origin", "angle", LATITUDE],
  8822: ["Longitude of false origin", "angle", LONGITUDE],
  8823: ["Latitude of 1st standard parallel", "angle", ["Standard_Parallel_1"]],
  8824: ["Latitude of 2nd standard parallel", "angle", ["Standard_Parallel_2"]],
  8826: ["Easting at false origin", "length", ["False_Easting"]],
  8827: ["Northing at false origin", "length", ["False_Northing"]],
  8832: ["Latitude of standard parallel", "angle", ["Standard_Parallel_1"]],
  8833: ["Longitude of origin", "angle", LONGITUDE],
};

const NTF_PARIS = "Nouvelle Triangulation Francaise (Paris)";

const NATURAL = [8801, 8802, 8806, 8807];
const SCALED = [8801, 8802, 8805, 8806, 8807];
const CONIC = [8821, 8822, 8823, 8824, 8826, 8827];
const OBLIQUE = [8811, 8812, 8813, 8814, 8815];
const PARALLEL = [8823, 8802, 8806, 8807];

/** EPSG's methods. The first whose pattern matches from Esri's projection name on is taken. */
const METHODS: readonly [esri: RegExp, code: number, name: string, parameters: number[]][] = [
  [/^(Transverse_Mercator|Gauss_Kruger)"(?!.*"Scale_Factor",-)/, 9807, "Transverse Mercator", SCALED],
  [/^Lambert_Conformal_Conic"(?!.*Scale_Factor)/, 9802, "Lambert Conic Conformal (2SP)", CONIC],
  [/^Lambert_Conformal_Conic(_1SP)?"(?!.*Parallel_2)/, 9801, "Lambert Conic Conformal (1SP)", SCALED],
  [/^Albers"/, 9822, "Albers Equal Area", CONIC],
  [/^Double_Stereographic"/, 9809, "Oblique Stereographic", SCALED],
  [/^Hotine\w+Azimuth_Center"/, 9815, "Hotine Oblique Mercator (variant B)", [...OBLIQUE, 8816, 8817]],
  [/^(Hotine|Rectified)\w+Origin"/, 9812, "Hotine Oblique Mercator (variant A)", [...OBLIQUE, 8806, 8807]],
  [/^Lambert_Azimuthal_Equal_Area"/, 9820, "Lambert Azimuthal Equal Area", NATURAL],
  [/^Mercator_Auxiliary_Sphere"/, 1024, "Popular Visualisation Pseudo Mercator", NATURAL],
  [/^Mercator"/, 9805, "Mercator (variant B)", PARALLEL],
  [/^Stereographic_\w+_Pole"/, 9829, "Polar Stereographic (variant B)", [8832, 8833, 8806, 8807]],
  [/^Polar_Stereographic_Variant_A"/, 9810, "Polar Stereographic (variant A)", SCALED],
  [/^Cassini"/, 9806, "Cassini-Soldner", NATURAL],
  [/^Polyconic"/, 9818, "American Polyconic", NATURAL],
  [/^Cylindrical_Equal_Area"/, 9835, "Lambert Cylindrical Equal Area", PARALLEL],
  [/^Equal_Earth"/, 1078, "Equal Earth", [8802, 8806, 8807]],
  [/^New_Zealand_Map_Grid"/, 9811, "New Zealand Map Grid", NATURAL],
  [/^IGAC_Plano_Cartesiano"/, 1052, "Colombia Urban", [...NATURAL, 1039]],
  [/^Krovak".*"X_Scale",-1/, 1041, "Krovak (North Orientated)", [8811, 8833, 1036, 8818, 8819, 8806, 8807]],
];

/** An EPSG system as PROJJSON; undefined for a code or a projection that we cannot describe. */
export function projJsonOf(srid: number): Json | undefined {
  const system = esriRecord(srid);
  if (system?.authority !== "EPSG") return undefined;
  const { wkt, description, gcsWkid } = system;
  const head = { $schema: "https://proj.org/schemas/v0.7/projjson.schema.json" };
  if (wkt.startsWith("GEOGCS")) return { ...head, ...geographic(wkt, description), id: epsg(srid) };

  const method = METHODS.find(([esri]) => esri.test(wkt.split('PROJECTION["')[1] ?? ""));
  if (!method) return undefined;
  const [angle, length] = [
    unitOf("AngularUnit", elements(wkt, "UNIT")[0]),
    unitOf("LinearUnit", elements(wkt, "UNIT").at(-1)!),
  ];
  const values = new Map(elements(wkt, "PARAMETER").map(({ name, numbers }) => [name, numbers[0]]));
  const axes = [axis("Easting", "E", "east", length), axis("Northing", "N", "north", length)];
  const base = gcsWkid === undefined ? undefined : esriRecord(gcsWkid);
  return {
    ...head,
    type: "ProjectedCRS",
    name: description,
    base_crs: {
      ...geographic(wkt, base?.description ?? elements(wkt, "GEOGCS")[0].name),
      ...(base?.authority === "EPSG" && { id: epsg(base.latestWkid) }),
    },
    conversion: {
      name: description,
      method: { name: method[2], id: epsg(method[1]) },
      parameters: method[3].map((code) => {
        const [name, unit, esriNames] = PARAMETERS[code];
        const value = esriNames.map((esri) => values.get(esri)).find((given) => given !== undefined) ?? 0;
        return { name, value, unit: { angle, length, scale: "unity" }[unit], id: epsg(code) };
      }),
    },
    coordinate_system: {
      subtype: "Cartesian",
      axis: isNorthFirst(srid) ? axes.reverse() : axes,
    },
    id: epsg(srid),
  };
}

function geographic(wkt: string, name: string): Json {
  const [[datum], [ellipsoid], [meridian], [unit]] = ["DATUM", "SPHEROID", "PRIMEM", "UNIT"].map((keyword) =>
    elements(wkt, keyword),
  );
  const [radius, flattening] = ellipsoid.numbers;
  const angle = unitOf("AngularUnit", unit);
  return {
    type: "GeographicCRS",
    name,
    datum: {
      type: "GeodeticReferenceFrame",
      // PROJ knows Esri's datum names as aliases, but Esri has one name for NTF on either meridian.
      name: datum.name === "D_NTF" && meridian.name === "Paris" ? NTF_PARIS : datum.name,
      ellipsoid: {
        name: ellipsoid.name,
        ...(flattening ? { semi_major_axis: radius, inverse_flattening: flattening } : { radius }),
      },
      prime_meridian: { name: meridian.name, longitude: meridian.numbers[0] },
    },
    coordinate_system: {
      subtype: "ellipsoidal",
      axis: [
        axis("Geodetic latitude", "Lat", "north", angle),
        axis("Geodetic longitude", "Lon", "east", angle),
        ...(wkt.startsWith("GEOGCS") && wkt.includes("LINUNIT")
          ? [axis("Ellipsoidal height", "h", "up", "metre")]
          : []),
      ],
    },
  };
}

interface WktElement {
  name: string;
  numbers: number[];
}

function elements(wkt: string, keyword: string): WktElement[] {
  return [...wkt.matchAll(new RegExp(`\\b${keyword}\\["([^"]*)"((?:,[-\\d.eE+]+)*)`, "g"))].map(
    ([, name, numbers]) => ({
      name,
      numbers: numbers.split(",").slice(1).map(Number),
    }),
  );
}

function unitOf(type: string, { name, numbers }: WktElement): Json | string {
  if (name === "Meter") return "metre";
  return name === "Degree" ? "degree" : { type, name, conversion_factor: numbers[0] };
}

function axis(name: string, abbreviation: string, direction: string, unit: Json | string): Json {
  return { name, abbreviation, direction, unit };
}

function epsg(code: number): Json {
  return { authority: "EPSG", code };
}
