/** Reads who imports whom from TypeScript and C sources. */
import { dirname, join } from 'node:path';
import { parseSync, Visitor } from 'vite';

/**
 * @typedef {object} Import
 * @property {string} from the importing file
 * @property {string} specifier as written
 * @property {string | undefined} to the imported file, unless the specifier names a package or a system header
 * @property {boolean} typesOnly whether the compiler erases the whole statement
 */

export const NATIVE_FOLDER = 'packages/native';

/**
 * @param {Map<string, string>} sources each file's text, by its path from the root
 * @returns {Import[]}
 */
export function readImports(sources) {
  return [...sources].flatMap(([file, text]) =>
    /\.tsx?$/.test(file) ? typeScriptImports(file, text) : cIncludes(file, text, sources),
  );
}

/**
 * @param {string} from
 * @param {string} text
 */
function typeScriptImports(from, text) {
  /** @type {Import[]} */
  const imports = [];
  /**
   * @param {string} specifier
   * @param {string | undefined} kind
   */
  function add(specifier, kind) {
    const to = specifier.startsWith('.') ? join(dirname(from), specifier) : undefined;
    imports.push({ from, specifier, to, typesOnly: kind === 'type' });
  }
  new Visitor({
    ImportDeclaration: ({ source, importKind }) => add(source.value, importKind),
    ExportAllDeclaration: ({ source, exportKind }) => add(source.value, exportKind),
    ExportNamedDeclaration({ source, exportKind }) {
      if (source) add(source.value, exportKind);
    },
    ImportExpression({ source }) {
      if (source.type === 'Literal') add(String(source.value), 'value');
    },
    TSImportType: ({ source }) => add(source.value, 'type'),
  }).visit(parseSync(from, text).program);
  return imports;
}

/**
 * @param {string} from
 * @param {string} text
 * @param {Map<string, string>} sources
 * @returns {Import[]}
 */
function cIncludes(from, text, sources) {
  return [...text.matchAll(/^\s*#\s*include\s*["<](.+?)[">]/gm)].map(([, specifier = '']) => {
    const candidates = [dirname(from), NATIVE_FOLDER].map((folder) => join(folder, specifier));
    return { from, specifier, to: candidates.find((file) => sources.has(file)), typesOnly: false };
  });
}
