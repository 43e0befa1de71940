import { expect, test } from 'vitest';
import { formatCommand, splitCommand } from '../formats/text.ts';
import { launchCommand } from './command.ts';
import { completeLaunch } from './spec.ts';
import { parseTimeLimit } from './slurm.ts';

test.for([
  ['30', 30],
  ['90s', 2],
  ['2h', 120],
  ['10:01', 11],
  ['01:30:00', 90],
  ['1-2', 1560],
  ['1-00:05', 1445],
] as const)('the time limit %s is %d minutes', ([text, minutes]) => {
  expect(parseTimeLimit(text)).toBe(minutes);
});

test('a benchmark gets a rank for each node that Slurm is asked for', () => {
  const job = completeLaunch({ benchmark: { benchmark: 'pairs' }, slurm: { nodes: 5, partition: 'new' } });
  expect(job.benchmark).toMatchObject({ np: 5, hosts: [] });
  expect(launchCommand(job).join(' ')).toBe('rankwatch bench pairs --np 5 --slurm --partition new --nodes 5');
});

test.for([
  [{}, 'there must be a command'],
  [{ command: ['a\0'] }, 'NUL'],
  [{ command: ['a'], directory: 'here' }, 'absolute path'],
  [{ command: ['a'], environment: ['A B=1'] }, 'NAME=value'],
  [{ command: ['a'], hosts: ['-x'] }, 'host name'],
  [{ command: ['a'], slurm: { partition: 'a b' } }, 'the partition must be'],
  [{ command: ['a'], hosts: ['a', 'b'], slurm: { nodes: 1 } }, '2 hosts are named'],
  [{ benchmark: { benchmark: 'latency' }, slurm: { nodes: 3 } }, '2 ranks cannot run on 3 hosts'],
  [
    { benchmark: { benchmark: 'latency' }, slurm: {}, environment: ['LD_PRELOAD=x'] },
    'no command, directory',
  ],
] as const)('%j is refused', ([request, cause]) => {
  expect(() => completeLaunch(request)).toThrow(cause);
});

test('a command reads back as it was written, and nothing in it is expanded', () => {
  const words = ['./app', 'two words', "it's", '$(id)', '', 'a"b\\c', '{hosts}'];
  expect(splitCommand(formatCommand(words))).toEqual(words);
  expect(splitCommand(String.raw` a\ b "c \"d\" \e" $HOME `)).toEqual(['a b', 'c "d" \\e', '$HOME']);
  expect(() => splitCommand("echo 'a")).toThrow('a quote is not closed');
});
