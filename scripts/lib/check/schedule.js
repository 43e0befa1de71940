/** The order of a run: the build, and then the stages that compute beside those that mostly wait for jobs. */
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

  const overlaps = testsAtOnce() > 1 && ready.some((stage) => !stage.mostlyComputes);
  const behind = ready.filter((stage) => overlaps && stage.mostlyComputes);
  const finishBehind = behind.length > 0 ? startStages(behind.map(({ name }) => name)) : () => [];
  const inFront = ready.filter((stage) => !behind.includes(stage));
  return [
    ...build,
    ...(await runSteps(inFront.flatMap((stage) => stage.steps(args)))),
    ...(await finishBehind()),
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
