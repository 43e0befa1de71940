/** The stages of scripts/test. Within a group they run in this order. */
import { join } from 'node:path';
import { PART_NAMES } from '../assemble/parts.js';
import { root } from '../checkout.js';
import { isOnPath, run } from '../commands.js';
import { make } from '../make.js';
import { say } from '../script.js';
import { canCompile, compiler, findChromium } from '../setup/system-packages.js';
import { lintSteps } from './lint.js';
import { playwright, vitest } from './test-runners.js';

/**
 * @typedef {import('./steps.js').Step} Step
 *
 * @typedef {object} Stage
 * @property {import('../setup/system-packages.js').Purpose} name
 * @property {string} about
 * @property {boolean} [isOnRequest] it runs only when it is named, and so not in CI
 * @property {'compute' | 'jobs' | 'hosts'} [group] groups run side by side, after the stages that have none
 * @property {string[]} parts what must be built first
 * @property {(args: string[]) => Step[]} steps
 */

const C_TOOLS = ['make', compiler()];

/** @type {Stage[]} */
export const STAGES = [
  {
    name: 'lint',
    about:
      'format, oxlint, types, imports, layers, lockfile, clang-format, clang-tidy; arguments choose among them',
    group: 'compute',
    parts: [],
    steps: (args) =>
      lintSteps().filter(({ name }) => args.length === 0 || args.some((arg) => name.startsWith(arg))),
  },
  {
    name: 'unit',
    about: 'Vitest, on the tests beside the source',
    parts: ['native'],
    steps: (args) => [{ name: 'unit', run: (files) => unitTests(args, files) }],
  },
  {
    name: 'native',
    about: 'the C tests, under ASan, UBSan and TSan, and the fuzzers; arguments go to make',
    group: 'compute',
    parts: [],
    steps: (args) => [
      { name: 'native', tools: C_TOOLS, run: () => make('STRICT=1', 'test', ...args) },
      { name: 'fuzz', tools: ['make', 'clang'], run: () => make('fuzz', ...args) },
    ],
  },
  {
    name: 'system',
    about: 'Vitest, on real MPI jobs under the built command',
    group: 'jobs',
    parts: PART_NAMES,
    steps: (args) => [
      { name: 'system', tools: C_TOOLS, run: (files) => vitest('system', args, files, { prefix: asUser() }) },
    ],
  },
  {
    name: 'cluster',
    about: 'Vitest, on hosts in network namespaces, with ssh and Slurm; needs root',
    group: 'hosts',
    parts: PART_NAMES,
    steps: (args) => [{ name: 'cluster', tools: C_TOOLS, run: (files) => vitest('cluster', args, files) }],
  },
  {
    name: 'browser',
    about: 'Playwright, on the built dashboard in Chromium',
    group: 'hosts',
    parts: PART_NAMES,
    steps: (args) => [
      {
        name: 'browser',
        tools: [...C_TOOLS, findChromium() ?? 'working chromium'],
        run: (files) => playwright(args, files),
      },
    ],
  },
  {
    name: 'install',
    about:
      'Vitest, on the package installed from a tarball and from git (the committed HEAD), and on the release archive',
    group: 'compute',
    parts: [],
    steps: (args) => [
      {
        name: 'install',
        tools: C_TOOLS,
        run: (files) => vitest('install', args, files, { usesRegistry: true }),
      },
    ],
  },
  {
    name: 'rdma',
    about: 'only when named: Vitest, on the core over real verbs, in a guest with soft-RoCE and soft-iWARP',
    isOnRequest: true,
    parts: PART_NAMES,
    steps: (args) => [
      { name: 'rdma', tools: C_TOOLS, run: (files) => vitest('rdma', args, files, { usesRegistry: true }) },
    ],
  },
];

/** Root gives up its rights over the network, which would hide that something needs them. */
function asUser() {
  return process.getuid?.() === 0 && isOnPath('setpriv')
    ? ['setpriv', '--bounding-set=-net_admin,-net_raw']
    : [];
}

/**
 * @param {string[]} args
 * @param {import('./steps.js').StepFiles} files
 */
function unitTests(args, files) {
  if (canCompile()) return vitest('unit', args, files);
  say('Skipping the tests of packages/native and apps/agent, which need a C compiler.');
  vitest('unit', ['--exclude={packages/native,apps/agent}/**', ...args], files);
}

/**
 * Warnings are errors here and never in a user's build, where a newer compiler may have new ones.
 * @param {string[]} parts
 * @returns {Step}
 */
export function strictBuild(parts) {
  const env = { ...process.env, STRICT: '1' };
  const buildable = canCompile() ? parts : ['cli', 'web'];
  return {
    name: 'strict build',
    run: () => run(join(root, 'scripts/build'), buildable, { env }),
  };
}
