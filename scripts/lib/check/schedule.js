/** The order of a run: the build, the stages that need the machine to themselves, and then the groups side by side. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startInBackground } from '../background.js';
import { say } from '../script.js';
import { testsAtOnce } from './at-once.js';
import { strictBuild } from './stages.js';
import { runSteps } from './steps.js';

/**
 * @typedef {import('./stages.js').Stage} Stage
 * @typedef {import('./steps.js').Outcome} Outcome
 */

/** @type {Stage['group'][]} The first that has a stage prints as it goes. */
const GROUPS = ['jobs', 'hosts', 'compute'];

/**
 * @param {Stage[]} stages
 * @param {string[]} args for the tool of a single stage
 * @returns {Promise<Outcome[]>}
 */
export async function runStages(stages, args) {
  const parts = [...new Set(stages.flatMap((stage) => stage.parts))];
  const build = await runSteps(parts.length > 0 ? [strictBuild(parts)] : []);
  const isBuilt = build.every(({ verdict }) => verdict === 'passed');
  // Tests of an older build would only mislead.
  const blocked = stages.filter((stage) => !isBuilt && stage.parts.length > 0);
  const ready = stages.filter((stage) => !blocked.includes(stage));

  const groupOf = (/** @type {Stage} */ { group }) => (testsAtOnce() > 1 ? group : undefined);
  const inGroup = (/** @type {Stage['group']} */ group) => ready.filter((stage) => groupOf(stage) === group);
  const runHere = (/** @type {Stage[]} */ some) => runSteps(some.flatMap((stage) => stage.steps(args)));
  const first = await runHere(inGroup(undefined));
  const [inFront = [], ...behind] = GROUPS.map(inGroup).filter((group) => group.length > 0);
  const finishers = behind.map((group) => startStages(group.map(({ name }) => name)));
  const outcomes = [...build, ...first, ...(await runHere(inFront))];
  for (const finish of finishers) outcomes.push(...(await finish()));
  return [
    ...outcomes,
    ...blocked.map(({ name }) => ({
      name,
      verdict: /** @type {const} */ ('skipped'),
      reason: 'needs the strict build',
    })),
  ];
}

/**
 * @param {string[]} names
 * @returns {() => Promise<Outcome[]>}
 */
function startStages(names) {
  const listed = names.join(', ');
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-outcomes-'));
  const file = join(folder, 'outcomes.json');
  const finish = startInBackground(join(import.meta.dirname, 'background-stages.js'), [file, ...names]);
  say(`\nIn the background, with their output at the end: ${listed}`);

  return async () => {
    say(`\nFrom the background: ${listed}`);
    try {
      if (await finish()) return JSON.parse(readFileSync(file, 'utf8'));
      return [{ name: listed, verdict: 'FAILED', reason: 'their process ended early' }];
    } finally {
      rmSync(folder, { recursive: true });
    }
  };
}
