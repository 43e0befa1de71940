packages:
  - apps/*
  - packages/*
  - e2e

# It ships its binaries in platform packages, so its install script has nothing to do.
allowBuilds:
  koffi: false

# It needs a parser with a JavaScript API, which TypeScript 7 lacks. swc reads neither TSX nor `import type` for it.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^6.0.0
