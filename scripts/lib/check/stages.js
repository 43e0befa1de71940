/** The stages of scripts/test, in the order in which they run: the quickest to fail come first. */
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PART_NAMES } from '../assemble/parts.js';
import { packageCommand, root } from '../checkout.js';
import { isOnPath, run } from '../commands.js';
import { make } from '../make.js';
import { say, ScriptError } from '../script.js';
import { canCompile, compiler, findChromium } from '../setup/system-packages.js';
import { lintSteps } from './lint.js';

/**
 * @typedef {import('./steps.js').Step} Step
 *
 * @typedef {object} Stage
 * @property {import('../setup/system-packages.js').Purpose} name
 * @property {string} about
 * @property {boolean} [isOnRequest] it runs only when it is named, and so not in CI
 * @property {string[]} parts what must be built first
 * @property {(args: string[]) => Step[]} steps
 */

const C_TOOLS = ['make', compiler()];

/** @type {Stage[]} */
export const STAGES = [
  {
    name: 'lint',
    about: 'format, oxlint, types, imports, lockfile, clang-format, clang-tidy; arguments choose among them',
    parts: [],
    steps: (args) =>
      lintSteps().filter(({ name }) => args.length === 0 || args.some((arg) => name.startsWith(arg))),
  },
  {
    name: 'unit',
    about: 'Vitest, on the tests beside the source',
    parts: ['native'],
    steps: (args) => [{ name: 'unit', run: () => unitTests(args) }],
  },
  {
    name: 'native',
    about: 'the C tests, under ASan, UBSan and TSan, and the fuzzers; arguments go to make',
    parts: [],
    steps: (args) => [
      { name: 'native', tools: C_TOOLS, run: () => make('STRICT=1', 'test', ...args) },
      { name: 'fuzz', tools: ['make', 'clang'], run: () => make('fuzz', ...args) },
    ],
  },
  {
    name: 'system',
    about: 'Vitest, on real MPI jobs under the built command',
    parts: PART_NAMES,
    steps: (args) => [{ name: 'system', tools: C_TOOLS, run: () => vitest('system', args, asUser()) }],
  },
  {
    name: 'cluster',
    about: 'Vitest, on hosts in network namespaces, with ssh and Slurm; needs root',
    parts: PART_NAMES,
    steps: (args) => [{ name: 'cluster', tools: C_TOOLS, run: () => vitest('cluster', args) }],
  },
  {
    name: 'browser',
    about: 'Playwright, on the built dashboard in Chromium',
    parts: PART_NAMES,
    steps: (args) => [
      {
        name: 'browser',
        tools: [...C_TOOLS, findChromium() ?? 'working chromium'],
        run: () => playwright(args),
      },
    ],
  },
  {
    name: 'install',
    about:
      'Vitest, on the package installed from a tarball and from git (the committed HEAD), and on the release archive',
    parts: [],
    steps: (args) => [{ name: 'install', tools: C_TOOLS, run: () => vitest('install', args) }],
  },
  {
    name: 'rdma',
    about: 'only when named: Vitest, on the core over real verbs, in a guest with soft-RoCE and soft-iWARP',
    isOnRequest: true,
    parts: PART_NAMES,
    steps: (args) => [{ name: 'rdma', tools: C_TOOLS, run: () => vitest('rdma', args) }],
  },
];

/** Root gives up its rights over the network, which would hide that something needs them. */
function asUser() {
  return process.getuid?.() === 0 && isOnPath('setpriv')
    ? ['setpriv', '--bounding-set=-net_admin,-net_raw']
    : [];
}

/**
 * @param {string} project
 * @param {string[]} args
 * @param {string[]} [prefix]
 */
function vitest(project, args, prefix = []) {
  const failures = join(mkdtempSync(join(tmpdir(), 'rankwatch-test-')), 'failures');
  const env = { ...process.env, RANKWATCH_TEST_FAILURES: failures };
  const [command = '', ...words] = [
    ...prefix,
    packageCommand('vitest'),
    'run',
    '--project',
    project,
    ...args,
  ];
  try {
    run(command, words, { env });
  } catch (error) {
    throw existsSync(failures) ? new ScriptError(`\n${readFileSync(failures, 'utf8').trimEnd()}`) : error;
  } finally {
    rmSync(dirname(failures), { recursive: true });
  }
}

/** @param {string[]} args */
function unitTests(args) {
  if (canCompile()) return vitest('unit', args);
  say('Skipping the tests of packages/native and apps/agent, which need a C compiler.');
  vitest('unit', ['--exclude={packages/native,apps/agent}/**', ...args]);
}

/** @param {string[]} args */
function playwright(args) {
  const cwd = join(root, 'e2e');
  run(join(cwd, 'node_modules/.bin/playwright'), ['test', ...args], { cwd });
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
    isPrerequisite: true,
    run: () => run(join(root, 'scripts/build'), buildable, { env }),
  };
}
