/** The directions in which imports may run. CONTRIBUTING.md gives them in prose. */
import { isBuiltin } from 'node:module';
import { NATIVE_FOLDER } from './import-graph.js';

/** @typedef {import('./import-graph.js').Import} Import */

/** @type {Record<string, { values: string[], types?: string[] }>} */
const PACKAGE_MAY_IMPORT = {
  core: { values: [] },
  native: { values: ['core'] },
  agent: { values: ['core', 'native'] },
  hub: { values: ['core'] },
  cli: { values: ['core', 'hub', 'agent'] },
  web: { values: ['core'], types: ['hub'] },
};

/** @type {Record<string, string[]>} */
const C_FOLDER_MAY_INCLUDE = {
  telemetry: [],
  host: [],
  front: [],
  probe: ['telemetry'],
  transport: ['telemetry'],
  bench: ['telemetry', 'transport'],
};

const RUNS_IN_BROWSER = new Set(['core', 'web']);
/** A test may put any parts together. */
const TEST_FILE = /\.test\.tsx?$|\/tests?\//;

/**
 * @param {Import[]} imports
 * @returns {string[]} one line for each import that breaks a rule, and for each cycle
 */
export function importProblems(imports) {
  const misdirected = imports.flatMap((edge) => {
    const broken = brokenRule(edge);
    return broken ? [`${edge.from} imports ${edge.specifier}: ${broken}`] : [];
  });
  return [...misdirected, ...cycles(imports).map((files) => `cycle: ${files.join(' -> ')}`)];
}

/** @param {Import} edge */
function brokenRule(edge) {
  if (/^koffi($|\/)/.test(edge.specifier) && !edge.from.startsWith(`${NATIVE_FOLDER}/src/`)) {
    return `only ${NATIVE_FOLDER}/src may import koffi`;
  }
  if (TEST_FILE.test(edge.from)) return undefined;
  return /\.tsx?$/.test(edge.from) ? brokenPackageRule(edge) : brokenCRule(edge);
}

/** @param {Import} edge */
function brokenPackageRule({ from, specifier, to, typesOnly }) {
  const own = packageOf(from);
  const allowed = PACKAGE_MAY_IMPORT[own];
  if (!allowed) return `${own} has no row in the table of import rules`;
  if (to !== undefined) return packageOf(to) === own ? undefined : 'another package is imported by its name';
  if (isBuiltin(specifier) && RUNS_IN_BROWSER.has(own)) return `${own} runs in the browser`;

  const other = /^@rankwatch\/([^/]+)/.exec(specifier)?.[1];
  if (other === undefined || allowed.values.includes(other)) return undefined;
  if (!allowed.types?.includes(other)) return `${own} may not depend on ${other}`;
  return typesOnly ? undefined : `${own} may take only types from ${other}, with \`import type\``;
}

/** @param {Import} edge */
function brokenCRule({ from, to }) {
  if (to === undefined) return undefined;
  const [own, other] = [cFolderOf(from), cFolderOf(to)];
  return own === other || C_FOLDER_MAY_INCLUDE[own]?.includes(other)
    ? undefined
    : `${own}/ may not include from ${other}/`;
}

/** @param {string} file such as apps/hub/src/hub.ts */
function packageOf(file) {
  return file.split('/')[1] ?? '';
}

/** @param {string} file such as packages/native/probe/mpi/send.c */
function cFolderOf(file) {
  return file.split('/')[2] ?? '';
}

/**
 * Erased imports are left out: they cannot make the order of loading matter.
 * @param {Import[]} imports
 */
function cycles(imports) {
  /** @type {Map<string, Set<string>>} */
  const targets = new Map();
  for (const { from, to, typesOnly } of imports) {
    if (to !== undefined && !typesOnly) targets.set(from, (targets.get(from) ?? new Set()).add(to));
  }
  /** @type {string[][]} */
  const found = [];
  /** @type {Set<string>} */
  const visited = new Set();
  /**
   * @param {string} file
   * @param {string[]} path the files that led here
   */
  function visit(file, path) {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of targets.get(file) ?? []) visit(target, [...path, file]);
  }
  for (const file of targets.keys()) visit(file, []);
  return found;
}
