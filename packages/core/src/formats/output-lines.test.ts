import { expect, test } from 'vitest';
import { outputLines } from './output-lines.ts';

test.for([
  ['Open MPI 4', '[1,0]<stdout>:a\n[1,3]<stderr>:b\n'],
  ['Open MPI 5', '[prterun-n1-77@1,0]<stdout>: a\r\n[prterun-n1-77@1,3]<stderr>: b\r\n'],
  ['writes that end no line', '[1,0]<stdout>:[1,0]<stdout>:a[1,3]<stdout>:b\n'],
  ['Hydra', '[0] a\n[3] b\n'],
  ['Slurm', ' 0: a\n 3: b'],
])('the labels of %s', ([, text]) => {
  expect(outputLines(text, 4)).toEqual([
    { rank: 0, text: 'a' },
    { rank: 3, text: 'b' },
  ]);
});

test("a program's own numbers are not taken for labels", () => {
  for (const text of ['Options\n1: fast\nor\n2: slow\n', '100: step\n200: step\n'])
    expect(
      outputLines(text, 4)
        .map(({ rank, text: line }) => `${rank ?? ''}${line}\n`)
        .join(''),
    ).toBe(text);
});
