import { expect, test } from 'vitest';
import { lastWordsOf } from './launch-failure.ts';

const RULE = '-'.repeat(74);

test.for([
  [
    `${RULE}\nmpirun cannot find\n\n  ./app\n${RULE}\n2 total processes failed to start\n`,
    'mpirun cannot find ./app',
  ],
  [
    `loading\n${RULE}\nThere are not enough slots\nfor Open MPI.\n${RULE}\n`,
    'There are not enough slots for Open MPI.',
  ],
  [`${RULE}\nWelcome to the cluster\n${RULE}\nsh: app: not found\n`, 'sh: app: not found'],
  [`no licence\n${RULE}\n=====\n\n`, 'no licence'],
  ['unknown option --x\nTry --help.\n', 'unknown option --x | Try --help.'],
  [`${RULE}\n`, undefined],
])('the cause in %j', ([output, cause]) => {
  expect(lastWordsOf(output!)).toBe(cause);
});
