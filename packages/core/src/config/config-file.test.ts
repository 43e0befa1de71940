import { expect, test } from 'vitest';
import { jobSchema } from '../model/job.ts';
import { DEFAULT_SITE, policyFor } from '../site/policy.ts';
import { parseConfigFile, readHubConfig } from './config-file.ts';

const siteOf = (text: string, stallAfterMs?: number) =>
  readHubConfig([parseConfigFile(text, 'config.yaml') ?? []].flat(), stallAfterMs).site;

const FILE = `site:
  share: 25%
  partitions: debug, batch
  stall-after: 5m
  rules:
    - partition: [batch, long]
      action: end
    - {partition: batch, account: 007, grace: 1h}
    - user: ada
      action: observe
`;

test('every rule that holds changes what it names, and a later one wins', () => {
  const policy = (user: string, partition: string, account = 'chem') =>
    policyFor(siteOf(FILE), user, jobSchema.parse({ scheduler: 'slurm', id: '1', partition, account }));

  expect(siteOf(FILE)).toMatchObject({ percent: 25, partitions: ['debug', 'batch'] });
  expect([policy('bob', 'debug'), policy('bob', 'batch', '007'), policy('ada', 'batch')]).toMatchObject([
    { action: 'observe', stallAfterMs: 300_000 },
    { action: 'end', graceMs: 3_600_000 },
    { action: 'observe', graceMs: 600_000 },
  ]);
  expect(policyFor(siteOf(FILE, 1000), 'bob', null)).toMatchObject({ action: 'observe', stallAfterMs: 1000 });
});

test('a file from Windows reads the same, and one with nothing in it gives the defaults', () => {
  expect(siteOf(`\uFEFF${FILE.replaceAll('\n', '\r\n')}`)).toEqual(siteOf(FILE));
  for (const text of ['', '# later\n', '---\n', 'site:\n']) expect(siteOf(text)).toEqual(DEFAULT_SITE);
});

test.for([
  [
    'site:\n  stallAfter: 5m',
    'config.yaml, line 2, site.stallAfter: there is no such field; did you mean stall-after?',
  ],
  ['site:\n  grace: 10', 'line 2, site.grace: "10" is not a duration'],
  ['site:\n  share: 0.25', 'is not a share'],
  ['site:\n  action: kill', 'is not one of observe, tell, end'],
  ['site:\n  partitions: []', 'leave the field out to mean all'],
  [
    'site:\n  rules:\n    - action: end',
    'line 3, site.rules: a rule needs a partition, an account or a user',
  ],
  ['site:\n  rules:\n    - user: ada\n      partition:\n      action: end', 'its partition is empty'],
  ['site:\n  enabled: true\nsite:\n  enabled: false', 'line 3'],
  ['sign-in: {portal: {socket: "/\\ud800"}}', 'socket: it has an escape that is half of a character'],
  ['libraries: *mpi*', 'line 1, libraries: there is no anchor &mpi*; if the * is part of the value'],
])('%j is refused, with its place', ([text, message]) => {
  expect(() => siteOf(text)).toThrow(message);
});

test('a short file cannot fill the stack, or stand for a huge one', () => {
  for (const opening of ['[', '{a: ', '- ', '? '])
    expect(() => siteOf(`#\n${opening.repeat(20_000)}`)).toThrow(
      'line 2: lists and fields can be nested at most 64 deep',
    );
  const withRules = (count: number) =>
    siteOf(`a: &a [${'ada,'.repeat(1000)}]\nb: &b {user: *a}\nsite: {rules: [${'*b,'.repeat(count)}]}`);
  expect(withRules(3).rules.map(({ users }) => users?.length)).toEqual([1000, 1000, 1000]);
  expect(() => withRules(10_000)).toThrow('aliases can stand for at most 262,144 characters in all');
});
