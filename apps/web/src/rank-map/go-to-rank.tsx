import { useRef, useState, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { useSelectRank } from '../run/selection.ts';

export function GoToRank({ worldSize }: { worldSize: number }): ReactNode {
  const select = useSelectRank();
  const [text, setText] = useState('');
  const field = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => field.current?.select() });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        select(Number(text));
      }}
    >
      <input
        ref={field}
        className="field go-to-rank"
        type="number"
        aria-label="Go to rank"
        placeholder="Go to rank"
        required
        min={0}
        max={worldSize - 1}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </form>
  );
}
