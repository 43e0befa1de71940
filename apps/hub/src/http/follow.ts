/** Subscriptions. Each viewer's rights are checked at every look, and only what follows from them is shared. */
import { setTimeout as pause } from 'node:timers/promises';
import type { Hub } from '../hub.ts';
import type { Session } from './session.ts';
import { SharedViews, type Computed, type Hold, type Sharing, type Source } from './shared-views.ts';
import { principalOf, withCodes } from './trpc.ts';
import { withJson } from './view-encoder.ts';

const LOOK_EVERY_MS = 250;

/** What tRPC gives a subscription. */
export interface Call<Input = unknown> {
  ctx: Session;
  path: string;
  input: Input;
  signal: AbortSignal | undefined;
}

/** It throws if the viewer may not see the view. */
export type FindSource<View> = () => Source<View> | Promise<Source<View>>;

/** The first has every field of the view, and a later one those that have changed. */
export interface Changes<View> {
  changes: Partial<View>;
}

const byHub = new WeakMap<Hub, SharedViews>();

/** Yields a view whenever it differs from the last one sent. */
export async function* follow<View>(
  call: Call,
  find: FindSource<View>,
  everyMs = LOOK_EVERY_MS,
): AsyncGenerator<View, void> {
  const partsOf = (view: View): Map<string, string> => new Map([['', JSON.stringify(view)]]);
  for await (const { view, parts } of followParts(call, find, { everyMs, partsOf }))
    yield withJson(view, parts.get(''));
}

/** For a view with large fields that seldom change. None of its fields may be undefined. */
export async function* followChanges<View extends object>(
  call: Call,
  find: FindSource<View>,
  everyMs = LOOK_EVERY_MS,
): AsyncGenerator<Changes<View>, void> {
  const partsOf = (view: View): Map<string, string> =>
    new Map(Object.entries(view).map(([field, value]) => [field, JSON.stringify(value)]));
  for await (const { view, parts } of followParts(call, find, { everyMs, partsOf })) {
    const changes: Partial<View> = {};
    for (const field in view) if (parts.has(field)) changes[field] = view[field];
    const fields = [...parts].map(([field, json]) => `${JSON.stringify(field)}:${json}`);
    yield withJson({ changes }, `{"changes":{${fields.join()}}}`);
  }
}

/**
 * Yields the parts that differ from those sent. Nothing is queued: while the client is behind, it does not even look,
 * so a slow browser gets the latest state and never a backlog.
 */
async function* followParts<View>(
  { ctx, path, input, signal }: Call,
  find: FindSource<View>,
  sharing: Sharing<View>,
): AsyncGenerator<Computed<View>, void> {
  const quota = ctx.hub.quotaOf(principalOf(ctx));
  const disconnect = await withCodes(() => quota.connect());
  const shared = byHub.get(ctx.hub) ?? new SharedViews();
  byHub.set(ctx.hub, shared);
  let held: { of: object; key: string; hold: Hold<View> } | undefined;
  let sent: Computed<View>['parts'] = new Map();

  async function look(): Promise<Computed<View>> {
    principalOf(ctx);
    const source = await find();
    const key = JSON.stringify([path, input, source.scope]);
    if (held?.of !== source.of || held.key !== key) {
      held?.hold.release();
      held = { of: source.of, key, hold: shared.hold(source.of, key, sharing) };
    }
    return await held.hold.look(source);
  }

  try {
    while (!signal?.aborted) {
      if (ctx.backlogBytes() === 0) {
        await quota.views.turn();
        if (signal?.aborted) return;
        const { view, parts } = await withCodes(look);
        const changed = new Map([...parts].filter(([name, json]) => sent.get(name) !== json));
        sent = parts;
        if (changed.size > 0) yield { view, parts: changed };
      }
      // All of a view's viewers wake when it is due, and the first of them computes it.
      await pause(1 + (held?.hold.dueInMs || sharing.everyMs), undefined, { ref: false });
    }
  } finally {
    held?.hold.release();
    disconnect();
  }
}
