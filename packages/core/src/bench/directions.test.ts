/** The verdict of `pairs` on figures of both directions. */
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hostLines, matrixLines } from '../reports/terminal/bench-matrix.ts';
import { outcomeOf } from '../sweeps/outcome.ts';
import { hostsUpTo, pairsRun, type PairsScript } from '../testing/pairs.ts';
import { benchResult } from '../views/bench-result.ts';
import { benchProgressSentence } from '../views/bench-verdict.ts';
import { benchOf } from './state.ts';

const FAST = 10_000;
const SLOW = FAST / 50;
const LIMIT = { minBandwidthMBps: FAST / 4 };

function resultOf(hosts: string[], script: PairsScript) {
  const run = pairsRun(hosts, script);
  return benchResult(run, benchOf(run)!);
}

const verdictOf = (hosts: string[], script: PairsScript): string[] =>
  resultOf(hosts, script).hostProblems.map(({ host, kind, direction }) => `${host} ${kind} ${direction}`);
const textsOf = (hosts: string[], script: PairsScript): string[] =>
  resultOf(hosts, script).hostProblems.map(({ host, text }) => `${host}: ${text}`);
const slowWhere =
  (isSlow: (sender: string, receiver: string) => boolean, slow: number | 'fails' = SLOW) =>
  (sender: string, receiver: string) =>
    isSlow(sender, receiver) ? slow : FAST;

