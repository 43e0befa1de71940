/** scripts/test */
import { join } from 'node:path';
import { startInBackground } from './background.js';
import { testsAtOnce } from './check/at-once.js';
import { runStages } from './check/schedule.js';
import { STAGES } from './check/stages.js';
import { isCi } from './check/steps.js';
import { recordTimes, summarize } from './check/summary.js';
import { runScript, say, ScriptError } from './script.js';
import { setUpSystemPackages } from './setup/apt.js';
import { setUpCondaLibraries } from './setup/conda.js';
import { installNodePackages } from './setup/node-packages.js';

/** @typedef {import('./check/stages.js').Stage} Stage */

const HELP = `Usage: scripts/test [STAGE...]
       scripts/test STAGE [ARGUMENT...]

Sets up what is missing, and runs those stages, or all of them. Arguments go to the stage's tool.

${STAGES.map(({ name, about }) => `  ${name.padEnd(9)}${about}`).join('\n')}

What lacks a tool is skipped, and says so. With CI=true it fails instead.
Tests and stages overlap. With RANKWATCH_TESTS_AT_ONCE=1 they take turns.

Example: scripts/test unit -t deadlock`;

/** @param {string[]} args */
function parse(args) {
  const firstOther = args.findIndex((arg) => !STAGES.some(({ name }) => name === arg));
  const names = firstOther === -1 ? args : args.slice(0, firstOther);
  const extra = args.slice(names.length);
  if (extra.length > 0 && names.length !== 1) {
    const choices = STAGES.map(({ name }) => name).join(', ');
    throw new ScriptError(`"${extra[0]}" is not a stage (${choices}), and arguments need exactly one`, 2);
  }
  return {
    stages: STAGES.filter(({ name, isOnRequest }) =>
      names.length === 0 ? !isOnRequest : names.includes(name),
    ),
    extra,
  };
}

/** @param {Stage[]} stages */
async function setUp(stages) {
  // The test hosts' daemons and network tools are there, and few users have it on their PATH.
  process.env.PATH += ':/usr/sbin:/sbin';
  const purposes = stages.map(({ name }) => name);
  const finishDownloads =
    stages.length > 1 && testsAtOnce() > 1
      ? startInBackground(join(import.meta.dirname, 'setup/downloads.js'), purposes)
      : undefined;
  const missing = setUpSystemPackages(['build', ...purposes]);
  // What failed there is tried again below, and then reported.
  await finishDownloads?.();
  missing.push(...(await setUpCondaLibraries(purposes)));
  if (missing.length > 0) {
    if (isCi()) throw new ScriptError(`CI runs every test, but lacks ${missing.join(', ')}`);
    say('Going on with what works.');
  }
  await installNodePackages();
}

await runScript(async (args) => {
  if (args[0] === '--help') return console.log(HELP);
  const { stages, extra } = parse(args);
  await setUp(stages);
  const setUpSeconds = process.uptime();
  const checks = await runStages(stages, extra);
  if (checks.length === 0) throw new ScriptError(`no check is called ${extra.join(' or ')}`, 2);
  /** @type {import('./check/steps.js').Outcome[]} */
  const outcomes = [{ name: 'set-up', verdict: 'passed', seconds: setUpSeconds }, ...checks];
  recordTimes(outcomes);
  say('', ...summarize(outcomes, process.uptime()));
  if (outcomes.some(({ verdict }) => verdict === 'FAILED')) process.exitCode = 1;
});
