import { expect, test } from 'vitest';
import { createRunState } from '../state/run-state.ts';
import { META } from '../testing/scripted-step.ts';
import { citeOutput } from './last-output.ts';

function quoteOf(command: string, lines: string[], hasDeaths = true) {
  const text = `${lines.join('\n')}\n`;
  const run = createRunState({ ...META, command: command.split(' ') }, 'ada');
  return citeOutput({ ...run, output: { text, end: text.length } }, [2], hasDeaths)[0]?.text;
}

const RULE = '-'.repeat(74);

test.for([
  [
    'Open MPI',
    '[n1:77] *** Process received signal ***',
    '[n1:77] Signal: Segmentation fault (11)',
    '[n1:77] [ 0] /lib/libc.so.6(+0x3c050)[0x7f00]',
    RULE,
    'mpirun noticed that process rank 2 with PID 0 on node n1',
    'exited on signal 11',
    RULE,
  ],
  [
    'UCX',
    '[n1:77 :0:77] Caught signal 11 (Segmentation fault)',
    '==== backtrace (tid:     77) ====',
    ' 0  ./app(+0x11df) [0x55f0]',
  ],
  ['Hydra', '='.repeat(83), '=   EXIT CODE: 139', 'YOUR APPLICATION TERMINATED WITH THE EXIT STRING: x'],
  ['Slurm', 'srun: error: n1: task 2: Segmentation fault', 'slurmstepd: error: *** STEP 7.0 CANCELLED ***'],
])("the banner of %s is left out, and unlabelled lines are nobody's", ([, ...banner]) => {
  expect(quoteOf('mpirun ./app', [RULE, '2: bad cell', ...banner])).toBe(
    "The job's last output: 2: bad cell",
  );
  expect(quoteOf('mpirun ./app', banner)).toBeUndefined();
});

test("labelled lines are the dead rank's own, however much the others wrote after them", () => {
  const others = Array.from({ length: 500 }, (_, step) => `0: step ${step}`);
  expect(quoteOf('srun -l app', ['2: bad cell', ...others])).toBe("Rank 2's last output: bad cell");
  expect(quoteOf('srun -l app', ['0: step 1'])).toBe("The job's last output: rank 0: step 1");
});

test.for([
  'slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks have been OOM Killed.',
  'srun: error: n1: task 2: Out Of Memory',
  'slurmstepd-n1: error: *** STEP 7.0 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***',
])("Slurm's word on why a rank died is kept: %s", (line) => {
  expect(quoteOf('srun app', [line, 'srun: Terminating StepId=7.0'])).toBe(`The job's last output: ${line}`);
});

test("where no rank has died, the launcher's errors are evidence", () => {
  const line = 'slurmstepd: error: mpi/pmix_v4: collective timeout';
  expect(quoteOf('srun app', [line], false)).toBe(`The job's last output: ${line}`);
});
