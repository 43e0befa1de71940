import { hashKey, skipToken, useQuery, useQueryClient, type QueryClient } from '@tanstack/react-query';
import type { TRPCQueryKey } from '@trpc/tanstack-react-query';
import { useEffect, useEffectEvent } from 'react';
import { signOutAsRefused } from '../session/session-store.ts';
import { failureOf, type Failure } from './hub-client.ts';

/** A run or a rank that is missing now may be reported in a moment. */
const RETRY_AFTER_MS = 2000;

/** What `subscriptionOptions` returns. */
interface Subscription<Message> {
  enabled: boolean;
  queryKey: TRPCQueryKey;
  subscribe(observer: { onData?: (message: Message) => void; onError?: (error: unknown) => void }): {
    unsubscribe(): void;
  };
}

interface LiveView<View> {
  /** Undefined until the hub has answered for this input. */
  view: View | undefined;
  /** The last view of the same subject, for what should not blink while the rest of its input changes. */
  latest: View | undefined;
  failure: Failure | undefined;
}

interface CacheOptions {
  /** The fields of the input that say what the view is of. */
  subjectFields?: string[];
  /** Tells apart two uses of one procedure that are mounted at once. */
  cacheName?: string;
}

/**
 * Follows a subscription while the component is mounted. Each procedure has one entry in the query cache, so Back
 * shows its last view at once, the parts that did not change keep their identity, and a drag through time piles nothing up.
 * tRPC's `useSubscription` is not used: it can hand a late view of the old input to the callback of the new one.
 */
export function useLiveView<View>(subscription: Subscription<View>, options?: CacheOptions): LiveView<View> {
  return useMessages(subscription, (view: View) => view, options);
}

/** The same, for a subscription that sends every field of its view at first, and then those that change. */
export function useLiveChanges<View extends object>(
  subscription: Subscription<{ changes: Partial<View> }>,
  options?: CacheOptions,
): LiveView<View> {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- The first message has every field.
  return useMessages(subscription, ({ changes }, last?: View) => ({ ...last, ...changes }) as View, options);
}

function useMessages<Message, View>(
  subscription: Subscription<Message>,
  viewOf: (message: Message, last: View | undefined) => View,
  { subjectFields = ['id', 'step'], cacheName }: CacheOptions = {},
): LiveView<View> {
  type Entry = { key: string; subject: string; view?: View; failure?: Failure };
  const queryClient = useQueryClient();
  const [path, call] = subscription.queryKey;
  const queryKey = [path, cacheName];
  const inputKey = hashKey(subscription.queryKey);
  const subject = JSON.stringify(call?.input ?? null, subjectFields);
  const { data } = useQuery<Entry>({ queryKey, queryFn: skipToken, gcTime: Infinity });

  const follow = useEffectEvent((client: QueryClient, key: string) => {
    let retry: ReturnType<typeof setTimeout> | undefined;
    const start = (): { unsubscribe(): void } =>
      subscription.subscribe({
        onData: (message) =>
          client.setQueryData<Entry>(queryKey, (last) => ({
            key,
            subject,
            view: viewOf(message, last?.view),
          })),
        onError(error) {
          const failure = failureOf(error);
          if (failure.code === 'UNAUTHORIZED') return signOutAsRefused(failure.message);
          client.setQueryData<Entry>(queryKey, { key, subject, failure });
          retry = setTimeout(() => (active = start()), RETRY_AFTER_MS);
        },
      });
    let active = start();
    return () => {
      clearTimeout(retry);
      active.unsubscribe();
    };
  });
  const { enabled } = subscription;
  useEffect(() => (enabled ? follow(queryClient, inputKey) : undefined), [queryClient, inputKey, enabled]);

  const current = data?.key === inputKey ? data : undefined;
  return {
    view: current?.view,
    latest: data?.subject === subject ? data.view : undefined,
    failure: current?.failure,
  };
}
