/**
 * Loads the bundle's chunks with V8's code cache, which Node 20 does not do for modules. Compiling them takes more processor
 * time than all else that `watch` does as a job starts.
 */

// An import would touch each of their lazy members, and so load more of Node.
const { existsSync, readFileSync, statSync, writeFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const vm = process.getBuiltinModule('node:vm');

type Exports = Record<string, unknown>;

const requirePackage = createRequire(import.meta.url);
const loaded = new Map<string, Exports>();

/** V8 takes a cache from another build of its version, and may crash on it. A chunk's own name stands for its text. */
const CACHE_ENDING = `.${process.version}-${process.arch}-${statSync(process.execPath).size}.cache`;

function compile(file: string): InstanceType<typeof vm.Script> {
  const cachedData = existsSync(file + CACHE_ENDING) ? readFileSync(file + CACHE_ENDING) : undefined;
  const source = `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`;
  return new vm.Script(source, { filename: file, cachedData });
}

export function requireChunk(name: string): Exports {
  if (!name.startsWith('./')) return requirePackage(name);
  const exports = loaded.get(name) ?? {};
  if (loaded.has(name)) return exports;
  loaded.set(name, exports);
  const file = import.meta.dirname + name.slice(1);
  compile(file).runInThisContext()(exports, requireChunk, { exports }, file, import.meta.dirname);
  return exports;
}

/** For the build, which runs it in the Node that the caches are for. */
export function writeCodeCache(file: string): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-lazy');
  const script = compile(file);
  // A cache is taken only under the flags that it was written with.
  setFlagsFromString('--lazy');
  writeFileSync(file + CACHE_ENDING, script.createCachedData());
}
