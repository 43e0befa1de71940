/** scripts/test */
import { STAGES, strictBuild } from './check/stages.js';
import { isCi, runSteps, summarize } from './check/steps.js';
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
  const missing = setUpSystemPackages(['build', ...purposes]);
  missing.push(...(await setUpCondaLibraries(purposes)));
  if (missing.length > 0) {
    if (isCi()) throw new ScriptError(`CI runs every test, but lacks ${missing.join(', ')}`);
    say('Going on with what works.');
  }
  await installNodePackages();
}

/**
 * @param {Stage[]} stages
 * @param {string[]} extra
 */
function plan(stages, extra) {
  const parts = [...new Set(stages.flatMap((stage) => stage.parts))];
  const firstToNeedBuild = stages.find((stage) => stage.parts.length > 0);
  return stages.flatMap((stage) => [
    ...(stage === firstToNeedBuild ? [strictBuild(parts)] : []),
    ...stage.steps(extra),
  ]);
}

await runScript(async (args) => {
  if (args[0] === '--help') return console.log(HELP);
  const { stages, extra } = parse(args);
  await setUp(stages);
  const steps = plan(stages, extra);
  if (steps.length === 0) throw new ScriptError(`no check is called ${extra.join(' or ')}`, 2);
  const outcomes = await runSteps(steps);
  say('', ...summarize(outcomes));
  if (outcomes.some(({ verdict }) => verdict === 'FAILED')) process.exitCode = 1;
});
