import { useEffect, useEffectEvent, useState } from 'react';
import { useSignedIn } from '../session/session-store.ts';
import { useConnection, type HubApi } from './hub-client.ts';

/** Asks the hub once, and again when a lost connection comes back. Undefined until it has answered. */
export function useAnswer<Answer>(ask: (api: HubApi) => Promise<Answer>): Answer | undefined {
  const { api } = useSignedIn();
  const isLost = useConnection(({ lostAt }) => lostAt !== null);
  const [answer, setAnswer] = useState<Answer>();
  const askHub = useEffectEvent(ask);
  useEffect(() => {
    // The connection's banner tells of a hub that does not answer.
    if (!isLost) askHub(api).then(setAnswer, () => {});
  }, [api, isLost]);
  return answer;
}
