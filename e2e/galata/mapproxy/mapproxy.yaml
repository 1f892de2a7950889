# One black square of 20 km at a known place in LV95, offered in four grids.
services:
  tms:
  wmts:
    kvp: true
    restful: true
    md:
      title: Test service
      contact:
        organization: "&lt;i&gt;Surveyors&lt;/i&gt;" # MapProxy writes this into its XML as it is.
  wms:
    srs: ["EPSG:3857", "EPSG:2056"]

layers:
  - name: square
    title: Black square
    sources: [offered]
  - name: twin
    title: The same again
    sources: [offered]

caches:
  ground:
    grids: [ground]
    sources: []
    cache: { type: file, directory: ground, directory_layout: tms }
  offered:
    grids: [lv95, mercator, laea, degrees]
    sources: [ground]
    meta_size: [1, 1]
    meta_buffer: 0
    disable_storage: true

grids:
  ground:
    {
      srs: "EPSG:2056",
      bbox: [2590000, 1190000, 2610000, 1210000],
      origin: nw,
      num_levels: 1,
      max_shrink_factor: 100,
    }
  lv95: { srs: "EPSG:2056", bbox: [2420000, 1030000, 2900000, 1350000], origin: nw }
  mercator: { base: GLOBAL_WEBMERCATOR }
  # These two put north first.
  laea: { srs: "EPSG:3035", bbox: [3800000, 2400000, 4400000, 3000000], origin: nw }
  degrees: { srs: "EPSG:4326", bbox: [5, 44, 11, 50], origin: nw }