describe.for([
  ['with a limit', LIMIT],
  ['with no limit', {}],
] as const)('%s', ([, request]) => {
  test.for([3, 4, 10])('any one of %i hosts is found to send slowly, receive slowly, or both', (count) => {
    const hosts = hostsUpTo(count);
    for (const bad of hosts) {
      const judge = (isSlow: (sender: string, receiver: string) => boolean) =>
        verdictOf(hosts, { request, bandwidth: slowWhere(isSlow) });
      expect(judge((sender) => sender === bad)).toEqual([`${bad} slow sending`]);
      expect(judge((_, receiver) => receiver === bad)).toEqual([`${bad} slow receiving`]);
      expect(judge((...ends) => ends.includes(bad))).toEqual([`${bad} slow both`]);
    }
  });

  test.for([2, 3, 8])('one slow direction among %i hosts is told, and neither end is chosen', (count) => {
    const script = { request, bandwidth: slowWhere((...ends) => ends.join() === 'n2,n1') };
    for (const hosts of [hostsUpTo(count), hostsUpTo(count).toReversed()]) {
      expect(verdictOf(hosts, script)).toEqual(['n1 slow null', 'n2 slow null']);
      for (const text of textsOf(hosts, script))
        expect(text).toMatch(/: slow from n2 to n1: 200 MB\/s, .*at either end or in between/);
    }
  });

  test('the one host that two slow senders reach is not blamed', () => {
    const bandwidth = slowWhere((sender) => sender !== 'n3');
    expect(verdictOf(hostsUpTo(3), { request, bandwidth })).toEqual(['n1 slow sending', 'n2 slow sending']);
  });

  test('two slow hosts of four do not hide each other', () => {
    const bandwidth = slowWhere((...ends) => ends.includes('n1') || ends.includes('n4'));
    expect(verdictOf(hostsUpTo(4), { request, bandwidth })).toEqual(['n1 slow both', 'n4 slow both']);
  });

  test('a host with several ranks is judged as one', () => {
    const bandwidth = slowWhere((sender, receiver) => sender === 'n2' && receiver !== 'n2');
    expect(verdictOf(hostsUpTo(3), { request: { ...request, np: 7 }, bandwidth })).toEqual([
      'n2 slow sending',
    ]);
  });

  test('the faults are found, and the order of the hosts changes nothing', () => {
    const hosts = hostsUpTo(9);
    const order = fc.shuffledSubarray(hosts, { minLength: hosts.length });
    const sides = fc.array(fc.constantFrom('sending', 'receiving', 'both'), { maxLength: 3 });
    const noise = fc.array(fc.double({ min: 0.6, max: 1, noNaN: true }), { minLength: 81, maxLength: 81 });
    const property = fc.property(
      order,
      order,
      sides,
      fc.boolean(),
      noise,
      (roles, listed, bad, hasLink, factors) => {
        const sideOf = (host: string) => bad[roles.indexOf(host)];
        const link = hasLink ? roles.slice(-2) : [];
        const bandwidth = (sender: string, receiver: string): number => {
          const isSlow =
            ['sending', 'both'].includes(sideOf(sender) ?? '') ||
            ['receiving', 'both'].includes(sideOf(receiver) ?? '') ||
            link.join() === `${sender},${receiver}`;
          return (isSlow ? SLOW : FAST) * (factors[9 * hosts.indexOf(sender) + hosts.indexOf(receiver)] ?? 1);
        };
        const expected = [
          ...bad.map((side, index) => `${roles[index]} slow ${side}`),
          ...link.map((host) => `${host} slow null`),
        ];
        expect(verdictOf(listed, { request, bandwidth })).toEqual(expected.toSorted());
        expect(textsOf(listed, { request, bandwidth })).toEqual(textsOf(hosts, { request, bandwidth }));
      },
    );
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  test('nor does it for any figures at all', () => {
    const hosts = hostsUpTo(5);
    const figures = fc.array(fc.constantFrom(FAST, FAST, FAST / 2, FAST / 8, SLOW, 'fails' as const), {
      minLength: 25,
      maxLength: 25,
    });
    const property = fc.property(fc.shuffledSubarray(hosts, { minLength: 2 }), figures, (listed, all) => {
      const bandwidth = (sender: string, receiver: string) =>
        all[5 * hosts.indexOf(sender) + hosts.indexOf(receiver)] ?? FAST;
      expect(resultOf(listed, { request, bandwidth }).hostProblems).toEqual(
        resultOf(listed.toSorted(), { request, bandwidth }).hostProblems,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

test('with no limit, a host 5 times behind is slow, and a single direction that far behind is not', () => {
  const behind = (isSlow: (sender: string, receiver: string) => boolean) =>
    textsOf(hostsUpTo(4), { bandwidth: slowWhere(isSlow, FAST / 5) });
  expect(behind((sender) => sender === 'n4')).toEqual([
    'n4: sends slowly to n[1-3]: 2,000 MB/s at best, where the other hosts have 10,000',
  ]);
  expect(behind((...ends) => ends.join() === 'n4,n1')).toEqual([]);
});

test('a host whose processors were busy is slow only if it is 20 times behind', () => {
  const busy = (slow: number) =>
    verdictOf(hostsUpTo(4), {
      bandwidth: slowWhere((sender) => sender === 'n2', slow),
      pair: (pair) => ({ ...pair, disturbed: pair.from === 1, reverseDisturbed: pair.to === 1 }),
    });
  expect(busy(FAST / 10)).toEqual([]);
  expect(busy(SLOW)).toEqual(['n2 slow sending']);
});

describe('after repeats,', () => {
  const sendsSlowly = (factor: number, isDisturbed = false): PairsScript => ({
    bandwidth: slowWhere((sender) => sender === 'n2', FAST / factor),
    pair: (pair) => ({ ...pair, measurements: 3, disturbed: isDisturbed, reverseDisturbed: isDisturbed }),
  });
  const warningsOf = (count: number, script: PairsScript): string[] => {
    const { hostWarnings = [], outcome } = resultOf(hostsUpTo(count), script);
    expect(outcome).toBe('finished');
    return hostWarnings.map(({ host, direction }) => `${host} ${direction}`);
  };

  test('one of 3 hosts that is 5 times behind is slow, with no warning beside it', () => {
    expect(resultOf(hostsUpTo(3), sendsSlowly(5))).toMatchObject({
      hostProblems: [{ host: 'n2', kind: 'slow', direction: 'sending' }],
      hostWarnings: [],
    });
  });

  test('one fast direction fails none of 3 hosts', () => {
    const bandwidth = slowWhere((...ends) => ends.join() !== 'n1,n3', FAST / 5);
    expect(verdictOf(hostsUpTo(3), { ...sendsSlowly(1), bandwidth })).toEqual([]);
  });

  test.for([3, 4, 10])('one of %i hosts that passes, but is over twice as slow, gets a warning', (count) => {
    expect(warningsOf(count, sendsSlowly(3))).toEqual(['n2 sending']);
    expect(warningsOf(count, sendsSlowly(12, true))).toEqual(['n2 sending']);
    expect(warningsOf(count, sendsSlowly(1.9))).toEqual([]);
    expect(warningsOf(count, { ...sendsSlowly(3), request: LIMIT })).toEqual([]);
  });

  test('so does a single direction, at both of its ends', () => {
    const bandwidth = slowWhere((...ends) => ends.join() === 'n2,n1', FAST / 12);
    expect(warningsOf(4, { ...sendsSlowly(1), bandwidth })).toEqual(['n1 null', 'n2 null']);
    expect(warningsOf(2, sendsSlowly(3))).toEqual(['n1 null', 'n2 null']);
  });

  test('the verdict names the host with a warning', () => {
    function sentenceOf(factor: number) {
      const run = pairsRun(hostsUpTo(3), sendsSlowly(factor));
      return benchProgressSentence(run, benchOf(run)!);
    }
    expect(sentenceOf(3)).toBe('Finished with no finding: 3 pairs measured. There is a warning for n2.');
    expect(sentenceOf(1)).toBe('Finished with no finding: 3 pairs measured.');
  });

  test('the terminal has the warning', () => {
    expect(hostLines(resultOf(hostsUpTo(3), sendsSlowly(10, true)))).toEqual([
      'warning: n2: sends slowly to n[1,3]: 1,000 MB/s at best, where the other hosts have 10,000, but other work held its processors',
      'failing hosts: none',
    ]);
  });
});

test('a direction that fails is told, while the other works', () => {
  const bandwidth = slowWhere((sender) => sender === 'n2', 'fails');
  expect(resultOf(hostsUpTo(3), { bandwidth })).toMatchObject({
    hostProblems: [{ host: 'n2', kind: 'failing', direction: 'sending' }],
    failure: 'n2 did not pass. n2: sending to n[1,3] fails, while the other direction works: it timed out.',
  });
  expect(verdictOf(hostsUpTo(2), { bandwidth })).toEqual(['n1 failing null', 'n2 failing null']);
  expect(textsOf(hostsUpTo(2), { bandwidth })[0]).toMatch(/^n1: sending from n2 to n1 fails, while/);
});

describe('what was not measured is not accepted:', () => {
  test('a pair', () => {
    const result = resultOf(hostsUpTo(4), {
      pair: (pair) => (pair.from === 1 && pair.to === 2 ? undefined : pair),
    });
    expect(result).toMatchObject({ outcome: 'failed', failingHosts: 'n[2-3]' });
    expect(result.hostProblems[0]).toMatchObject({
      kind: 'unmeasured',
      text: '1 pair not measured, with n3',
    });
  });

  test('a host that reported nothing', () => {
    expect(verdictOf(hostsUpTo(3), { pair: (pair) => (pair.from === 0 ? undefined : pair) })).toEqual([
      'n1 unmeasured null',
    ]);
  });

  test('a host whose peers were all lost, though its failed pairs are not held against it', () => {
    const script = { bandwidth: () => 'fails' as const, lost: ['n1', 'n2'] };
    expect(verdictOf(hostsUpTo(3), script)).toEqual([
      'n1 unreachable null',
      'n2 unreachable null',
      'n3 unmeasured null',
    ]);
  });

  test('the only host that could take part', () => {
    expect(verdictOf(['n1'], { lost: ['n2'] })).toEqual(['n1 unmeasured null', 'n2 unreachable null']);
  });
});

describe('the matrix', () => {
  const bandwidthLines = (script: PairsScript): string[] =>
    matrixLines(resultOf(hostsUpTo(3), script))
      .slice(-5)
      .map((line) => line.trimEnd());

  test('has senders in its rows', () => {
    const bandwidth = (sender: string, receiver: string) =>
      sender === 'n3' ? SLOW : `${sender},${receiver}` === 'n2,n1' ? 'fails' : FAST;
    expect(bandwidthLines({ bandwidth })).toEqual([
      '# Bandwidth in MB/s at 1 MiB: rows send, columns receive',
      '    n1    n2      n3',
      'n1  \\     10,000  10,000',
      'n2  X     \\       10,000',
      'n3  200!  200!    \\',
    ]);
  });

  test('of a run with one direction shows the other as not measured, and its verdict names no side', () => {
    const script: PairsScript = {
      bandwidth: slowWhere((...ends) => ends.includes('n2')),
      pair: (pair) => ({ ...pair, reverseBandwidthMBps: undefined }),
    };
    expect(bandwidthLines(script).slice(2)).toEqual([
      'n1  \\   200!  10,000',
      'n2  ?   \\     200!',
      'n3  ?   ?     \\',
    ]);
    expect(verdictOf(hostsUpTo(3), script)).toEqual(['n2 slow null']);
  });

  test('of many hosts has a mark for each direction', () => {
    const lines = matrixLines(resultOf(hostsUpTo(11), { bandwidth: slowWhere((sender) => sender === 'n2') }));
    expect(lines.slice(2, 4)).toEqual(['n1   \\..........', 'n2   !\\!!!!!!!!!']);
  });
});

test("a sweep's trial fails for a slow host, and one that passes keeps the latency and the bandwidth", () => {
  const trialOf = (script: PairsScript) => outcomeOf(pairsRun(hostsUpTo(3), script), 'pairs', {});
  expect(trialOf({ bandwidth: slowWhere((sender) => sender === 'n3') }).trial).toMatchObject({
    outcome: 'failed',
    sentence: expect.stringContaining('n3: sends slowly'),
  });
  expect(trialOf({ lost: ['n1'] }).trial.outcome).toBe('failed');
  expect(trialOf({ bandwidth: slowWhere((sender) => sender === 'n3', 7000) })).toMatchObject({
    trial: { outcome: 'passed' },
    tables: [
      { unit: 'us', rows: [{ sizeBytes: 8, value: 2 }] },
      { unit: 'MB/s', rows: [{ sizeBytes: 2 ** 20, value: 9000 }] },
    ],
  });
});

test('a direction that other work held up shifts no blame from the hosts that are slow', () => {
  const script: PairsScript = {
    bandwidth: (sender, receiver) =>
      sender === 'n1' || receiver === 'n2'
        ? FAST / 4000
        : sender === 'n2' && receiver === 'n3'
          ? FAST / 25
          : FAST,
    pair: (pair) => ({ ...pair, measurements: 3, disturbed: true, reverseDisturbed: true }),
  };
  expect(verdictOf(['n2', 'n3', 'n1'], script)).toEqual(['n1 slow sending', 'n2 slow receiving']);
});
