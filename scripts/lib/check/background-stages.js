/** A further process of scripts/test. Its arguments are a file for the outcomes, and the stages to run. */
import { writeFileSync } from 'node:fs';
import { runScript } from '../script.js';
import { STAGES } from './stages.js';
import { runSteps } from './steps.js';

await runScript(async ([file = '', ...names]) => {
  const steps = STAGES.filter(({ name }) => names.includes(name)).flatMap((stage) => stage.steps([]));
  writeFileSync(file, JSON.stringify(await runSteps(steps)));
});
