/** The compatibility test notices each kind of break, and the fixtures' maker each kind of leak. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import type { Json } from '../compat/calls.ts';
import { findBreaks } from '../compat/compare.ts';
import { parseHelp, withdrawnFrom } from '../compat/help.ts';
import { findLeaks } from '../compat/make/leaks.ts';
import { test } from './fixture.ts';

const row = { rank: 1, site: 'a.c:3', peer: null };
const answer = (rows: Json[], status = 200) => ({ status, data: { rows } });

test.for<[string, Json, string[]]>([
  ['an added field', answer([{ ...row, more: 1 }]), []],
  ['a removed field', answer([{ rank: 1, site: 'a.c:3' }]), ['stored', 'new']],
  ['a new type', answer([{ ...row, rank: '1' }]), ['stored', 'new']],
  ['null for a value', answer([{ ...row, site: null }]), ['stored', 'new']],
  ['an emptied list', answer([]), ['stored', 'new']],
  ['another status', answer([row], 201), ['stored', 'new']],
  ['another value that the call names', answer([{ ...row, rank: 2 }]), ['stored', 'new']],
  ['another value', answer([{ ...row, site: 'b.c:1' }]), ['stored']],
  ['a value for null', answer([{ ...row, peer: 0 }]), ['stored']],
  ['a longer list', answer([row, row]), ['stored']],
  ['a later item that lacks a field', answer([row, { rank: 2 }]), ['stored', 'new']],
])('which answers it breaks: %s', ([, today, broken]) => {
  const kinds = Object.entries({ stored: undefined, new: ['data.rows.0.rank'] });
  const found = kinds.filter(([, sameOnly]) => findBreaks(answer([row]), today, sameOnly).length > 0);
  expect(found.map(([kind]) => kind)).toEqual(broken);
});

test('a verdict may be reworded, and a stored summary may not', () => {
  const report = (text: string) => ({ verdict: { sentence: text }, findings: [{ summary: text }] });
  expect(findBreaks(report('old'), report('new'), undefined)).toEqual([
    'findings.0.summary was "old", and is "new"',
  ]);
});

test('help that has lost an option, a value or a choice is noticed', () => {
  const released = parseHelp(`Usage: rankwatch runs [options]

Options:
  -o, --output <file>  where to
  --limit <number>     how many
  --role <role>        what it may do (choices: "user",
                       "viewer", default: "user")
`);
  const today = parseHelp(`Usage: rankwatch runs [options] <id>

Options:
  --output <file>  where to, as
                   -o did
  --limit          only a few
  --role <role>    what it may do (choices: "user", "guest")
`);
  expect(withdrawnFrom(released, released)).toEqual([]);
  expect(withdrawnFrom(released, today)).toEqual([
    '-o VALUE',
    '--limit VALUE',
    '--role=viewer',
    'use with 0 arguments',
  ]);
});

test("a machine's name is found in gzip, in base64 and in a blob, and not inside another word", ({
  sandbox,
}) => {
  const packed = (host: string) => gzipSync(`{"command":["mpirun"],"host":"${host}"}`);
  writeFileSync(join(sandbox.folder, 'file'), packed('lab'));
  writeFileSync(join(sandbox.folder, 'answer'), `{"base64":"${packed('lab').toString('base64')}"}`);
  writeFileSync(join(sandbox.folder, 'other'), packed('label'));
  const places = findLeaks(sandbox.folder, [packed('lab')], ['lab']).map((leak) => leak.split(':')[0]);
  expect(new Set(places)).toEqual(new Set(['a recording in the database', 'answer', 'file']));
});
