/** The second process of scripts/test. Its arguments are a file for the outcomes, and the stages to run. */
import { writeFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { runScript } from '../script.js';
import { STAGES } from './stages.js';
import { runSteps } from './steps.js';

/** It counts only where the kernel does not share the processors by session. */
const NICENESS = 10;

await runScript(async ([file = '', ...names]) => {
  setPriority(Math.max(getPriority(), NICENESS));
  const steps = STAGES.filter(({ name }) => names.includes(name)).flatMap((stage) => stage.steps([]));
  writeFileSync(file, JSON.stringify(await runSteps(steps)));
});
