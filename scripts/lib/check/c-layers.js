/** The directions in which C files may use each other. A `.c` file and its header count as one. */
import { dirname, join } from 'node:path';
import { cyclesAmong, describeCycle } from './cycles.js';

/** @type {Record<string, string[]>} Any other folder uses only itself. */
const MAY_USE = {
  host: ['telemetry'],
  probe: ['telemetry'],
  transport: ['telemetry'],
  bench: ['telemetry', 'transport'],
};

const moduleOf = (/** @type {string} */ file) => file.replace(/\.[cho]$/, '');
const layerOf = (/** @type {string} */ file) => file.split('/')[0] ?? '';

/**
 * @param {Map<string, string>} sources each file's text, by its path in packages/native
 * @param {string} symbols what `make build/symbols` writes
 * @returns {string[]}
 */
export function layerProblems(sources, symbols) {
  const edges = [...includes(sources), ...references(symbols)];
  const misdirected = edges.flatMap(({ from, to, cause }) => {
    const [own, other] = [layerOf(from), layerOf(to)];
    const isAllowed = own === other || own === 'tests' || MAY_USE[own]?.includes(other);
    return isAllowed ? [] : [`${cause}: ${own}/ may not use ${other}/`];
  });
  return [...misdirected, ...cyclesAmong(edges).map(describeCycle)];
}

/** @param {Map<string, string>} sources */
function includes(sources) {
  return [...sources].flatMap(([file, text]) =>
    [...text.matchAll(/^\s*#\s*include\s*["<](.+?)[">]/gm)].flatMap(([, name = '']) => {
      const header = [join(dirname(file), name), name].find((path) => sources.has(path));
      return header
        ? [{ from: moduleOf(file), to: moduleOf(header), cause: `${file} includes ${name}` }]
        : [];
    }),
  );
}

/** @param {string} symbols */
function references(symbols) {
  const rows = [...symbols.matchAll(/^(first\/)?(\S+)\.o: (\S+) (\S)/gm)]
    // The probe's first stage also defines some of libc's names, and refers weakly to others.
    .filter(([, isFirstStage, , name]) => !isFirstStage || name?.startsWith('rw_'))
    .map(([, , module = '', name, type]) => ({ module, name, isDefined: type !== 'U' }));
  const definitions = rows.filter(({ isDefined }) => isDefined);
  return rows.flatMap(({ module: from, name, isDefined }) =>
    definitions
      .filter((definition) => !isDefined && definition.name === name)
      .map(({ module: to }) => ({ from, to, cause: `${from}.c uses ${name}` })),
  );
}
