import { useEffect, useEffectEvent } from 'react';
import { create } from 'zustand';
import { refuseSession, useSignedIn } from '../session/session-store.ts';
import { failureOf, type Failure, type HubApi } from './hub-client.ts';

/** A run or a rank that is missing now may be reported in a moment. */
const RETRY_AFTER_MS = 2000;

export interface Live<View> {
  /** Undefined until the hub has answered for this input. */
  view: View | undefined;
  /** The last view of any kindred input, for what should not blink while its input changes. */
  latest: View | undefined;
  failure: Failure | undefined;
}

type Subscribe<Input, View> = (
  api: HubApi,
  input: Input,
  observer: { onData: (view: View) => void; onError: (error: unknown) => void },
) => { unsubscribe(): void };

interface Held<Input, View> {
  api?: HubApi;
  input?: Input;
  key?: string;
  view?: View;
  failure?: Failure;
}

/**
 * Makes a hook that follows one subscription for as long as its component is mounted. The last view outlives
 * the component, so going back shows it at once. One component at a time may use each hook.
 */
export function createLiveView<Input, View>(
  subscribe: Subscribe<Input, View>,
  areKindred: (a: Input, b: Input) => boolean = () => true,
): (input: Input) => Live<View> {
  const useHeld = create<Held<Input, View>>(() => ({}));

  function follow(api: HubApi, input: Input, key: string): () => void {
    let retry: ReturnType<typeof setTimeout> | undefined;
    const start = (): { unsubscribe(): void } =>
      subscribe(api, input, {
        onData: (view) => useHeld.setState({ api, input, key, view }, true),
        onError(error) {
          const failure = failureOf(error);
          if (failure.code === 'UNAUTHORIZED') return refuseSession(failure.message);
          useHeld.setState({ api, key, failure }, true);
          retry = setTimeout(() => (subscription = start()), RETRY_AFTER_MS);
        },
      });
    let subscription = start();
    return () => {
      clearTimeout(retry);
      subscription.unsubscribe();
    };
  }

  return function useLiveView(input) {
    const { api } = useSignedIn();
    const key = JSON.stringify(input);
    const followInput = useEffectEvent((hub: HubApi, inputKey: string) => follow(hub, input, inputKey));
    useEffect(() => followInput(api, key), [api, key]);

    // What an earlier token was shown is not for this one.
    const stored = useHeld();
    const held = stored.api === api ? stored : {};
    const isCurrent = held.key === key;
    return {
      view: isCurrent ? held.view : undefined,
      latest: held.input !== undefined && areKindred(held.input, input) ? held.view : undefined,
      failure: isCurrent ? held.failure : undefined,
    };
  };
}

/** The same for a view of one run, whose `latest` is never another run's. */
export function createRunView<Input extends { id: string }, View>(
  subscribe: Subscribe<Input, View>,
): (input: Input) => Live<View> {
  return createLiveView(subscribe, (a, b) => a.id === b.id);
}
