packages:
  - apps/*
  - packages/*
  - e2e

# Both ship their binaries in platform packages, so their install scripts have nothing to do.
allowBuilds:
  esbuild: false
  koffi: false
