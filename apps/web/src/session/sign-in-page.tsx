import { messageOf, type SignInMethods } from '@rankwatch/core';
import { useEffect, useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { ASK_AGAIN_AFTER_MS } from '../hub/connection.ts';
import { Notice } from '../ui/notice.tsx';
import { loadMethods, signIn, signInBy, useSignInMethods } from './session-store.ts';
import './session.css';

/** Asks for the ways in until the hub has answered. Until then it returns why not. */
function useLoadedMethods(): string | undefined {
  const [failure, setFailure] = useState<{ reason: string }>();
  const [isAnswered, setAnswered] = useState(false);
  useEffect(() => {
    const ask = (): Promise<void> =>
      loadMethods().then(
        () => setAnswered(true),
        (error: unknown) => setFailure({ reason: messageOf(error) }),
      );
    const timer = setTimeout(() => void ask(), failure ? ASK_AGAIN_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [failure]);
  return isAnswered ? undefined : failure?.reason;
}

function WhereToGetLink({ command }: { command: SignInMethods['command'] }): ReactNode {
  if (command === 'up')
    return (
      <>
        Open or paste the link that <code>rankwatch up</code> printed.
      </>
    );
  if (command === 'hub')
    return (
      <>
        Paste a token from the hub’s administrator, or the link that <code>rankwatch login</code> prints on
        the cluster.
      </>
    );
  return 'Open or paste the link that rankwatch printed, or a token.';
}

export function SignInPage({ problem }: { problem: string | null }): ReactNode {
  const [text, setText] = useState('');
  const { methods } = useSignInMethods();
  const hasOtherWay = Boolean(methods?.oidc ?? methods?.portal);
  const unanswered = useLoadedMethods();
  usePageTitle('Sign in');
  return (
    <div className="sign-in">
      <form
        className="panel"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(text);
        }}
      >
        <img src="logo.svg" alt="" width={32} height={32} />
        <h1>Sign in to rankwatch</h1>
        <p>
          {hasOtherWay ? (
            'Use your account at this site.'
          ) : (
            <WhereToGetLink command={methods?.command ?? null} />
          )}
        </p>
        {unanswered && unanswered !== problem && (
          <Notice hue="amber" role="alert">
            {unanswered} This page keeps trying.
          </Notice>
        )}
        {problem && (
          <Notice hue="red" role="alert">
            {problem}
          </Notice>
        )}
        {methods?.portal && (
          <button type="button" className="button solid" onClick={() => signInBy('portal')}>
            Continue through the portal
          </button>
        )}
        {methods?.oidc && (
          <button type="button" className="button solid" onClick={() => signInBy('oidc')}>
            Continue with {methods.oidc.name}
          </button>
        )}
        {hasOtherWay && (
          <p className="sign-in-other">
            Or paste a token, or the link that <code>rankwatch login</code> prints on the cluster.
          </p>
        )}
        <label>
          Token or sign-in link
          <input
            className="field"
            type="password"
            placeholder="rw_…"
            autoComplete="off"
            required
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </label>
        <button type="submit" className={hasOtherWay ? 'button' : 'button solid'}>
          Sign in
        </button>
      </form>
      <p className="faint small">
        Other people on a cluster can reach this port, so the hub always asks who you are. This browser stays
        signed in until you sign out, or the session expires.
      </p>
    </div>
  );
}
