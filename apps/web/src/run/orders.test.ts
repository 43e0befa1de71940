import type { Order, RunPageView } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { describeOrders, mayBeStopped } from './orders.ts';

const order = (kind: string, state: Order['state'], more: Partial<Order> = {}): Order => ({
  id: kind,
  kind,
  state,
  host: null,
  person: 'ada',
  askedAt: 0,
  problem: null,
  ...more,
});
const offersStop = (more: Partial<RunPageView>) =>
  mayBeStopped({ status: 'running', endedBy: null, launchedOn: [], orders: [], ...more } as RunPageView);

test('Stop is offered again only once the last stop has failed', () => {
  const states = ['asked', 'unknown', 'done', 'failed'] as const;
  expect(states.filter((state) => offersStop({ orders: [order('stop', state)] }))).toEqual(['failed']);
  expect(offersStop({ orders: [order('stop', 'asked', { askedAt: 1 }), order('stop', 'failed')] })).toBe(
    false,
  );
});

test('a run that is lost can be stopped only if it was launched, and a recording never', () => {
  expect(offersStop({ status: 'lost' })).toBe(false);
  expect(offersStop({ status: 'lost', launchedOn: ['n1'] })).toBe(true);
  expect(offersStop({ isRecording: true })).toBe(false);
});

test('launches that fared alike share a line', () => {
  const orders = [
    ...['n1', 'n2'].map((host) => order('launch', 'failed', { host, problem: 'it is busy' })),
    ...['n3', 'n4'].map((host) => order('launch', 'done', { host })),
  ];
  expect(describeOrders(orders).map(({ text }) => text)).toEqual([
    'failed, asked of n1, n2 by ada: it is busy',
    'done, asked by ada',
  ]);
});
