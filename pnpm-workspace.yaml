packages:
  - apps/*
  - packages/*
  - e2e

# Both ship their binaries in platform packages, so their install scripts have nothing to do.
allowBuilds:
  esbuild: false
  koffi: false

# It needs a parser with a JavaScript API, which TypeScript 7 lacks. swc reads neither TSX nor `import type` for it.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^6.0.0
