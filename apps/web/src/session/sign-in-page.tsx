import { useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { Notice } from '../ui/notice.tsx';
import { signIn } from './session-store.ts';
import './session.css';

export function SignInPage({ problem }: { problem: string | null }): ReactNode {
  const [text, setText] = useState('');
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
          Open or paste the link from <code>rankwatch up</code>.
        </p>
        {problem && (
          <Notice hue="red" role="alert">
            {problem}
          </Notice>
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
        <button type="submit" className="button solid">
          Sign in
        </button>
      </form>
      <p className="faint small">
        Other people on a cluster can reach this port, so the hub always asks for a token. This browser keeps
        it until you sign out.
      </p>
    </div>
  );
}
