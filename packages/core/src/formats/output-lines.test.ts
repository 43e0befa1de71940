import { expect, test } from 'vitest';
import { outputLabelsOf } from './output-labels.ts';
import { outputLines } from './output-lines.ts';

const linesOf = (command: string, text: string, { keys = [] as string[], cut = 0 } = {}) =>
  outputLines(
    { text, end: text.length + cut },
    outputLabelsOf(command.split(' '), new Map(keys.map((key) => [key, { key }]))),
  );

test.for([
  ['mpirun --tag-output ./app', '[1,0]<stdout>:a\n[1,3]<stderr>:b\n'],
  ['./job.sh', '[prterun-n1-77@1,0]<stdout>: a\r\n[prterun-n1-77@1,3]<stderr>: b\r\n'],
  ['mpirun --tag-output ./partial-writes', '[1,0]<stdout>:[1,0]<stdout>:a[1,3]<stdout>:b\n'],
  ['mpiexec.mpich -n 4 -genv A b -prepend-rank ./app', '[0] a\n[3] b\n'],
  ['env A=b /opt/bin/mpirun -hosts n1,n2 -l app', '[0] a\n[3] b\n'],
  ['srun -p debug --mpi=pmix --label ./app', ' 0: a\n 3: b'],
  ['srun -n 1 mpiexec -l app', '[0] a\n[3] b\n'],
  ['srun -n4 -ul app', '0: a\n3: b'],
])('the labels of %s', ([command, text]) => {
  expect(linesOf(command, text)).toEqual([
    { rank: 0, text: 'a' },
    { rank: 3, text: 'b' },
  ]);
});

test.for([
  ['mpirun -np 2 ./app', '1: residual 0.5'],
  ['mpiexec -n 2 ./app', '[1] residual 0.5'],
  ['srun ./app -l', '1: residual 0.5'],
  ['srun --exclusive app --label', '1: residual 0.5'],
  ['srun -J -l app', '1: residual 0.5'],
  ['mpiexec -n 2 ./app -l', '[1] residual 0.5'],
  ['mpiexec -prepend-rank ./app', '1: residual 0.5'],
  ['srun -l -n 1 mpirun -np 4 ./app', '0: residual 0.5'],
  ['./job.sh --label', '1: residual 0.5'],
])("under %s, a program's own numbers are not taken for labels", ([command, text]) => {
  expect(linesOf(command, text)).toEqual([{ rank: null, text }]);
});

test("a label is read once, and not from a line that was cut or from several steps' output", () => {
  expect(linesOf('srun -l app', '1: of rank 11\n0: 1: residual\n', { cut: 1 })).toEqual([
    { rank: null, text: '1: of rank 11' },
    { rank: 0, text: '1: residual' },
  ]);
  const text = '[1,0]<stdout>:a';
  expect(linesOf('./job.sh', text, { keys: ['pmix 1 0', 'pmix 2 0'] })).toEqual([{ rank: null, text }]);
});

test.for([
  ['srun -l ./job.sh', '0: a', 'slurm 7.0', ['pmix 1 0', 'hydra 9', 'host n1 77 0']],
  ['mpiexec -l ./job.sh', '[0] a', 'hydra 9', ['pmix 1 0', 'slurm 7.0']],
  ['mpiexec -l ./job.sh', '[0] a', 'host n1 77 0', ['pals 5']],
] as const)('%s labels ranks only if it started them itself', ([command, text, own, others]) => {
  expect(linesOf(command, text, { keys: [own] })).toEqual([{ rank: 0, text: 'a' }]);
  for (const key of others) expect(linesOf(command, text, { keys: [key] })).toEqual([{ rank: null, text }]);
});
