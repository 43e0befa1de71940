/** The directions in which imports may run. CONTRIBUTING.md gives them in prose. */

/** @type {Record<string, { values: string[], types?: string[] }>} */
const MAY_IMPORT = {
  core: { values: [] },
  coordinator: { values: ['core'] },
  native: { values: ['core'] },
  agent: { values: ['core', 'native'] },
  hub: { values: ['core', 'coordinator'] },
  cli: { values: ['core', 'coordinator', 'hub', 'agent'] },
  web: { values: ['core'], types: ['hub'] },
};

/** A test may put any parts together. */
export const TEST_FILE = String.raw`\.test\.tsx?$|/tests?/`;

/**
 * scripts/lib/check/imports.js applies this one. dependency-cruiser's own rule for folders names no import.
 */
export const NO_FOLDER_CYCLES = '^(packages/(core|coordinator)|apps/(cli|hub|agent))/src/';

const inPackages = (/** @type {string[]} */ ...names) => `^(apps|packages)/(${names.join('|')})/`;
const sourceOf = (/** @type {string[]} */ ...names) => ({ path: inPackages(...names), pathNot: TEST_FILE });
/** A package that is not among the importer's dependencies keeps its bare name. */
const library = (/** @type {string} */ names) => `(^|node_modules/)(${names})(/|$)`;

/** @type {import('dependency-cruiser').IForbiddenRuleType[]} */
const RULES = [
  ...Object.entries(MAY_IMPORT).flatMap(([name, { values, types = [] }]) => [
    {
      name: `${name}-imports-only-its-dependencies`,
      from: sourceOf(name),
      to: { path: '^(apps|packages|@rankwatch)/', pathNot: inPackages(name, ...values, ...types) },
    },
    ...types.map((other) => ({
      name: `${name}-takes-only-types-from-${other}`,
      from: sourceOf(name),
      to: { path: inPackages(other), dependencyTypesNot: [/** @type {const} */ ('type-only')] },
    })),
  ]),
  {
    name: 'package-has-a-row-in-the-rules',
    from: { pathNot: [inPackages(...Object.keys(MAY_IMPORT)), TEST_FILE] },
    to: {},
  },
  {
    name: 'other-package-is-imported-by-name',
    from: { path: '^((?:apps|packages)/[^/]+)/', pathNot: TEST_FILE },
    to: { pathNot: '^$1/', dependencyTypes: ['local'] },
  },
  {
    name: 'browser-code-imports-no-node-module',
    from: sourceOf('core', 'web'),
    to: { dependencyTypes: ['core'] },
  },
  {
    name: 'coordinator-has-no-network-store-or-terminal',
    from: sourceOf('coordinator'),
    to: {
      path: library(
        '(node:)?(https?|http2|net|tls|dgram|fs|sqlite|tty|readline|console)|@?fastify|@trpc|ws|libsql|kysely|commander',
      ),
    },
  },
  {
    name: 'only-native-imports-koffi',
    from: { pathNot: '^packages/native/src/' },
    to: { path: library('koffi') },
  },
  // Erased imports cannot make the order of loading matter.
  {
    name: 'no-file-cycles',
    from: {},
    to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'type-import'] } },
  },
];

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: RULES.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
