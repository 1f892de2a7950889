"""Prints, as JSON lines, what PROJ knows of each horizontal EPSG system, with sample positions."""

import functools
import json
import math
import re
import sqlite3
import warnings

import pyproj
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError
from pyproj.transformer import TransformerGroup

warnings.simplefilter("ignore")
database = sqlite3.connect(f"file:{pyproj.datadir.get_data_dir()}/proj.db?mode=ro", uri=True)
STEPS = [0.02, 0.26, 0.5, 0.74, 0.98]


def query(sql, *values):
    return database.execute(sql, values).fetchall()


def box(area):
    west, south, east, north = area.bounds if area else (-180, -90, 180, 90)
    return west, south, east + (360 if east < west else 0), north


def overlap(a, b):
    for turn in (0, 360, -360):
        west, south, east, north = max(a[0], b[0] + turn), max(a[1], b[1]), min(a[2], b[2] + turn), min(a[3], b[3])
        if west < east and south < north:
            return west, south, east, north


def helmert(pipeline):
    """The seven numbers of +towgs84, or None if the operation is more than that."""
    steps = [step for step in pipeline.split("step") if "proj=helmert" in step or "proj=molobadekas" in step]
    total = [0] * 7
    for step in steps:
        given = dict(re.findall(r"(\w+)=(\S+)", step))
        shift = [float(given.get(key, 0)) for key in ("x", "y", "z", "rx", "ry", "rz", "s")]
        if given.get("convention") == "coordinate_frame":
            shift[3:6] = [-angle for angle in shift[3:6]]
        # A rotation about another point is one about the centre, and a translation.
        x, y, z = (float(given.get(key, 0)) for key in ("px", "py", "pz"))
        rx, ry, rz = (math.radians(angle / 3600) for angle in shift[3:6])
        scale = shift[6] / 1e6
        shift[0] -= scale * x - rz * y + ry * z
        shift[1] -= rz * x + scale * y - rx * z
        shift[2] -= -ry * x + rx * y + scale * z
        sign = -1 if re.search(r"\binv\b", step) else 1
        total = [so_far + sign * part for so_far, part in zip(total, shift)]
    return None if re.search("gridshift|geogoffset", pipeline) else [round(part, 7) + 0 for part in total]


@functools.cache
def datum(code):
    base = CRS.from_epsg(code)
    group = TransformerGroup(base, 4326)
    operations = [
        (box(way.area_of_use), helmert(way.definition), way.accuracy, "gridshift" in way.definition)
        for way in group.transformers
        if "allpark" not in way.description
    ]
    operations += [(box(way.area_of_use), None, way.accuracy, True) for way in group.unavailable_operations]
    listed = query(
        """SELECT DISTINCT tx, ty, tz, ifnull(rx, 0), ifnull(ry, 0), ifnull(rz, 0), ifnull(scale_difference, 0)
        FROM helmert_transformation WHERE auth_name = 'EPSG' AND NOT deprecated
        AND (source_crs_code = ?1 AND target_crs_code IN (4326, 4258) OR target_crs_code = ?1 AND source_crs_code = 4326)""",
        code,
    )
    return base, Transformer.from_crs(base, 4326, always_xy=True), operations, len(listed) == 1 or code == 4326


def labels(code):
    """Its WKT in Esri's dialect, and the code that has replaced it."""
    replacements = query(
        "SELECT replacement_code FROM deprecation WHERE deprecated_auth_name = 'EPSG' AND deprecated_code = ? AND table_name LIKE '%_crs'",
        code,
    )
    try:
        wkt = CRS.from_epsg(code).to_wkt("WKT1_ESRI")
    except pyproj.exceptions.CRSError:
        wkt = None
    return {"wkt": wkt, "replacement": int(replacements[0][0]) if replacements else None}


def describe(code, base_code):
    crs = CRS.from_epsg(code)
    base, to_wgs84, operations, has_one_shift = datum(base_code)
    area = box(crs.area_of_use)
    covering = [(part, *rest) for bounds, *rest in operations if (part := overlap(area, bounds))]
    # A lattice over the area, and the middle of each region that has its own shift.
    places = [(area, across, up) for across in STEPS for up in STEPS]
    places += [(part, 0.5, 0.5) for part in dict.fromkeys(part for part, *_ in covering)]
    degrees = [((w + across * (e - w) + 180) % 360 - 180, s + up * (n - s)) for (w, s, e, n), across, up in places]
    meridian = math.degrees(base.prime_meridian.longitude * base.prime_meridian.unit_conversion_factor)
    unit = math.degrees(base.axis_info[0].unit_conversion_factor)
    on_base = [(longitude - meridian) / unit for longitude, _ in degrees], [latitude / unit for _, latitude in degrees]
    own = on_base if code == base_code else Transformer.from_crs(base, crs, always_xy=True).transform(*on_base)
    samples = [[*a, *b, *c] for a, b, c in zip(zip(*own), degrees, zip(*to_wgs84.transform(*on_base)))]
    return {
        "code": code,
        "base": base_code,
        "names": [base.name, base.datum.name] if code == base_code else None,
        "is3d": len(crs.axis_info) > 2,
        "proj": crs.to_proj4(),
        "ellipsoid": [base.ellipsoid.semi_major_metre, base.ellipsoid.inverse_flattening],
        "meridian": meridian,
        "unit": unit,
        "hasOneShift": has_one_shift,
        "hasGrid": any(is_grid for *_, is_grid in covering),
        "shifts": [{"shift": shift, "accuracy": accuracy} for _, shift, accuracy, _ in covering if shift],
        "samples": [sample for sample in samples if all(map(math.isfinite, sample))],
    }


print(json.dumps({"proj": pyproj.proj_version_str, "epsg": pyproj.database.get_database_metadata("EPSG.VERSION")}))
for code, base_code in query(
    """SELECT code, code FROM geodetic_crs WHERE auth_name = 'EPSG' AND type LIKE 'geographic%'
    UNION SELECT code, geodetic_crs_code FROM projected_crs WHERE auth_name = 'EPSG'"""
):
    try:
        print(json.dumps(describe(int(code), int(base_code)) | labels(int(code))))
    except (ProjError, pyproj.exceptions.CRSError, IndexError):
        print(json.dumps({"code": int(code)}))
for code, horizontal in query("SELECT code, horiz_crs_code FROM compound_crs WHERE auth_name = 'EPSG'"):
    print(json.dumps({"code": int(code), "horizontal": int(horizontal)}))
