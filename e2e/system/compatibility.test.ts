/** Today's product against the fixtures of every release. e2e/compat/README.md has the rules. */
import { describe, expect } from 'vitest';
import { createCaller } from '../compat/caller.ts';
import { describeCall, fieldAt, type AnsweredCall } from '../compat/calls.ts';
import { findBreaks } from '../compat/compare.ts';
import { corrected } from '../compat/corrections.ts';
import { readOffer, withdrawnFrom } from '../compat/help.ts';
import { prepareSandbox, readReleases } from '../compat/release.ts';
import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const releases = readReleases();

/** A refusal shows nothing of what a command or a procedure gives. */
function wasServed({ answer }: AnsweredCall): boolean {
  return fieldAt(answer, 'error') === undefined && fieldAt(answer, 'status') !== 2;
}

test('the first release has its fixtures', () => {
  expect(releases.map(({ version }) => version)).toContain('0.1.0');
});

describe.concurrent.each(releases)('release $version', ({ folder, commands, procedures, scenarios }) => {
  for (const { title, cases, calls } of scenarios) {
    test(title, async ({ sandbox, skip, onTestFinished }) => {
      if (cases.length > 0) requireTools(skip, ...openMpi.tools, 'eu-stack');
      const caller = await createCaller(sandbox, prepareSandbox(sandbox, folder, cases));
      onTestFinished(() => caller.close());
      const breaks: string[] = [];
      for (const { answer, ...call } of calls) {
        let today;
        try {
          today = await caller.call(call);
        } catch (error) {
          // Later calls build on this one, and an earlier break is often its cause.
          breaks.push(String(error));
          break;
        }
        const found = findBreaks(corrected(call, answer), today, call.sameOnly);
        if (found.length > 0) breaks.push([describeCall(call), ...found, caller.stderr()].join('\n  '));
      }
      expect(breaks.join('\n')).toBe('');
    });
  }

  test('every command, option and choice is still offered', async ({ sandbox }) => {
    const withdrawn: string[] = [];
    for (const [command, released] of Object.entries(commands)) {
      const today = await readOffer(sandbox, command);
      withdrawn.push(...withdrawnFrom(released, today).map((word) => `rankwatch ${command}: ${word}`));
    }
    expect(commands['watch']?.accepts).toContain('--abort-on=proven');
    expect(withdrawn).toEqual([]);
  });

  test('every command and procedure has a fixture', () => {
    const served = scenarios.flatMap(({ calls }) => calls).filter(wasServed);
    const called = served.flatMap((call) => ('procedure' in call ? `${call.type} ${call.procedure}` : []));
    const lines = served.flatMap((call) => ('words' in call ? `${call.words.join(' ')} ` : []));
    const lacking = Object.entries(commands).filter(([command, { subcommands, accepts }]) => {
      const uses = lines.filter((line) => line.startsWith(`${command} `));
      const needed = accepts.includes('--json') ? ' --json ' : '';
      return subcommands.length === 0 && !uses.some((line) => line.includes(needed));
    });

    expect(procedures).toContain('query runs.list');
    expect(procedures.filter((procedure) => !called.includes(procedure))).toEqual([]);
    expect(lacking.map(([command]) => command)).toEqual([]);
  });
});
