import { expect, test } from 'vitest';
import type { Frame } from '../model/outside.ts';
import type { CodeRule } from '../model/run.ts';
import { calledName, placeOf } from './place.ts';

const nameOf = (path: string): string => path.replace(/.*\//, '');

function frame(name: string | null, modulePath: string | null, sourcePath?: string): Frame {
  return {
    name,
    module: modulePath && nameOf(modulePath),
    source: sourcePath ? `${nameOf(sourcePath)}:7` : null,
    ...(modulePath && { modulePath }),
    ...(sourcePath && { sourcePath, line: 7 }),
  };
}

const APP = '/home/ada/app';
const main = frame('main', APP, '/home/ada/app.c');
const mpi = frame('PMPI_Allreduce', '/usr/lib/libmpi.so.40');

/** Takes frames from the outermost, and gives the program's function and the one that it called. */
function placeIn(inwards: Frame[], rule?: Partial<CodeRule>): (string | null | undefined)[] {
  const threads = [{ tid: 1, frames: [...inwards, mpi].toReversed() }];
  const place = placeOf({ threads }, { ownCode: [], libraries: [], ...rule });
  return [place?.frame.name, place && calledName(place)];
}

test.for<[string, Frame]>([
  ['an installed library', frame('solve', '/opt/solver/lib/libsolver.so.1')],
  ['a known library that the user built', frame('VecNorm', '/home/ada/lib/libpetsc.so.3')],
  ['a known library that is linked statically', frame('H5Dwrite', APP, '/src/H5D.c')],
  ['code with no lines in a program that has them', frame('solve', APP)],
  ['an installed header', frame('sum', APP, '/usr/include/solver/sum.h')],
])('%s is not the program', ([, called]) => {
  expect(placeIn([main, called])).toEqual(['main', called.name]);
});

test.for<[string, Frame[]]>([
  ['its executable', [frame('main', APP), frame('relax', APP)]],
  ['its own header', [main, frame('relax', APP, '/home/ada/include/relax.h')]],
  ['its own shared library', [main, frame('relax', '/home/ada/build/librelax.so')]],
  ['a callback', [main, frame('SNESSolve', '/usr/lib/libpetsc.so'), frame('relax', APP, '/home/ada/app.c')]],
  [
    'the library of an installed application',
    [frame(null, '/usr/bin/md'), frame('relax', '/usr/lib/libmd.so.0')],
  ],
])('the program includes %s', ([, frames]) => {
  expect(placeIn(frames)).toEqual(['relax', undefined]);
});

test('in Python the script is the program, and bindings are passed over', () => {
  const python = frame('_PyEval_EvalFrameDefault', '/usr/bin/python3.11');
  const script = [python, frame('step', null, '/home/ada/run.py'), python];
  const binding = frame(null, '/usr/lib/python3/dist-packages/x/X.cpython-311-x86_64-linux-gnu.so');
  expect(placeIn([...script, binding])).toEqual(['step', undefined]);
  expect(placeIn([...script, binding, frame('VecNorm', '/usr/lib/libpetsc.so')])).toEqual([
    'step',
    'VecNorm',
  ]);
  const method = { ...binding, name: 'Vec.norm' };
  expect(placeIn([...script.slice(0, -1), method, frame('VecNorm', '/usr/lib/libpetsc.so')])).toEqual([
    'step',
    'Vec.norm',
  ]);
  const save = frame('save', null, '/home/ada/env/lib/python3.11/site-packages/store/io.py');
  expect(placeIn([...script, save, binding])).toEqual(['step', 'io.save']);
  expect(placeIn([python, binding])).toEqual([undefined, undefined]);
});

test.for(['comm_*', 'comm.c', '/home/ada/comm', '*/comm/*.c', 'comm/', './ada/comm'])(
  'the pattern %s makes a library',
  (pattern) => {
    const frames = [main, frame('comm_sum', APP, '/home/ada/comm/comm.c')];
    expect(placeIn(frames, { libraries: [pattern] })).toEqual(['main', 'comm_sum']);
    expect(placeIn(frames, { libraries: [`${pattern}x`] })).toEqual(['comm_sum', undefined]);
  },
);

test("a library's author can call it their own, but not MPI", () => {
  const frames = [main, frame('VecNorm', '/usr/lib/libpetsc.so')];
  expect(placeIn(frames, { ownCode: ['/usr/lib'], libraries: ['lib*'] })).toEqual(['VecNorm', undefined]);
});
