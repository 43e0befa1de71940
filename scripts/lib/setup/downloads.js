/** Fetches what does not come from apt, for the purposes in its arguments. It runs in the background of apt. */
import { runScript } from '../script.js';
import { setUpCondaLibraries } from './conda.js';
import { installNodePackages } from './node-packages.js';

await runScript(async (purposes) => {
  await installNodePackages();
  await setUpCondaLibraries(purposes);
});
